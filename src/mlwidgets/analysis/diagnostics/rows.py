"""Notes on how rows are split, and on rows that a shuffled split wrongly takes as independent."""

from collections.abc import Hashable, Iterator
from typing import Any

from mlwidgets.analysis.diagnostics.wording import both_scores, score_words, scores_worse
from mlwidgets.analysis.evaluation import alternative
from mlwidgets.analysis.scores import cv_error, cv_score
from mlwidgets.core.fit import Fit
from mlwidgets.core.options import Options
from mlwidgets.core.splitting.keys import has_stems
from mlwidgets.core.splitting.strategy import SplitStrategy, split_strategy
from mlwidgets.data.code import literal
from mlwidgets.data.naming import column_name, counted, listed
from mlwidgets.data.notes import Fix, Note, Question

MOST_ASKED = 3  #: Columns that are tried as groups for a question.
OPTIMISM = 1.15  #: How many times the error must grow for a shuffled score to count as too good.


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
        yield from _ask_groups(fit)
        yield from _ask_order(fit)
        yield from _ask_interpolation(fit)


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
    usual = split_strategy(study.found, study.task, Options())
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


def _ask_groups(fit: Fit) -> Iterator[Note]:
    """Ask whether new rows come from new groups, of the likeliest that the score rests on."""
    study, strategy = fit.study, fit.study.split.strategy
    confirm = _confirmation(fit, "No, the same ones")
    if confirm is None or any(_overruled(fit)):
        return
    # Over time, a few long series are what will be forecast.
    groupings = [each for each in study.found.possible_groups if strategy.shuffle or each.wide]
    for name in [each.name for each in groupings[:MOST_ASKED]]:
        named = "stem of " * has_stems(study.table, name) + column_name(name)
        fix = Fix("Yes, new ones", split_changes(fit, SplitStrategy(name)))
        words = f"knowing each {named}", f"on a new {named}", "Will new rows come from new ones?"
        if note := _question(fit, "groups", name, words, fix, confirm):
            yield note
            return


def _ask_order(fit: Fit) -> Iterator[Note]:
    study, options, strategy = fit.study, fit.study.options, fit.study.split.strategy
    undecided = options.shuffle is None and options.time is None and isinstance(options.cv, int)
    if not undecided or strategy.groups is not None or not strategy.shuffle or study.found.groups:
        return
    if study.found.may_be_in_time_order:
        fix = Fix("Yes, keep their order", split_changes(fit, SplitStrategy(shuffle=False)))
        confirm = Fix("No, shuffle them", {"shuffle": True})
        words = "shuffling", "on later rows", "Are the rows in time order?"
        yield from filter(None, [_question(fit, "time_order", None, words, fix, confirm)])


def _ask_interpolation(fit: Fit) -> Iterator[Note]:
    study, confirm = fit.study, _confirmation(fit, "No, they are real")
    if confirm is None or not study.task.has_classes:
        return
    if rows := set(study.found.interpolated).difference(study.options.excluded):
        changes: dict[str, Any] = {"excluded": sorted(rows.union(study.options.excluded))}
        if study.problem.metric.name == "accuracy":  # which the rare class would not move
            changes["metric"] = "balanced_accuracy"
        between = f"{counted(len(rows), 'row')} that lie between others of their class"
        words = between, "without them", "Were they made up, as by SMOTE?"
        fix = Fix("Yes, leave them out", changes)
        yield from filter(None, [_question(fit, "duplicates", None, words, fix, confirm)])


def _confirmation(fit: Fit, label: str) -> Fix | None:
    """Return the answer that rows are independent as they are split, or None if that is settled."""
    options, strategy = fit.study.options, fit.study.split.strategy
    if options.groups is not None or strategy.groups is not None:
        return None
    if strategy.copies:  # which groups=False would part
        return None if options.shuffle else Fix(label, {"shuffle": True})
    return Fix(label, {"groups": False})


def _question(
    fit: Fit, kind: str, column: Hashable, words: tuple[str, str, str], fix: Fix, confirm: Fix
) -> Note | None:
    """Return the question as a note, if its answer ``fix`` gives a clearly worse score.

    ``words`` are what the score rests on, what the other score is of, and the question itself.
    """
    cause, otherwise, question = words
    metric = fit.study.problem.metric
    try:
        other = alternative(fit, fix.changes)
        if other.error <= OPTIMISM * cv_error(fit) + 0.02 * metric.higher_is_better:
            return None
    except ValueError:
        return None
    if (other_metric := other.fit.study.problem.metric) != metric:
        otherwise += f", as {other_metric.label}"
    label = "" if metric.name == "accuracy" else f"{metric.label} "
    scores = f"{label}{score_words(fit)}, and {score_words(other.fit)} {otherwise}"
    text = f"The score rests on {cause}: {scores}. {question}"
    doubt = Question(confirm, cv_score(other.fit), otherwise)
    return Note(kind, text, column, other.fix(fix.label), warning=True, question=doubt)


def _named(fit: Fit, name: Hashable) -> str:
    if name is None:
        return "group"
    return "stem of " * has_stems(fit.study.table, name) + literal(name)
