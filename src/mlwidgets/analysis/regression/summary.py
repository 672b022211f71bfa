"""The unpenalised fit of a linear model's terms, with errors that suit how the rows are related."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn import linear_model

from mlwidgets.analysis.classification.odds import linear_scores
from mlwidgets.analysis.geometry.ranking import relevance
from mlwidgets.analysis.regression.coefficients import linear, linear_sums
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import column_name, counted, listed
from mlwidgets.models.any_estimator.inspection import core_of
from mlwidgets.models.linear.inference import ERRORS, Inference, Sample, infer
from mlwidgets.models.linear.likelihood import Family
from mlwidgets.models.linear.terms import Terms
from mlwidgets.models.param import Choice

ERRORS_OPTION = Choice(name="errors", options=tuple((name, name) for name in ERRORS))
FEW_UNITS = 20  #: With fewer clusters or periods, their errors are themselves unsure.
MOST_DRAWN_TERMS, MOST_DRAWN_CELLS = 1_000, 5_000_000  #: Beyond these the picture has no intervals.
MOST_FILLS = 8


@dataclass(frozen=True, eq=False)
class Summary:
    table: pd.DataFrame  #: By term, or by class and term.
    inference: Inference
    family: Family
    basis: str  #: In words: the rows, the fit and the kind of errors.
    cautions: list[str]

    def to_frame(self) -> pd.DataFrame:
        frame, inference = self.table.copy(), self.inference
        frame.attrs = {"rows": inference.rows, "errors": inference.errors}
        frame.attrs |= {"lags": inference.lags} if inference.errors == "serial" else {}
        frame.attrs["notes"] = [self.basis, *self.cautions]
        return frame


def family_of(fit: Fit) -> Family | None:
    """Return the likelihood that the model maximises, but for its penalty; None if it has none."""
    core = _core(fit)
    if isinstance(core, linear_model.LogisticRegression):
        if not ((scores := linear_scores(fit)) and scores.log_odds):
            return None
        return Family("binomial" if len(scores.by_class) == 1 else "multinomial")
    powers = {
        linear_model.LinearRegression: 0,
        linear_model.PoissonRegressor: 1,
        linear_model.GammaRegressor: 2,
        linear_model.TweedieRegressor: getattr(core, "power", 0),
    }
    power = next((power for kind, power in powers.items() if isinstance(core, kind)), None)
    if power is None or getattr(core, "positive", False) or (model := linear(fit)) is None:
        return None
    if model.log_link:
        return Family("tweedie", power)
    return None if power else Family("gaussian")


def is_penalised(fit: Fit) -> bool:
    """Return whether the model's own coefficients differ from those of its summary."""
    return fit.study.task.has_classes or bool(getattr(_core(fit), "alpha", 0))


def summary(fit: Fit, errors: str | None = None) -> Summary:
    """Fit the model's terms without a penalty. ``errors`` left out follows the study."""
    if (family := family_of(fit)) is None:
        raise AttributeError(
            "Only least squares, logistic and Poisson regression on the table's columns have "
            f"summary; this is {fit.algorithm.title}."
        )
    sums = linear_sums(fit)
    terms = next(iter(sums.values())).terms
    inference = _inference(fit, family, _errors(fit.study, errors))
    combinations, names = terms.original.toarray(), [*terms.names, "intercept"]
    has_intercept = _core(fit).fit_intercept or combinations[-1, :-1].any()
    order = [*[-1] * bool(has_intercept), *range(len(terms.names))]
    index = pd.Index([names[place] for place in order], name="term", tupleize_cols=False)
    labels = list(sums)[1:] if family.name == "multinomial" else list(sums)
    tables = [inference.table(combinations[order], n).set_axis(index) for n in range(len(labels))]
    table = tables[0]
    if family.name == "multinomial":
        table = pd.concat(tables, keys=labels, names=["class"])
    cautions = list(_cautions(fit, terms, inference, table))
    return Summary(table, inference, family, _basis(fit, family, inference), cautions)


def cells(fit: Fit) -> int:
    """Count the numbers in the scores of a linear model's summary, as a measure of its cost."""
    sums = linear_sums(fit)
    return len(fit.study.final.train) * sum(len(each.weights) for each in sums.values())


def uncertainty(fit: Fit) -> Inference | None:
    """Return the intervals to draw on the picture: those of least squares, with rows to spare."""
    if (family := family_of(fit)) != Family("gaussian") or is_penalised(fit):
        return None
    if linear_sums(fit)[None].terms.width > MOST_DRAWN_TERMS or cells(fit) > MOST_DRAWN_CELLS:
        return None
    assert family
    inference = _inference(fit, family, _errors(fit.study, None))
    return inference if inference.freedom else None


def _core(fit: Fit) -> Any:
    return core_of(fit.algorithm.estimator(fit.study.problem, fit.values))[1]


def _errors(study: Study, given: str | None) -> str:
    strategy = study.split.strategy
    if given is None:
        if strategy.groups is not None:
            return "clustered"
        return "serial" if strategy.time else "classical" if study.weights is None else "robust"
    if ERRORS_OPTION.check(given) == "clustered" and strategy.groups is None:
        raise ValueError('errors="clustered" needs groups. Name their column with groups=.')
    return given


