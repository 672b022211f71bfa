import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, ShuffleSplit, TimeSeriesSplit

from mlwidgets.data.parsing.cleaning import as_text
from mlwidgets.models.linear.design import design
from mlwidgets.models.linear.svr import ABSOLUTE, SQUARED
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.runtime.quiet import quietly
from regressions import (
    OLS,
    RIDGE,
    SVR,
    fitted,
    mixed_table,
    regression,
    searched,
    settings,
    shuffled,
    swept,
)

ALPHAS = [1e-3, 1.0, 300.0]
SCALES = ["standard", "minmax", None]


def assert_agrees(algorithm, problem, name, grid, rtol=1e-8, **changes):
    fast = swept(algorithm, problem, name, grid, **changes)
    assert_allclose(fast, searched(algorithm, problem, name, grid, **changes), rtol=rtol)


def numeric_table(rows, columns, seed=0, noise=1.0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(rows, columns))
    return X, X @ rng.normal(size=columns) + 5 + noise * rng.standard_t(4, rows)


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("intercept", [True, False])
def test_ridge_on_a_mixed_table(scale, intercept):
    problem = regression(*mixed_table(), shuffled(), scale=scale)
    assert_agrees(RIDGE, problem, "alpha", ALPHAS, fit_intercept=intercept)


@pytest.mark.parametrize(
    "splitter",
    [
        TimeSeriesSplit(3),
        ShuffleSplit(3, train_size=0.5, test_size=0.2, random_state=0),
        PredefinedSplit(np.arange(180) % 3 - 1),
    ],
)
def test_ridge_with_folds_that_are_no_partition(splitter):
    assert_agrees(RIDGE, regression(*mixed_table(), splitter), "alpha", ALPHAS)


def test_ridge_leaving_one_out():
    assert_agrees(RIDGE, regression(*numeric_table(32, 2), LeaveOneOut()), "alpha", [1.0])


@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize(
    "trouble", ["sizes", "offset", "twin", "constant", "empty", "outlier", "step", "exact", "wide"]
)
def test_ridge_when_ill_conditioned(trouble, scale):
    X, y = numeric_table(
        80, 150 if trouble == "wide" else 4, noise=1e-4 if trouble == "exact" else 1
    )
    match trouble:
        case "sizes":
            X *= [1e-6, 1, 1e4, 1e9]
        case "offset":
            X[:, 0] += 1e6
            X[::7, 0] = np.nan
        case "twin":
            X[:, 1] = X[:, 0] + 1e-7 * X[:, 1]
        case "constant":
            X[:, 0] = 0.1
        case "empty":
            X[2:, 0] = np.nan
        case "outlier":
            X[5, 0] = 1e9
        case "step":
            X[:, 0] = np.where(np.arange(80) < 30, 0.3, 7.1)
    splitter = TimeSeriesSplit(3) if trouble == "step" else shuffled()
    assert_agrees(RIDGE, regression(X, y, splitter, scale=scale), "alpha", ALPHAS)


@pytest.mark.parametrize("seed", range(20))
def test_shared_sums_encode_as_scikit_learn_does(seed):
    rng = np.random.default_rng(seed)
    X, y = mixed_table(seed, rows := int(rng.choice([40, 200, 900])))
    X["code"] = pd.Categorical(rng.integers(0, rng.choice([3, 52, 80, 400]), rows))
    problem = regression(X.iloc[:, rng.permutation(6)[: rng.integers(2, 7)]], y, shuffled())
    encoding = Encoding(SCALES[seed % 3], 1, *(rng.random(2) < 0.5).tolist())
    for fold in (0, None):
        with quietly():
            expected = problem.encoded(encoding, fold).X_fit
        assert_allclose(design(problem, encoding, fold).matrix()[:, :-1], expected, atol=1e-10)


def test_ridge_sweep_neither_encodes_nor_copies_the_table(monkeypatch):
    X, y = mixed_table(rows=600_000)
    X["city"] = as_text(X["city"])  # as the intake leaves it
    problem = regression(X, y, shuffled(5))
    monkeypatch.delattr(Problem, "encoded")
    tracemalloc.start()
    swept(RIDGE, problem, "alpha", ALPHAS)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.memory_usage().sum()


