"""An awkward table, new rows for it, and the models whose formulas are checked on them."""

import sqlite3
import subprocess
import warnings

import duckdb
import numpy as np
import pandas as pd
from openpyxl import load_workbook
from sklearn.svm import LinearSVC

import mlwidgets as mlw

SIZE, TOWN, WHEN = 'size "m²"; --', "=town's\nname", "order"
TOWNS = ["O'Hare", "=1+1", "a*", "ab", "Zürich", "ÉVRY", 'say "hi"', "back\\slash", "two\nlines"]


def awkward(n, seed):
    rng = np.random.default_rng(seed)

    def some(values, gaps=0.0):
        return pd.Series(rng.choice(np.array(values, dtype=object), n)).mask(rng.random(n) < gaps)

    df = pd.DataFrame(
        {
            SIZE: pd.Series(rng.normal(80, 15, n).round(1)).mask(rng.random(n) < 0.1),
            TOWN: some(TOWNS, 0.1),
            WHEN: pd.Timestamp("2021-01-01")
            + pd.to_timedelta(rng.integers(0, 70_000, n) * 15, "m"),
            "rooms": 2 * rng.integers(0, 4, n),
            "sex": some(["male", "female", "Male ", "female", "male"]),
            "gene": some(["Aa", "aa", "AA"]),
            "zip": some(["007", "012", "345"]),
            "shop": some([f"shop {i}" for i in range(105)]),
            "grade": pd.Categorical(some(["low", "mid", "top"], 0.1), ["low", "mid", "top"], True),
            "member": rng.random(n) < 0.4,
            "lift": some([0, 1], 0.1).astype(float),
            "reading": np.where(rng.random(n) < 0.2, -999, rng.integers(0, 50, n)),
            "charge": some([*map(str, rng.normal(30, 5, 50).round(2)), " "]),
            "bonus": np.where(rng.random(n) < 0.4, 0, rng.gamma(2, 3, n)),
            "rare": pd.Series(rng.normal(size=n)).mask(rng.random(n) < 0.6),
            "years": rng.uniform(0.2, 3, n),
        }
    )
    z = (df[SIZE].fillna(80) - 80) / 15 * np.where(df.member, 1, -0.3) + (df[TOWN] == "a*")
    z += np.sin(df[WHEN].dt.hour / 4) + 0.6 * (df[WHEN].dt.day_of_week > 4) + 0.2 * df.rooms
    z += (df.bonus == 0) + (df.reading < 0) + 0.3 * df.grade.cat.codes + rng.normal(0, 0.4, n) - 2
    kinds = pd.cut(z, [-np.inf, -0.5, 0.7, np.inf], labels=["it's low", "=mid", "high"])
    targets = {"amount": z, "price": np.exp(z), "claims": rng.poisson(np.exp(z / 2) * df.years)}
    return df, targets | {
        "sold": np.where(z > 0, "yes", "no"),
        "kind": kinds.astype(str),
        None: None,
    }


def new_rows():
    """Unseen levels, other spellings, gaps where there were none, and numbers far outside."""
    rows = awkward(60, 1)[0].astype({"grade": object, "rooms": float})
    rows.loc[:3, TOWN] = ["Atlantis", "a?", " zürich ", "N/A"]
    rows.loc[4:7, "sex"] = ["FEMALE", None, "other", ""]
    rows.loc[8:10, ["gene", "zip", "shop", "grade"]] = [
        ["aA", "7", "new", "best"],
        *[[None] * 4] * 2,
    ]
    rows.loc[11:15, "rooms"] = [1, 3, 5, np.nan, 12]
    rows.loc[16:17, SIZE] = [5, 190]
    rows.loc[18:20, WHEN] = [
        pd.NaT,
        pd.Timestamp("2024-03-04"),
        pd.Timestamp("2019-12-31 23:59:59"),
    ]
    rows.loc[21, "lift"] = 2
    return rows


