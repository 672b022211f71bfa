import gzip
import json
import zipfile
from importlib.metadata import version

import pandas as pd
import polars as pl
import pyreadstat
import pytest

from file_checks import notes, reread
from intake_checks import assert_reproduced, new_rows
from mlwidgets.data.files.reader import load, read_table
from mlwidgets.data.table import intake

TABLE = pd.DataFrame(
    {"modified": [0.1, 2.675, 1e9 + 0.5], "zip": ["007", "010", "123"], "y": ["p q", "é", "None"]}
)
RECORDS = TABLE.to_dict("records")
ARFF = """% a comment, with commas and 'a quote
@RELATION t
@attribute 'modified' numeric
@attribute zip string
@ATTRIBUTE y {'p q',é,None}

@data
0.1, 007, 'p q'
% another
2.675, 010, é
1000000000.5, 123, None
"""
WRITERS = {
    "t.arff": lambda path: path.write_text(ARFF, "utf-8"),
    "t.csv": lambda path: TABLE.to_csv(path, index=False),
    "t.dta": lambda path: TABLE.to_stata(path, write_index=False, version=118),
    "t.sav": lambda path: pyreadstat.write_sav(TABLE, path),
    "t.feather": TABLE.to_feather,
    "views.arrow": pl.DataFrame(RECORDS).write_ipc,
    "stream.arrow": pl.DataFrame(RECORDS).write_ipc_stream,
    "t.parquet": TABLE.to_parquet,
    "t.xlsx": lambda path: TABLE.to_excel(path, index=False),
    "t.jsonl": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "lines.json": lambda path: TABLE.to_json(path, orient="records", lines=True),
    "array.jsonl": lambda path: TABLE.to_json(path, orient="records", indent=1),
    "lists.json": lambda path: path.write_text(json.dumps(TABLE.to_dict("list")), "utf-8-sig"),
    "wrapped.json": lambda path: path.write_text(json.dumps({"count": 3, "rows": RECORDS})),
} | {
    f"{orient}.json": lambda path, orient=orient: TABLE.to_json(path, orient=orient, indent=1)
    for orient in ("records", "columns", "index", "split", "table")
}


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_plain_and_zipped(name, tmp_path):
    path = tmp_path / name
    WRITERS[name](path)
    files = {f"in/{name}": path.read_bytes(), f"__MACOSX/._{name}": "x", "README.txt": "x" * 9999}
    for source in path, zipped(tmp_path / "t.zip", files):
        assert reread(source).to_dict("records") == RECORDS


@pytest.mark.parametrize("name", ["t.arff", "t.jsonl", "t.dta", "t.parquet", "t.xlsx", "t.sav"])
def test_gzip_is_read_or_named(name, tmp_path, save):
    WRITERS[name](tmp_path / name)
    path = save(gzip.compress((tmp_path / name).read_bytes()), f"{name}.gz")
    if name in ("t.arff", "t.jsonl", "t.dta"):
        assert reread(path).to_dict("records") == RECORDS
    else:
        with pytest.raises(ValueError, match="Unpack it"):
            read_table(path)


def test_an_archive_of_several_tables(tmp_path):
    path = zipped(tmp_path / "t.zip", {"test.csv": "a,b\n1,2\n", "train.csv": "a,b\n1,2\n3,4\n"})
    assert len(reread(path)) == 2
    assert '"train.csv" was read' in notes(path)
    assert load(path).sheets == ("train.csv", "test.csv")
    assert len(reread(path, sheet="test.csv")) == 1


def test_nested_json(save):
    path = save('[{"a": 1, "b": {"c": 2, "d": "x"}}, {"a": 3, "b": {"c": 4}}]', "t.json")
    assert list(reread(path)) == ["a", "b.c", "b.d"]


@pytest.mark.parametrize("orient", ["records", "columns", "split"])
def test_json_dates_are_not_swapped(orient, tmp_path):
    days = ["01/02/2024", "05/03/2024", "13/02/2024"]
    pd.DataFrame({"date": days, "sold_at": days}, days).to_json(tmp_path / "t.json", orient=orient)
    frame = reread(tmp_path / "t.json")
    assert frame.to_dict("list") == {"date": days, "sold_at": days}
    assert frame.index.tolist() == ([0, 1, 2] if orient == "records" else days)


@pytest.mark.skipif(int(version("pyarrow").partition(".")[0]) < 20, reason="needs a newer pyarrow")
@pytest.mark.parametrize("write", ["write_ipc", "write_ipc_stream"])
def test_arrow_lists_and_categories_of_views(write, tmp_path):
    table = pl.DataFrame({"tags": [["a"], ["b", "c"]], "kind": ["x", None]})
    getattr(table.cast({"kind": pl.Categorical}), write)(tmp_path / "t.arrow")
    frame = reread(tmp_path / "t.arrow")
    assert (list(frame["tags"][1]), frame["kind"][0]) == (["b", "c"], "x")


