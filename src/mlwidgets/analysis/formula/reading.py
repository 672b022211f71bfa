"""Read a fitted model as a ``Formula``."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from functools import cache, partial, reduce
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from mlwidgets.analysis.additive.fitted import additive_of, is_additive
from mlwidgets.analysis.classification.odds import linear_scores
from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.formula.description import (
    Axis,
    Formula,
    Knots,
    Leaf,
    Levels,
    Line,
    Term,
    per_year,
)
from mlwidgets.analysis.formula.fields import Field, UnwritableError, field_of
from mlwidgets.analysis.regression.coefficients import linear, linear_sums
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import USUAL_THRESHOLDS, without_rule
from mlwidgets.data.code import literal
from mlwidgets.data.kinds.date import CYCLES
from mlwidgets.models.additive.terms import Axis as AdditiveAxis
from mlwidgets.models.linear.terms import Terms, fitted_terms
from mlwidgets.runtime.isolation import isolated

MOST_LEAVES = 2_000
Fields = dict[Hashable, Field]
Factor = tuple[Axis, np.ndarray]  #: A variable of the model, and its value at each place.


def formula_of(fit: Fit) -> Formula:
    """Describe the model that predicts, or raise ``UnwritableError``."""
    study, problem = fit.study, fit.study.final
    if (read := _reader(fit)) is None:
        if problem.calibration:
            raise UnwritableError("its probabilities are calibrated", calibrate=None)
        raise UnwritableError("it has no formula in the table's columns")
    fields, labels, clusters = _fields(fit), problem.classes.tolist(), list[Any]()
    if not study.task.supervised:
        labels, names = list(range(fit.trained.estimator.n_clusters)), cluster_names(fit)
        clusters = [names.get(label, str(label)) for label in labels] if names else labels
    usual = ">" if problem.positive else ">=", USUAL_THRESHOLDS.get(str(fit.scoring), 0)
    return Formula(
        fields=list(fields.values()),
        exposure=fields.get(study.exposure),
        wrapper=fit.trained.wrapper,
        labels=labels if problem.positive else labels[::-1],
        has_probability=fit.scoring == "predict_proba",
        cut=usual if fit.threshold is None else (">=", fit.threshold),
        clusters=clusters,
        taken=frozenset(str(name).lower() for name in study.table.columns),
        **read(fit, fields),
    )


def _reader(fit: Fit) -> Callable[[Fit, Fields], dict[str, Any]] | None:
    """Return the function that gives this kind of model's own parts of a ``Formula``."""
    problem, scores = fit.study.final, linear_scores(fit)
    is_raw = fit.algorithm.encoding(problem, fit.values).raw
    if problem.calibration or fit.has_own_threshold or is_raw:
        return None
    if is_additive(fit):
        return _additive
    if linear(fit) or (scores and scores.log_odds == (fit.scoring == "predict_proba")):
        return _linear
    readers = {KMeans: _centres, DecisionTreeClassifier: _tree, DecisionTreeRegressor: _tree}
    return readers.get(type(without_rule(fit.trained.regressor)))


def _fields(fit: Fit) -> Fields:
    fields, reasons = {}, []
    for name in fit.study.inputs:
        try:
            fields[name] = field_of(fit.study, name)
        except UnwritableError as error:
            reasons.append(f"{literal(name)} {error}")
    if reasons:
        more = f"; {len(reasons) - 3} more cannot be read either" * (len(reasons) > 3)
        kept = [name for name in fit.study.features if name in fields]
        raise UnwritableError("; ".join(reasons[:3]) + more, features=kept)
    return fields


def _linear(fit: Fit, fields: Fields) -> dict[str, Any]:
    sums = linear_sums(fit)
    parts = _sums(fit, fields, np.array([sums[label].weights for label in sorted(sums)]))
    return parts | {"log_link": next(iter(sums.values())).log_link}


def _centres(fit: Fit, fields: Fields) -> dict[str, Any]:
    """The nearest centre is the one with the highest of these sums."""
    centres = fit.trained.estimator.cluster_centers_
    return _sums(fit, fields, np.column_stack([centres, -np.square(centres).sum(axis=1) / 2]))


