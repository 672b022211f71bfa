"""Notes on features that give the target away, and questions on those that may."""

from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress

from mlwidgets.analysis.diagnostics.wording import both_scores, rests_on, score_words, scores_worse
from mlwidgets.analysis.evaluation import alternative
from mlwidgets.analysis.scores import cv_score
from mlwidgets.core.findings.consequences import added_share, find_consequences
from mlwidgets.core.findings.leaks import Leaks, find_leaks
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.headers import subject
from mlwidgets.data.naming import column_name, listed
from mlwidgets.data.notes import Fix, Note, Question
from mlwidgets.runtime.cache import cached

#: A column that this model cannot use is still asked about if it adds so much to another's R².
ADDED_SHARE = 0.05


def leak_notes(fit: Fit) -> Iterator[Note]:
    """Yield notes on the columns that are left out or vouched for, and at most one question."""
    study = fit.study
    if not study.task.supervised:
        return
    if names := study.leaks_left_out:
        yield _left_out(fit, names)
    if names := [name for name in study.options.known if name in study.features]:
        verb = "are" if len(names) > 1 else "is"
        text = f"{listed(names, 3)} {verb} said to be known before the outcome."
        yield Note("known", text, names[0], Fix("Take it back", {"known": []}))
    for names in _doubts(study):
        with suppress(ValueError):  # The estimator's settings may need these columns.
            if question := _question(fit, names):
                yield question
                return


def _left_out(fit: Fit, names: Sequence[Hashable]) -> Note:
    study, target = fit.study, literal(fit.study.table.target)
    text, them = f"{subject(names[0])} gives {target} away, and is left out", "it"
    if len(names) > 1:
        text, them = f"{listed(names, 3)} give {target} away, and are left out", "them"
    changes = {"features": [n for n in study.table.columns if n in (*study.features, *names)]}
    scores, fix = both_scores(fit, f"Use {them}", changes, f"with {them}")
    if scores != "." and not scores_worse(fit, alternative(fit, changes).fit):
        scores = f", though this model would gain nothing by {them}."
    return Note("leak", text + scores, names[0], fix)


@cached
def _leaks(study: Study) -> Leaks:
    return find_leaks(study.table, study.features, study.findings.rows, study.findings.clocks)


@cached
def _doubts(study: Study) -> list[list[Hashable]]:
    """Return the sets of doubtful features that are not known: each alone, then all at once."""
    table, known = study.table, [*study.options.known, *(study.split.strategy.time or ())]
    sets = find_consequences(table, study.features, study.findings.rows, _leaks(study), known)
    if len(sets) > 1:
        sets.append(list(dict.fromkeys(name for names in sets for name in names)))
    return [names for names in sets if len(names) < len(study.features)]


def _question(fit: Fit, names: Sequence[Hashable]) -> Note | None:
    """Ask whether these columns are known before the outcome, if a score can rest on them."""
    study, problem = fit.study, fit.study.problem
    without = alternative(fit, {"features": [n for n in study.features if n not in names]})
    rests = rests_on(fit, without)
    if (
        not rests
        and added_share(study.table, names, study.features, study.findings.rows) < ADDED_SHARE
    ):
        return None
    named, them, they = column_name(names[0]), "it", "Is it"
    if len(names) > 1:
        *first, last = map(column_name, names if len(names) < 5 else [names[0], "others"])
        named, them, they = f"{', '.join(first)} and {last}", "them", "Are they"
    metric = "" if problem.metric.name == "accuracy" else f"{problem.metric.label} "
    target = column_name(study.table.target)
    lead = f"The score rests on {named}" if rests else f"Much of {target} can be read from {named}"
    text = (
        f"{lead}{', though this model gains little' * (not rests)}: {metric}{score_words(fit)} "
        f"with {them}, {score_words(without.fit)} without. {they} known before the outcome?"
    )
    confirm = Fix(f"Yes, keep {them}", {"known": [*study.options.known, *names]})
    question = Question(confirm, cv_score(without.fit), f"without {named}")
    return Note("leak", text, names[0], without.fix(f"No, leave {them} out"), True, question)
