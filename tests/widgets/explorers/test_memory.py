"""A large table's rows are copied as seldom as scikit-learn allows."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.pipeline import Pipeline

import mlwidgets as mlw
from mlwidgets.models.preprocess import Encoding

ROWS, COLUMNS = 30_000, 20
NUMBERS = ROWS * COLUMNS * 8  #: Bytes.


@pytest.fixture
def df(monkeypatch):
    """Bulky, with its blocks as small a share of it as those of a million rows."""
    monkeypatch.setattr("mlwidgets.models.problem.CACHED_CELLS", 100_000)
    rng = np.random.default_rng(0)
    X = rng.normal(size=(ROWS, COLUMNS)) + 2 * rng.integers(0, 3, (ROWS, 1))
    X[rng.random(X.shape) < 0.05] = np.nan
    return pd.DataFrame(X).add_prefix("x").copy()


def peak(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("scale", ["standard", "minmax", None])
@pytest.mark.parametrize("mixed", [False, True])
def test_a_bulky_table_is_encoded_in_blocks_as_scikit_learn_would(df, scale, mixed):
    df = df.assign(x1=np.arange(ROWS) % 7, x2=df["x2"].gt(1) if mixed else df["x2"])
    problem, encoding = mlw.KMeansExplorer(df)._fit.study.problem, Encoding(scale)
    expected = Pipeline(problem.steps(encoding)).fit_transform(problem.X)
    np.testing.assert_array_equal(problem.encoded(encoding).X_fit, expected)
    assert peak(lambda: problem.encoded(encoding)) < 1.3 * NUMBERS


def test_k_means_stays_within_five_tables_and_is_scikit_learns(df):
    w = mlw.KMeansExplorer(df, n_clusters=3, n_init=1, scale=None)
    assert peak(lambda: w.model) < 5 * NUMBERS
    ours, theirs = w.model[-1], clone(w.model).fit(df)[-1]
    assert vars(ours).keys() == vars(theirs).keys()
    assert ours.n_iter_ == theirs.n_iter_
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)


def test_the_users_neighbours_model_shares_its_rows_and_is_free_to_refit(df):
    df["y"] = df["x0"].gt(2).astype(int) ^ (np.arange(ROWS) % 5 == 0)
    w, rows = mlw.KNNExplorer(df, "y", n_neighbors=3), df.iloc[:50]
    before = w.predict(rows)
    assert peak(lambda: w.model) < NUMBERS / 10
    w.model.fit(rows[list(w.features)], 1 - rows["y"])
    np.testing.assert_array_equal(w.predict(rows), before)


def test_a_second_explorer_copies_no_more_of_the_table_than_the_first(df):
    first = mlw.RidgeExplorer(df, "x0")
    first.sweep([1])
    tables = [w._fit.study.table.original for w in (first, mlw.RidgeExplorer(df, "x0", alpha=1))]
    shared = [np.shares_memory(table["x1"].to_numpy(), df["x1"].to_numpy()) for table in tables]
    assert shared[0] == shared[1]