PAIRS = [(SIZE, "member"), (TOWN, "sex"), ("rooms", WHEN)]
FEW = [SIZE, TOWN, WHEN, "rooms", "member", "grade", "bonus"]
CASES = {
    "ridge": ("amount", {"model": "ridge", "alpha": 1, "interactions": PAIRS, "refit": True}),
    "curved": ("amount", {"model": "least_squares", "degree": 3, "features": FEW}),
    "log": ("price", {"model": "ridge", "alpha": 1, "log_target": True, "features": FEW}),
    "floor": ("claims", {"model": "lasso", "sample_weight": "years", "features": FEW}),
    "poisson": ("claims", {"alpha": 0.01, "exposure": "years", "interactions": PAIRS[:1]}),
    "logistic": ("sold", {"model": "logistic", "threshold": 0.3, "positive": "no"}),
    "classes": ("kind", {"model": "logistic", "features": FEW, "scale": "minmax"}),
    "scores": ("sold", {"model": LinearSVC(), "features": FEW}),
    "kmeans": (None, {"n_clusters": 3, "names": {1: "it's =big"}}),
    "additive": ("claims", {"model": "additive", "exposure": "years", "interactions": PAIRS}),
    "additive odds": ("sold", {"model": "additive", "positive": "no", "features": FEW}),
    "additive classes": ("kind", {"model": "additive", "features": FEW, "interactions": PAIRS[:1]}),
}
TREES = {
    "tree": ("price", {"model": "tree", "max_depth": None, "log_target": True}),
    "tree odds": ("sold", {"model": "tree", "threshold": 0.2, "positive": "no"}),
    "tree classes": ("kind", {"model": "tree", "max_depth": 8}),
}


def opened(name):
    target, options = (CASES | TREES)[name]
    df, targets = awkward(700, 0)
    table = df if target is None else df.assign(**{target: targets[target]})
    plain = {"features": list(df), "groups": False, "time": False, "cv": 2}
    return mlw.explore(table, target, **plain | options)


def expected(w, rows):
    """The columns that a query or a workbook adds, as the explorer has them."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of rows unlike the table's
        frame = w.to_frame(rows).assign(predicted=w.predict(rows))
    return frame[[name for name in ("predicted", "probability", "cluster") if name in frame]]


def assert_agrees(actual, wanted):
    for name, values in wanted.items():
        if values.dtype.kind == "f":
            np.testing.assert_allclose(actual[name].astype(float), values, rtol=1e-7, atol=1e-8)
        else:
            assert actual[name].tolist() == values.tolist()


def queried(w, rows, dialect, table="my table"):
    if dialect == "duckdb":
        with duckdb.connect(config={"threads": 1}) as database:
            database.register(table, rows)
            return database.sql(w.to_sql(table)).df()
    rows.to_sql(table, database := sqlite3.connect(":memory:"), index=False)
    result = pd.read_sql(w.to_sql(table, dialect), database)
    database.close()
    return result


def type_into(path, rows):
    book = load_workbook(path)
    sheet = book.worksheets[0]
    sheet.delete_rows(len(rows) + 3, sheet.max_row)
    for head in (cell for cell in sheet[1] if cell.value in rows.columns):
        for row, value in enumerate(rows[head.value].astype(object), 2):
            cell = sheet.cell(row, head.column)
            cell.value = None if pd.isna(value) else value
            cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(path)


def recalculated(folder):
    """The first sheet of each workbook in the folder, as LibreOffice works it out."""
    paths, profile = sorted(folder.glob("*.xlsx")), (folder / "profile").as_uri()
    command = ["soffice", f"-env:UserInstallation={profile}", "--headless", "--convert-to", "xlsx"]
    subprocess.run([*command, "--outdir", folder / "out", *paths], check=True, capture_output=True)
    options = {"engine": "calamine", "keep_default_na": False, "dtype": object}
    return {path.stem: pd.read_excel(folder / "out" / path.name, **options) for path in paths}
