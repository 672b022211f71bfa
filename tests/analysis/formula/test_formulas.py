"""Queries and workbooks give what ``predict`` does, or are refused by name."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
import sqlglot
from openpyxl import load_workbook

import mlwidgets as mlw
from formulas import (
    CASES,
    TOWN,
    TREES,
    assert_agrees,
    expected,
    new_rows,
    opened,
    queried,
    recalculated,
    type_into,
)
from messy import MAKERS

ROWS = new_rows()


@pytest.fixture(scope="module")
def explorers():
    return {name: opened(name) for name in CASES | TREES}


@pytest.mark.parametrize("dialect", ["duckdb", "sqlite"])
@pytest.mark.parametrize("name", CASES | TREES)
def test_a_query_predicts_as_the_explorer_does(explorers, name, dialect):
    actual, wanted = queried(explorers[name], ROWS, dialect), expected(explorers[name], ROWS)
    assert list(actual) == [*ROWS, *wanted]
    assert_agrees(actual, wanted)


@pytest.fixture(scope="module")
def sheets(explorers, tmp_path_factory):
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not installed")
    folder = tmp_path_factory.mktemp("workbooks")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("mlwidgets.analysis.formula.workbook.MOST_ROWS", len(ROWS) + 1)
        for name in CASES:
            explorers[name].to_excel(folder / f"{name}.xlsx")
            type_into(folder / f"{name}.xlsx", ROWS)
    return recalculated(folder)


@pytest.mark.parametrize("name", CASES)
def test_a_workbook_predicts_as_the_explorer_does(explorers, sheets, name):
    assert_agrees(sheets[name][: len(ROWS)], expected(explorers[name], ROWS))
    assert set(sheets[name]["predicted"][len(ROWS) :]) <= {""}


def test_a_workbook_has_menus_and_keeps_text_as_text(explorers, tmp_path):
    explorers["classes"].to_excel(tmp_path / "model.xlsx")
    book = load_workbook(tmp_path / "model.xlsx")
    cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value]
    assert {c.data_type for c in cells if c.value in (TOWN, "=1+1", "=mid")} == {"s"}
    assert not [c for c in cells if c.data_type == "f" and re.search("town|Hare|mid", c.value)]
    menus = [
        rule for rule in book["Predict"].data_validations.dataValidation if rule.type == "list"
    ]
    sheet, _, area = menus[0].formula1.partition("!")
    assert "O'Hare" in [cell.value for (cell,) in book[sheet][area]]
    assert len(menus) == 3
    with pytest.raises(ValueError, match=r"end the name in \.xlsx"):
        explorers["classes"].to_excel(tmp_path / "model.csv")


@pytest.mark.parametrize("dialect", ["postgres", "mysql", "bigquery", "snowflake", "tsql"])
def test_other_dialects_parse_and_keep_the_levels(explorers, dialect):
    tree = sqlglot.parse_one(explorers["log"].to_sql("shop.Order", dialect), dialect)
    texts = {each.name for each in tree.find_all(sqlglot.exp.Literal)}
    assert {"o'hare", "back\\slash", 'say "hi"', "two\nlines"} <= texts
    tables = {(t.db.lower(), t.name.lower()) for t in tree.find_all(sqlglot.exp.Table)}
    assert ("shop", "order") in tables


def test_names_are_only_names(explorers):
    w, name = explorers["log"], 'a"; DROP TABLE b; --'
    assert len(queried(w, ROWS, "sqlite", name)) == len(ROWS)
    with pytest.raises(Exception, match="no such column"):
        queried(w, ROWS.drop(columns="rooms"), "sqlite")
    with pytest.raises(ValueError, match='Did you mean "postgres"'):
        w.to_sql("t", "postgresql")
    df = pd.DataFrame({"Predicted": np.arange(50.0) % 7, "y": np.arange(50.0) % 7 * 2.5 + 1})
    assert "predicted_2" in queried(mlw.explore(df, "y", model="ridge"), df, "duckdb")


@pytest.mark.parametrize("kind", [kind for kind in MAKERS if kind != "empty"])
def test_every_kind_of_column_is_written_or_refused_by_name(kind):
    rng = np.random.default_rng(0)
    df = pd.DataFrame({"odd": MAKERS[kind](rng, 90), "x": rng.normal(size=90)})
    df["y"] = df.x + rng.normal(size=90)
    w = mlw.explore(df, "y", model="least_squares", features=["odd", "x"], groups=False, time=False)
    try:
        w.to_sql("t")
    except ValueError as error:
        assert re.search(r'"odd" .* without "odd", with cross-validated', str(error))
    else:
        if kind == "sparse":  # DuckDB takes neither of these from pandas.
            df["odd"] = df.odd.sparse.to_dense()
        elif df.odd.dtype.kind == "O":
            df["odd"] = df.odd.astype(object).map(str, na_action="ignore")
        assert_agrees(queried(w, df, "duckdb"), expected(w, df))


@pytest.mark.parametrize(
    ("target", "options", "write", "reason"),
    [
        ("price", {"model": "knn"}, "to_sql", "k-nearest neighbours cannot be written as a query"),
        ("price", {"model": "tree"}, "to_excel", "Decision tree cannot be written as a workbook"),
        ("dear", {"model": "logistic", "calibrate": "sigmoid"}, "to_sql", "are calibrated"),
        (None, {"model": "gaussian_mixture"}, "to_sql", "nearest that can is k-means"),
    ],
)
def test_a_refusal_names_the_nearest_model_and_its_score(target, options, write, reason, tmp_path):
    df = mlw.datasets.houses()[["area", "district", "price"]][:200]
    df = df.assign(dear=df.pop("price") > 300_000) if target == "dear" else df
    w = mlw.explore(df, target, **options)
    with pytest.raises(ValueError, match=reason) as refusal:
        getattr(w, write)(str(tmp_path / "t.xlsx"))
    score, call = re.search(
        r" (\S+), against .* Use (set_params\(.*?\))\.", str(refusal.value)
    ).groups()
    getattr(eval(f"w.{call}"), write)(str(tmp_path / "t.xlsx"))
    scores = w.scores.loc[w.metric, "cv"] if target else w.scores.loc["silhouette", "train"]
    promised = float(score.replace(",", "").rstrip("%")) / (100 if "%" in score else 1)
    assert promised == pytest.approx(scores, rel=0.01)
