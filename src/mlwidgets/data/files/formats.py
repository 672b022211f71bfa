"""The kinds of file that are read. Each is one call to pandas, which scripts print."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mlwidgets.data.files.archives import COMPRESSED
from mlwidgets.data.files.arff import plan_arff
from mlwidgets.data.files.arrow import plan_feather, plan_parquet
from mlwidgets.data.files.delimited import plan_text
from mlwidgets.data.files.plan import ReadPlan, Settings
from mlwidgets.data.files.records import plan_json
from mlwidgets.data.files.value_labels import plan_spss, plan_stata
from mlwidgets.data.files.workbook import plan_workbook


@dataclass(frozen=True)
class Format:
    """A kind of file."""

    name: str
    suffixes: tuple[str, ...]
    reader: Callable[..., pd.DataFrame]
    #: Refuses a file past the limits, and chooses the reader's keywords.
    plan: Callable[[Path, Settings], ReadPlan]
    keywords: tuple[str, ...] = ()  #: Those of ``read_table`` that apply.
    laid_out: bool = False  #: People type in it, so it may hold totals, and numbers as text.
    compressible: bool = False  #: pandas reads it from .gz, .bz2 and .xz.


_LAYOUT = ("decimal", "header", "skiprows", "dayfirst")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_JSONS = (".json", ".jsonl", ".ndjson")
_TEXTS = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")
_DIALECT = ("sep", "encoding", *_LAYOUT)

TEXT = Format("text", _TEXTS, pd.read_csv, plan_text, _DIALECT, laid_out=True, compressible=True)
FORMATS = (
    TEXT,
    Format("Excel", _WORKBOOKS, pd.read_excel, plan_workbook, ("sheet", *_LAYOUT), laid_out=True),
    Format("Parquet", (".parquet", ".parq", ".pq"), pd.read_parquet, plan_parquet),
    Format("Feather", (".feather", ".arrow", ".arrows", ".ipc"), pd.read_feather, plan_feather),
    Format("JSON", _JSONS, pd.read_json, plan_json, ("encoding",), compressible=True),
    Format("ARFF", (".arff",), pd.read_csv, plan_arff, ("encoding",), compressible=True),
    Format("Stata", (".dta",), pd.read_stata, plan_stata, compressible=True),
    Format("SPSS", (".sav", ".zsav"), pd.read_spss, plan_spss),
)


def format_of(name: str) -> Format | None:
    """Return the format that a file's suffix stands for, under any suffix of compression."""
    path = Path(name.lower())
    suffix = Path(path.stem).suffix if path.suffix in COMPRESSED else path.suffix
    return next((form for form in FORMATS if suffix in form.suffixes), None)


def is_plain_text(name: str) -> bool:
    """Tell whether a file of this name would be read as text, with no unpacking."""
    packed = name.lower().endswith((".zip", *COMPRESSED))
    return not packed and format_of(name) in (None, TEXT)
