"""Tell a quotation mark that someone typed from one that opens a value of several lines."""

import io
import re
from collections import Counter
from itertools import islice

from mlwidgets.data.files.layout import HEAD_ROWS, figure_columns, is_word

_REST_OF_VALUE = re.compile(r'(?:[^"]++|"")*+"?')
_LINES_TRIED = 20


def stray_quote(text: str, sep: str) -> int | None:
    """Return the line, from 1, of the first quote that would swallow rows of the table."""
    if '"' not in text or len(sep) > 1:
        return None
    head = islice(io.StringIO(text[:100_000], newline=None), HEAD_ROWS)
    rows = [_cells(line, sep) for line in head if sep in line and line.count('"') % 2 == 0]
    if not rows:
        return None
    width = Counter(map(len, rows)).most_common(1)[0][0]
    figures = figure_columns([row for row in rows[1:] if len(row) == width], width)
    left_open = re.compile(rf'"(?<![^{re.escape(sep)}\r\n]")(?:[^"\r\n]++|"")*+(?!")')
    end, newline = 0, "\n" if "\n" in text else "\r"
    while quote := left_open.search(text, end):
        rest = _REST_OF_VALUE.match(text, quote.start() + 1)
        assert rest
        end = rest.end()
        start = text.rfind(newline, 0, quote.start()) + 1
        stop = text.find(newline, end) % (len(text) + 1)
        lines = filter(None, re.split(r"[\r\n]+", text[start:stop], maxsplit=_LINES_TRIED + 1))
        swallowed = [_cells(line, sep) for line in islice(lines, _LINES_TRIED)]
        # Two lines of prose may well hold a comma each.
        conclusive = figures or sep != "," or len(swallowed) > 4 or not rest[0].endswith('"')
        if conclusive and all(
            len(row) == width and not any(is_word(row[column]) for column in figures)
            for row in swallowed
        ):
            return text.count(newline, 0, start) + 1
    return None


def _cells(line: str, sep: str) -> list[str]:
    """Split a line, where only a pair of quotes within one value protects a separator."""
    mark = re.escape(sep)
    line = re.sub(rf'(?<![^{mark}])"[^"]*"(?![^{mark}\n])', lambda m: m[0].replace(sep, ""), line)
    return [cell.strip().strip('"') for cell in line.split(sep)]
