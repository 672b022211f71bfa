"""Notes on how rows are split, and on rows that a shuffled split wrongly takes as independent."""

from collections.abc import Hashable, Iterator
from itertools import chain, islice
from typing import Any

from mlwidgets.analysis.diagnostics.wording import both_scores, rests_on, score_words, scores_worse
from mlwidgets.analysis.evaluation import alternative
from mlwidgets.analysis.scores import cv_score
from mlwidgets.core.fit import Fit
from mlwidgets.core.options import Options
from mlwidgets.core.splitting.keys import has_stems
from mlwidgets.core.splitting.strategy import SplitStrategy, split_strategy
from mlwidgets.data.code import literal
from mlwidgets.data.naming import column_name, counted, listed
from mlwidgets.data.notes import Fix, Note, Question

MOST_ASKED = 3  #: Columns that are tried as groups for a question.
SERIAL = 0.5  #: Residuals so autocorrelated would flatter another model, if not this one.


def split_changes(fit: Fit, strategy: SplitStrategy) -> dict[str, Any]:
    """Return the settings that put a split in force. Notes and the menu both apply these."""
    groups = False if strategy.groups is None else strategy.groups
    changes = {
        "groups": None if strategy.copies else groups,
        "time": list(strategy.time or ()) or False,
        "shuffle": None if strategy.shuffle or strategy.time else False,
    }
    return changes | ({} if isinstance(fit.study.options.cv, int) else {"cv": 5})


def split_notes(fit: Fit) -> Iterator[Note]:
    if fit.study.task.supervised:
        yield from _in_force(fit)
        yield from _overruled(fit)
        asked = chain(_ask_groups(fit), _ask_order(fit), _ask_interpolation(fit))
        yield from islice(filter(None, asked), 1)


def _in_force(fit: Fit) -> Iterator[Note]:
    """Yield a note for each thing that the split goes by, whether found or given."""
    strategy, facts = fit.study.split.strategy, []
    if strategy.groups is not None:
        text = f"Rows with the same {_named(fit, strategy.group_column)} stay on one side"
        facts.append(("groups", strategy.group_column, f"{text} of every split"))
    if rule := strategy.copy_rule:
        alike = "Nearly identical rows" if rule.radius else "Copies of a row"
        facts.append(("duplicates", None, f"{alike} stay on one side of every split"))
    if not strategy.shuffle:
        by = f" by {listed(strategy.time)}" if strategy.time else ""
        column = strategy.time[0] if strategy.time else None
        facts.append(("time_order", column, f"Models are tested on later rows{by}"))
    for kind, column, text in facts:
        changes = split_changes(fit, SplitStrategy())
        scores, fix = both_scores(fit, "Shuffle the rows", changes, "shuffled")
        yield Note(kind, text + scores, column, fix)


def _overruled(fit: Fit) -> Iterator[Note]:
    """Warn of rows that are shuffled by hand, where the table shows subjects, time or copies."""
    study, strategy = fit.study, fit.study.split.strategy
    if not strategy.shuffle or strategy.groups is not None:
        return
    usual = split_strategy(study.findings, study.task, Options())
    column, parted = usual.group_column, "are on both sides of the split"
    if usual.time:
        kind, column, label, otherwise = "time_order", usual.time[0], "later rows", "on later rows"
        text = f"Rows are shuffled across {listed(usual.time)}"
    elif column is not None:
        kind, label, otherwise = "groups", "unseen groups", f"on an unseen {_named(fit, column)}"
        text = f"Rows with the same {_named(fit, column)} {parted}"
    elif usual.copies and not (strategy.copies or study.options.drop_duplicates):
        kind, label, otherwise = "duplicates", "unseen rows", "with copies kept together"
        text = f"Copies of a row {parted}"
    else:
        return
    changes = split_changes(fit, usual)
    scores, fix = both_scores(fit, f"Test on {label}", changes, otherwise)
    if scores != "." and not scores_worse(alternative(fit, changes).fit, fit):
        if kind == "duplicates":
            return
        scores = ", though this model gains nothing by it."
    yield Note(kind, text + scores, column, fix, warning=True)


