"""A pickled model gives the explorer's answer on raw rows, or raises."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import mlwidgets as mlw
from messy import MAKERS
from mlwidgets.data.portable import cleaning_step
from mlwidgets.data.table import intake

MORE = {
    "coded": lambda r, n: pd.Series(np.where(r.random(n) < 0.5, 999, r.integers(0, 20, n))),
    "wild": lambda r, n: pd.Series(np.r_[17345, r.normal(170, 9, n - 1).round()]),
    "thousands": lambda r, n: pd.Series(["1,5", *(f"{v:.3f}" for v in r.uniform(1, 9, n - 1))]),
    "compact": lambda r, n: pd.Series(20200101 + r.integers(0, 28, n)),
    "zip": lambda r, n: pd.Series(r.choice(["007", "012", "345"], n)),
    "alleles": lambda r, n: pd.Series(r.choice(["AA", "Aa", "aa"], n)),
    "power": lambda r, n: pd.Series([f"{v} bhp" for v in r.integers(50, 150, n)]),
}
REFUSED = {"money", "percent", "comma", "thousands", "compact", "power", "wait", "boxed"}
REFUSED |= {"when", "zoned", "day", "arrow_day", "month", "written_day"}


def assert_same(got, expected):
    got, expected = (v.astype(object).where(v.notna(), None).tolist() for v in (got, expected))
    assert got == expected


@pytest.mark.parametrize("name", sorted({*MAKERS, *MORE} - {"empty"}))
def test_raw_values_are_cleaned_or_refused_and_clean_ones_pass(name):
    raw = (MAKERS | MORE)[name](np.random.default_rng(0), 200).to_frame("x").assign(plain=1.5)
    table = intake(raw)
    if (step := cleaning_step(table, ["x", "plain"])) is None:
        assert_same(raw["x"].astype("Float64"), table.data["x"])
        return
    pickled = pickle.dumps(step)
    assert b"mlwidgets" not in pickled
    step = pickle.loads(pickled)
    assert_same(step.transform(table.data)["x"], table.data["x"])
    if name in REFUSED:
        with pytest.raises((ValueError, TypeError), match=r"is raw|to float|Timedelta|NAType"):
            step.transform(raw)
    else:
        assert_same(step.transform(raw)["x"], table.data["x"])


def test_a_model_takes_spellings_that_the_table_never_had_and_can_be_refitted():
    rng = np.random.default_rng(0)
    df = pd.DataFrame({name: MORE[name](rng, 300) for name in ("coded", "zip")})
    df["plan"] = rng.choice(["Fiber optic", "DSL", "No"], 300)
    df["y"] = 2 * (df["plan"] == "DSL") + (df["zip"] == "007") + (df["coded"] % 999) / 9
    w = mlw.explore(df, "y", model="ridge", alpha=1.0)
    new = df[:4].assign(plan=[" fiber  OPTIC", "dsl.", "N/A", "cable"], zip=[7, 12, 345, np.nan])
    with pytest.warns(UserWarning, match="Take care"):
        expected = w.predict(new)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(w.model)).predict(new), expected)
    other = df.replace({"DSL": "cable", "No": "radio"})
    assert clone(w.model).fit(other, df["y"]).score(other, df["y"]) > 0.99
    assert list(w.model[:-1].get_feature_names_out()) == list(w.model[1:-1].get_feature_names_out())
