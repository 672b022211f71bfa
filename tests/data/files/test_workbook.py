import openpyxl
import pandas as pd
import pytest

from file_checks import notes, reread, script
from mlwidgets.data.files.reader import load, read_table

ROWS = [["name", "x"], *([f"n{n}", n] for n in range(50))]


def test_merged_cells_and_a_header_of_two_rows(workbook):
    rows = [["region", "before", None, None, "score"], [None, "mean", "max", "n", None]]
    rows += [[region, 1.5, 2.5, 3, n] for n, region in enumerate("NNNSSS")]
    path = workbook(rows, ["A1:A2", "B1:C1", "E1:E2", "A3:A5", "A6:A8", "D3:D8"])
    frame = reread(path)
    assert list(frame) == ["region", "before_mean", "before_max", "n", "score"]
    assert "".join(frame["region"]) == "NNNSSS"
    assert frame["n"].tolist() == [3] * 6
    assert 'data["region"] = data["region"].ffill()' in script(load(path))


def test_gaps_outside_merged_cells_stay_gaps(workbook):
    rows = [["Report"], ["region", "x"], ["N", 1], [None, 2], [None, 3], ["S", 4], [None, 5]]
    frame = reread(workbook([*rows, [None, 6]], ["A1:B1", "A3:A4", "A7:A8"]))
    assert "".join(frame["region"].fillna("-")) == "NN-S--"


def test_what_pandas_writes_for_several_levels(tmp_path):
    table = pd.DataFrame({"shop": list("aabb"), "day": list("xyxy"), "n": range(4), "m": 1.5})
    table.groupby(["shop", "day"]).agg(["min", "max"]).to_excel(tmp_path / "t.xlsx")
    frame = reread(tmp_path / "t.xlsx")
    assert list(frame) == ["shop", "day", "n_min", "n_max", "m_min", "m_max"]
    assert "".join(frame["shop"]) == "aabb"


@pytest.mark.parametrize("state", ["hidden", "veryHidden"])
def test_a_hidden_sheet_is_read_only_by_name(state, workbook):
    path = workbook(ROWS)
    book = openpyxl.load_workbook(path)
    book.active.sheet_state, sheet = state, book.create_sheet("data")
    for row in [["a", "b"], [1, 2], [3, 4]]:
        sheet.append(row)
    book.active = 1
    book.save(path)
    assert list(reread(path)) == ["a", "b"]
    assert (load(path).sheets, load(path).settings.sheet) == (("data",), "data")
    assert len(reread(path, sheet="Sheet")) == 50


@pytest.mark.parametrize("cell", ["Z1048576", "XFD1048576", "A1048576", "XFD3", "Z90", "B500"])
def test_a_far_away_cell_is_skipped(cell, workbook):
    path = workbook(ROWS, **{cell: "oops"})
    assert reread(path).to_numpy().tolist() == ROWS[1:]
    assert cell in notes(path)


def test_rows_after_a_long_gap_are_kept(workbook):
    assert len(reread(workbook(ROWS, A400="late", B400=1))) == 51


def test_codes_typed_as_text_keep_their_zeros(workbook):
    frame = reread(workbook([["zip", "n"], ["01234", 1], [98765, 2]]))
    assert frame.to_dict("list") == {"zip": ["01234", "98765"], "n": [1, 2]}


def test_an_empty_workbook(workbook):
    with pytest.raises(ValueError, match="it is empty"):
        read_table(workbook([]))
