"""A row or two that decide the score, such as a wild target or two values swapped."""

import numpy as np

from mlwidgets.analysis.diagnostics.wording import amount, figure, score_words, scores_worse
from mlwidgets.analysis.evaluation import alternative
from mlwidgets.analysis.scores import cv_error, headline
from mlwidgets.core.fit import Fit
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Note

FEWEST_ROWS, MOST_NAMED = 30, 3
DECISIVE = 0.25  #: The share of the squared error that the named rows must hold.
APART = 2.5  #: Each is missed by this many times as much as any other row.
GAIN = 0.1  #: The share of the error that excluding them must remove.


def wild_row_note(fit: Fit) -> Note | None:
    """Name the few rows that hold much of the held-out error, and offer to exclude them."""
    study, problem = fit.study, fit.study.problem
    if not problem.task.has_amounts or len(fit.unseen.rows) < FEWEST_ROWS:
        return None
    rows, predicted = fit.unseen.rows, fit.unseen.predicted
    worst = _decisive(np.abs(predicted - problem.y[rows]), problem.y[rows].std())
    if not len(worst):
        return None
    without = alternative(fit, {"excluded": [*study.options.excluded, *rows[worst].tolist()]})
    metric, sampled = problem.metric, without.fit.study.is_preview
    part, before, after = "cross-validated", score_words(fit), score_words(without.fit)
    if not without.error < (1 - GAIN) * cv_error(fit):
        if sampled or not np.isin(rows[worst], problem.test).any():
            return None
        scores = [headline(each).test[metric.name] for each in (fit, without.fit)]
        gains = metric.as_error(scores[1]) < (1 - GAIN) * metric.as_error(scores[0])
        if not gains or scores_worse(without.fit, fit):
            return None
        part, (before, after) = "test", (figure(metric, score) for score in scores)
    target, them = literal(study.table.target), "it" if len(worst) == 1 else "them"
    named = " and ".join(
        f"row {study.table.data.index[row]} ({target} is {problem.y[row]:,.10g}, and predicted "
        f"as {amount(guess)})"
        for row, guess in zip(rows[worst], predicted[worst], strict=True)
    )
    text = (
        f"The score is decided by {named}: the {part} {metric.label} is {before}, and would be "
        f"{after} without {them}."
    )
    return Note("wild", text, study.table.target, without.fix(f"Exclude {them}"), warning=True)


def _decisive(misses: np.ndarray, spread: float) -> np.ndarray:
    """Return the positions of the few misses that stand far above the rest, if there are any."""
    order = np.argsort(-misses)[: MOST_NAMED + 1]
    largest = misses[order]
    apart = largest[:-1] > np.maximum(APART * largest[1:], spread / 2)
    decisive = np.cumsum(largest[:-1] ** 2) > DECISIVE * (misses @ misses)
    return order[: np.flatnonzero(apart & decisive).max(initial=-1) + 1]
