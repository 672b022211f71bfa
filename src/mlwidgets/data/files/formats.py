"""The kinds of file that are read. Each is one call to pandas, which scripts print."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from mlwidgets.data.files.archives import COMPRESSED
from mlwidgets.data.files.arff import plan_arff
from mlwidgets.data.files.arrow import plan_feather, plan_parquet
from mlwidgets.data.files.delimited import plan_text
from mlwidgets.data.files.plan import ReadPlan, Settings
from mlwidgets.data.files.records import plan_json
from mlwidgets.data.files.workbook import plan_workbook


@dataclass(frozen=True)
class Format:
    """A kind of file."""

    name: str
    suffixes: tuple[str, ...]
    reader: str  #: The name of a pandas function.
    #: Refuses a file past the limits, and chooses the reader's keywords.
    plan: Callable[[Path, Settings], ReadPlan] = lambda *_: ReadPlan()
    keywords: tuple[str, ...] = ()  #: Those of ``read_table`` that apply.
    laid_out: bool = False  #: People type in it, so it may hold totals, and numbers as text.
    compressible: bool = False  #: pandas reads it from .gz, .bz2 and .xz.


def _plan_stata(*_: object) -> ReadPlan:
    return ReadPlan({"order_categoricals": False})  # Value labels need not have an order.


_LAYOUT = ("decimal", "header", "skiprows", "dayfirst")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_JSONS = (".json", ".jsonl", ".ndjson")
_TEXTS = (".csv", ".tsv", ".tab", ".txt", ".data", ".dat")
_DIALECT = ("sep", "encoding", *_LAYOUT)

TEXT = Format("text", _TEXTS, "read_csv", plan_text, _DIALECT, laid_out=True, compressible=True)
FORMATS = (
    TEXT,
    Format("Excel", _WORKBOOKS, "read_excel", plan_workbook, ("sheet", *_LAYOUT), laid_out=True),
    Format("Parquet", (".parquet", ".parq", ".pq"), "read_parquet", plan_parquet),
    Format("Feather", (".feather", ".arrow", ".ipc"), "read_feather", plan_feather),
    Format("JSON", _JSONS, "read_json", plan_json, ("encoding",), compressible=True),
    Format("ARFF", (".arff",), "read_csv", plan_arff, ("encoding",), compressible=True),
    Format("Stata", (".dta",), "read_stata", _plan_stata, compressible=True),
    Format("SPSS", (".sav", ".zsav"), "read_spss"),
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
