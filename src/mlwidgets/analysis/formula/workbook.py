"""A formula as a workbook: a sheet to type rows into, whose formulas read the model's tables."""

import io
from collections.abc import Hashable, Mapping
from datetime import datetime, timedelta
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from openpyxl import Workbook
from openpyxl.formatting.rule import FormulaRule
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from mlwidgets.analysis.formula.description import Axis, Formula, Knots, Levels, Line, Term
from mlwidgets.analysis.formula.fields import Field
from mlwidgets.analysis.formula.sheets import Lists, Tables, fill, number_format, put, styles
from mlwidgets.analysis.geometry.probe import Range
from mlwidgets.data.parsing.dates import YEAR
from mlwidgets.data.parsing.spelling import GAPS

FEWEST_ROWS, MOST_ROWS, MOST_CELLS = 200, 1_000, 60_000
INPUTS_IN_SIGHT = 10  #: With more, the results come first and stay in sight.
SERIAL_2000 = 36526  #: 1 January 2000, as a spreadsheet counts days.
ROW = "\0"  #: Stands for the number of a formula's own row.
HELP = (
    "Type or paste one row for each case. An empty cell is filled in as the model does. "
    "Amber marks a value unlike any that it has seen. For more rows, copy the last row down."
)


def to_workbook(
    formula: Formula, title: str, facts: str, seen: Mapping[Hashable, Range], size: float
) -> bytes:
    """Return the file. ``seen`` is what each column held, and ``size`` that of a usual target."""
    book = Workbook()
    for style in styles():
        book.add_named_style(style)
    book.active.title, book.properties.title, book.properties.creator = "Predict", None, None
    tables = Tables(book.create_sheet("Model"), formula, title, facts)
    _Form(book.active, formula, tables, Lists(book.create_sheet("Lists"))).write(
        seen, "General" if formula.labels else number_format(size)
    )
    for sheet in book.worksheets:
        sheet.page_setup.orientation, sheet.page_setup.fitToHeight = "landscape", 0
        sheet.sheet_properties.pageSetUpPr.fitToPage = True
    book.save(file := io.BytesIO())
    return file.getvalue()


