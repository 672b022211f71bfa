"""Notes on rows that a shuffled split wrongly takes as independent."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

from mlwidgets.analysis.diagnostics.wording import both_scores
from mlwidgets.analysis.evaluation import alternative
from mlwidgets.analysis.scores import cv_error
from mlwidgets.core.fit import Fit
from mlwidgets.core.splitting.keys import has_stems
from mlwidgets.core.splitting.strategy import split_strategy
from mlwidgets.core.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.naming import listed
from mlwidgets.data.notes import Note

FLATTERY = 1.25  #: How much the error must grow on unseen groups for them to be offered.


def split_notes(fit: Fit) -> Iterator[Note]:
    study, strategy, options = fit.study, fit.study.split.strategy, fit.study.options
    if not study.task.supervised:
        return
    if strategy.time and options.time is None:
        text = (
            f"Models are tested on later rows by {listed(strategy.time)}, since shuffling would "
            "let them see the future"
        )
        yield _decided(fit, "time_order", text, strategy.time[0], "time")
    elif strategy.groups is not None and options.groups is None:
        text = (
            f"Rows with the same {_named(study, strategy.group_column)} stay on one side of every "
            "split, since a model could recognise them"
        )
        yield _decided(fit, "groups", text, strategy.group_column, "groups")
    elif strategy.copies:
        text = "Identical rows stay on one side of every split, since a model could recall them"
        yield _decided(fit, "duplicates", text, None, "groups")
    if strategy.groups is None and strategy.shuffle and options.groups is None:
        yield from _offer(fit)


def _decided(fit: Fit, kind: str, text: str, column: Hashable, option: str) -> Note:
    study = fit.study
    changes: dict[str, Any] = {option: False}
    if option == "groups" and not isinstance(study.options.cv, int):  # which needs the groups
        changes["cv"] = 5
    after = split_strategy(study.found, study.task, replace(study.options, **changes))
    if after.time or after.groups is not None:
        changes |= {"groups": False, "time": False}
    changes |= _chosen_again(fit)
    label, how = "Shuffle the rows", "shuffled"
    if not (after.shuffle or after.time):
        label, how = "Keep the rows' order", "in the rows' own order"
    scores, fix = both_scores(fit, label, changes, how)
    return Note(kind, text + scores, column, fix)


def _offer(fit: Fit) -> Iterator[Note]:
    """Only the user can know whether new rows will come from the same groups."""
    study, metric = fit.study, fit.study.problem.metric
    if (grouping := study.found.groups or study.found.possible_groups) is None:
        return
    changes = {"groups": grouping.name} | _chosen_again(fit)
    try:
        unseen = alternative(fit, changes).error
    except ValueError:
        return
    if unseen > FLATTERY * cv_error(fit) + 0.02 * metric.higher_is_better:
        named = _named(study, grouping.name)
        text = f"Rows with the same {named} resemble each other, which flatters the score"
        scores, fix = both_scores(fit, "Test on unseen groups", changes, f"on an unseen {named}")
        yield Note("groups", text + scores, grouping.name, fix, warning=True)


def _chosen_again(fit: Fit) -> dict[str, Any]:
    """The best k under one split can be far from the best under another."""
    return {fit.undecided: None} if fit.undecided and not fit.study.whole.is_large else {}


def _named(study: Study, name: Hashable) -> str:
    return "stem of " * has_stems(study.table, name) + literal(name)
