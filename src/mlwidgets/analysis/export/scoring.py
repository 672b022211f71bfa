"""The functions with which an exported ``predict.py`` reads, checks and writes rows.

They are printed into it, with whatever they call, so they run without this package.
"""

import os
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.export.spreadsheet import safe_column
from mlwidgets.data.headers import usable_names
from mlwidgets.data.naming import listed
from mlwidgets.data.parsing.cleaning import as_text, to_number
from mlwidgets.data.parsing.spelling import decimal_mark, is_gap

CHUNK_CELLS = 1_000_000  #: A file is scored in parts of about this size.
CHUNK_ROWS = 40_000


def is_one_row(rows: Any) -> bool:
    is_flat = isinstance(rows, dict) and not any(map(np.ndim, rows.values()))
    return is_flat or isinstance(rows, pd.Series)


def needed_columns(rows: pd.DataFrame, names: list) -> pd.DataFrame:
    """Return the columns that the model needs, from among the rows' own or their index."""
    if rows.index.dtype.kind != "i":
        levels = rows.index.to_frame().set_axis([n or "index" for n in rows.index.names], axis=1)
        rows = pd.concat([levels, rows], axis=1)
    given = dict(zip(map(str, usable_names(rows.columns)), range(rows.shape[1]), strict=True))
    if absent := [name for name in names if str(name) not in given]:
        raise ValueError(f"The rows lack {listed(absent)}, which the model needs.")
    picked = rows.iloc[:, [given[str(name)] for name in names]]
    return picked.set_axis(names, axis=1).reset_index(drop=True)


def as_number(column: pd.Series, usual: str = ".") -> pd.Series:
    """Read a column of any dtype as numbers. ``usual`` is the decimal mark, if it shows none."""
    if column.dtype.kind in "biuf" or usual == ".":
        try:
            return column.astype("float64").replace([np.inf, -np.inf], np.nan)
        except (ValueError, TypeError):
            pass
    text = as_text(column)
    return to_number(text, decimal_mark(text.dropna()) or usual)


def without_gaps(column: pd.Series) -> pd.Series:
    """Blank words such as NA."""
    return column.mask(is_gap(as_text(column))) if column.dtype.kind == "O" else column


def refuse_unread(raw: pd.DataFrame, data: pd.DataFrame, gaps: dict) -> None:
    """Raise if cleaning has lost a value that is no known way to write a gap."""
    for name, known in gaps.items():
        lost = as_text(raw[name][data[name].isna()].dropna()).drop_duplicates()
        texts, numbers = (
            [v for v in known if isinstance(v, str) is each] for each in (True, False)
        )
        is_known = lost.str.strip().isin([text.strip() for text in texts])
        strays = lost[~(is_gap(lost) | is_known | as_number(lost).isin(numbers))]
        if len(strays):
            raise ValueError(
                f"Column {listed([name])} has {listed(strays, 3)}, which cannot be read as the "
                "table's values were. Correct that, or leave it empty."
            )


def class_scores(estimator: Any, method: str, X: Any, labels: Any) -> np.ndarray:
    """Return each row's probability or score for a label."""
    scores = np.reshape(getattr(estimator, method)(X), (len(labels), -1))
    if scores.shape[1] == 1 and len(estimator.classes_) == 2:
        scores = np.hstack([-scores, scores])
    places = pd.Index(estimator.classes_).get_indexer(pd.Index(labels))
    return np.where(places < 0, 0, scores[np.arange(len(scores)), places])


def read_parts(path: str, names: list, layouts: list, encoding: str) -> Iterator[pd.DataFrame]:
    """Yield a file's rows in parts. Text stays as it is written."""
    if path.lower().endswith((".parquet", ".parq", ".pq")):
        from pyarrow.parquet import ParquetFile

        yield from (part.to_pandas() for part in ParquetFile(path).iter_batches(CHUNK_ROWS))
        return
    as_written: dict[str, Any] = {"keep_default_na": False, "na_values": [""]}
    if path.lower().endswith((".xlsx", ".xlsm", ".xls", ".ods")):
        yield pd.read_excel(path, dtype=object, **as_written)
        return
    if path.lower().endswith((".arff", ".json", ".jsonl", ".dta", ".sav", ".feather", ".arrow")):
        raise ValueError("It must be a CSV, Parquet or Excel file. Save it as one of those.")
    as_written |= {"dtype": str, "encoding": encoding, "index_col": False}
    tried = []
    for layout in layouts:
        try:
            head = pd.read_csv(path, nrows=1, **as_written, **layout | {"names": None})
        except pd.errors.ParserError:
            continue
        if len(given := layout.get("names", head.columns)) == head.shape[1]:
            tried.append((len(set(map(str, names)) & set(map(str, given))), len(given), layout))
    _, width, layout = max(tried, key=lambda each: each[0], default=(0, 1, {}))
    size = min(CHUNK_ROWS, max(100, CHUNK_CELLS // width))
    with pd.read_csv(path, chunksize=size, **as_written, **layout) as parts:
        yield from (part.dropna(how="all") for part in parts)


def write_scored(parts: Iterator[pd.DataFrame], predict: Callable, path: Path) -> int:
    """Write a CSV in which no text can become a formula, and return its number of rows."""
    count = 0
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        for part in (part for part in parts if len(part)):
            indexed = part.index.dtype.kind != "i" or any(part.index.names)
            scored = predict(part).reset_index(drop=not indexed)
            header = safe_column(pd.Series(list(map(str, scored.columns)))).tolist()
            scored = pd.concat([safe_column(values) for _, values in scored.items()], axis=1)
            scored.to_csv(file, index=False, header=False if count else header)
            count += len(part)
    return count


def score_file(predict: Callable, names: list, layouts: list, encoding: str) -> None:
    """Score the file that the command line names. A failure leaves no output."""
    if len(sys.argv) != 3:
        sys.exit("Usage: python predict.py new.csv out.csv")
    source, target = sys.argv[1], Path(sys.argv[2])
    if target.resolve() == Path(source).resolve():
        sys.exit(f"{target} is the file to be read. Choose another name for the output.")
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        try:
            count = write_scored(read_parts(source, names, layouts, "utf-8-sig"), predict, draft)
        except UnicodeDecodeError:
            count = write_scored(read_parts(source, names, layouts, encoding), predict, draft)
        if not count:
            sys.exit(f"{source} has no rows.")
        draft.replace(target)
    except (ValueError, OSError, ImportError) as error:
        sys.exit(f"Cannot score {source}: {error}")
    finally:
        draft.unlink(missing_ok=True)
    print(f"Wrote {count:,} rows to {target}.")
