"""Small files that unpack to a great deal."""

import gzip
import json
import zipfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlwt
from pyarrow import feather

from mlwidgets.data import limits
from mlwidgets.data.files.reader import read_table

LONG = "x" * 32_000


def refused(path):
    with pytest.raises(ValueError, match=r"unpacks to more than \d+ MB"):
        read_table(path)


def repeated(text, rows):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, rows), [text])


def test_compressed_text(save):
    refused(save(gzip.compress(b"1,2\n" * 2**20) * 70, "t.csv.gz"))


def test_zip(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_BYTES", 10**6)
    with zipfile.ZipFile(tmp_path / "t.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("t.csv", "1,2\n" * 2**20)
    refused(tmp_path / "t.zip")


@pytest.mark.parametrize("nested", [False, True])
def test_parquet(nested, tmp_path):
    column = repeated(LONG, 100_000)
    table = pa.table({"a": pa.StructArray.from_arrays([column], ["b"]) if nested else column})
    pq.write_table(table, tmp_path / "t.parquet", store_schema=False)
    refused(tmp_path / "t.parquet")


def test_feather(tmp_path):
    feather.write_feather(pa.table({"a": repeated(LONG, 100_000)}), tmp_path / "t.feather")
    refused(tmp_path / "t.feather")


def test_ordinary_repetition_is_read(tmp_path):
    table = pa.table({"a": repeated("yes", 500_000), "b": pa.repeat([LONG[:9]], 500_000)})
    pq.write_table(table, tmp_path / "t.parquet")
    assert read_table(tmp_path / "t.parquet").shape == (500_000, 2)


def test_json_whose_rows_share_no_keys(save):
    refused(save(json.dumps([{f"k{n}": 1} for n in range(20_000)]), "t.json"))


def test_one_long_text_in_many_cells(workbook, tmp_path):
    path = tmp_path / "shared.xlsx"
    with zipfile.ZipFile(workbook([[0] * 100] * 100)) as plain, zipfile.ZipFile(path, "w") as book:
        for name in set(plain.namelist()) - {"xl/sharedStrings.xml"}:
            book.writestr(name, plain.read(name).replace(b't="n"', b't="s"'))
        book.writestr("xl/sharedStrings.xml", f"<sst><si><t>{LONG}</t></si></sst>")
    refused(path)


def test_a_far_away_cell_in_opendocument(tmp_path):
    cell = '<table:table-row><table:table-cell office:value-type="float"/></table:table-row>'
    gap = '<table:table-row table:number-rows-repeated="1048000"></table:table-row>'
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("content.xml", f"<table:table>{cell}{gap}{cell}</table:table>")
    with pytest.raises(ValueError, match="stray cells"):
        read_table(tmp_path / "t.ods")


def old_workbook(path, cells):
    book = xlwt.Workbook()
    sheet = book.add_sheet("one")
    for (row, column), value in cells.items():
        sheet.write(row, column, value)
    book.save(path)
    return path


def test_an_old_workbook_is_measured_before_it_is_read(tmp_path):
    path, table = tmp_path / "t.xls", {(0, 0): "a", (0, 1): "b"}
    table |= {(row, column): row * 10 + column for row in range(1, 9) for column in (0, 1)}
    assert read_table(old_workbook(path, table))["b"].tolist() == list(range(11, 90, 10))
    assert read_table(old_workbook(path, table | {(65_535, 3): "x"})).shape == (8, 2)
    refused(old_workbook(path, table | {(65_535, 255): "x"}))
    refused(old_workbook(path, {divmod(n, 100): LONG for n in range(10_000)}))
    path.write_bytes(path.read_bytes()[:600])
    with pytest.raises(ValueError, match="damaged"):
        read_table(path)
