"""The sheets of a workbook that its formulas look things up in, and the look of all its cells."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, Cell
from openpyxl.chart import Reference, ScatterChart, Series
from openpyxl.formatting.rule import ColorScaleRule
from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet

from mlwidgets.analysis.formula.description import Axis, Formula, Knots, Levels, Line, Term
from mlwidgets.data.kinds.date import CYCLES

INK, MUTED, RULE, ACCENT = "1F2937", "6B7280", "E5E7EB", "1D4ED8"
ROW_CM = 0.52
GAP, UNSEEN = "(empty)", "(any other)"


def fill(colour: str) -> PatternFill:
    return PatternFill("solid", start_color=colour, end_color=colour)


def styles() -> Iterable[NamedStyle]:
    def style(name: str, colour: str = INK, bold: bool = False, size: int = 11, **more: Any) -> Any:
        return NamedStyle(name, Font("Calibri", size, bold, color=colour), **more)

    line = Side("thin", color=RULE)
    centred = Alignment("center", "center", wrap_text=True)
    yield style("title", bold=True, size=16)
    yield style("section", bold=True, size=12)
    yield style("remark", MUTED)
    yield style("help", MUTED, alignment=Alignment("left", "center", wrap_text=True, indent=1))
    yield style("label", border=Border(bottom=line), alignment=Alignment("left"))
    yield style("amount", border=Border(bottom=line))
    yield style("column", MUTED, True, fill=fill("F3F4F6"), alignment=centred)
    yield style("input head", "FFFFFF", True, fill=fill(INK), alignment=centred)
    yield style("result head", "FFFFFF", True, fill=fill(ACCENT), alignment=centred)
    yield style("entry", border=Border(bottom=line, right=line), alignment=Alignment("center"))
    result = {"fill": fill("EFF6FF"), "alignment": Alignment("center")}
    yield style("result", ACCENT, True, border=Border(bottom=line), **result)


def put(sheet: Worksheet, row: int, column: int, value: Any, style: str = "label") -> Cell:
    """Write a constant. Text stays text, whatever it starts with."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str):
        value = ILLEGAL_CHARACTERS_RE.sub(lambda match: f"_x{ord(match[0]):04X}_", value)
    cell = sheet.cell(row, column, value)
    cell.style = style
    if isinstance(value, str):
        cell.data_type, cell.quotePrefix = "s", True
    return cell


def area(sheet: Worksheet, row: int, column: int, height: int = 1, width: int = 1) -> str:
    """Return the absolute reference to some cells."""
    corners = (row, column), (row + height - 1, column + width - 1)
    ends = dict.fromkeys(f"${get_column_letter(c)}${r}" for r, c in corners)
    return f"{sheet.title}!{':'.join(ends)}"


def number_format(values: Any, digits: int = 4) -> str:
    """Return a format that shows so many digits of the largest value."""
    size = np.abs(values).max() or 1
    decimals = max(0, digits - 1 - int(np.floor(np.log10(size))))
    return "0.000E+00" if decimals > 8 or size >= 1e12 else f"#,##0.{'0' * decimals}".rstrip(".")


class Lists:
    """A hidden sheet with a column for each list."""

    def __init__(self, sheet: Worksheet) -> None:
        self.sheet, self._areas = sheet, dict[str, str]()
        sheet.sheet_state = "hidden"

    def of(self, values: Sequence[Any]) -> str:
        """Return the reference to a column that holds the values."""
        if (key := repr(values)) not in self._areas:
            column = len(self._areas) + 1
            for row, value in enumerate(values, 1):
                put(self.sheet, row, column, None if value == "" else value)
            self._areas[key] = area(self.sheet, 1, column, len(values))
        return self._areas[key]


