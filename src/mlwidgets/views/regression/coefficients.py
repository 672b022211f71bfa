"""A linear model as an equation, as bars and as a table; and bars for any other regressor."""

from collections.abc import Callable
from typing import Any

import numpy as np

from mlwidgets.analysis.regression.coefficients import (
    LEADING_TERMS,
    leading_terms,
    needed_digits,
)
from mlwidgets.analysis.regression.effects import swings
from mlwidgets.analysis.regression.estimates import estimates, per_unit
from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import column_name, counted
from mlwidgets.models.linear.weights import LinearFit
from mlwidgets.models.wrapper import LOG
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import button, segmented
from mlwidgets.views.toolkit.palette import colour
from mlwidgets.views.toolkit.text import cell, number

TABLE_TERMS = 200
EQUATION_TERMS = 2_000
DRAWER = "coefficients"
UNITS = ((False, "original"), (True, "standardised"))


def term_colour(place: int) -> str:
    """Of the leading terms; the first two colours belong to training and test rows."""
    return colour(2 + place)


def equation(fit: Fit, model: LinearFit, most: int = LEADING_TERMS) -> str:
    """With more than ``most`` terms, those with the largest effects, if a few can stand for all."""
    values, terms = model.coefficients.to_numpy(), model.terms
    names, digits = terms.names, needed_digits(fit).tolist()
    if len(names) > (most if terms.is_polynomial else 3 * most):
        return f"{_fitted_name(fit, model)} is a sum of {len(names):,} terms: see Coefficients."
    shown = leading_terms(model, most)
    words = [number(model.intercept, digits[-1])] * bool(model.intercept)
    for term in shown.tolist():
        name = column_name(names[term])
        plain = term < terms.numeric_terms or names[term] == terms.features[term][0]
        sign = "− " if values[term] < 0 else "+ " * bool(words)
        amount = number(abs(values[term]), digits[term])
        words.append(f"{sign}{amount} × {name if plain else f'[{name}]'}")
    if len(names) > len(shown):
        words.append(f"+ {counted(len(names) - len(shown), 'more term')}")
    return f"{_fitted_name(fit, model)} = {' '.join(words)}"


def _fitted_name(fit: Fit, model: LinearFit) -> str:
    name, logarithm = column_name(fit.study.table.target), fit.study.problem.logarithm
    if fit.study.exposure is not None:
        name += f" / {column_name(fit.study.exposure)}"
    name = name if logarithm is None else f"log({'1 + ' * (logarithm != LOG)}{name})"
    return f"log({name})" if model.log_link else name


def _is_logged(fit: Fit, model: LinearFit) -> bool:
    """Return whether a term multiplies the prediction."""
    return model.log_link != bool(fit.study.problem.logarithm)


def _as_percent(coefficient: float) -> str:
    """The change in a target whose logarithm changes by so much."""
    return f"{'+' * bool(coefficient > 0)}{number(100 * np.expm1(min(coefficient, 700)))}%"


def coefficient_bars(fit: Fit, model: LinearFit, standardised: bool, coloured: bool) -> Html:
    """The leading terms, sized by standardised effect whichever units label them.

    ``coloured`` makes them the legend of the coefficient paths.
    """
    table, shown = estimates(fit, True) if standardised else per_unit(fit), leading_terms(model)
    names = [column_name(name) for name in table.index[shown]]
    values = table.to_numpy()[shown]
    written = _as_percent if _is_logged(fit, model) else number
    bars = _bars(names, estimates(fit, True).to_numpy()[shown], values, coloured, written)
    more = len(table) - len(shown)
    link = more > 0 and button(counted(more, "more term"), "drawer", DRAWER, "link")
    words = f"Per unit; bars by effect. {references(model)}".strip()
    words = "Change per unit, from the average row." if model.terms.is_polynomial else words
    words = "Change per standard deviation." if standardised else words
    switch = segmented("Units of the coefficients", "standardised", UNITS, standardised)
    return tag(
        "section.terms",
        tag("div.line", tag("span.label", "Coefficients"), switch),
        bars,
        tag("div.line", tag("span.hint.name", words, title=words), link),
    )


