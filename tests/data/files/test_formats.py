import gzip
import json
import zipfile

import pandas as pd
import pyreadstat
import pytest

from file_checks import notes, reread
from mlwidgets.data.files.reader import load, read_table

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