class _Form:
    """The sheet of rows. Its working columns are folded away at the right."""

    def __init__(self, sheet: Any, formula: Formula, tables: Tables, lists: Lists) -> None:
        self.sheet, self.formula, self.tables, self.lists = sheet, formula, tables, lists
        names = ["predicted", *["probability"] * formula.has_probability]
        names += ["cluster"] * (formula.clusters not in ([], formula.labels))
        count, self.is_wide = len(formula.fields), len(formula.fields) > INPUTS_IN_SIGHT
        self.inputs = {f: n for n, f in enumerate(formula.fields, 1 + len(names) * self.is_wide)}
        self.results = {name: n for n, name in enumerate(names, 1 if self.is_wide else count + 1)}
        self.remark = count + len(names) + 1
        self.working: list[tuple[str, str]] = []
        self._value, self._places = cache(self._new_value), cache(self._new_places)
        first, *_, last = [_cell(column) for column in self.inputs.values()] * 2
        self.is_used = self._add("row in use", f"COUNTA({first}:{last})>0")

    def write(self, seen: Mapping[Hashable, Range], written: str) -> None:
        sheet, results = self.sheet, self._predictions()
        end = self.remark + len(self.working)
        rows = range(2, 2 + int(np.clip(MOST_CELLS // end, FEWEST_ROWS, MOST_ROWS)))
        for field, column in self.inputs.items():
            self._input(field, column, rows, seen.get(field.name))
        formats = {"probability": "0.0%", "predicted": written}
        for name, column in self.results.items():
            self._head(column, self.formula.output(name), "result head", 16)
            text = f'=IF({self.is_used},IFERROR({results[name]},"check the row"),"")'
            for row in rows:
                cell = sheet.cell(row, column, text.replace(ROW, str(row)))
                cell.style, cell.number_format = "result", formats.get(name, "General")
        for column, (name, text) in enumerate(self.working, self.remark + 1):
            self._head(column, name, "column", 14)
            text = f'=IF({self.is_used},{text},"")' if column > self.remark + 1 else f"={text}"
            for row in rows:
                sheet.cell(row, column, text.replace(ROW, str(row)))
        sheet.column_dimensions.group(*map(get_column_letter, (self.remark + 1, end)), hidden=True)
        about = self.formula.labels[1] if self.formula.is_binary else "the predicted class"
        about = f" The probability is that of {about}." * self.formula.has_probability
        self._head(self.remark, HELP + about, "help", 78)
        sheet.row_dimensions[1].height, sheet.sheet_view.showGridLines = 48, False
        sheet.freeze_panes = sheet.cell(2, 1 + len(self.results) * self.is_wide)

    def _predictions(self) -> dict[str, str]:
        formula = self.formula
        for field in formula.fields:
            self._value(field)
        places = {axis: self._places(axis) for term in formula.terms for axis in term.axes}
        spans = []
        for output, start in enumerate(self.tables.starts):
            cells = [
                self._add(f"{t.title} adds", self._lookup(t, output, places)) for t in formula.terms
            ]
            spans.append(f"{start}+SUM({cells[0]}:{cells[-1]})" if cells else start)
        sums = [self._add("sum", span) for span in spans]
        if not formula.labels:
            times = f"*{self._value(formula.exposure)}" if formula.exposure else ""
            return {"predicted": formula.restored(sums[0], "MAX", repr) + times}
        if formula.is_binary:
            probability = f"1/(1+EXP(MIN(-{sums[0]},700)))"
            score = probability if formula.has_probability else sums[0]
            place = f"IF({score}{formula.cut[0]}{self.tables.threshold},2,1)"
        else:
            every = f"{sums[0]}:{sums[-1]}"
            probability = f"1/SUMPRODUCT(EXP({every}-MAX({every})))"
            place = f"MATCH(MAX({every}),{every},0)"
        labels = {"predicted": formula.labels, "cluster": formula.clusters or formula.labels}
        named = {name: f"INDEX({self.lists.of(each)},{place})" for name, each in labels.items()}
        return named | {"probability": probability}

    def _lookup(self, term: Term, output: int, places: Mapping[Axis, Any]) -> str:
        """Write what a table gives the row: its cells around the row's places, in their shares."""
        table, corners = self.tables.amounts[term][output], []
        factors = [places[axis] for axis in term.axes if isinstance(axis, Line)]
        for corner in product(*(places[a] for a in term.axes if not isinstance(a, Line))):
            cell = f"INDEX({table},{','.join(place for place, _ in corner)})" if corner else table
            corners.append("*".join([cell, *(share for _, share in corner if share)]))
        return "*".join([f"({'+'.join(corners)})", *factors])

    def _new_places(self, axis: Axis) -> Any:
        """Return a line's number, or else the places in a table with the share of each."""
        x = value = self._value(axis.field)
        if isinstance(axis, Line):
            text = f'IF({x}="",{self.tables.gaps[axis]},{x})' + f"-({axis.centre})" * bool(
                axis.centre
            )
            return self._add(f"{axis.title} as used", text)
        assert isinstance(axis, Knots | Levels)
        if axis.field.spellings:
            return [(value, "")]
        if axis.cycle:
            x = self._add(f"{axis.title} at", f'IF({x}="","",{axis.position(x, "INT")})')
        count, points = len(axis.points), self.lists.of(axis.points or [""])
        if isinstance(axis, Levels):
            other = count + 2
            found = (
                f"{other}-SUMPRODUCT(({points}={x})*({other}-ROW({points})))" if count else other
            )
            text = f'IF({x}="",{count + 1},{found})'
            return [(self._add(f"{axis.title} place", text), "")]
        text = f'IF({x}="",{count + 1},MIN(MATCH(MAX({x},MIN({points})),{points},1),{count - 1}))'
        place = self._add(f"{axis.title} place", text)
        low, high = (f"INDEX({points},{each})" for each in (place, f"{place}+1"))
        way = f'IF({x}="",0,MEDIAN(0,1,({x}-{low})/({high}-{low})))'
        way = self._add(f"{axis.title} between", way)
        return [(place, f"(1-{way})"), (f"{place}+1", way)]

    def _new_value(self, field: Field) -> str:
        """Return the cell of a column's number, which is empty for a gap, or of a level's place."""
        cell, lists = _cell(self.inputs[field]), self.lists
        if field.spellings:  # MATCH would ignore case, and take * and ? for any letters.
            key = f"TRIM({cell})" if field.trims else f'{cell}&""'
            key = f"LOWER({key})" if field.lowers else key
            keys = lists.of(list(field.spellings))
            places = lists.of([place + 1 for place in field.spellings.values()])
            unseen = len(field.levels) + 2
            text = f"{unseen}-SUMPRODUCT(EXACT({keys},{key})*({unseen}-{places}))"
            return self._add(f"{field.header} place", text)
        gaps = lists.of(sorted({*GAPS, *field.gap_texts}))
        x = f"IF(ISTEXT({cell}),VALUE({cell}),{cell}*1)"
        x = f"2000+({x}-{SERIAL_2000})/{YEAR}" if field.is_date else x
        if codes := [code for code in field.gap_codes if np.isfinite(code)]:
            x = f'IF(SUMPRODUCT(({lists.of(codes)}={x})*1),"",{x})'
        text = f'IF(SUMPRODUCT(EXACT({gaps},LOWER(TRIM({cell})))*1),"",{x})'
        return self._add(f"{field.header} as read", text)

    def _unusual(self, field: Field, span: Range | None) -> str:
        """Write the condition on which a cell turns amber."""
        value = self._value(field)
        if field.spellings:
            return f"{value}={len(field.levels) + 2}"
        if field.levels:
            return f'AND({value}<>"",COUNTIF({self.lists.of(field.levels)},{value})=0)'
        low, high = (span.low, span.high) if span else (0, 1e308)
        margin = 1e-9 * (abs(low) + abs(high) * bool(span))
        return f'IFERROR(AND({value}<>"",OR({value}<{low - margin},{value}>{high + margin})),TRUE)'

    def _input(self, field: Field, column: int, rows: range, span: Range | None) -> None:
        """Draw a column to type in, with a typical value, a menu or a hint, and its warning."""
        sheet, letter = self.sheet, get_column_letter(column)
        widest = max(len(str(each)) for each in (field.header, *field.levels))
        self._head(
            column, field.header, "input head", min(max(widest + 3, 17 * field.is_date, 11), 28)
        )
        typical, written = span.typical if span else 1, "General"
        if field.levels:
            rule = DataValidation("list", self.lists.of(field.levels), errorStyle="warning")
            rule.error = "The model has not seen this value."
            written = "@" if isinstance(field.levels[0], str) else written
        else:
            rule = DataValidation("custom", f"ISNUMBER({letter}{rows[0]})")
            rule.error = f"Type a {'date' if field.is_date else 'number'}, or leave it empty."
            if span:
                low, high = (_shown(field, end) for end in (span.low, span.high))
                rule.prompt = f"The model has seen {low} to {high}."
            if field.is_date:
                typical = _date(typical)
                written = "yyyy-mm-dd" + " hh:mm" * (typical.time() != datetime.min.time())
        cells = f"{letter}{rows[0]}:{letter}{rows[-1]}"
        rule.allow_blank = rule.showErrorMessage = rule.showInputMessage = True
        rule.add(cells)
        sheet.add_data_validation(rule)
        unusual = self._unusual(field, span).replace(ROW, str(rows[0]))
        sheet.conditional_formatting.add(cells, FormulaRule([unusual], fill=fill("FDE68A")))
        for row in rows:
            value = typical if row == rows[0] and not pd.isna(typical) else None
            put(sheet, row, column, value, "entry").number_format = written

    def _head(self, column: int, text: str, style: str, width: float) -> None:
        self.sheet.column_dimensions[get_column_letter(column)].width = width
        put(self.sheet, 1, column, text, style)

    def _add(self, name: str, text: str) -> str:
        """Add a working column, and return its cell."""
        self.working.append((name, text))
        return _cell(self.remark + len(self.working))


def _cell(column: int) -> str:
    return f"${get_column_letter(column)}{ROW}"


def _date(years: float) -> datetime:
    return datetime(2000, 1, 1) + timedelta(seconds=round((years - 2000) * YEAR * 86400))


def _shown(field: Field, value: float) -> str:
    return f"{_date(value):%Y-%m-%d}" if field.is_date else f"{value:,.6g}"