def swing_bars(fit: Fit) -> Html:
    found = list(swings(fit).items())[:LEADING_TERMS]
    names, sizes = [column_name(name) for name, _ in found], np.array([size for _, size in found])
    return tag(
        "section.terms",
        tag("div.line", tag("span.label", "What moves the prediction")),
        _bars(names, sizes[:, None], sizes[:, None], coloured=False),
        tag("p.hint", "Its swing as one feature crosses its range."),
    )


def formula(fit: Fit, model: LinearFit) -> Html:
    return tag("pre.code.formula", equation(fit, model, EQUATION_TERMS), tabindex=0)


def coefficient_table(fit: Fit, model: LinearFit) -> Html:
    """Draw the coefficients of a model that has no summary."""
    shown, names, digits = leading_terms(model, TABLE_TERMS), model.terms.names, needed_digits(fit)
    logged, curved = _is_logged(fit, model), model.terms.is_polynomial
    values = [*model.coefficients, model.intercept]
    columns = {
        "coefficient": list(map(number, values, np.maximum(digits, 5).tolist())),
        "standardised": [*(number(value, 5) for value in model.standardised), ""],
    }
    if logged or curved:
        changes = [*map(_as_percent if logged else number, per_unit(fit)["estimate"]), ""]
        columns = {f"change per unit{' from the average row' * curved}": changes} | columns
    rows = (
        tag(
            "tr",
            tag("th", column_name(names[term]) if term >= 0 else "intercept", scope="row"),
            (tag("td.right", column[term]) for column in columns.values()),
        )
        for term in (-1, *shown.tolist())
    )
    remarks = [references(model)]
    if len(names) > len(shown):
        remarks.append(f"The {len(shown)} largest effects of {len(names):,} are shown.")
    heads = tag("th", "term", scope="col"), (tag("th.right", n, scope="col") for n in columns)
    return join(
        tag("div.bar", tag("span.hint", " ".join(filter(None, remarks)), " ", refit_offer(fit))),
        tag("table.table", tag("thead", tag("tr", heads)), tag("tbody", rows)),
    )


def refit_offer(fit: Fit) -> Html:
    """Draw the button that fits the held-out rows too, if there are any."""
    study = fit.study.whole
    if not len(study.final.test):
        return Html()
    tip = "Test scores stay those of the fit on the training rows"
    return button(
        f"Refit on all {len(study.included):,} rows", "refit_all", None, "link", title=tip
    )


def references(model: LinearFit) -> str:
    levels = [f"{column_name(n)} = {cell(level)}" for n, level in model.reference_levels.items()]
    return f"Reference: {', '.join(levels)}." if levels else ""


def _bars(
    names: list[str],
    sizes: np.ndarray,
    amounts: np.ndarray,
    coloured: bool,
    written: Callable[[float], str] = number,
) -> Html:
    """Bars from a common zero, labelled with ``amounts``. Both are laid out as ``estimates``."""
    everything = np.r_[0, sizes[:, 0], sizes[:, 1:].ravel()]
    low, high = np.nanmin(everything), np.nanmax(everything)

    def span(kind: str, one: float, other: float, style: str = "") -> Any:
        left, right = 100 * (np.sort([one, other]) - low) / (high - low or 1)
        place = f"left:{left:.1f}%;width:{right - left:.1f}%;{style}"
        return bool(np.isfinite(left + right)) and tag(f"i.{kind}", style=place)

    rows = []
    for i, (name, value) in enumerate(zip(names, amounts[:, 0].tolist(), strict=True)):
        marks = [
            span("zero", 0, 0),
            span("fill", 0, sizes[i, 0], f"background:{term_colour(i)}" * coloured),
        ]
        title = name
        if sizes.shape[1] > 1:
            marks.append(span("range", *sizes[i, 1:]))
            title += f": 95% interval {written(amounts[i, 1])} to {written(amounts[i, 2])}"
        parts = tag("span.name", name), tag("span.gauge", marks), tag("span.amount", written(value))
        rows.append(tag("div.term", parts, title=title))
    return tag("div", rows)
