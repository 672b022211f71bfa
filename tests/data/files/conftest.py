import openpyxl
import pytest


@pytest.fixture
def save(tmp_path):
    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def workbook(tmp_path):
    def workbook(rows, merged=(), **cells):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cell, value in cells.items():
            book.active[cell] = value
        for box in merged:
            book.active.merge_cells(box)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return workbook