def _sums(fit: Fit, fields: Fields, weights: np.ndarray) -> dict[str, Any]:
    """Gather the products that share their axes. A category's reference level adds nothing."""
    is_centred = fit.algorithm.encoding(fit.study.final, fit.values).degree > 1  # or powers cancel
    terms, factors = _factors(fit, fields, is_centred)
    *weights, intercept = terms.restatement(is_centred) @ weights.T
    tables: dict[tuple[Axis, ...], Any] = defaultdict(float)
    for column, weight in zip(terms.encoded, weights, strict=True):
        own = sorted((factors[i] for i in column.monomial), key=lambda f: type(f[0]) is not Line)
        axes, values = zip(*own, strict=True)
        tables[axes] += reduce(np.multiply.outer, [*values, weight])
    for (axis, *others), amounts in tables.items():
        reference = terms.reference_levels.get(axis.field.name)
        if not others and reference in axis.field.levels:
            base = amounts[axis.field.levels.index(reference)].copy()
            intercept += base
            amounts -= base
    return {"intercept": intercept, "terms": [Term(*t) for t in tables.items() if t[1].any()]}


def _factors(fit: Fit, fields: Fields, is_centred: bool = False) -> tuple[Terms, list[Factor]]:
    """Return the terms, and each of their variables as a function of its column."""
    problem, factors = fit.study.final, list[Factor]()
    encoding = fit.algorithm.encoding(problem, fit.values)
    terms = fitted_terms(problem, encoding, fit.trained.pipeline[:-1])
    along = cache(lambda axis: terms.variable_values(_rows_along(fit, axis)))
    for place, variable in enumerate(terms.variables):
        field, centre = fields[variable.feature], variable.mean * is_centred
        if not field.levels and variable.name == field.name:
            gap = float(f"{terms.fills[field.name]:.14g}")
            factors.append((Line(field, "", gap, centre), np.ones(1)))
            continue
        label = str(variable.name).removeprefix(f"{field.name}: ") * field.is_date
        cycle = next((name for name, each in CYCLES.items() if label in each.places), "")
        axis: Axis = _levels(field, cycle)
        if cycle not in ("", "weekday"):  # One hour or month fades into the next.
            axis = Knots(field, cycle, tuple(range(len(CYCLES[cycle].places) + 1)))
        values = along(axis)[:, place]
        whole = values.round()  # An indicator has been through a scaler and back.
        factors.append((axis, np.where(abs(values - whole) < 1e-9, whole, values) - centre))
    return terms, factors


def _levels(field: Field, cycle: str) -> Levels:
    """Return the axis of a category or a cycle. That of a number tells only if it is a gap."""
    return Levels(field, cycle, tuple(range(len(CYCLES[cycle].places))) if cycle else field.levels)


def _rows_along(fit: Fit, axis: Knots | Levels) -> pd.DataFrame:
    """Return clean rows that lie at each place of an axis."""
    X, name, points = fit.study.problem.X, axis.field.name, list(axis.points)
    if axis.cycle:
        count, in_year = len(CYCLES[axis.cycle].places), per_year(axis.cycle)
        start = count * round(2000 * in_year / count) + isinstance(axis, Levels) / 2
        points = [(start + point) / in_year for point in points]
    if X[name].dtype.kind in "iuf":
        values = pd.Series([*points, np.nan, max(points, default=0) + 1], dtype=float)
    else:
        unseen = f"{max(points)}?" if fit.study.table.is_text(name) else np.nan
        values = pd.Series([*points, np.nan, unseen], dtype=object)
    rows = X.iloc[np.zeros(len(values) - isinstance(axis, Knots), dtype=int)].reset_index(drop=True)
    rows[name] = values
    return rows


