from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import pytest

from file_checks import notes, reread, script
from mlwidgets.data.files.plan import Settings
from mlwidgets.data.files.reader import load, read_table


@pytest.mark.parametrize("sep", "\t,;|")
@pytest.mark.parametrize("column", [0, 2])
@pytest.mark.parametrize(
    "remarks", [{300: '"cheap', 450: 'is 24"'}, {0: '"cheap'}, {3: '"a', 4: '"b'}, {599: '"end'}]
)
def test_stray_quotes_swallow_no_rows(sep, column, remarks, save):
    rows = [["x", "y"], *([f"{n}.25", str(n)] for n in range(600))]
    texts = [remarks.get(n, "fine") for n in range(600)]
    for row, text in zip(rows, ["remark", *texts], strict=True):
        row.insert(column, text)
    path = save("".join(sep.join(row) + "\n" for row in rows))
    assert reread(path)["remark"].tolist() == texts
    assert f"Line {min(remarks) + 2} opens a quote" in notes(path)


@pytest.mark.parametrize("value", ["one\ntwo", "hello\nworld, again", "a,\n", 'say ""hi""\nnow'])
def test_values_of_several_lines_are_no_stray_quotes(value, save):
    path = save("n,text\n1,a\n2,b\n" + f'3,"{value}"\n' + "4,c\n5,d\n")
    assert reread(path)["text"][2] == value.replace('""', '"').strip()
    assert "quoting" not in script(load(path))


def test_a_stray_quote_among_needed_ones_is_refused_by_line(save):
    with pytest.raises(ValueError, match="line 4 opens a quote"):
        read_table(save('n,text\n1,"a, b"\n2,c\n3,"d\n4,e\n5,f"\n'))


@pytest.mark.parametrize("row", [2, 402])
def test_between_tabs_an_unclosed_quote_is_text(row, save):
    texts = [
        ['"See you"', '"Hi" she said', "a, b", "plain words"][min(n % 50, 3)] for n in range(500)
    ]
    texts[row] = '"Never closed'
    path = save("".join(f"{'ab'[n % 2]}\t{text}\n" for n, text in enumerate(texts)), "messages")
    assert reread(path)[1].tolist() == texts


def test_a_stray_quote_is_refused_where_other_quotes_protect_a_tab(save):
    with pytest.raises(ValueError, match="line 4 opens a quote"):
        read_table(save('n\ttext\n1\t"a\tb"\n2\tc\n3\t"d\n' + "4\te\n" * 9))


@pytest.mark.parametrize("row", [5, 900])
def test_a_doubled_tab_is_a_gap_only_where_the_line_has_room(row, save):
    lines = ["a\tb\tc\n", *["1\t2\t3\n"] * 1000]
    for line, gaps in ("1\t\t2\t3\n", 0), ("1\t\t3\n", 1):
        lines[row] = line
        frame = reread(save("".join(lines)))
        assert (frame.shape, frame["b"].isna().sum()) == ((1000, 3), gaps)


@pytest.mark.parametrize("end", ["", ","])
@pytest.mark.parametrize(
    "periods", ["2019,2020,2021", "1990,2000,2015", "2021,2020,2018", "2024-01,2024-02,2024-03"]
)
def test_years_and_months_as_names(periods, end, save):
    lines = [f"land,{periods}", *(f"L{n},{n}.5,{n},7" for n in range(9))]
    frame = reread(save("".join(f"{line}{end}\n" for line in lines)))
    assert (list(frame), len(frame)) == (["land", *periods.split(",")], 9)


def test_years_as_values_are_no_names(save):
    assert len(reread(save("Ada,1815,1852\nAlan,1912,1954\nKurt,1906,1978\n"))) == 3


JOINED = ["region", "a_min", "a_max", "b_min", "b_max"]