def _inference(fit: Fit, family: Family, errors: str) -> Inference:
    """Return the inference, which fits that differ only in their penalty share."""
    study, sums, has_intercept = fit.study, linear_sums(fit), _core(fit).fit_intercept
    problem, splitter = study.final, study.split.splitter

    def sample() -> Sample:
        rows = problem.train[problem.rows[problem.train].weights > 0]
        X = next(iter(sums.values())).terms.encode(problem.X.iloc[rows])
        y = problem.as_fitted.y[rows]
        if family.has_classes:  # Of two classes, only the one whose odds these are is listed.
            y = pd.Index(list(sums)).get_indexer(problem.classes)[y] + (len(sums) == 1)
        units = {"clustered": splitter.groups, "serial": splitter.times}.get(errors)
        units = np.arange(len(problem.y)) if errors == "serial" and units is None else units
        return Sample(
            np.column_stack([X, np.full(len(rows), float(has_intercept))]),
            y.astype(float),
            problem.as_fitted.rows[rows].weights,
            None if units is None else np.unique(units[rows], return_inverse=True)[1],
            is_counts=not (problem.y[rows] % 1).any(),
            repeats=_repeats(study) if errors == "classical" else None,
        )

    encoding = fit.algorithm.encoding(problem, fit.values)
    key = "inference", study.key, encoding, family, has_intercept, errors
    return fit.cache.get(key, lambda: infer(sample(), family, errors))


def _repeats(study: Study) -> int | None:
    """Return how many rows they stand for, if the weights are whole numbers."""
    weight = study.final.rows[study.final.train].weight
    return None if weight is None or (weight % 1).any() else int(weight.sum())


def _basis(fit: Fit, family: Family, inference: Inference) -> str:
    group, units = fit.study.split.strategy.group_column, inference.units
    by = f" by {column_name(group)}" if group is not None else ""
    errors = {
        "classical": "Classical errors",
        "robust": "Errors robust to unequal spread",
        "clustered": f"Errors clustered{by} ({counted(units, 'group')})",
        "serial": f"Errors allow for serial correlation ({counted(inference.lags, 'lag')})",
    }[inference.errors]
    if inference.errors == "classical" and family.is_poisson and inference.dispersion != 1:
        errors += f", scaled for a variance {inference.dispersion:,.3g} times Poisson's"
    unweighted = " with no class weights" * bool(getattr(_core(fit), "class_weight", None))
    penalty = f"Unpenalised fit{unweighted} of the same terms to " * is_penalised(fit)
    rows, study = counted(inference.rows, "row"), fit.study
    if study.weights is not None:
        name, repeats = study.weight_column, inference.errors == "classical" and _repeats(study)
        rows += ", weighted" + ("" if name is None else f" by {column_name(name)}")
        rows += f" to count as {repeats:,}" if repeats else ""
    if study.exposure is not None:
        rows += f", per unit of {column_name(study.exposure)}"
    return f"{penalty}{rows}. {errors}."


def _cautions(fit: Fit, terms: Terms, inference: Inference, table: pd.DataFrame) -> Iterator[str]:
    study, problem = fit.study, fit.study.problem
    if inference.is_separated:
        infinite = table.index[table["coefficient"].isna()].get_level_values("term").unique()
        what = "The classes separate perfectly" if study.task.has_classes else "Every count is zero"
        which = "any term" if len(infinite) >= len(terms.names) else listed(infinite, 4)
        yield f"{what} among some rows, so there is no finite estimate for {which}."
    if fit.algorithm.searched or _are_top_features(study):
        what = "The model was" if fit.algorithm.searched else "If these top features were"
        yield (
            f"{what} picked on these rows, {'so ' * bool(fit.algorithm.searched)}the intervals "
            "are too narrow and the p-values too small."
        )
    if fills := list(_fills(study, terms)):
        more = f" and {len(fills) - MOST_FILLS} more" * (len(fills) > MOST_FILLS)
        yield (
            "Gaps were filled with the mean, which the intervals take as known: "
            f"{', '.join(fills[:MOST_FILLS])}{more}."
        )
    groups = problem.groups(fit.algorithm.encoding(problem, fit.values)).values()
    if learnt := [part.column.name for parts in groups for part in parts if part.learns_target]:
        yield f"Levels of {listed(learnt)} stand for their mean target, which flatters the fit."
    if inference.errors == "robust" and _repeats(study):
        yield (
            "The errors take each row as one draw. If the weights count identical rows, "
            'summary(errors="classical") gives theirs.'
        )
    if inference.errors in ("clustered", "serial") and inference.units < FEW_UNITS:
        unit = "group" if inference.errors == "clustered" else "period"
        yield f"With only {counted(inference.units, unit)}, the errors are themselves unsure."


def _are_top_features(study: Study) -> bool:
    """Return whether the features are just those that a ranking on the training rows would keep."""
    count = len(study.features)
    if not study.options.features or count >= len(study.usual_features):
        return False
    return set(list(relevance(study))[:count]) == set(study.features)


def _fills(study: Study, terms: Terms) -> Iterator[str]:
    problem = study.final
    for name, mean in terms.fills.items():
        column = problem.columns[name]
        if column.n_missing and (gaps := int(problem.X[name].iloc[problem.train].isna().sum())):
            value = KINDS[column.kind].shown(mean) or f"{'rank ' * bool(column.order)}{mean:,.6g}"
            yield f"{column_name(name)} = {value} in {counted(gaps, 'row')}"
