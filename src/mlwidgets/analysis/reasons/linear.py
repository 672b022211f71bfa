"""What each feature adds in a linear or additive model, read from its terms."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from mlwidgets.analysis.additive.fitted import (
    additive_of,
    effects_of,
    is_additive,
    parts_by_feature,
)
from mlwidgets.analysis.classification.odds import linear_scores
from mlwidgets.analysis.reasons.outputs import AVERAGED_ROWS, averaged_rows
from mlwidgets.analysis.regression.coefficients import linear
from mlwidgets.core.fit import Fit
from mlwidgets.models.additive.links import LOG
from mlwidgets.models.linear.weights import LinearFit
from mlwidgets.runtime.cache import cached

PATH_POINTS, STARTS = 16, 24
CELLS = 500_000  #: Rows times terms that are worked on at a time.


Step = Callable[[Any], np.ndarray]


@dataclass(frozen=True, eq=False)
class Sums:
    """Sums of terms, one for each class where there are more than two."""

    link: Step | None  #: From the sums to the model's output.
    centre: np.ndarray  #: The average row's sums.
    width: int  #: Numbers that a row takes.
    encode: Step  #: From features to what the estimator takes.
    values: Step  #: From features to what ``parts`` takes, at any value of a slider.
    parts: Step  #: What is added to ``centre``, by row, feature and sum.


def linear_shares(
    fit: Fit, model: Sums, terms: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's base and its features' shares, of the output in its one of ``columns``.

    Through a link, a part counts by the output's mean slope on the way from each start.
    """
    parts, rows = model.parts(terms), np.arange(len(terms))
    columns = columns if len(model.centre) > 1 else np.zeros_like(columns)
    if (link := model.link) is None:
        return model.centre[columns], parts[rows, :, columns]
    average, starts, weights = _starts(fit)
    ends, slopes = model.centre + parts.sum(axis=1), []
    for start in model.centre + starts.sum(axis=1):
        way = ends - start
        if len(start) == 1:
            way = np.where(abs(way) < 1e-6, 1e-6, way)
            slopes.append((link(start + way) - link(start)) / way)
        else:
            path = link(
                start + np.multiply.outer((np.arange(PATH_POINTS) + 0.5) / PATH_POINTS, way)
            )
            own = np.arange(len(start)) == columns[:, None]
            slopes.append((path[:, rows, columns, None] * (own - path)).mean(axis=0))
    weighted = np.array(slopes) * weights[:, None, None]
    shares = np.einsum("rfc,rc->rf", parts, weighted.sum(axis=0))
    return average[columns], shares - np.tensordot(weighted, starts, ([0, 2], [0, 2]))


@cached
def _starts(fit: Fit) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the mean output, and the mean parts and the shares of bands of rows like in output."""
    model, problem = sums_of(fit), fit.study.final
    assert model is not None and model.link is not None
    encoding = fit.algorithm.encoding(problem, fit.values)
    rows = averaged_rows(
        fit.study, min(AVERAGED_ROWS, 200 + CELLS * len(model.centre) // model.width)
    )
    values = problem.cache.get(
        ("averaged terms", encoding), lambda: model.values(problem.X.iloc[rows])
    )
    parts = model.parts(values)
    output = model.link(model.centre + parts.sum(axis=1))
    order = np.lexsort((output.max(axis=1), output.argmax(axis=1)))
    bands = np.array_split(order, min(STARTS, len(order)))
    means = np.array([parts[band].mean(axis=0) for band in bands])
    return output.mean(axis=0), means, np.array([len(band) / len(order) for band in bands])


def sums_of(fit: Fit) -> Sums | None:
    """None unless the model's output follows from sums of what each column adds."""
    problem, wrapper, classes = (
        fit.study.problem,
        fit.trained.wrapper,
        len(fit.study.problem.classes),
    )
    restore = wrapper.restore if wrapper.changes_numbers else None
    probabilities = expit if classes == 2 else partial(softmax, axis=-1)
    if is_additive(fit):
        model, encode = additive_of(fit), fit.trained.pipeline[:-1].transform
        if problem.calibration or len(model.classes) < classes:
            return None
        link = probabilities if classes else np.exp if model.structure.link is LOG else restore
        centre, parts = effects_of(fit).centre, partial(parts_by_feature, fit)
        return Sums(link, centre, 2 * len(centre) * len(problem.columns), encode, encode, parts)
    if problem.task.has_amounts:
        if (line := linear(fit)) is None or (line.log_link and problem.logarithm):
            return None
        return _linear_sums([line], np.exp if line.log_link else restore)
    scores = linear_scores(fit)
    if scores is None or len(lines := [*scores.by_class.values()]) != (
        classes if classes > 2 else 1
    ):
        return None
    if fit.scoring != "predict_proba":
        return _linear_sums(lines, None)
    return _linear_sums(lines, probabilities) if scores.log_odds else None


def _linear_sums(lines: list[LinearFit], link: Step | None) -> Sums:
    def parts(values: np.ndarray) -> np.ndarray:
        return np.stack([each.shares(values) for each in lines], axis=2)

    terms, centre = lines[0].terms, np.array([each.base for each in lines])
    width = len(lines) * (terms.width + 10)
    return Sums(link, centre, width, terms.encode, terms.centred_values, parts)
