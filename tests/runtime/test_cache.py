import gc
import pickle
import weakref

import numpy as np
import pytest

import mlwidgets as mlw
from explorers import act, drawn
from mlwidgets.runtime.cache import OVERHEAD, Cache, cached_bytes, size_of


@pytest.fixture
def budget(monkeypatch):
    """Sets the budget, for caches that are made from now on."""
    monkeypatch.setattr("mlwidgets.runtime.cache._caches", weakref.WeakSet())
    return lambda n_bytes: monkeypatch.setattr("mlwidgets.runtime.cache.BUDGET", n_bytes)


def test_the_least_recently_used_of_any_cache_go_when_the_budget_is_passed(budget):
    budget(2 * OVERHEAD + 10)
    one, other = Cache(), Cache()
    for cache, word in ((one, "four"), (other, "five"), (one, "four"), (one, "three")):
        assert cache.get(word, word.upper) == word.upper()
    assert (one.peek("four"), other.peek("five"), one.peek("three")) == ("FOUR", None, "THREE")
    assert len(other.get("over half", lambda: "x" * 6)) == 6
    assert other.peek("over half") is None
    assert cached_bytes() == 2 * OVERHEAD + 9


def test_many_explorers_share_the_budget_and_give_it_back(budget):
    budget(200_000)
    explorers = [drawn(mlw.explore(model="ridge", alpha=alpha)).shell for alpha in (1, 2, 3)]
    assert 100_000 < cached_bytes() <= 200_000
    for shell in explorers:
        shell.close()
    del explorers, shell
    gc.collect()
    assert cached_bytes() == 0


def test_entries_that_refer_to_their_cache_go_with_it(budget):
    cache = Cache()
    value = weakref.ref(cache.get(cache, lambda own=cache: [own, np.zeros(9)])[1])
    del cache
    gc.collect()
    assert (value(), cached_bytes()) == (None, 0)


def test_it_pickles_as_empty():
    cache = Cache()
    cache.get("key", lambda: "ab")
    assert pickle.loads(pickle.dumps(cache)).peek("key") is None


@pytest.mark.parametrize(
    ("module", "name", "options"),
    [
        ("sklearn.ensemble", "RandomForestRegressor", {"n_estimators": 5}),
        ("sklearn.ensemble", "GradientBoostingRegressor", {"n_estimators": 9, "max_depth": 8}),
        ("sklearn.ensemble", "HistGradientBoostingRegressor", {"max_iter": 20}),
        ("sklearn.neighbors", "KNeighborsRegressor", {}),
        ("lightgbm", "LGBMRegressor", {"n_estimators": 20, "verbose": -1, "n_jobs": 1}),
        ("xgboost", "XGBRegressor", {"n_estimators": 20, "n_jobs": 1}),
        (
            "catboost",
            "CatBoostRegressor",
            {"iterations": 20, "verbose": 0, "thread_count": 1, "allow_writing_files": False},
        ),
    ],
)
def test_a_model_counts_as_about_what_it_pickles_to(module, name, options):
    X = np.random.default_rng(0).normal(size=(500, 3))
    model = getattr(pytest.importorskip(module), name)(**options).fit(X, X[:, 0])
    assert 0.8 < size_of(model, {}) / len(pickle.dumps(model)) < 1.3


def test_a_value_that_does_not_pickle_is_counted_by_its_attributes():
    class Stubborn:
        def __init__(self):
            self.numbers = np.zeros(100)

        def __getstate__(self):
            raise NotImplementedError

    assert size_of(Stubborn(), {}) == 800


def test_a_page_does_not_depend_on_what_is_cached(monkeypatch):
    def page():
        w = mlw.KMeansExplorer(mlw.datasets.customers().iloc[:120], n_init=1)
        drawn(w)
        act(w, "rename", 0, "first")
        screen = act(w, "cluster", 1)
        return [pane.html for pane in (screen.rail, screen.side, screen.drawers, screen.status)]

    usual = page()
    monkeypatch.setattr(Cache, "_keep", lambda *_: None)
    assert page() == usual
