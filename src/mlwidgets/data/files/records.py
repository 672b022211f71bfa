"""JSON and JSON Lines: which of pandas's layouts a file has."""

import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from mlwidgets.data.files.decoding import read_text
from mlwidgets.data.files.plan import ReadPlan, Settings, UnreadableError
from mlwidgets.data.limits import check_growth, check_size

_DATE = r'"\d\d?\\?[-/.]\d\d?\\?[-/.]\d[^"]*"'
_DATE_AS_LABEL = re.compile(rf'{_DATE}\s*:|"(?:index|columns)"\s*:\s*\[\s*{_DATE}')


def plan_json(path: Path, given: Settings) -> ReadPlan:
    """Choose the keywords for ``read_json``."""
    text, plan = read_text(path, given.encoding)
    text = text.strip()
    # Left alone, pandas makes 7 of "007", and reads each date month first if it can.
    options = {"dtype": False, "precise_float": True} | plan.options
    if tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1):  # Since then, dtype covers dates.
        options["convert_dates"] = False
    if _DATE_AS_LABEL.search(text):
        options["convert_axes"] = False
    if "\\ud" in text.lower():
        # pandas would drop half of a character without a word. Encoding one raises an error.
        for escapes in re.findall(r"(?<!\\)(?:\\u[0-9a-fA-F]{4})+", text):
            json.loads(f'"{escapes}"').encode()
    content, end = json.JSONDecoder().raw_decode(text)
    one_line = isinstance(content, dict) and {".jsonl", ".ndjson"}.intersection(path.suffixes)
    if end < len(text) or one_line:
        _check_rows([_line(n, line) for n, line in enumerate(text.split("\n"), 1)], len(text))
        return replace(plan, options={"lines": True} | options)
    if isinstance(content, list):
        _check_rows(content, len(text))
        return replace(plan, options=options)

    keys = set(content) if isinstance(content, dict) else set()
    if keys == {"schema", "data"}:
        return replace(plan, options={"orient": "table", "precise_float": True} | plan.options)
    if keys - {"index"} == {"columns", "data"}:
        return replace(plan, options={"orient": "split"} | options)
    if tables := [key for key in sorted(keys) if _are_records(content[key])]:
        key = max(tables, key=lambda other: len(content[other]))
        _check_rows(content[key], len(text))
        return replace(plan, options={"typ": "series"} | options, records=key)
    if not keys or {type(content[key]) for key in keys} not in ({list}, {dict}):
        raise UnreadableError("its JSON holds no table. Save a list with an object for each row")
    _check_rows(list(content.values()), len(text), sideways=True)
    first = next(iter(content.values()))
    by_row = isinstance(first, dict) and _numbered(keys) and not _numbered(first)
    return replace(plan, options=({"orient": "index"} if by_row else {}) | options)


def _line(number: int, line: str) -> Any:
    try:
        return json.loads(line) if line.strip() else {}
    except json.JSONDecodeError as error:
        raise UnreadableError(f"line {number} is not JSON ({error.msg}). Mend that line") from None


def _numbered(keys: Any) -> bool:
    return all(map(str.isdecimal, keys))


def _are_records(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, dict) for v in value)


def _check_rows(rows: list[Any], size: int, *, sideways: bool = False) -> None:
    """Refuse rows whose keys differ so much that the table is far larger than the file."""
    keys = {key for row in rows if isinstance(row, dict) for key in row}
    width = max([len(keys), *(len(row) for row in rows if isinstance(row, list))])
    if not sideways:
        check_size(len(rows), width, "it")
    check_growth(8 * len(rows) * width, size)
