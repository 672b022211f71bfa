"""Notes on how rows are split, and on rows that a shuffled split wrongly takes as independent."""

from collections.abc import Hashable, Iterator
from typing import Any

from mlwidgets.analysis.diagnostics.wording import both_scores
from mlwidgets.analysis.evaluation import alternative
from mlwidgets.analysis.scores import cv_error
from mlwidgets.core.fit import Fit
from mlwidgets.core.options import Options
from mlwidgets.core.splitting.keys import has_stems
from mlwidgets.core.splitting.strategy import SplitStrategy, split_strategy
from mlwidgets.data.code import literal
from mlwidgets.data.naming import listed
from mlwidgets.data.notes import Note

OPTIMISM = 1.25  #: How many times the error must grow for a shuffled score to count as too good.


def split_changes(fit: Fit, strategy: SplitStrategy) -> dict[str, Any]:
    """Return the settings that put a split in force. Notes and the menu both apply these."""
    groups = False if strategy.groups is None else strategy.groups
    changes = {
        "groups": None if strategy.copies else groups,
        "time": list(strategy.time or ()) or False,
        "shuffle": None if strategy.shuffle or strategy.time else False,
    }
    changes |= {} if isinstance(fit.study.options.cv, int) else {"cv": 5}
    return changes | ({fit.undecided: None} if fit.undecided else {})


def split_notes(fit: Fit) -> Iterator[Note]:
    if fit.study.task.supervised:
        yield from _in_force(fit)
        yield from _overruled(fit)
        yield from _offer(fit)


def _in_force(fit: Fit) -> Iterator[Note]:
    """Yield a note for each thing that the split goes by, whether found or given."""
    strategy, facts = fit.study.split.strategy, []
    if strategy.groups is not None:
        text = f"Rows with the same {_named(fit, strategy.group_column)} stay on one side"
        facts.append(("groups", strategy.group_column, f"{text} of every split"))
    if strategy.copies:
        facts.append(("duplicates", None, "Identical rows stay on one side of every split"))
    if not strategy.shuffle:
        by = f" by {listed(strategy.time)}" if strategy.time else ""
        column = strategy.time[0] if strategy.time else None
        facts.append(("time_order", column, f"Models are tested on later rows{by}"))
    for kind, column, text in facts:
        changes = split_changes(fit, SplitStrategy())
        scores, fix = both_scores(fit, "Shuffle the rows", changes, "shuffled")
        yield Note(kind, text + scores, column, fix)


def _overruled(fit: Fit) -> Iterator[Note]:
    """Warn of rows that are shuffled by hand, where the table shows subjects or time."""
    study, strategy = fit.study, fit.study.split.strategy
    if not strategy.shuffle or strategy.groups is not None:
        return
    usual = split_strategy(study.found, study.task, Options())
    if usual.time:
        kind, column, label, otherwise = "time_order", usual.time[0], "later rows", "on later rows"
        text = f"Rows are shuffled across {listed(usual.time)}, so models are fitted on the future"
    elif (column := usual.group_column) is not None:
        kind, label, otherwise = "groups", "unseen groups", f"on an unseen {_named(fit, column)}"
        text = f"Rows with the same {_named(fit, column)} are on both sides of the split"
    else:
        return
    scores, fix = both_scores(fit, f"Test on {label}", split_changes(fit, usual), otherwise)
    yield Note(kind, text + scores, column, fix, warning=True)


def _offer(fit: Fit) -> Iterator[Note]:
    """Offer a split by groups that new rows may or may not share."""
    study, metric = fit.study, fit.study.problem.metric
    if study.options.groups is not None or not study.split.strategy.shuffle or study.found.groups:
        return
    if (grouping := study.found.possible_groups) is None:
        return
    changes = split_changes(fit, SplitStrategy(grouping.name))
    try:
        error = alternative(fit, changes).error
    except ValueError:
        return
    if error > OPTIMISM * cv_error(fit) + 0.02 * metric.higher_is_better:
        named = _named(fit, grouping.name)
        text = f"Rows with the same {named} resemble each other, which flatters the score"
        scores, fix = both_scores(fit, "Test on unseen groups", changes, f"on an unseen {named}")
        yield Note("groups", text + scores, grouping.name, fix, warning=True)


def _named(fit: Fit, name: Hashable) -> str:
    if name is None:
        return "group"
    return "stem of " * has_stems(fit.study.table, name) + literal(name)
