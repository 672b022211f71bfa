import gzip

import numpy as np
import pandas as pd
import pytest

from file_checks import reread
from intake_checks import assert_reproduced, assert_same, said
from mlwidgets.data import limits
from mlwidgets.data.files.reader import read_table
from mlwidgets.data.table import intake

# pandas sets off this warning in python-calamine, and Python hides it from users.
pytestmark = pytest.mark.filterwarnings("error", "ignore:The default load_merged_cells")

TABLE = pd.DataFrame(
    {
        "city": ["Zürich", "São Paulo", "New York", "Zürich", "São Paulo", "New York"],
        "price": [1200.5, 3.25, -40.0, 15000.75, 0.5, 7.0],
        "count": [3, 1400, 12, 7, 0, 25],
    }
)
CSV = TABLE.to_csv(index=False, lineterminator="\n")
HEADER, BODY = CSV.split("\n", 1)


def written(price="{}", count="{}", **options):
    table = TABLE.assign(
        price=TABLE["price"].map(price.format), count=TABLE["count"].map(count.format)
    )
    return table.to_csv(index=False, **options)


SAVED = {
    "plain": CSV,
    "crlf": CSV.replace("\n", "\r\n"),
    "cr": "Sales\r" + CSV.replace("\n", "\r"),
    "bom": CSV.encode("utf-8-sig"),
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
    "windows": CSV.encode("cp1252"),
    "pipes": CSV.replace(",", " | "),
    "decimal comma": TABLE.to_csv(index=False, sep=";", decimal=","),
    "quoted decimal comma": TABLE.to_csv(index=False, decimal=","),
    "thousands": written("${:,.2f}", "{:,}"),
    "european": written("{:,.2f} €", "{:,}", sep=";").translate(str.maketrans(".,", ",.")),
    "percent": written(count="{}%"),
    "stray spaces": CSV.replace(",", " , "),
    "doubled tabs": CSV.replace(",", "\t\t"),
    "uneven tabs": CSV.replace(",", "\t").replace("h\t", "h\t\t"),
    "aligned": "".join("{:<12}{:>10}{:>8}\n".format(*line.split(",")) for line in CSV.splitlines()),
    "spaces and quotes": TABLE.to_csv(index=False, sep=" "),
    "title": "Sales report\nMade on 1 May, 2024\n\n" + CSV,
    "padded title": "Sales report,,\n,,\n" + CSV,
    "excel hint": "sep=;\n" + CSV.replace(",", ";"),
    "comments": "# one, two, three, four\n# units: none\n" + CSV,
    "commented header": "# " + CSV,
    "units": f"{HEADER}\n,EUR,\n{BODY}",
    "empty rows": f"\n\n{HEADER}\n,,\n{BODY}\n,,\n , ,\n",
    "empty columns": "".join(f",{line},,\n" for line in CSV.splitlines()),
    "trailing separators": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "joined": CSV.replace("Zürich,15000", HEADER + "\nZürich,15000"),
    "footer": CSV + "Total,16172,1447\n\nSource: the shop\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_however_it_was_saved(way, save):
    path = save(SAVED[way])
    assert_same(read_table(path), TABLE)
    assert_reproduced(intake(path, "count"), path)


@pytest.mark.parametrize(
    ("text", "names", "first"),
    [
        ("1,2.5,a\n3,4.5,b\n", [0, 1, 2], [1, 2.5, "a"]),
        ("1,5;2,5\n3,5;4,25\n", [0, 1], [1.5, 2.5]),
        ("1,5 2,5\n3,5 4,25\n", [0, 1], [1.5, 2.5]),
        ("1\t\t2\t\n3\t\t4\t\n", [0, 1], [1, 2]),
        ("  1   200 3\n 10   400 5\n", [0, 1, 2], [1, 200, 3]),
        ("100,200,300\n400,500,600\n", [0, 1, 2], [100, 200, 300]),
        ("?,1,x\n2,3,y\n4,5,y\n", [0, 1, 2], [None, 1, "x"]),
        ("a,,\nb,3,4\na,5,6\nb,7,8\n", [0, 1, 2], ["a", None, None]),
        ("1,,2\n3,,4\n", [0, 1, 2], [1, None, 2]),
        ("p,x\ne,x\np,b\n", [0, 1], ["p", "x"]),
        ("kind,cap\np,x\ne,x\n", ["kind", "cap"], ["p", "x"]),
        ("0,1\n0.5,1.5\n2.5,3.5\n", ["0", "1"], [0.5, 1.5]),
        ("land,2019,2020\nA,1,2\nB,3,4\n", ["land", "2019", "2020"], ["A", 1, 2]),
        ("a b\nr1 1 2\nr2 3 4\n", ["Unnamed: 0", "a", "b"], ["r1", 1, 2]),
        ("a,a,b\n1,2,3\n", ["a", "a_2", "b"], [1, 2, 3]),
        ("size\n1.5\n2.5\n", ["size"], [1.5]),
        ("full name\nAda King\nAl B Cole\n", ["full name"], ["Ada King"]),
        ('"two\nlines",b\n"x\ny",2\nz,3\n', ["two\nlines", "b"], ["x\ny", 2]),
        ("pain,n\nNone,1\nMild,None\nNA,2\n", ["pain", "n"], ["None", 1]),
        ("region,n\nNA,1\nEU,NA\nAS,3\n", ["region", "n"], ["NA", 1]),
    ],
)
def test_names_and_first_row(text, names, first, save):
    path = save(text)
    frame = read_table(path)
    assert list(frame) == names
    assert [None if pd.isna(value) else value for value in frame.iloc[0]] == first
    assert_reproduced(intake(path), path)


def test_what_was_skipped_is_noted(save):
    notes = said(intake(save("Report\n" + SAVED["footer"])))
    assert "1 line above" in notes
    assert '"Total" and "Source: the shop"' in notes


def test_a_last_row_with_gaps_is_no_footer(save):
    assert len(read_table(save(CSV + "Oslo,,\n"))) == 7


def test_read_table_loses_no_text(save):
    path = save("x,y\n" + "".join(f"{i},1\n" for i in range(30)) + "<5,1\n0,1\n")
    assert read_table(path)["x"].iloc[-2] == "<5"
    assert '"<5" counts as its limit' in said(intake(path))


def test_faults_far_down_a_file(save):
    path = save("x,y\n" + "1,a\n" * 300_000 + "?,Zürich\n")
    table = intake(path)
    assert table.columns["x"].n_missing == 1
    assert table.columns["y"].levels == ("a", "Zürich")


def test_integer_labels_with_gaps(save):
    assert intake(save("x,y\n1,7\n2,\n3,8\n"), "y").data["y"].tolist() == [7, pd.NA, 8]


def test_keywords_settle_what_is_ambiguous(save):
    path = save("a;b\n1,234;5\n2,345;6\n")
    with pytest.raises(ValueError, match=r'"1,234".*decimal='):
        read_table(path)
    assert read_table(path, decimal=",")["a"].tolist() == [1.234, 2.345]
    assert read_table(path, decimal=".")["a"].tolist() == [1234, 2345]
    path = save("day,n\n01/02/2024,1\n03/04/2024,2\n")
    assert read_table(path, dayfirst=True)["day"].dt.month.tolist() == [2, 4]
    assert read_table(path, dayfirst=False)["day"].dt.month.tolist() == [1, 3]
    assert list(read_table(save("5,9\n1,2\n"), header=True)) == ["5", "9"]
    assert read_table(save("a,b\nc,d\n"), header=False).shape == (2, 2)
    assert list(read_table(save("x,y\na,b\n1,2\n"), skiprows=1)) == ["a", "b"]
    assert list(read_table(save("a:b\n1:2\n"), sep=":")) == ["a", "b"]
    assert list(read_table(save("я,b\n1,2\n".encode("koi8-r")), encoding="koi8-r")) == ["я", "b"]


def test_excel(tmp_path):
    path = tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame({"Read me": ["Prices by city"]}).to_excel(book, sheet_name="Cover")
        TABLE.to_excel(book, sheet_name="Sales", index=False, startrow=3, startcol=2)
        book.sheets["Sales"]["A1"] = "Sales report"
        TABLE.to_excel(book, sheet_name="Bare", index=False, header=False)
        TABLE.set_axis(["city", 2019, 2020], axis=1).to_excel(book, sheet_name="Y", index=False)
    assert_same(read_table(path), TABLE)
    assert_same(read_table(path, sheet="Bare"), TABLE.set_axis([0, 1, 2], axis=1))
    assert list(read_table(path, sheet=3)) == ["city", "2019", "2020"]
    assert "sheet=" in said(intake(path))
    assert_reproduced(intake(path), path)
    with pytest.raises(ValueError, match='Did you mean "Sales"'):
        read_table(path, sheet="sale")


def test_excel_numbers_typed_as_european_text(tmp_path):
    path = tmp_path / "book.xlsx"
    columns = {"price": ["1.200,50", "3,25"], "count": ["2.954", "12"], "real": [1.234, 2.5]}
    pd.DataFrame(columns).to_excel(path, index=False)
    assert read_table(path).iloc[0].tolist() == [1200.5, 2954, 1.234]
    assert_reproduced(intake(path), path)


def test_parquet_and_compressed_text(tmp_path, save):
    TABLE.to_parquet(tmp_path / "table.parquet")
    for path in (tmp_path / "table.parquet", save(gzip.compress(CSV.encode()), "table.csv.gz")):
        assert_same(read_table(path), TABLE)
        assert_reproduced(intake(path), path)


@pytest.mark.parametrize(
    ("content", "name", "options", "message"),
    [
        ("", "t.csv", {}, "empty"),
        ("a,b\n", "t.csv", {}, "empty"),
        ("a,b\n,\n", "t.csv", {}, "empty"),
        ("a,b\n1,2\n3,4,5\n6,7\n", "t.csv", {}, "line 3 has 3 values"),
        ("a,b\n" + "1,2\n" * 400 + "3,4,5\n", "t.csv", {}, "line 402"),
        ("a b c\n1 2 3\n4 5\n6 7 8\n", "t.txt", {}, "line 3 has 2 values"),
        ('{"a": [1, 2]}', "t.csv", {}, "JSON"),
        (bytes(range(256)) * 4, "t.bin", {}, "not text"),
        (CSV, "t.xlsx", {}, "Excel"),
        (CSV, "t.parquet", {}, "Parquet"),
        (CSV, "t.csv.gz", {}, "gzip"),
        (CSV, "t.csv", {"encoding": "ascii"}, "encoding="),
        (CSV, "t.csv", {"encoding": "klingon"}, "encoding="),
        (CSV, "t.csv", {"sheet": 0}, "sheet= does not apply"),
        (CSV, "t.csv", {"header": 0}, "header must be True or False"),
        (CSV, "t.csv", {"decimal": ";"}, "decimal must be"),
        (CSV, "t.csv", {"skiprows": 50}, "empty"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(content, name, options, message, save):
    with pytest.raises(ValueError, match=message):
        read_table(save(content, name), **options)


def test_paths_that_are_not_files(tmp_path, save):
    save(CSV)
    with pytest.raises(FileNotFoundError, match=r'Did you mean "table\.csv"'):
        read_table(tmp_path / "tabel.csv")
    with pytest.raises(ValueError, match="folder"):
        read_table(tmp_path)
    with pytest.raises(ValueError, match="URLs are not fetched"):
        read_table((tmp_path / "table.csv").as_uri())


def test_limits_on_files(save, monkeypatch):
    monkeypatch.setattr(limits, "MOST_ROWS", 5)
    with pytest.raises(ValueError, match="6 rows, and the limit is 5"):
        read_table(save(CSV))
    monkeypatch.setattr(limits, "MOST_FILE_BYTES", 50)
    with pytest.raises(ValueError, match="GB"):
        read_table(save(CSV))


@pytest.mark.parametrize(
    ("name", "shape", "left_out"),
    [
        ("datingTestSet2.txt", (1000, 4), []),
        ("datingTestSet.txt", (1000, 4), []),
        ("BostonHousing.csv", (506, 14), []),
        ("penguins.csv", (344, 8), []),
        ("penguins-chinese.csv", (344, 8), []),
        ("titanic.csv", (891, 12), ["PassengerId", "Name", "Ticket", "Cabin"]),
        ("auto-mpg.data", (398, 9), [8]),
        ("winequality-red.csv", (1599, 12), []),
        ("Mall_Customers.csv", (200, 5), ["CustomerID"]),
        ("Iris_with_Id.csv", (150, 6), ["Id"]),
        ("california_housing.csv", (20640, 10), []),
        ("AirQualityUCI.csv", (9357, 15), []),
        ("Advertising.csv", (200, 5), ["Unnamed: 0"]),
        ("Smarket.csv", (1250, 10), ["Unnamed: 0"]),
        ("Default.xlsx", (10000, 5), ["Unnamed: 0"]),
    ],
)
def test_reference_files(name, shape, left_out, reference):
    table = intake(reference / name)
    assert table.original.shape == table.data.shape == shape
    assert [column.name for column in table.columns.values() if column.left_out] == left_out
    assert_reproduced(table, reference / name)


@pytest.mark.parametrize(
    ("name", "shape", "first", "last"),
    [
        ("Telco-Customer-Churn.csv", (7043, 21), "customerID", "Churn"),
        ("ames_housing.csv", (2930, 83), "Unnamed: 0", "SalePrice"),
        ("kc_house_data.csv", (21613, 21), "id", "sqft_lot15"),
        ("Car_details_v3.csv", (8129, 13), "name", "seats"),
        ("hour.csv", (17379, 17), "instant", "cnt"),
        ("Life_Expectancy_Data.csv", (1649, 22), "Country", "Schooling"),
        ("parkinsons.data", (195, 24), "name", "PPE"),
        ("Vowel.csv", (990, 11), "V1", "Class"),
        ("healthcare-dataset-stroke-data.csv", (5110, 12), "id", "stroke"),
        ("glass.data", (214, 11), 0, 10),
        ("seeds_dataset.txt", (210, 8), 0, 7),
        ("credit-g.arff", (1000, 21), "checking_status", "class"),
        ("world-bank-gdp.csv", (248, 60), "Country Name", "2015"),
    ],
)
def test_shapes_and_names_of_reference_files(name, shape, first, last, reference):
    frame = reread(reference / name)
    assert (frame.shape, frame.columns[0], frame.columns[-1]) == (shape, first, last)


def test_reference_values(reference):
    assert read_table(reference / "Mall_Customers.csv")["CustomerID"][0] == "0001"
    assert read_table(reference / "seeds_dataset.txt")[7].value_counts().tolist() == [70, 70, 70]
    assert read_table(reference / "credit-g.arff")["class"].value_counts().tolist() == [700, 300]
    assert read_table(reference / "Pontius.dat", skiprows=60).shape == (40, 2)
    assert read_table(reference / "auto-mpg.data")[3].isna().sum() == 6
    assert read_table(reference / "AirQualityUCI.csv")["AH"][0] == 0.7578
    chinese = read_table(reference / "penguins-chinese.csv")
    assert chinese["企鹅的种类"][0] == "阿德利企鹅"
    np.testing.assert_array_equal(
        chinese.iloc[:, 2], read_table(reference / "penguins.csv").iloc[:, 2]
    )
    assert read_table(reference / "Longley.dat", skiprows=60).shape == (16, 7)