def test_shared_sums_are_left_out_of_a_pickle():
    problem = regression(*mixed_table(), shuffled())
    errors = swept(RIDGE, problem, "alpha", ALPHAS)
    assert pickle.loads(pickle.dumps(problem.cache)).peek("base") is None
    assert_allclose(swept(RIDGE, problem, "alpha", ALPHAS[::-1]), errors[:, ::-1])


def test_ridge_with_terms_and_without_a_penalty():
    problem = regression(*mixed_table(), shuffled())
    assert_agrees(RIDGE, problem, "alpha", [0, *ALPHAS], degree=3)


@pytest.mark.parametrize("algorithm", [OLS, RIDGE])
@pytest.mark.parametrize("sweep", [("degree", [1, 2, 7]), ("fit_intercept", [True, False])])
def test_sweeps_that_change_the_encoding(algorithm, sweep):
    assert_agrees(algorithm, regression(*numeric_table(60, 2), shuffled()), *sweep, rtol=1e-7)


@pytest.mark.parametrize("loss", [ABSOLUTE, SQUARED])
@pytest.mark.parametrize("epsilon", [0, 0.2])
@pytest.mark.parametrize("intercept", [True, False])
def test_svr_over_c(loss, epsilon, intercept):
    problem = regression(*mixed_table(), shuffled())
    changes = {"loss": loss, "epsilon": epsilon, "fit_intercept": intercept}
    assert_agrees(SVR, problem, "C", [1, 1e-4, 0.02, 10], rtol=5e-3, **changes)


@pytest.mark.parametrize("seed", range(12))
def test_svr_on_tables_of_any_shape(seed):
    rng = np.random.default_rng(seed)
    rows, columns = [(12, 2), (40, 90), (80, 25), (1500, 4)][seed % 4]
    X, y = numeric_table(rows, columns, seed, noise=rng.choice([0.1, 3]))
    problem = regression(X, y, shuffled(), scale=SCALES[seed % 3])
    changes = {"epsilon": rng.choice([0, 0.1, 1]), "loss": rng.choice([ABSOLUTE, SQUARED])}
    assert_agrees(SVR, problem, "C", [1e-3, 0.1, 3], rtol=5e-3, **changes)


@pytest.mark.parametrize("epsilon", [0, 0.1, 1])
def test_svr_along_a_close_grid(epsilon, monkeypatch):
    problem = regression(*numeric_table(2000, 4), shuffled(2))
    grid = np.geomspace(1e-3, 3, 12)
    usual = SVR.estimator
    monkeypatch.setattr(SVR, "estimator", lambda *a: usual(*a).set_params(regressor__tol=1e-7))
    expected = searched(SVR, problem, "C", grid, epsilon=epsilon)
    monkeypatch.setattr(SVR, "estimator", None)
    assert_allclose(swept(SVR, problem, "C", grid, epsilon=epsilon), expected, rtol=1e-3)


@pytest.mark.parametrize(
    "sweep", [("epsilon", [0, 0.5, 2, 9]), ("degree", [1, 2]), ("loss", [ABSOLUTE, SQUARED])]
)
def test_svr_over_other_parameters(sweep):
    assert_agrees(SVR, regression(*mixed_table(), shuffled()), *sweep, rtol=5e-3)


@pytest.mark.parametrize("algorithm", [OLS, RIDGE, SVR])
def test_a_constant_target_is_met(algorithm):
    problem = regression(numeric_table(40, 3)[0], np.full(40, 0.1), shuffled())
    assert_allclose(swept(algorithm, problem, algorithm.swept, [1, 2]), 0, atol=1e-12)


@pytest.mark.parametrize(
    ("algorithm", "grid", "changes"),
    [(RIDGE, ALPHAS, {}), (RIDGE, ALPHAS, {"degree": 2}), (SVR, [0.01, 1], {}), (OLS, [1, 2], {})],
)
def test_paths_pass_through_each_fit(algorithm, grid, changes):
    problem = regression(*mixed_table(), shuffled(), scale="minmax")
    paths = algorithm.paths(problem, settings(algorithm, problem, **changes), algorithm.swept, grid)
    assert paths.index.name == algorithm.swept
    for value in grid:
        expected = fitted(algorithm, problem, **changes, **{algorithm.swept: value})[1].standardised
        found = paths.loc[value].dropna()
        assert set(found.index) == set(expected.index)
        assert_allclose(found[expected.index], expected, atol=0.2 if algorithm is SVR else 1e-6)