def _additive(fit: Fit, fields: Fields) -> dict[str, Any]:
    model, tables = additive_of(fit), []
    sign = 1 if fit.study.problem.positive else -1
    sides = cache(lambda axis: list(_sides(fit, fields[axis.name], axis)))
    for term, heights in model.heights.items():
        grid = sign * heights.reshape(*(axis.size for axis in term.axes), -1)
        for chosen in product(*map(sides, term.axes)):
            amounts = grid
            for dimension, (_, shares) in enumerate(chosen):
                amounts = np.moveaxis(np.tensordot(shares, amounts, (1, dimension)), 0, dimension)
            if amounts.any():
                tables.append(Term(tuple(axis for axis, _ in chosen), amounts))
    is_log = model.structure.link.name == "log"
    return {"intercept": sign * model.intercept, "terms": tables, "log_link": is_log}


def _sides(fit: Fit, field: Field, own: AdditiveAxis) -> Iterator[tuple[Axis, np.ndarray]]:
    """Yield the axes that make up one of the additive model's, with their shares in its places."""
    is_step = np.r_[np.zeros(len(own.knots)), ~np.isnan(own.exact)].astype(bool)
    parts: list[tuple[Knots | Levels, Any]] = [(_levels(field, own.cycle), True)]
    if own.knots and not (field.levels or own.cycle or own.part.group == "gaps"):
        exact = tuple(sorted(own.exact[~np.isnan(own.exact)].tolist()))
        parts = [(Knots(field, "", own.knots), ~is_step), (Levels(field, "", exact), is_step)]
    for axis, kept in parts:
        with isolated():
            places, weights = own.locate(
                fit.trained.pipeline[:-1].transform(_rows_along(fit, axis))
            )
        shares = np.zeros((len(places), own.size))
        np.add.at(shares, (np.arange(len(places))[:, None], places), weights)
        yield axis, shares * kept


def _tree(fit: Fit, fields: Fields) -> dict[str, Any]:
    """List the leaves from left to right, so that only turns to the left need a condition."""
    model = without_rule(fit.trained.regressor)
    if (tree := model.tree_).n_leaves > MOST_LEAVES:
        raise UnwritableError(f"it has over {MOST_LEAVES:,} leaves", max_depth=10)
    condition = partial(_condition, *_factors(fit, fields))
    leaves, waiting = [], [(0, tuple[Any, ...]())]
    while waiting:
        node, conditions = waiting.pop()
        if tree.children_left[node] < 0:
            leaves.append(Leaf(conditions, *_answer(fit, model, tree.value[node, 0])))
        else:
            left = (*conditions, condition(tree.feature[node], tree.threshold[node]))
            waiting += (tree.children_right[node], conditions), (tree.children_left[node], left)
    return {"leaves": leaves}


def _answer(fit: Fit, model: Any, values: np.ndarray) -> tuple[Any, float]:
    """Return a leaf's prediction and probability."""
    problem = fit.study.problem
    if not problem.task.has_classes:
        return fit.trained.wrapper.restore(values).item(), np.nan
    shares = np.zeros(len(problem.classes))
    shares[np.isin(problem.classes, model.classes_)] = values / values.sum()
    place = about = int(shares.argmax())
    if len(shares) == 2:
        about = problem.positive
        if fit.threshold is not None:
            place = about if shares[about] >= fit.threshold else 1 - about
    return problem.classes.tolist()[place], float(shares[about])


def _condition(
    terms: Terms, factors: list[Factor], column: int, threshold: float
) -> tuple[Term, str, float]:
    """Return when a row goes left. A tree rounds its columns to single precision first."""
    (axis, values), scaling = (
        factors[terms.encoded[column].monomial[0]],
        terms.encoded[column].affine,
    )
    last = np.float32(threshold)
    last = last if float(last) <= threshold else np.nextafter(last, np.float32(-np.inf))
    edge = (float(last) + float(np.nextafter(last, np.float32(np.inf)))) / 2
    limit = float((edge - scaling.offset) / scaling.slope)
    if isinstance(axis, Levels):
        return Term((axis,), (values > limit)[:, None].astype(float)), "<", 1
    noise = 3e-7 * max(abs(edge), 1e-3) / abs(scaling.slope)
    rounded = (float(f"{limit:.{digits}g}") for digits in range(1, 8))
    plain = next((each for each in (0, *rounded) if abs(each - limit) <= noise), limit)
    plain = limit if axis.field.is_date else plain
    return Term((axis,), values[:, None]), "<=" if plain <= limit else "<", plain
