import pickle

import numpy as np
from sklearn.ensemble import RandomForestRegressor

import mlwidgets as mlw
from explorers import act, drawn
from mlwidgets.runtime.cache import OVERHEAD, Cache, weight


def test_the_least_recently_used_go_when_the_bytes_are_passed():
    cache = Cache(2 * OVERHEAD + 10)
    for word in ("four", "five", "four", "three"):
        assert cache.get(word, word.upper) == word.upper()
    assert [cache.peek(word) for word in ("four", "five", "three")] == ["FOUR", None, "THREE"]
    assert len(cache.get("too heavy", lambda: np.zeros(OVERHEAD))) == OVERHEAD
    assert cache.peek("too heavy") is None
    assert cache.held_bytes == 2 * OVERHEAD + 9


def test_it_pickles_as_empty_with_its_bound():
    cache = Cache(1e6)
    cache.get("key", lambda: "ab")
    copy = pickle.loads(pickle.dumps(cache))
    assert (copy.peek("key"), copy.most_bytes) == (None, 1e6)


def test_a_model_weighs_about_what_it_pickles_to():
    X = np.random.default_rng(0).normal(size=(500, 3))
    forest = RandomForestRegressor(5).fit(X, X[:, 0])
    assert 0.8 < weight(forest, set()) / len(pickle.dumps(forest)) < 1.2


def test_a_page_does_not_depend_on_what_is_cached(monkeypatch):
    def page():
        w = mlw.KMeansExplorer(mlw.datasets.customers().iloc[:120], n_init=1)
        drawn(w)
        act(w, "rename", 0, "first")
        screen = act(w, "cluster", 1)
        return [panel.html for panel in (screen.rail, screen.side, screen.drawers, screen.status)]

    usual = page()
    monkeypatch.setattr(Cache, "_keep", lambda *_: None)
    assert page() == usual