def _ask_groups(fit: Fit) -> Iterator[Note | None]:
    """Ask whether new rows come from new groups, the likeliest first."""
    study, strategy = fit.study, fit.study.split.strategy
    confirm = _confirmation(fit, "No, the same ones")
    if confirm is None or any(_overruled(fit)):
        return
    # Over time, a few long series are what will be forecast.
    groupings = [each for each in study.findings.possible_groups if strategy.shuffle or each.wide]
    for grouping in groupings[:MOST_ASKED]:
        name = grouping.name
        named = "stem of " * has_stems(study.table, name) + column_name(name)
        fix = Fix("Yes, new ones", split_changes(fit, SplitStrategy(name)))
        words = f"knowing each {named}", f"on a new {named}", "Will new rows come from new ones?"
        # A line cannot look up groups by their numbers, as a forest would.
        hidden = strategy.shuffle and grouping.telling and name in study.features
        hidden = hidden and study.table.columns[name].kind == "number"
        alike = f"Rows with the same {named} are alike" * bool(hidden)
        yield _question(fit, "groups", name, words, fix, confirm, alike)


def _ask_order(fit: Fit) -> Iterator[Note | None]:
    study, options, strategy = fit.study, fit.study.options, fit.study.split.strategy
    auto_param = options.shuffle is None and options.time is None and isinstance(options.cv, int)
    if not auto_param or strategy.groups is not None or not strategy.shuffle:
        return
    if (correlation := study.findings.serial_correlation) is not None:
        fix = Fix("Yes, keep their order", split_changes(fit, SplitStrategy(shuffle=False)))
        confirm = Fix("No, shuffle them", {"shuffle": True})
        words = "shuffling", "on later rows", "Are the rows in time order?"
        alike = "Each row is like the one before" * bool(correlation >= SERIAL)
        yield _question(fit, "time_order", None, words, fix, confirm, alike)


def _ask_interpolation(fit: Fit) -> Iterator[Note | None]:
    study, confirm = fit.study, _confirmation(fit, "No, they are real")
    if confirm is None or not study.task.has_classes:
        return
    if rows := set(study.findings.interpolated).difference(study.options.excluded):
        changes: dict[str, Any] = {"excluded": sorted(rows.union(study.options.excluded))}
        if study.problem.metric.name == "accuracy":  # which the rare class would not move
            changes["metric"] = "balanced_accuracy"
        between = f"{counted(len(rows), 'row')} that lie between others of their class"
        words = between, "without them", "Were they made up, as by SMOTE?"
        fix = Fix("Yes, leave them out", changes)
        yield _question(fit, "duplicates", None, words, fix, confirm)


def _confirmation(fit: Fit, label: str) -> Fix | None:
    """Return the answer that rows are independent as they are split, or None if that is settled."""
    options, strategy = fit.study.options, fit.study.split.strategy
    if options.groups is not None or strategy.groups is not None:
        return None
    if strategy.copies:  # which groups=False would part
        return None if options.shuffle else Fix(label, {"shuffle": True})
    return Fix(label, {"groups": False})


def _question(
    fit: Fit,
    kind: str,
    column: Hashable,
    words: tuple[str, str, str],
    fix: Fix,
    confirm: Fix,
    evidence: str = "",
) -> Note | None:
    """Return the question as a note, if its answer ``fix`` gives a clearly worse score.

    ``words`` are what the score rests on, what the other score is of, and the question itself.
    With ``evidence`` that another model would rest on it, it is asked whatever the scores.
    """
    cause, otherwise, question = words
    metric = fit.study.problem.metric
    try:
        other = alternative(fit, fix.changes)
        rests = rests_on(fit, other)
    except ValueError:
        return None
    if not (rests or evidence):
        return None
    if (other_metric := other.fit.study.problem.metric) != metric:
        otherwise += f", as {other_metric.label}"
    label = "" if metric.name == "accuracy" else f"{metric.label} "
    scores = f"{label}{score_words(fit)}, and {score_words(other.fit)} {otherwise}"
    lead = f"The score rests on {cause}" if rests else f"{evidence}, though this model gains little"
    text = f"{lead}: {scores}. {question}"
    doubt = Question(confirm, cv_score(other.fit), otherwise)
    return Note(kind, text, column, other.fix(fix.label), warning=True, question=doubt)


def _named(fit: Fit, name: Hashable) -> str:
    if name is None:
        return "group"
    return "stem of " * has_stems(fit.study.table, name) + literal(name)
