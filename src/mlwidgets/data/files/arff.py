"""Weka's ARFF: declarations of the columns, above comma-separated rows."""

import csv
import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from mlwidgets.data.files.decoding import read_text
from mlwidgets.data.files.plan import ReadPlan, Settings, UnreadableError
from mlwidgets.data.headers import unique
from mlwidgets.data.limits import check_size

_DATA = re.compile(r"^[ \t]*@data\b.*\n?", re.I | re.M)
_ATTRIBUTE = re.compile(
    r"""^[ \t]*@attribute\s+(?:'((?:\\.|[^\\'])+)'|"((?:\\.|[^\\"])+)"|([^\s{]+))\s*(.*)""",
    re.I | re.M,
)


def plan_arff(path: Path, given: Settings) -> ReadPlan:
    """Choose the keywords that make ``read_csv`` follow the declarations."""
    text, plan = read_text(path, given.encoding)
    data = _DATA.search(text)
    declared = _ATTRIBUTE.findall(text, 0, data.start()) if data else []
    if not data or not declared:
        raise UnreadableError("it lacks the @attribute and @data lines of an ARFF file")
    names = unique([re.sub(r"\\(.)", r"\1", "".join(parts[:3])) for parts in declared])
    kinds = [parts[3].lower() for parts in declared]
    body = text[data.end() :]
    first = re.search(r"^[ \t]*([^%\s].*)", body, re.M)
    if not first:
        raise UnreadableError("it is empty: it has no rows of values")
    if first[1].startswith("{") or any(kind.startswith("relational") for kind in kinds):
        raise UnreadableError("it is sparse or relational ARFF. Save it with one value per column")
    check_size(body.count("\n"), len(names), "it")

    options: dict[str, Any] = {"skiprows": text.count("\n", 0, data.end()), "names": names}
    options |= {"na_values": ["?"], "keep_default_na": False}
    quotes = set(re.findall(r"""(?<![^,\s])['"]""", re.sub(r"(?m)^\s*%.*", "", body)))
    escaped = "\\" in body or len(quotes) > 1
    for needed, keywords in (
        ("," not in first[1] and len(names) > 1, {"sep": r"\s+"}),
        (quotes == {"'"} and not escaped, {"quotechar": "'"}),
        ("%" in body, {"comment": "%"}),
        (", " in body, {"skipinitialspace": True}),
    ):
        options |= keywords if needed else {}
    values = next(csv.reader([requoted(first[1])], skipinitialspace=True))
    if any(values[len(names) :]) and "%" not in first[1]:
        raise UnreadableError(f"its first row has {len(values)} values for {len(names)} attributes")
    if len(values) > len(names):
        options["index_col"] = False
    # Left alone, pandas would take the levels of {1,2,3} for amounts.
    dtypes = {
        name: "str" if kind.startswith("string") else "category"
        for name, kind in zip(names, kinds, strict=True)
        if kind.startswith("string") or re.match(r"""\{[-\d\s.,'"]+\}""", kind)
    }
    options |= ({"dtype": dtypes} if dtypes else {}) | plan.options
    return replace(plan, options=options, reader=read_escaped if escaped else None)


def requoted(line: str) -> str:
    """Rewrite the quoted values of a line of ARFF, with their escapes, as CSV has them."""
    import re

    def requote(value: re.Match) -> str:
        controls = {"n": "\n", "r": "\r", "t": "\t"}
        text = re.sub(r"\\(.)", lambda escape: controls.get(escape[1], escape[1]), value[2])
        return '"' + text.replace('"', '""') + '"'

    return re.sub(r"""(?<![^,\s])(['"])((?:\\.|[^\\])*?)\1""", requote, line)


def read_escaped(
    source: object, skiprows: int, encoding: str = "utf-8", **options: object
) -> pd.DataFrame:
    """Read rows of ARFF that have escapes, or both kinds of quote."""
    from io import StringIO

    verbatim = {"sep": "\0", "quoting": 3, "header": None, "dtype": str, "na_filter": False}
    lines = pd.read_csv(source, skiprows=skiprows, encoding=encoding, **verbatim)[0]
    rows = filter(lambda line: not line.lstrip().startswith("%"), lines.tolist())
    return pd.read_csv(StringIO("\n".join(map(requoted, rows))), **options)
