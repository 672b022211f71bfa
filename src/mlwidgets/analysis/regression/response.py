"""What a regressor predicts: for the table's rows, and along one feature through the probe."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.compose import TransformedTargetRegressor
from sklearn.pipeline import Pipeline
from sklearn.svm import SVR, LinearSVR

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.analysis.geometry.probe import Probe, probe_rows
from mlwidgets.analysis.regression.coefficients import linear_sums
from mlwidgets.analysis.regression.summary import uncertainty
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.kinds.date import blurred_period
from mlwidgets.data.parsing.dates import YEAR
from mlwidgets.models.linear.terms import affine
from mlwidgets.models.problem import at_rows
from mlwidgets.models.wrapper import Wrapper
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.cores import threads_for
from mlwidgets.runtime.isolation import isolated

TRAIN, TEST, EXCLUDED = range(3)
UNCHANGED, SIDES = (np.positive, np.positive), np.array([[-1], [1]])
STEPS = 200  #: Places along a numeric axis at which the model is asked.
ON_THE_EDGE = 1e-3  #: The solver leaves rows that lie on the tube this near to it.
KEPT_CELLS = 200_000  #: Up to this size, a table's encoded rows are kept from fit to fit.


@dataclass(frozen=True, eq=False)
class Residuals:
    """The rows that are drawn, in table order."""

    rows: np.ndarray
    roles: np.ndarray  #: ``TRAIN``, ``TEST`` or ``EXCLUDED``.
    actual: np.ndarray
    predicted: np.ndarray

    @property
    def residual(self) -> np.ndarray:
        return self.actual - self.predicted


@dataclass(frozen=True, eq=False)
class Response:
    """Predictions along one feature. For a category, ``x`` is 0, 1, 2, …"""

    x: np.ndarray
    y: np.ndarray
    stepped: bool = False  #: Whether the feature is a category.
    confidence: np.ndarray | None = None  #: For least squares, the ends of the mean's 95% band.
    prediction: np.ndarray | None = None  #: And those of a new row's.
    averaged: bool = False  #: Whether it leaves out a date's quick cycles.

    def at(self, x: Any) -> np.ndarray:
        return np.interp(np.rint(x) if self.stepped else x, self.x, self.y)


@dataclass(frozen=True, eq=False)
class Tube:
    """The misses that a support vector regressor ignores."""

    width: float  #: To each side, in the target's units or in their logarithm.
    wrapper: Wrapper
    rows: Residuals

    def edges(self, predicted: np.ndarray) -> np.ndarray:
        """Return the lower and the upper edge at each prediction, in the target's units."""
        there, back = self.wrapper.logarithm or UNCHANGED
        centre = there(predicted / (self.wrapper.smearing or 1))
        return back(centre + self.width * SIDES)

    @cached_property
    def outside(self) -> np.ndarray:
        low, high = replace(self, width=self.width * (1 + ON_THE_EDGE)).edges(self.rows.predicted)
        return (self.rows.actual < low) | (self.rows.actual > high)

    @property
    def share(self) -> float:
        """The share of the training rows that lie outside it."""
        return float(self.outside[self.rows.roles == TRAIN].mean())


def shifted(study: Study, values: Any, old: Any, new: Any) -> Any:
    """Move target values as far as from ``old`` to ``new``: by a factor, for a log target."""
    there, back = study.problem.logarithm or UNCHANGED
    with np.errstate(all="ignore"):
        return back(there(values) + (there(new) - there(old)))


def predict_again(fit: Fit, key: Hashable, rows: Callable[[], pd.DataFrame]) -> np.ndarray:
    """Predict rows that the next fit is likely to be asked about, encoding them only once."""
    trained, encoding = fit.trained, fit.algorithm.encoding(fit.study.problem, fit.values)
    with isolated(), threads_for(trained.estimator, 0):
        X = fit.cache.get(
            ("encoded", key, encoding), lambda: trained.pipeline[:-1].transform(rows())
        )
        return np.ravel(trained.estimator.predict(X)).astype(float)


@cached
def residuals(fit: Fit, every: bool) -> Residuals:
    """Of every row with a target, or of a sample where predicting them all would take minutes."""
    study, problem = fit.study, fit.study.problem
    most = fit.algorithm.scored_rows(problem)
    rows, roles = _drawn_rows(study.whole if every else study, most)
    width = getattr(fit.trained.estimator, "n_features_in_", len(study.features))
    if len(rows) * width <= KEPT_CELLS:
        predicted = predict_again(fit, ("table", most, every), lambda: problem.X.iloc[rows])
    else:
        predicted = fit.predict(problem.X.iloc[rows])
    if problem.rows.exposure is not None:
        predicted *= problem.rows.exposure[rows]
    return Residuals(rows, roles, at_rows(problem.y, rows), predicted)


