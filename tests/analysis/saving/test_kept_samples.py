"""Files that earlier releases wrote. Never rewrite one: a new version adds a folder."""

import json
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Lasso

import mlwidgets as mlw
from explorers import act
from mlwidgets.analysis.saving.record import VERSION

SAMPLES = Path(__file__).with_name("samples")
pytestmark = pytest.mark.filterwarnings("error:Restored in part")


@pytest.fixture
def df(monkeypatch):
    monkeypatch.chdir(SAMPLES / "version-1")
    return pd.read_csv("flats.csv")


def assert_has(w, **settings):
    assert {name: getattr(w, name) for name in settings} == settings


def test_each_version_has_samples():
    assert all(any((SAMPLES / f"version-{n + 1}").glob("*.json")) for n in range(VERSION))


def test_a_number(df):
    w = mlw.explore(df, "rent", model="svr").restore("number.json")
    assert_has(w, alpha=2.5, degree=2, features=["area", "floor", "town"], scale="minmax")
    assert_has(w, groups="owner", test=0.3, cv=3, random_state=3, metric="mae", log_target=True)
    assert_has(w, types={"floor": "category"}, missing={"floor": [0]})
    assert_has(w, excluded=[5, 9], moved={11: {"area": 120}})
    act(w, "restore", 1)
    assert (w.max_depth, w.cv.n_splits, w.cv.random_state) == (3, 4, 2)
    np.testing.assert_array_equal(w.test, np.arange(80) % 4 == 0)
    act(w, "restore", 2)
    np.testing.assert_array_equal(w.groups, np.arange(80) // 4)


def test_the_hashes_still_find_its_rows(df):
    with pytest.warns(UserWarning, match="Pin 1: test was not restored"):
        w = mlw.explore(df[::-1].reset_index(drop=True), "rent").restore("number.json")
    assert_has(w, excluded=[70, 74], moved={68: {"area": 120}})


def test_classes(df):
    w = mlw.explore(df, "sold").restore("classes.json")
    assert_has(w, C=0.5, test="later.csv", time=None, metric="cost")
    assert "refit" not in repr(w)
    assert (w.costs["false_negative"], w.costs["false_positive"]) == (5, 1)
    act(w, "restore", 1)
    assert_has(w, n_neighbors=7, time="listed", metric="roc_auc", threshold=0.3, refit=False)


def test_costs_and_thresholds_still_speak_of_the_second_class(df, tmp_path):
    def relabelled(table):
        return table.assign(sold=np.where(table["sold"] == second, "nein", "ja"))

    before = mlw.explore(df, "sold").restore("classes.json")
    second = before.model.classes_[1]
    assert before.positive == second
    relabelled(df).to_csv(tmp_path / "flats.csv", index=False)
    relabelled(pd.read_csv("later.csv")).to_csv(tmp_path / "later.csv", index=False)
    os.chdir(tmp_path)
    w = mlw.explore("flats.csv", "sold")
    assert w.positive == "ja"
    w.restore(SAMPLES / "version-1/classes.json")
    assert_has(w, positive="nein", threshold=before.threshold)
    pd.testing.assert_frame_equal(w.scores, before.scores)
    act(w, "restore", 1)
    assert_has(w, positive="nein", threshold=0.3)


def test_an_estimators_parameter_keeps_a_name_that_an_option_has_taken(df, tmp_path):
    record = json.loads(Path("number.json").read_text())
    record |= {"model": {"task": "regression", "title": "Lasso", "parts": ["Lasso"]}, "pins": []}
    record["settings"] = {"alpha": 2.5, "positive": True}
    (path := tmp_path / "lasso.json").write_text(json.dumps(record))
    assert mlw.explore(df, "rent", model=Lasso()).restore(path).positive is True


def test_a_searchs_winner(df):
    w = mlw.explore(df, "rent").restore("search.json")
    assert_has(w, max_iter=50, learning_rate=0.2, cv=2)
    assert w.scores.test.r2 > 0.7


def test_clusters(df):
    w = mlw.explore(df).restore("clusters.json")
    assert w.init == (tuple(df.loc[df.area.idxmin(), ["area", "rent"]]), (100, 1200))
    assert w.centers.area.rename(w.names).sort_values().index.tolist() == ["small", "große"]


def test_version_2(df):
    w = mlw.explore(df, "sold").restore(SAMPLES / "version-2/classes.json")
    assert_has(w, C=0.5, positive="no", refit=False, time="listed", metric="cost")
    act(w, "restore", 1)
    assert_has(w, n_neighbors=7, positive="yes", refit=True)
