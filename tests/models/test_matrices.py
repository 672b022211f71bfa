"""A fold's quick encoding, against scikit-learn's preprocessing."""

import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from mlwidgets.models.matrices import fold_matrices
from mlwidgets.models.preprocess import Encoding

ENCODINGS = [
    Encoding(),
    Encoding(None),
    Encoding("minmax", reference_level=True),
    Encoding(degree=2, reference_level=True, keep_origin=True),
    Encoding(native=True),
    Encoding(None, native=True),
]


def every_kind(rows):
    rng = np.random.default_rng(rows)
    y = rng.normal(size=rows)
    table = pd.DataFrame(
        {
            "amount": rng.normal(50, 9, rows),
            "count": rng.integers(0, 30, rows),
            "coded": np.where(rng.random(rows) < 0.1, -999, rng.random(rows)),
            "day": pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"),
            "answer": rng.choice(["yes", "no"], rows),
            "grade": pd.Categorical.from_codes(rng.integers(-1, 3, rows), [*"cab"], ordered=True),
            "town": rng.choice(["Éze", "Zug", "aalen", "東京", "𠮷田", "ｱｷﾀ"], rows),
            "rare": [f"r{n}" for n in rng.geometric(0.25, rows)],
            "many": [f"m{n}" for n in rng.integers(0, 70, rows)],
            "zip": rng.choice([900, 10_000, 25_000], rows),
            "flag": rng.choice(np.array([True, False, None]), rows),
            "extras": ["|".join(rng.choice([*"wxyz"], 2, replace=False)) for _ in range(rows)],
            "remark": [" ".join(rng.choice(["odd", "old", "new", "big"], 6)) for _ in range(rows)],
        }
    )
    table.loc[::7, ["amount", "town"]] = np.nan
    table.loc[0, "rare"] = np.nan
    return table.assign(y=y)


def assert_the_same(problem, encoding, most=None):
    for fold in range(len(problem.folds)):
        ours = fold_matrices(problem, encoding, fold, most)
        theirs = problem.encoded(encoding, fold, most)
        assert ours is not theirs
        for name in ("fit_rows", "check_rows", "X_fit", "X_check"):
            np.testing.assert_array_equal(getattr(ours, name), getattr(theirs, name))
        assert ours.X_fit.flags.c_contiguous == theirs.X_fit.flags.c_contiguous


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("rows", [40, 400])
def test_every_kind_of_column_is_encoded_to_the_last_bit(rows, encoding):
    table = every_kind(rows)
    w = mlw.RidgeExplorer(table, "y", features=list(table)[:-1], cv=2, types={"remark": "text"})
    assert_the_same(w._fit.study.problem, encoding)


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("gaps", [0, 1, 60])
def test_so_are_numbers_alone_however_they_are_stored(order, gaps, encoding):
    X = np.random.default_rng(0).normal(7, 3, (600, 4)).copy(order)
    X[:gaps, 1] = np.nan
    table = pd.DataFrame(X, copy=False)
    assert_the_same(mlw.RidgeExplorer(table, 3, cv=2)._fit.study.problem, encoding, most=50)
