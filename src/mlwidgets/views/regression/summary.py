"""The summary of a linear model: drawn with its intervals, and written out for a paper."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.export.spreadsheet import safe_csv
from mlwidgets.analysis.regression.coefficients import leading_terms, linear_sums
from mlwidgets.analysis.regression.summary import (
    MOST_DRAWN_TERMS,
    Summary,
    cells,
    family_of,
    is_penalised,
    summary,
)
from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import column_name, counted
from mlwidgets.runtime.scheduler import Job
from mlwidgets.views.regression.coefficients import DRAWER, TABLE_TERMS, references, refit_offer
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.text import NONE, cell, number

QUICK_CELLS = 150_000  #: A larger summary is worked out in the background.
MOST_CELLS = 20_000_000  #: A still larger one is left to Python.
_LATEX = {
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"},
    **{mark: f"${mark}$" for mark in "<>|"},
    **{"[": "{[}", "]": "{]}", "*": "{*}", "×": r"$\times$", "−": "$-$", NONE: "--"},
    **{mark: f"$^{digit}$" for digit, mark in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
}


def has_summary(fit: Fit) -> bool:
    """Return whether the Coefficients drawer shows one."""
    if family_of(fit) is None:
        return False
    size = cells(fit) / fit.study.problem.share
    return size <= MOST_CELLS and size <= MOST_DRAWN_TERMS * len(fit.study.split.train)


def summary_jobs(state: State) -> Iterator[Job]:
    fit = state.fit
    if state.look.drawer == DRAWER:
        yield Job("summary", ("summary", fit.key), lambda: has_summary(fit) and summary_table(fit))


def summary_drawer(state: State, fit: Fit) -> Html:
    """Draw the summary. Until a slow one is in, the last one stands there, faded."""
    if not fit.study.is_preview and cells(fit) <= QUICK_CELLS:
        return summary_table(fit)
    if ready := state.result("summary", ("summary", state.fit.key)):
        return ready
    last = state.result("summary")
    return tag("div.summary.outdated", last) if last else tag("p.hint", "Computing…")


def summary_table(fit: Fit) -> Html:
    result, sums = summary(fit), linear_sums(fit)
    model, table = next(iter(sums.values())), result.table
    terms, n_classes = model.terms, max(len(sums) - 1, 1)
    has_intercept = len(table) > n_classes * len(terms.names)
    shown = np.isin(np.arange(len(terms.names)), leading_terms(model, TABLE_TERMS // n_classes))
    shown, spreads = (
        np.tile(np.r_[[first] * has_intercept, values], n_classes)
        for first, values in ((True, shown), (np.nan, terms.spreads))
    )
    rows = np.flatnonzero(shown)
    words = _words(fit, result).iloc[rows]
    gauges = _gauges(table[["coefficient", "low", "high"]].to_numpy()[rows] * spreads[rows, None])
    tip = "The estimate and its 95% interval for one standard deviation, against no effect"
    head = tag(
        "tr",
        (tag("th", name, scope="col") for name in words.index.names),
        tag("th", "effect", scope="col", title=tip),
        (tag("th.right", name, scope="col") for name in words.columns),
    )
    body = (
        tag(
            "tr",
            (tag("th", name, scope="row") for name in names),
            tag("td", gauge),
            (tag("td.right", value) for value in values),
        )
        for names, gauge, values in zip(_labels(words), gauges, words.to_numpy(), strict=True)
    )
    copies = (button(name, "copy_summary", name, data_reply=True) for name in FORMATS)
    remarks = _remarks(fit, result)
    if len(rows) < len(table):
        remarks.append(f"The {len(rows)} largest effects of {len(table):,} are shown.")
    return tag(
        "div.summary",
        tag(
            "div.bar",
            tag("span", result.basis, " ", refit_offer(fit)),
            tag("span.actions", tag("span.hint", "Copy as"), copies),
        ),
        tag("p.hint", " ".join(remarks)),
        tag("ul.notes", (tag("li.note.alert", tag("span", text)) for text in result.cautions)),
        tag("table.table", tag("thead", head), tag("tbody", body)),
    )


def _ratio_name(fit: Fit, result: Summary) -> str:
    """Return what the exponential of a coefficient is called; empty where it means nothing."""
    if result.family.has_classes:
        return "odds ratio"
    if result.family.is_poisson:
        return "rate ratio"
    return "ratio" * bool(result.family.name == "tweedie" or fit.study.problem.logarithm)


def _numbers(fit: Fit, result: Summary) -> pd.DataFrame:
    """Return the summary with any ratios."""
    table = result.table.copy()
    if name := _ratio_name(fit, result).replace(" ", "_"):
        with np.errstate(over="ignore"):
            ratios = np.exp(table[["coefficient", "low", "high"]].to_numpy())
        table[[name, f"{name}_low", f"{name}_high"]] = ratios
    return table


def _words(fit: Fit, result: Summary, own: bool = True) -> pd.DataFrame:
    """Return the table as text. ``own`` adds the estimates of a model that has a penalty."""
    table, ratio = result.table, _ratio_name(fit, result)

    def written(values: Any, digits: int = 4) -> list[str]:
        with np.errstate(over="ignore"):
            return [number(v, digits, zeros=True) for v in (np.exp(values) if ratio else values)]

    ends = zip(written(table["low"], 3), written(table["high"], 3), strict=True)
    plain = partial(number, digits=4, zeros=True)
    columns = {
        ratio or "coefficient": written(table["coefficient"]),
        "95% interval": [NONE if low == NONE else f"{low} to {high}" for low, high in ends],
        "p": ["< 0.001" if p < 0.001 else f"{p:.3f}" if p >= 0 else NONE for p in table["p_value"]],
        "coefficient": table["coefficient"].map(plain),
        "standard error": table["std_error"].map(plain),
    }
    if own and is_penalised(fit):
        sums = [np.r_[each.intercept, each.coefficients] for each in linear_sums(fit).values()]
        values = np.array(sums[1:]) - sums[0] if len(sums) > 1 else np.array(sums)
        values = values[:, values.shape[1] - len(table) // len(values) :]
        columns[f"penalised {ratio or 'coefficient'}"] = written(values.ravel())
    return pd.DataFrame({name: list(values) for name, values in columns.items()}, table.index)


def _labels(table: pd.DataFrame) -> list[list[str]]:
    """Return each row's class, if there are several, and its term."""
    classes = [table.index.get_level_values(0)] * (table.index.nlevels > 1)
    rows = zip(*classes, table.index.get_level_values("term"), strict=True)
    return [[*map(cell, labels), column_name(term)] for *labels, term in rows]


