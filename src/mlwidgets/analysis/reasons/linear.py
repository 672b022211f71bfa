"""What each feature adds in a linear model, read from its coefficients."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, softmax

from mlwidgets.analysis.classification.odds import linear_scores
from mlwidgets.analysis.reasons.outputs import AVERAGED_ROWS, averaged_rows
from mlwidgets.analysis.regression.coefficients import linear
from mlwidgets.core.fit import Fit
from mlwidgets.models.linear.weights import LinearFit
from mlwidgets.runtime.cache import cached

PATH_POINTS, STARTS = 16, 24
CELLS = 500_000  #: Rows times terms that are worked on at a time.


@dataclass(frozen=True, eq=False)
class Additive:
    """Sums of terms, one for each class where there are more than two."""

    sums: list[LinearFit]
    link: Callable[[np.ndarray], np.ndarray] | None  #: From the sums to the model's output.

    def parts(self, terms: np.ndarray) -> np.ndarray:
        """Return what is added to the average row's sums, by row, feature and sum."""
        return np.stack([each.shares(terms) for each in self.sums], axis=2)

    @property
    def centre(self) -> np.ndarray:
        return np.array([each.base for each in self.sums])


def linear_shares(
    fit: Fit, model: Additive, terms: np.ndarray, columns: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's base and its features' shares, of the output in its one of ``columns``.

    Through a link, a part counts by the output's mean slope on the way from each start.
    """
    parts, rows = model.parts(terms), np.arange(len(terms))
    columns = columns if len(model.sums) > 1 else np.zeros_like(columns)
    if (link := model.link) is None:
        return model.centre[columns], parts[rows, :, columns]
    average, starts, weights = _starts(fit)
    ends, slopes = model.centre + parts.sum(axis=1), []
    for start in model.centre + starts.sum(axis=1):
        way = ends - start
        if len(model.sums) == 1:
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
    model, problem = additive(fit), fit.study.final
    assert model is not None and model.link is not None
    terms, encoding = model.sums[0].terms, fit.algorithm.encoding(problem, fit.values)
    rows = averaged_rows(fit.study, min(AVERAGED_ROWS, 200 + CELLS // len(model.sums[0].weights)))
    values = problem.cache.get(
        ("averaged terms", encoding), lambda: terms.centred_values(problem.X.iloc[rows])
    )
    parts = model.parts(values)
    output = model.link(model.centre + parts.sum(axis=1))
    order = np.lexsort((output.max(axis=1), output.argmax(axis=1)))
    bands = np.array_split(order, min(STARTS, len(order)))
    means = np.array([parts[band].mean(axis=0) for band in bands])
    return output.mean(axis=0), means, np.array([len(band) / len(order) for band in bands])


def additive(fit: Fit) -> Additive | None:
    """None unless the model's output follows from weighted sums of the columns."""
    problem = fit.study.problem
    if problem.task.has_amounts:
        if (model := linear(fit)) is None:
            return None
        wrapper = fit.trained.wrapper
        if model.log_link:
            return None if problem.logarithm else Additive([model], np.exp)
        return Additive([model], wrapper.restore if wrapper.changes_numbers else None)
    found, classes = linear_scores(fit), len(problem.classes)
    if found is None or len(sums := list(found.by_class.values())) != (
        classes if classes > 2 else 1
    ):
        return None
    if fit.scoring != "predict_proba":
        return Additive(sums, None)
    if not found.log_odds:
        return None
    return Additive(sums, expit if classes == 2 else lambda sums: softmax(sums, axis=-1))