class Tables:
    """The sheet that shows the model, with references to its cells."""

    def __init__(self, sheet: Worksheet, formula: Formula, title: str, facts: str) -> None:
        self.sheet, self.row = sheet, 4
        self.amounts: dict[Term, list[str]] = {}  #: By sum.
        self.gaps: dict[Axis, str] = {}
        names = formula.clusters or formula.labels
        self._sums = [f"for {name}" for name in names] if len(formula.intercept) > 1 else ["adds"]
        put(sheet, 1, 1, title, "title")
        put(sheet, 2, 1, facts, "remark")
        put(sheet, 3, 1, _method(formula), "remark")

        self.starts = self._grid("Start", ["every row"], self._sums, [formula.intercept])
        if formula.is_binary:
            self.row += 1
            put(sheet, self.row, 1, "threshold")
            put(sheet, self.row, 2, formula.cut[1], "result")
            self.threshold = area(sheet, self.row, 2)
            self.row += 1
        plain = [term for term in formula.terms if all(type(a) is Line for a in term.axes)]
        if plain:
            self._numbers(plain)
        others = (term for term in formula.terms if term not in plain)
        for term in sorted(others, key=lambda term: any(map(_is_steps, term.axes))):
            self._table(term)
        if lines := [a for term in formula.terms for a in term.axes if isinstance(a, Line)]:
            self._fills(list(dict.fromkeys(lines)))
        sheet.sheet_view.showGridLines = False
        sheet.column_dimensions["A"].width = 34
        for column in range(2, sheet.max_column + 1):
            sheet.column_dimensions[get_column_letter(column)].width = 16

    def _numbers(self, terms: list[Term]) -> None:
        labels = [" × ".join(map(_heading, term.axes)) for term in terms]
        heads = [f"{each}, per unit" for each in self._sums]
        top = self.row + 3
        self._grid("Numbers", labels, heads, [term.amounts.ravel() for term in terms])
        for row, term in enumerate(terms, top):
            self.amounts[term] = [area(self.sheet, row, 2 + n) for n in range(len(heads))]

    def _fills(self, lines: list[Line]) -> None:
        top, labels = self.row + 3, [line.title for line in lines]
        self._grid("Empty cells", labels, ["counts as"], [[line.gap] for line in lines])
        self.gaps = {line: area(self.sheet, row, 2) for row, line in enumerate(lines, top)}

    def _table(self, term: Term) -> None:
        """Lay the first axis down the sheet and any second across it, once for each sum."""
        down, *across = (axis for axis in term.axes if not isinstance(axis, Line))
        labels, title = _labels(down), " × ".join(map(_heading, term.axes))
        amounts = np.moveaxis(term.amounts, -1, 0).reshape(len(self._sums), len(labels), -1)
        unit = ", per unit" * isinstance(term.axes[0], Line)
        grids = [(title, [each + unit for each in self._sums], amounts[..., 0].T)]
        if across:
            titles = [f"{title}, {each}" for each in self._sums] if len(amounts) > 1 else [title]
            grids = [(t, _labels(across[0]), grid) for t, grid in zip(titles, amounts, strict=True)]
        self.amounts[term] = []
        for title, heads, grid in grids:
            top = self.row + 3
            self._grid(title, labels, heads, grid, shaded=True)
            if isinstance(down, Knots) and len(term.axes) == 1 and not down.field.is_date:
                self._chart(top, len(down.points), len(heads))
            # A curve's last place looks one further, at an empty cell.
            spans = [(2, len(heads) + 1)] if across else [(2 + n, 1) for n in range(len(heads))]
            self.amounts[term] += [area(self.sheet, top, c, len(labels) + 1, w) for c, w in spans]

    def _chart(self, top: int, n_points: int, n_sums: int) -> None:
        """Draw a curve beside its table."""
        chart, rows = (
            ScatterChart(scatterStyle="line", varyColors=False),
            {"min_row": top, "max_row": top + n_points - 1},
        )
        for column, name in enumerate(self._sums, 2):
            x, y = (Reference(self.sheet, min_col=each, **rows) for each in (1, column))
            chart.append(line := Series(y, x, title=name if n_sums > 1 else None))
            line.smooth, line.marker.symbol, line.graphicalProperties.line.width = (
                False,
                "none",
                25_000,
            )
        for axis in (chart.x_axis, chart.y_axis):
            axis.delete, axis.majorGridlines, axis.tickLblPos = False, None, "low"
        chart.legend, chart.roundedCorners = chart.legend if n_sums > 1 else None, False
        chart.width, chart.height = 12, min(n_points + 3, 14) * ROW_CM
        self.sheet.add_chart(chart, f"{get_column_letter(n_sums + 3)}{top - 2}")

    def _grid(
        self, title: str, labels: Any, heads: Any, values: Any, shaded: bool = False
    ) -> list[str]:
        """Write a table under the last one, and return the cells of its first row."""
        sheet, top, shared = self.sheet, self.row + 3, number_format(values)
        put(sheet, top - 2, 1, title, "section")
        for column, head in enumerate([None, *heads], 1):
            put(sheet, top - 1, column, head, "column")
        for row, (label, line) in enumerate(zip(labels, values, strict=True), top):
            put(sheet, row, 1, label)
            for column, value in enumerate(line, 2):
                written = shared if shaded else number_format(value, 5)
                put(sheet, row, column, value, "amount").number_format = written
        self.row = top + len(labels)
        if shaded and (reach := float(np.abs(values).max())):
            rule = ColorScaleRule(
                "num", -reach, "FBD9B5", "num", 0, "FFFFFF", "num", reach, "BFD7F5"
            )
            cells = area(sheet, top, 2, len(labels), len(heads)).partition("!")[2]
            sheet.conditional_formatting.add(cells.replace("$", ""), rule)
        return [area(sheet, top, 2 + n) for n in range(len(heads))]


def _heading(axis: Axis) -> str:
    title = axis.title + " in years" * (axis.field.is_date and not axis.cycle)
    if isinstance(axis, Line) and axis.centre:
        return f"({title} − {axis.centre:.6g})"
    return title + ", at exact values" * _is_steps(axis)


def _is_steps(axis: Axis) -> bool:
    return isinstance(axis, Levels) and not (axis.cycle or axis.field.levels)


def _labels(axis: Axis) -> list[Any]:
    assert isinstance(axis, Knots | Levels)
    points = list(axis.points)
    if axis.cycle:
        names = [place.removeprefix("around 1 ") for place in CYCLES[axis.cycle].places]
        points = [f"{'1 ' * (axis.cycle == 'month' and isinstance(axis, Knots))}{n}" for n in names]
        points += points[:1] * isinstance(axis, Knots)
    return [*points, GAP, *[UNSEEN] * isinstance(axis, Levels)]


def _method(formula: Formula) -> str:
    """Say how the tables become a prediction."""
    start = "Each row takes the start and its amount from every table"
    has_curves = any(isinstance(axis, Knots) for term in formula.terms for axis in term.axes)
    start += ", on a straight line between two points." if has_curves else "."
    if formula.is_binary:
        quantity = "log odds of" if formula.has_probability else "score for"
        return f"{start} Their sum is the {quantity} {formula.labels[1]}."
    if formula.labels:
        return f"{start} The highest sum wins."
    steps = formula.restored("sum", "MAX", "{:g}".format)
    times = f" × {formula.exposure.header}" if formula.exposure else ""
    return f"{start} Predicted = {steps.replace('*', '×')}{times}."