def test_arff_escapes_and_both_kinds_of_quote(tmp_path, save):
    text = r"""@attribute 'it\'s' string
@attribute n real
@data
% it's a comment
'one\ntwo\tthree',1
"a, 'b'",2 % another
'\'(-inf-5]\', \"é\", 5\% C:\\new',3
O'Brien,?
"""
    values = ["one\ntwo\tthree", "a, 'b'", "'(-inf-5]', \"é\", 5% C:\\new", "O'Brien"]
    for path in save(text, "t.arff"), zipped(tmp_path / "t.zip", {"t.arff": text}):
        frame = reread(path)
        assert (frame["it's"].tolist(), frame["n"].sum()) == (values, 6)


@pytest.fixture(params=["t.dta", "t.sav"])
def survey(request, tmp_path):
    table = pd.DataFrame({"trust": [*range(11), 99], "agree": [1, 2, 3, None] * 3})
    table["land"] = [*range(1, 7)] * 2
    labels = {
        "trust": {0: "None at all", 10: "Complete", 99: "Refused"},
        "agree": {1: "No", 2: "No", 3: "Yes"},
        "land": dict(enumerate("abcde", 1)),
    }
    path = tmp_path / request.param
    if path.suffix == ".dta":
        table.to_stata(path, write_index=False, value_labels=labels)
    else:
        pyreadstat.write_sav(table, path, variable_value_labels=labels)
    return path


def test_numbers_with_a_few_labels_stay_numbers_and_labels_may_repeat(survey):
    frame = reread(survey)
    assert frame["trust"].tolist() == [*range(11), 99]
    assert frame["agree"][:4].dropna().tolist() == ["No", "No", "Yes"]
    assert (frame["land"].dtype, frame["land"][:6].tolist()) == ("category", [*"abcde6"])
    assert not frame.attrs


def test_a_labelled_code_far_from_its_scale_is_a_gap(survey):
    table = intake(survey)
    assert_reproduced(table, survey)
    assert table.data["trust"].dropna().tolist() == list(range(11))
    assert table.retyped(missing={"trust": []}).data["trust"].max() == 99


def test_new_rows_may_hold_codes_or_labels(survey):
    table = intake(survey)
    assert new_rows(table, ["Complete", 4, "Refused"], "trust").fillna(-1).tolist() == [10, 4, -1]
    assert new_rows(table, [2, "Yes"], "agree").tolist() == ["No", "Yes"]


def test_arff_gaps_and_numbered_levels(save):
    text = '@attribute a real\n@attribute b {1,2}\n@attribute c string\n@data\n?,1,"x,y"\n2,?,z\n'
    frame = reread(save(text, "t.arff"))
    assert frame.isna().sum().tolist() == [1, 1, 0]
    assert (frame["b"].dtype, frame["c"][0]) == ("category", "x,y")


@pytest.mark.parametrize(
    "name", ["t.dta", "t.sav", "t.feather", "t.parquet", "t.xlsx", "records.json"]
)
def test_a_file_that_was_cut_short(name, tmp_path, save):
    WRITERS[name](tmp_path / name)
    content = (tmp_path / name).read_bytes()
    with pytest.raises(ValueError, match=f'Cannot read "{name}": it is damaged'):
        read_table(save(content[: len(content) // 2], name))


PACKED = gzip.compress(b"a,b\n" + b"1,2\n" * 500)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (PACKED[:-12], "t.csv.gz", "damaged"),
        (PACKED[:10] + b"\xff" * 30, "t.csv.gz", "damaged"),
        ("a,b\n1,2\n", "t.csv.xz", "damaged"),
        ("a,b\n1,2\n", "t.zip", "not the zip file"),
        ("a,b\n1,2\n", "t.arff", "@attribute"),
        ("@attribute a real\n@data\n{0 1}\n", "t.arff", "sparse"),
        ("@attribute a real\n@attribute b real\n@data\n1,2,3\n4,5,6\n", "t.arff", "3 values"),
        ('{"a": 1}\n{"a": \n', "t.jsonl", "line 2 is not JSON"),
        ('{"a": 1}', "t.json", "holds no table"),
        ('[{"a": "x\\ud800"}]', "t.json", "surrogate"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "t.png", "not text"),
        ("%PDF-1.4\n1 0 obj\n", "t.pdf", "not text"),
        ("", "t.dta", "empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals_name_the_cause(content, name, message, save):
    with pytest.raises(ValueError, match=message) as error:
        read_table(save(content, name))
    assert "encoding=" not in str(error.value)


def test_a_bare_html_table_is_named_for_what_it_is(save):
    with pytest.raises(ValueError, match="holds HTML"):
        read_table(save(pd.DataFrame({"a": [1, 2]}).to_html(), "table.html"))
