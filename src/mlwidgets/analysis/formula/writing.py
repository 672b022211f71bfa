"""Write a fit as a query or a workbook, or name the nearest model that can be written."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from mlwidgets.analysis.diagnostics.wording import figure
from mlwidgets.analysis.evaluation import alternative
from mlwidgets.analysis.formula.description import Formula
from mlwidgets.analysis.formula.fields import UnwritableError
from mlwidgets.analysis.formula.reading import formula_of
from mlwidgets.analysis.geometry.probe import ranges
from mlwidgets.analysis.geometry.timeline import until
from mlwidgets.analysis.scores import cv_score, headline, training_scores
from mlwidgets.core.fit import Fit
from mlwidgets.data.code import literal
from mlwidgets.data.naming import column_name, listed
from mlwidgets.tasks import CLASSIFICATION, CLUSTERING, REGRESSION

#: The models that stand in for one that cannot be written.
WRITABLE = {
    CLASSIFICATION: ("additive", "logistic"),
    REGRESSION: ("additive", "ridge"),
    CLUSTERING: ("kmeans",),
}
MOST_LISTED = 12
MOST_WORKING_COLUMNS = 3_000


def query(fit: Fit, table: str, dialect: str) -> str:
    from mlwidgets.analysis.formula.sql import to_sql  # sqlglot takes a while to import

    return to_sql(_described(fit, formula_of, "a query"), table, dialect)


def workbook(fit: Fit) -> bytes:
    from mlwidgets.analysis.formula.workbook import to_workbook  # and so does openpyxl

    formula, study = _described(fit, _in_cells, "a workbook"), fit.study
    subject = column_name(study.table.target) if study.task.supervised else "Clusters"
    facts = f"Fitted on {len(study.final.train):,} rows{until(study)}."
    if study.task.supervised:
        metric, test = study.problem.metric, headline(fit).test[study.problem.metric.name]
        facts += f" Cross-validated {metric.label} {figure(metric, cv_score(fit))}"
        facts += "." if np.isnan(test) else f", and {figure(metric, test)} on test rows."
    size = float(np.abs(study.problem.y[study.problem.train]).mean())
    return to_workbook(formula, f"{subject}: {fit.algorithm.title}", facts, ranges(study), size)


def _in_cells(fit: Fit) -> Formula:
    if (formula := formula_of(fit)).leaves:
        raise UnwritableError("it has rules, and no tables to look up")
    if len(formula.terms) * len(formula.intercept) > MOST_WORKING_COLUMNS:
        raise UnwritableError(f"it has over {MOST_WORKING_COLUMNS:,} terms")
    return formula


def _described(fit: Fit, describe: Callable[[Fit], Formula], form: str) -> Formula:
    try:
        return describe(fit)
    except UnwritableError as error:
        text = f"{fit.algorithm.title} cannot be written as {form}: {error}."
        if nearest := min(_writable(fit, describe, error), key=_error, default=None):
            changes, other = nearest
            dropped = [name for name in fit.study.features if name not in other.study.features]
            without = f" without {listed(dropped, 4)}" * bool(dropped)
            values = {name: literal(value) for name, value in changes.items()}
            if dropped and len(other.study.features) > MOST_LISTED:
                values["features"] = f"[n for n in w.features if n not in {literal(dropped)}]"
            call = ", ".join(map("=".join, values.items()))
            sample = f" on {len(other.study.problem.train):,} rows" * other.study.is_preview
            text += (
                f" The nearest that can is {other.algorithm.title}{without}, with {_score(other)}"
                f"{sample}, against {figure(fit.study.problem.metric, _value(fit))} now. "
                f"Use set_params({call})."
            )
        raise ValueError(f"{text} export(folder) writes a program for any model.") from None


def _writable(
    fit: Fit, describe: Callable[[Fit], Formula], error: UnwritableError
) -> Iterator[tuple[dict[str, Any], Fit]]:
    """Yield the changes that take one obstacle after another away, each with its fit."""
    models = [{"model": name} for name in WRITABLE[fit.study.task]]
    waiting = [error.changes] if error.changes else models
    while waiting:
        changes = waiting.pop()
        with suppress(ValueError, TypeError):
            try:
                describe(other := alternative(fit, changes).fit)
                yield changes, other
            except UnwritableError as further:
                more = [further.changes] if further.changes else models
                waiting += [changes | each for each in more if each.keys() - changes.keys()]


def _value(fit: Fit) -> float:
    return cv_score(fit) if fit.study.task.supervised else training_scores(fit)["silhouette"]


def _error(changed: tuple[dict[str, Any], Fit]) -> float:
    return changed[1].study.problem.metric.as_error(_value(changed[1]))


def _score(fit: Fit) -> str:
    metric, kind = fit.study.problem.metric, "cross-validated " * fit.study.task.supervised
    return f"{kind}{metric.label} {figure(metric, _value(fit))}"
