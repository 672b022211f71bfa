"""Parquet and Feather: how large a file is once read, and the forms that pandas cannot take."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from mlwidgets.data.code import Code
from mlwidgets.data.files.plan import ReadPlan, Settings
from mlwidgets.data.limits import check_growth, check_size

_TEXTS = ("string", "binary", "_view")


def plan_parquet(path: Path, _: Settings) -> ReadPlan:
    """Refuse a file past the limits, by its footer and the dictionaries of its text."""
    from pyarrow.parquet import ParquetFile, read_metadata

    footer, packed = read_metadata(path), path.stat().st_size
    check_size(footer.num_rows, footer.num_columns, "it")
    groups = map(footer.row_group, range(footer.num_row_groups))
    chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
    check_growth(sum(chunk.total_uncompressed_size for chunk in chunks), packed)
    widths = {"BOOLEAN": 1, "INT32": 4, "FLOAT": 4}
    check_growth(sum(c.num_values * widths.get(c.physical_type, 8) for c in chunks), packed)
    texts = [chunk for chunk in chunks if chunk.physical_type.endswith("BYTE_ARRAY")]
    names = {chunk.path_in_schema for chunk in texts}
    # Text that is stored as differences cannot be read as a dictionary.
    deltas = {c.path_in_schema for c in texts if any("DELTA" in name for name in c.encodings)}
    if names:
        with ParquetFile(path, read_dictionary=sorted(names - deltas)) as file:
            _check_batches(file.iter_batches(1024 if deltas else 2**17, columns=names), packed)
    return ReadPlan()


def plan_feather(path: Path, _: Settings) -> ReadPlan:
    """Refuse a file past the limits, holding one batch of its rows at a time."""
    with pa.memory_map(str(path)) as source:
        start = source.read(4)
        if start == b"FEA1":  # The first version has no compression.
            return ReadPlan()
        source.seek(0)
        if stream := start != b"ARRO":
            batches = file = pa.ipc.open_stream(source)
        else:
            file = pa.ipc.open_file(source)
            batches = map(file.get_batch, range(file.num_record_batches))
        _check_batches(batches, source.size())
    if stream or any(kind.num_fields and "_view" in str(kind) for kind in file.schema.types):
        return ReadPlan({"stream": stream}, reader=read_arrow)
    return ReadPlan()


def read_arrow(source: object, stream: bool) -> pd.DataFrame:
    """Read what ``pd.read_feather`` cannot: an Arrow stream, or lists of ``string_view``."""
    table = (pa.ipc.open_stream if stream else pa.ipc.open_file)(source).read_all()
    for position, field in enumerate(table.schema):
        if field.type.num_fields and "_view" in str(field.type):
            table = table.set_column(position, field.name, pa.array(table[position].to_pylist()))
    return table.to_pandas()


def plain_views(data: pd.DataFrame) -> pd.DataFrame:
    """Hold Arrow's ``string_view`` columns, which pandas cannot work on, as Python objects."""
    data = data.copy(deep=False)
    for position, dtype in enumerate(data.dtypes):
        if "_view" in str(dtype):
            data.isetitem(position, pd.Series(list(data.iloc[:, position]), data.index, object))
    return data


def view_code(frame: pd.DataFrame) -> Code:
    """Return the line that calls `plain_views`, if a frame needs it."""
    if any(isinstance(dtype, pd.ArrowDtype) and "_view" in str(dtype) for dtype in frame.dtypes):
        return Code(("data = plain_views(data)",), helpers=(plain_views,))
    return Code()


def _check_batches(batches: Iterable[Any], packed: int) -> None:
    size = 0
    for batch in batches:
        size += sum(map(_plain_bytes, batch.columns))
        check_growth(size, packed)


def _plain_bytes(array: Any) -> int:
    """Return the size of an array with each of its values written out."""
    if isinstance(array, pa.ListArray | pa.LargeListArray):
        return _plain_bytes(array.values)
    if isinstance(array, pa.StructArray):
        return sum(map(_plain_bytes, array.flatten()))
    if isinstance(array, pa.DictionaryArray) and str(array.dictionary.type).endswith(_TEXTS):
        return pc.sum(pc.take(_lengths(array.dictionary), array.indices)).as_py() or 0
    if str(array.type).endswith("_view"):
        return pc.sum(_lengths(array)).as_py() or 0
    return array.get_total_buffer_size() if "_view" in str(array.type) else array.nbytes


def _lengths(texts: Any) -> Any:
    """Return the size of each text. Arrow has no kernel for a view, whose first field it is."""
    if not str(texts.type).endswith("_view"):
        return pc.binary_length(texts)
    views = np.frombuffer(texts.buffers()[1] or b"", np.int32)[4 * texts.offset :: 4]
    return pa.array(views[: len(texts)])
