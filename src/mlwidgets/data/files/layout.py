"""Find the table in the first rows of a file: below any title, with or without a header."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

from mlwidgets.data.files.plan import Settings, UnreadableError
from mlwidgets.data.headers import unique
from mlwidgets.data.naming import counted
from mlwidgets.data.notes import Note
from mlwidgets.data.parsing.spelling import GAPS, NUMBER_GAPS

HEAD_ROWS = 200
#: A number, date or time, however it is written.
FIGURE = re.compile(
    r"[-+−(]?(?:[$€£¥₹₩] ?|USD ?|EUR ?)?[-+−]?[.,]?\d[\d.,'’:/ \xa0\u202fT-]*(?:[eE][-+]?\d+)?"
    r"(?:[%$€£)Z]|USD|EUR)?"
)
_YEAR = re.compile(r"(1[89]|20)\d\d|2100")
_DATE = re.compile(r"\d{4}[-/]\d\d?([-/]\d\d?( 00:00:00)?)?|\d\d?[-/.]\d\d?[-/.]\d{2,4}")

Rows = list[list[str]]
Spans = dict[tuple[int, int], int]  #: The last column of each merged cell, by its row and column.


@dataclass(frozen=True)
class Layout:
    """Where the table is. Rows are counted from 0, blank ones included."""

    header: int | None
    start: int  #: The first row of values.
    names: list[str] | None
    verbatim: bool  #: pandas would find the same names by itself.
    units: bool = False  #: A row of units lies between the header and the values.

    def options(self) -> dict[str, Any]:
        """Return the keywords that make ``read_csv`` and ``read_excel`` follow this layout."""
        if self.verbatim:
            return {"skiprows": self.header} if self.header else {}
        options: dict[str, Any] = {"header": None}
        if self.start:
            options["skiprows"] = self.start
        return options | ({"names": self.names} if self.names else {})

    @property
    def above(self) -> int:
        """The number of rows above the table."""
        return self.start if self.header is None else self.header

    def settled(self, settings: Settings) -> Settings:
        """Fill the settings in with this layout."""
        return replace(settings, header=self.header is not None, skiprows=self.above)

    def notes(self) -> tuple[Note, ...]:
        """Say what is skipped."""
        lines = counted(self.above, "line")
        texts = [f"The {lines} above the table went unread."] * bool(self.above)
        texts += ["The row below the header was taken for units, and skipped."] * self.units
        return tuple(Note("file", text) for text in texts)


def usual_width(rows: Rows) -> int:
    """Return the commonest length of a row. Later rows count more, since titles come first."""
    votes: Counter[int] = Counter()
    for position, row in enumerate(rows):
        if any(row):
            votes[len(row)] += 2 * len(rows) + position
    return votes.most_common(1)[0][0]


def find_layout(raw: Rows, header: bool | None, skiprows: int | None, spans: Spans) -> Layout:
    """Work out whatever ``header`` and ``skiprows`` leave open."""
    rows = [[cell.strip() for cell in row] for row in raw]
    filled = [position for position in range(skiprows or 0, len(rows)) if any(rows[position])]
    if not filled:
        raise UnreadableError("it is empty" + (f" below skiprows={skiprows}" if skiprows else ""))
    width = usual_width([rows[position] for position in filled])
    body = [rows[position] for position in filled[len(filled) // 4 + 1 :] or filled]
    figures = figure_columns(body, width)
    typical = sorted(sum(map(bool, row)) for row in body)[len(body) // 2]
    while True:
        if header is not False and (layout := _two_row_header(rows, filled[0], figures, spans)):
            return layout
        if skiprows is not None or len(filled) == 1:
            break
        banner = sum(map(bool, rows[filled[0]])) == 1 and any(n == filled[0] for n, _ in spans)
        if not banner and not _is_title([rows[n] for n in filled], width, typical, figures):
            break
        del filled[0]

    first, below = rows[filled[0]], [rows[position] for position in filled[1:]]
    if first[0] == "#" and len(first) == width + 1:
        first = first[1:]
    if not (_is_header(first, below, figures) if header is None else header):
        return Layout(None, filled[0], None, False)

    start = filled[0] + 1
    if units := len(below) > 2 and _is_units(below, figures):
        start = filled[1] + 1
    names = [first[0].removeprefix("# "), *first[1:]]
    if len(names) == width - 1 and any(row[width - 1 : width] not in ([], [""]) for row in below):
        names.insert(0, "")  # R writes no name above its row names.
    longest = max(map(len, [names, *below]))
    padded = names + [""] * (longest - len(names))
    named = _column_names(padded)
    plain = padded == raw[filled[0]] and all(
        name in ("", new) for name, new in zip(padded, named, strict=True)
    )
    return Layout(filled[0], start, named, plain and not units, units)


def _column_names(names: list[str]) -> list[str]:
    return unique([name or f"Unnamed: {position}" for position, name in enumerate(names)])


def _two_row_header(rows: Rows, at: int, figures: set[int], spans: Spans) -> Layout | None:
    """Find a header whose upper row, ``at``, names groups of the columns in its lower."""
    if len(rows) < at + 3 or not figures:
        return None
    width = max(map(len, rows[at:]))
    upper, lower, third = (row + [""] * (width - len(row)) for row in rows[at : at + 3])
    over_figures = [lower[column] for column in figures if lower[column]]
    names = all(map(is_word, over_figures)) or _are_periods(lower, rows[at + 2 :], figures)
    if len(over_figures) < 2 or not names or any(cell.endswith(":") for cell in upper):
        return None
    groups, merged = list(upper), any(row == at for row, _ in spans)
    reach = -1
    for column in range(width):
        if upper[column]:
            reach = spans.get((at, column), column) if merged else width
        elif column <= reach and lower[column]:
            groups[column] = groups[column - 1]
    parts, heads = [cell for cell in lower if cell], [cell for cell in upper if cell]
    spanning = {a for a, b in pairwise(groups) if a and a == b}
    joined = [
        "_".join(dict.fromkeys(filter(None, pair))) for pair in zip(groups, lower, strict=True)
    ]
    given = [name for name in joined if name]
    # A title stands above a header that can do without it; units, below one that can.
    grouped = len(spanning) > 1 and (merged or not upper[0])
    needed = len(set(parts)) < len(given) or grouped or len(heads) == len(parts) - 1
    title = len(set(heads)) == 1 and bool(upper[0])
    if not spanning or not needed or title or len(set(given)) < len(given):
        return None
    # pandas writes the names of the index on a row of their own.
    index = any(third) and not any(a and b for a, b in zip(joined, third, strict=True))
    if index:
        joined = [a or b for a, b in zip(joined, third, strict=True)]
    return Layout(at, at + 2 + index, _column_names(joined), False)


def _are_periods(row: list[str], below: Rows, figures: set[int]) -> bool:
    """Tell whether a row has years or dates above columns that hold other figures."""
    cells = {n: cell for n, cell in enumerate(row) if n in figures and cell and not is_word(cell)}
    under = [other[n] for other in below[:20] for n in cells if n < len(other) and other[n]]
    return len(set(cells.values())) > 1 and any(
        all(map(shape.fullmatch, cells.values()))
        and sum(bool(shape.fullmatch(cell)) for cell in under) < len(under) / 10
        for shape in (_YEAR, _DATE)
    )


def is_word(cell: str) -> bool:
    """Tell whether a cell is neither a figure nor a gap."""
    return cell.lower() not in NUMBER_GAPS and not FIGURE.fullmatch(cell)


def figure_columns(rows: Rows, width: int) -> set[int]:
    """Return the positions of the columns that mostly hold numbers, dates or times."""
    return {n for n in range(width) if _figure_excess([r[n] for r in rows[:60] if n < len(r)]) > 0}


def _figure_excess(cells: list[str]) -> int:
    """Count how many more figures than words there are."""
    return sum(bool(FIGURE.fullmatch(cell)) for cell in cells) - sum(map(is_word, cells))


def _is_title(rows: Rows, width: int, typical: int, figures: set[int]) -> bool:
    """Tell whether the first row is above the table, whose rows have ``typical`` values."""
    row, following = rows[:2]
    count = sum(map(bool, row))
    own, below = ([cell for n, cell in enumerate(each) if n in figures] for each in rows[:2])
    if row[0] == "#" and len(row) == width + 1:
        return False
    fuller = sum(map(bool, following)) - count
    if _figure_excess(below) < 0 and fuller >= (1 if len(row) < width else 2):
        return True
    if len(row) < width - 1 or any(row[width:]):
        return count <= typical / 2 or any(row[width:]) or len(row) < 3
    if _figure_excess(own) > 0 and not (0 in figures and is_word(row[0])):
        return row[0].endswith(":")
    if row[0] and len(row) == width and any(other[0] == row[0] for other in rows[2:]):
        return False
    return bool(row[0]) if count == 1 and typical == 2 else count <= typical / 2


def _recurs(row: list[str], others: Rows) -> bool:
    """Tell whether any word of a row stands in the same column of another."""
    return any(a == b and is_word(a) for other in others for a, b in zip(row, other, strict=False))


def _is_header(first: list[str], below: Rows, figures: set[int]) -> bool:
    if not below:
        return any(map(is_word, first))
    words = [column for column, cell in enumerate(first) if is_word(cell)]
    # A header may come again further down, where files were joined.
    others = [row for row in below if row != first]
    if _recurs(first, others):
        return len(figures.intersection(words)) > len(figures) / 2
    if not figures or figures.intersection(words) or _are_periods(first, below, figures):
        return True
    counts = [int(cell) for n, cell in enumerate(first) if n in figures and cell.isdecimal()]
    steps = {after - before for before, after in pairwise(counts)}
    if len(counts) < max(len(figures) - (not first[0]), 2) or len(steps) != 1:
        return False
    if all(1800 <= count <= 2100 for count in counts):
        last = max(column for column, cell in enumerate(first) if cell)
        repeated = any([first[last]] == row[last : last + 1] for row in others)
        return 0 < abs(min(steps)) <= 10 and not repeated
    # pandas writes 0, 1, 2 above the columns of an array.
    whole_rows = all(cell.isdecimal() for row in below[:20] for cell in row[-len(counts) :])
    return counts[0] == 0 and steps == {1} and (len(counts) >= 4 or not whole_rows)


def _is_units(below: Rows, figures: set[int]) -> bool:
    """Tell whether the row under the header holds words above the figures, such as "kg"."""
    row, *others = below
    words = [column for column, cell in enumerate(row) if is_word(cell)]
    recurs = _recurs(row, others)
    # With one column of figures, a word there and a name beside it are more likely a real row.
    enough = len(figures) > 1 or figures.issuperset(words)
    plausible = not words or (enough and not recurs and bool(figures.intersection(words)))
    empty = GAPS.issuperset(map(str.lower, row))
    return plausible and not empty and not any(map(FIGURE.fullmatch, row))