@cached
def tested_residuals(fit: Fit, every: bool) -> Residuals:
    """As ``residuals``, by the model that had not seen the test rows."""
    plain = residuals(fit, every)
    return replace(plain, predicted=fit.ask(plain.rows).predicted) if fit.is_refitted else plain


@cached
def held_out_residuals(fit: Fit, every: bool) -> Residuals:
    """As ``residuals``, with each row predicted by a model that had not seen it."""
    study, problem, known = fit.study, fit.study.problem, fit.unseen
    rows, roles = _drawn_rows(study.whole if every else study, fit.algorithm.scored_rows(problem))
    predicted = np.full(len(problem.y), np.nan)
    predicted[known.rows] = known.predicted
    others = rows[np.isnan(predicted[rows]) & ~np.isin(rows, problem.train)]
    if len(others):
        predicted[others] = fit.ask(others).predicted
    kept = ~np.isnan(predicted[rows])
    rows, roles = rows[kept], roles[kept]
    return Residuals(rows, roles, at_rows(problem.y, rows), at_rows(predicted, rows))


@cached
def response(fit: Fit, name: Hashable, axis: Axis, probe: Probe) -> Response:
    """The slice along ``name``, through the ``probe``'s values in the other features."""
    count = len(axis.levels) or STEPS
    x = np.arange(count, dtype=float) if axis.levels else axis.value(np.linspace(0, 1, count))

    def rows() -> pd.DataFrame:
        return probe_rows(fit.study, {**probe, name: axis.cells(axis.fraction(x))}, count)

    column = fit.study.problem.columns[name]
    if period := blurred_period(column, axis.high - axis.low, STEPS):
        return _averaged(fit, name, axis, probe, period)
    if fit.study.exposure is not None or (sure := uncertainty(fit)) is None:
        y = predict_again(fit, (name, axis, *probe.items()), rows)
        return Response(x, y * probe.get(fit.study.exposure, 1), bool(axis.levels))
    model = linear_sums(fit)[None]
    X = np.column_stack([model.terms.encode(rows()), np.ones(count)])
    errors = sure.table(X)["std_error"].to_numpy()
    line, wrapper = X @ model.weights, fit.recipe.wrapper(fit.study.problem)
    of_mean = wrapper.restore(line + SIDES * sure.quantile * errors)
    reach = sure.quantile * np.sqrt(errors**2 + sure.dispersion)
    of_row = replace(wrapper, smearing=None).restore(line + SIDES * reach)
    return Response(x, wrapper.restore(line), bool(axis.levels), of_mean, of_row)


def _averaged(fit: Fit, name: Hashable, axis: Axis, probe: Probe, period: float) -> Response:
    """Along a date, with each place the mean over the day or week around it."""
    count = 7 if fit.study.problem.columns[name].daily else 56 if period * YEAR > 2 else 24
    x = np.linspace(axis.low, axis.high, STEPS // 4)
    x = 2000 + np.unique(np.rint((x - 2000) * YEAR)) / YEAR
    dates = np.add.outer(x, (np.arange(count) - count // 2) * period / count).ravel()
    y = predict_again(
        fit,
        (name, axis, *probe.items()),
        lambda: probe_rows(fit.study, {**probe, name: dates}, len(dates)),
    )
    y = y.reshape(-1, count).mean(axis=1) * probe.get(fit.study.exposure, 1)
    return Response(x, y, averaged=True)


@cached
def tube(fit: Fit) -> Tube | None:
    """Return the tube of a support vector regressor, or None for any other model."""
    if fit.study.exposure is not None or (width := _tube_width(fit.trained.regressor)) is None:
        return None
    return Tube(width, fit.recipe.wrapper(fit.study.problem), residuals(fit, False))


def _tube_width(estimator: Any) -> float | None:
    if isinstance(estimator, Pipeline):
        return _tube_width(estimator[-1])
    if isinstance(estimator, TransformedTargetRegressor):
        inner, scaling = _tube_width(estimator.regressor_), affine(estimator.transformer_)
        if inner is None or scaling is None:
            return None
        return inner / float(np.ravel(scaling.slope)[0])
    return float(estimator.epsilon) if isinstance(estimator, SVR | LinearSVR) else None


@cached
def _drawn_rows(study: Study, most: int | None) -> tuple[np.ndarray, np.ndarray]:
    problem = study.problem
    roles = np.full(len(problem.X), -1, dtype=np.int8)
    roles[problem.sample(problem.train, most)] = TRAIN
    roles[problem.sample(problem.test, most)] = TEST
    moved = np.array(list(study.options.moved), dtype=int)
    for role, rows in ((TRAIN, study.split.train), (TEST, study.split.test)):
        roles[moved[np.isin(moved, rows)]] = role
    excluded = np.array(study.options.excluded, dtype=int)
    ghosts = excluded[study.target.known[excluded]]
    roles[problem.sample(ghosts, len(problem.train) if study.is_preview else most)] = EXCLUDED
    rows = np.flatnonzero(roles >= 0).astype(np.int32)
    return rows, roles[rows]