def _remarks(fit: Fit, result: Summary) -> list[str]:
    """Return the sentences that say how to read the table."""
    sums, target = linear_sums(fit), column_name(fit.study.table.target)
    model, first = next(iter(sums.values())), cell(next(iter(sums)))
    inference = result.inference
    remarks = [
        {
            "binomial": f"Odds of {target} = {first}.",
            "multinomial": f"Odds of each class against {target} = {first}.",
            "gaussian": f"Residual standard deviation {number(inference.dispersion**0.5, 4)} on "
            f"{counted(inference.freedom, 'degree')} of freedom.",
        }.get(result.family.name),
        references(model),
        model.terms.is_polynomial
        and "Each term's effect is where what it is crossed with is 0 or its reference.",
    ]
    return [remark for remark in remarks if remark]


def _gauges(effects: np.ndarray) -> Iterator[Html]:
    """Draw each estimate and its interval around a common zero. A wild interval is cut short."""
    known = effects[np.isfinite(effects).all(axis=1)]
    limit = (
        3 * abs(known[:, 0]).max(initial=0) + np.median(np.ptp(known, axis=1)) if len(known) else 0
    )
    low, high = np.clip([known.min(initial=0), known.max(initial=0)], -limit, limit)
    zero, *_ = places = 100 * (np.r_[0, effects.ravel()] - low) / (high - low or 1)
    for (estimate, left, right), ends in zip(
        places[1:].clip(0, 100).reshape(-1, 3), effects, strict=True
    ):
        marks = np.isfinite(left + right) and join(
            tag("i.range", style=f"left:{left:.1f}%;width:{right - left:.1f}%"),
            tag(f"i.point.{'sure' * bool(ends[1] * ends[2] > 0)}", style=f"left:{estimate:.1f}%"),
        )
        yield tag("div.gauge", tag("i.zero", style=f"left:{zero:.1f}%"), marks or None)


def _text(fit: Fit, escape: Callable[[str], str]) -> tuple[list[list[str]], int, str]:
    """Return the cells with their headings first, the number of label columns, and a footnote."""
    result = summary(fit)
    words = _words(fit, result, own=False)
    rows = [[*names, *row] for names, row in zip(_labels(words), words.to_numpy(), strict=True)]
    lines = [[*map(str, words.index.names), *words.columns], *rows]
    note = " ".join([result.basis, *_remarks(fit, result), *result.cautions])
    *escaped, (note,) = ([escape(" ".join(text.split())) for text in r] for r in [*lines, [note]])
    return escaped, words.index.nlevels, note


def _markdown(fit: Fit) -> str:
    (head, *rows), labels, note = _text(fit, partial(re.sub, r"[\\`*_|$&~\[\]]|<(?! )", r"\\\g<0>"))
    rule = [":--"] * labels + ["--:"] * (len(head) - labels)
    return "".join(f"| {' | '.join(line)} |\n" for line in (head, rule, *rows)) + f"\n{note}\n"


def _latex(fit: Fit) -> str:
    lines, labels, note = _text(fit, lambda text: text.translate(str.maketrans(_LATEX)))
    head, *rows = (" & ".join(line) + r" \\" for line in lines)
    start = rf"\begin{{tabular}}{{{'l' * labels}{'r' * (len(lines[0]) - labels)}}}"
    return "\n".join(
        [start, r"\hline", head, r"\hline", *rows, r"\hline", r"\end{tabular}", "", note, ""]
    )


def _csv(fit: Fit) -> str:
    return safe_csv(_numbers(fit, summary(fit)))


FORMATS = {"Markdown": _markdown, "LaTeX": _latex, "CSV": _csv}
