"""Parquet and Feather: how large a file is once read, since a repeated value is stored once."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mlwidgets.data.files.plan import ReadPlan, Settings
from mlwidgets.data.limits import check_growth, check_size

_TEXTS = ("string", "binary")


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
        if source.read(4) != b"FEA1":  # The first version has no compression.
            file = pa.ipc.open_file(source)
            _check_batches(map(file.get_batch, range(file.num_record_batches)), source.size())
    return ReadPlan()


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
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    return array.nbytes