@pytest.mark.parametrize(
    ("head", "names"),
    [
        ("region,a,,b,\n,min,max,min,max", JOINED),
        (",a,,b,\nregion,min,max,min,max", JOINED),
        ("Report,,,,\nregion,a,a,b,b\n,min,max,min,max", JOINED),
        (",a,a,b,b\n,min,max,min,max\nregion,,,,", JOINED),
        (",a,,b,\nland,2019,2020,2019,2020", ["land", "a_2019", "a_2020", "b_2019", "b_2020"]),
        ("w,x,,y,z\nid,a,b,c,d", ["w_id", "x_a", "x_b", "y_c", "z_d"]),
        ("Report,,,,\nregion,a,b,c,d", ["region", *"abcd"]),
        ("Report,,,,\n,a,b,c,d", ["Unnamed: 0", *"abcd"]),
        (",,Report,,\nregion,a,b,c,d", ["region", *"abcd"]),
        ("region,a,b,c,d\n,kg,kg,m,m", ["region", *"abcd"]),
    ],
)
def test_headers_of_two_rows_titles_and_units(head, names, save):
    frame = reread(save(head + "\n" + "".join(f"R{n},1.5,2,3,{n}\n" for n in range(8))))
    assert (list(frame), len(frame)) == (names, 8)


@pytest.mark.parametrize("sep", [",", ";", "\t", " "])
@pytest.mark.parametrize("header", [True, False])
def test_codes_keep_their_zeros_however_far_down(sep, header, save):
    codes = [f"{n:05}" for n in range(10_500, 9_990, -1)]
    path = save(f"zip{sep}n\n" * header + "".join(f"{code}{sep}0\n" for code in codes))
    frame = reread(path)
    assert frame.iloc[:, 0].tolist() == codes
    assert frame.iloc[:, 1].dtype == "int64"


def test_codes_with_gaps_and_amounts_with_zeros(save):
    frame = reread(save("a,b,c,d,e\n007,007,007.5,0,-05\n,?,010.25,10,03\n12,12,003,100,10\n"))
    assert frame.iloc[0].tolist() == ["007", "007", 7.5, 0, -5]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["Müller", "Köln", "Straße"]),
        ("cp1252", ["café", "thé"]),
        ("cp1252", ["Århus", "Tromsø"]),
        ("cp1250", ["Łódź", "Kraków", "Gdańsk"]),
        ("cp1251", ["Москва", "Казань"]),
        ("cp1253", ["Αθήνα", "Πάτρα"]),
        ("gbk", ["北京", "上海", "广州"]),
    ],
)
def test_a_legacy_encoding_is_guessed_and_named(encoding, words, save):
    if encoding == "cp1250" and version("chardet").startswith("5."):
        pytest.skip("chardet 5 does not know Polish")
    text = "name;x\r\n" + "".join(f"{word};{n},5\r\n" for n in range(40) for word in words)
    path = save(text.encode(encoding))
    assert set(reread(path)["name"]) == set(words)
    assert f'guessed to be "{load(path).settings.encoding}"' in notes(path)
    assert not load(path, encoding=encoding).notes
    assert "guessed" not in notes(save(text))


@pytest.mark.parametrize(
    "word", ["a\x11", "\x1b[0m", "José", "Peña", "Tromsø", "£ each", "m²", "don’t"]
)
@pytest.mark.parametrize("usual", ["7", "Smith"])
def test_a_few_odd_bytes_are_no_exotic_code_page(word, usual, save):
    rows = [f"{word if n == 90 else usual},{n % 7},{n % 5}\n" for n in range(300)]
    file = load(save("".join(["a,b,c\n", *rows]).encode("cp1252")))
    assert file.settings.encoding == ("utf-8" if word.isascii() else "cp1252")
    assert file.frame["a"][90] == word


def test_a_stray_cell_beside_the_table(save):
    path = save("a,b,,\n" + "1,2,,\n" * 9 + ",,,\n" * 5 + ",,,oops\n")
    assert reread(path).shape == (9, 2)
    assert '"oops"' in notes(path)


def test_settings_in_force_and_overrides(save):
    path = save("Report\na;b\n1,5;2\n3,5;4\n")
    assert load(path).settings == Settings(None, ";", ",", True, 1, "utf-8")
    file = load(path, header=False, encoding="cp1252", skiprows=1)
    assert (file.settings.header, file.settings.encoding, len(file.frame)) == (False, "cp1252", 3)
    assert '"upload.csv"' in script(replace(file, path=Path("upload.csv")))


def test_a_plain_file_gets_a_plain_script(save):
    file = replace(load(save("a,b\n1,x\n2,y\n")), path=Path("a.csv"))  # a long one is wrapped
    lines = [line for line in script(file).splitlines() if not line.startswith("#")]
    assert lines == ["import pandas as pd", "", 'data = pd.read_csv("a.csv")']
