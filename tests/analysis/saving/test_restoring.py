"""save and restore, on the same table and on changed ones."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.ensemble import RandomForestRegressor
from sklearn.model_selection import PredefinedSplit, RepeatedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVR

import mlwidgets as mlw
from explorers import act, error_shown
from mlwidgets.analysis.saving.fingerprint import Fingerprint, digest
from mlwidgets.analysis.saving.values import decoded, encoded
from mlwidgets.analysis.settings import same
from mlwidgets.data.table import intake
from mlwidgets.models.catalogue import NAMES
from tunings import flats, uploaded

pytestmark = pytest.mark.filterwarnings("error:Restored in part")
TARGETS = {"classification": "sold", "regression": "rent", "clustering": None}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "tuning.json"


def assert_alike(one, other):
    ours, theirs = one.get_params(), other.get_params()
    assert [name for name in ours | theirs if not same(ours[name], theirs[name])] == []
    pd.testing.assert_frame_equal(one.scores, other.scores)
    pd.testing.assert_frame_equal(one.pinned, other.pinned)


def partly(w, path):
    with pytest.warns(UserWarning, match="Restored in part"):
        w.restore(path)
    return " ".join(note.text for note in w.notes if note.kind == "not_restored")


@pytest.mark.parametrize(("task", "model"), [(t, m) for t in TARGETS for m in NAMES[t]])
def test_every_named_model_comes_back(task, model, path):
    df = flats(60)
    w = mlw.explore(df, TARGETS[task], model=model, scale="minmax", cv=2)
    if "n_estimators" in w.get_params():
        w.n_estimators = 5
    w.save(path)
    assert_alike(w, mlw.explore(df, TARGETS[task], random_state=4).restore(path))


@pytest.mark.parametrize(
    ("target", "options"),
    [
        ("rent", {"features": ["area", "town"], "degree": 2, "test": 0.4, "scale": None}),
        ("rent", {"types": {"floor": "category"}, "missing": {"floor": [0]}, "shuffle": False}),
        ("rent", {"excluded": [1, 7], "moved": {3: {"area": 120}}, "drop_duplicates": True}),
        ("rent", {"test": np.arange(120) % 3 == 0}),
        ("rent", {"groups": "owner"}),
        ("rent", {"groups": False, "time": False}),
        ("rent", {"groups": np.arange(120) // 4}),
        ("rent", {"time": "listed"}),
        ("rent", {"metric": "mae", "log_target": True}),
        ("sold", {"metric": "roc_auc", "threshold": 0.3, "weights": "distance"}),
        ("sold", {"costs": {"false_negative": 5, "false_positive": 1}}),
        ("sold", {"balanced": True}),
        (None, {"n_clusters": 2, "features": ["area", "rent"], "init": [[30, 500], [90, 900]]}),
    ],
)
def test_options_and_pins_come_back(target, options, path):
    w = mlw.explore(flats(), target, **options)
    w.pin()
    w.random_state = 3
    w.save(path)
    again = mlw.explore(flats(), target).restore(path)
    assert_alike(w, again)
    for each in (w, again):
        act(each, "restore", 1)
    assert_alike(w, again)


def test_what_the_record_does_not_set_goes_back_to_its_default(path):
    w = mlw.explore(flats(), "rent")
    w.save(path)
    other = mlw.explore(flats(), "rent", excluded=[2], types={"floor": "category"}, groups="owner")
    other.pin()
    assert_alike(w, other.restore(path))


def test_a_searchs_winner_comes_back_with_its_pin(path):
    w = mlw.explore(flats(60), "rent", model="auto", cv=2)
    w.pin()
    w.save(path)
    assert_alike(w, mlw.explore(flats(60), "rent").restore(path))


def test_observers_hear_of_it(path):
    mlw.explore(flats(), "rent", alpha=7).save(path)
    w, heard = mlw.explore(flats(), "rent", alpha=1), []
    w.observe(lambda change: heard.append(change.new), "alpha")
    w.restore(path)
    assert heard == [7]


def test_a_second_table_is_the_explorers_own_or_a_file_nearby(path, tmp_path, monkeypatch):
    train, test = flats()[:90], flats()[90:]
    w = mlw.explore(train, "rent", test=test, alpha=3)
    w.excluded = [2, 100]
    w.pin()
    w.save(path)
    assert_alike(w, mlw.explore(train, "rent", test=test).restore(path))
    assert "test was not restored" in partly(alone := mlw.explore(train, "rent"), path)
    assert (alone.alpha, alone.excluded) == (3, [2])

    test.to_csv(file := tmp_path / "test.csv", index=False)
    w = mlw.explore(train, "rent", test=str(file), features=["area"])
    w.save(path)
    assert "another folder" in partly(mlw.explore(train, "rent"), path)
    monkeypatch.chdir(tmp_path)
    assert_alike(w, mlw.explore(train, "rent").restore(path))


def test_a_splitter_is_rebuilt_only_if_it_is_a_usual_one(path):
    w = mlw.explore(flats(), "rent", cv=RepeatedKFold(n_splits=3, n_repeats=2, random_state=1))
    w.save(path)
    pd.testing.assert_frame_equal(w.scores, mlw.explore(flats(), "rent").restore(path).scores)
    own = {"cv": PredefinedSplit(np.arange(120) % 3), "test": 0}
    mlw.explore(flats(), "rent", **own).save(path)
    assert mlw.explore(flats(), "rent", **own).restore(path).cv is own["cv"]
    assert "PredefinedSplit" in partly(mlw.explore(flats(), "rent"), path)


def test_your_own_model_needs_its_explorer_unless_it_has_a_name(path):
    pipeline = make_pipeline(StandardScaler(), SVR())
    w = mlw.explore(flats(), "rent", model=pipeline, svr__C=40, test=0.3)
    w.save(path)
    again = mlw.explore(flats(), "rent", model=pipeline).set_params(model="ridge").restore(path)
    assert_alike(w, again)
    assert "your own model" in partly(ridge := mlw.explore(flats(), "rent", alpha=2), path)
    assert (ridge.alpha, ridge.test) == (2, 0.3)

    w = mlw.explore(flats(), "rent", model=RandomForestRegressor(4, ccp_alpha=2.0))
    w.save(path)
    pd.testing.assert_frame_equal(w.scores, mlw.explore(flats(), "rent").restore(path).scores)


def test_a_changed_table_keeps_what_applies_and_says_the_rest(path):
    options = {"features": ["area", "floor"], "types": {"floor": "category"}, "scale": "minmax"}
    mlw.explore(flats(), "sold", n_neighbors=60, weights="distance", **options).save(path)
    w = mlw.explore(flats()[:50].drop(columns="floor"), "sold")
    said = partly(w, path)
    assert '"floor"' in said and "n_neighbors was not restored" in said
    assert (w.features, w.scale, w.weights) == (["area"], "minmax", "distance")
    assert "Restored in part" in act(w, "drawer", "notes").banner.html
    assert "n_neighbors was not restored" in w._screen.drawers.html
    assert act(w, "dismiss", "not restored").banner.html == ""


def test_another_target_is_said(path):
    mlw.explore(flats(), "rent", alpha=2, test=0.4).save(path)
    w = mlw.explore(flats(), "town")
    assert 'The target was "rent"' in partly(w, path)
    assert w.test == 0.4 and w.scores.index[0] == "accuracy"


def test_pins_are_scored_again_on_a_changed_table(path):
    w = mlw.explore(flats(), "rent", alpha=5)
    w.pin()
    w.save(path)
    fewer = mlw.explore(flats()[20:], "rent").restore(path).pinned.score
    assert fewer["pin 1"] == fewer["current"] != w.pinned.score["pin 1"]


CHANGES = {
    "shuffled": lambda df: df.sample(frac=1, random_state=0).reset_index(drop=True),
    "shorter": lambda df: df[2:].reset_index(drop=True),
    "longer": lambda df: pd.concat([flats(30, seed=1).assign(floor=np.nan), df], ignore_index=True),
    "wider": lambda df: df.assign(new=1.5)[::-1].reset_index(drop=True),
    "narrower": lambda df: df.drop(columns="owner"),
    "rearranged": lambda df: df[df.columns[::-1]][::-1],
}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_edits_follow_their_rows(change, path):
    df = flats()
    edits = {"excluded": [5, 9], "moved": {11: {"area": 1.0}}}
    mlw.explore(df, "rent", features=["area"], **edits).save(path)
    w = mlw.explore(changed := change(df), "rent").restore(path)
    assert sorted(changed.area.iloc[w.excluded]) == sorted(df.area[[5, 9]])
    assert changed.area.iloc[list(w.moved)].tolist() == [df.area[11]]


def test_an_edit_whose_row_has_gone_or_changed_is_dropped(path):
    df = flats()
    mlw.explore(df, "rent", excluded=[5, 9, 20], test=df.area > 80).save(path)
    df.loc[9, "area"] += 1
    w = mlw.explore(df.drop(5), "rent")
    said = partly(w, path)
    assert "2 excluded rows" in said and "test was not restored" in said
    assert (w.data.index[w.excluded].tolist(), w.test) == ([20], 0.25)


@settings(max_examples=60)
@given(st.data())
def test_a_row_is_never_taken_for_another(data):
    cells = st.tuples(st.integers(0, 3), st.sampled_from(["a", "b", None]), st.integers(0, 2))
    then = pd.DataFrame(data.draw(st.lists(cells, min_size=2, max_size=12)), columns=[*"xyz"])
    order = data.draw(st.lists(st.integers(0, len(then) - 1), min_size=1, max_size=14))
    now = then.iloc[order].reset_index(drop=True)
    old = Fingerprint(intake(then))
    found = Fingerprint(intake(now)).positions(old.summary, old.marks(range(len(then))))
    assert len(set(found.values())) == len(found)
    assert all(then.iloc[was].equals(now.iloc[at]) for was, at in found.items())


@pytest.mark.parametrize(
    ("values", "types"),
    [
        ([1, None, 3], ["float64", "Int64", "float32", "int64[pyarrow]"]),
        (["a", None, "b"], ["object", "string", "category"]),
        (
            pd.to_datetime(["2020-01-01", None, "2021-03-04"]),
            ["M8[s]", "M8[ns]", "date32[pyarrow]", "timestamp[us, tz=UTC][pyarrow]"],
        ),
    ],
)
def test_a_column_is_known_whatever_its_storage(values, types):
    assert len({digest(pd.Series(values).astype(kind)) for kind in types}) == 1
    assert digest(pd.Series(values)) != digest(pd.Series(values)[::-1])


def test_cluster_names_follow_their_groups(path):
    df = mlw.datasets.customers()
    w = mlw.KMeansExplorer(df, n_clusters=5, names={0: "savers", 3: "<b>"})
    w.save(path)
    assert mlw.explore(df).restore(path).names == w.names
    moved = mlw.explore(df.sample(frac=0.9, random_state=2)).restore(path)
    for number, name in moved.names.items():
        assert w.names[w.labels[moved.labels.index[moved.labels == number]].mode()[0]] == name
    assert len(moved.names) == 2
    other = mlw.explore(df.select_dtypes("number").add(0.5).combine_first(df))
    assert "savers" in partly(other, path) and other.names == {}


def test_no_row_is_in_the_file_even_as_a_starting_centre(path):
    df = flats()
    w = mlw.KMeansExplorer(df, features=["area", "rent"], n_clusters=3, groups=df.owner.to_numpy())
    w.steps("random").finish().adopt()
    w.set_params(names={0: "small"}, excluded=[4]).pin()
    w.save(path)
    text = path.read_text()
    assert not [v for v in (*df.area, *df.rent) if f"{v:.2f}" in text]
    assert not [v for v in (*df.owner, *df.town) if v in text]
    again = mlw.explore(df).restore(path)
    np.testing.assert_allclose(again.init, w.init)
    assert again.labels.equals(w.labels)


@given(
    st.recursive(
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats()
        | st.text(max_size=2)
        | st.just("$"),
        lambda inner: (
            st.lists(inner, max_size=3)
            | st.tuples(inner, inner)
            | st.dictionaries(st.integers() | st.sampled_from("a$"), inner, max_size=3)
        ),
        max_leaves=6,
    )
)
def test_plain_values_survive_strict_json(value):
    assert repr(decoded(json.loads(json.dumps(encoded(value), allow_nan=False)))) == repr(value)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda text: text[:200], "not a saved tuning"),
        (lambda text: "[" * 100_000, "not a saved tuning"),
        (lambda text: '{"cells": []}', "not a saved tuning"),
        (lambda text: text.replace('"version": 2', '"version": 3'), "Upgrade mlwidgets"),
        (lambda text: text.replace('"pins": []', '"pins": [3]'), 'damaged: its "pins"'),
        (lambda text: text.replace('"rows": {}', '"rows": {"1": ["x", 2]}'), 'its "rows"'),
    ],
)
def test_a_bad_file_is_refused_and_changes_nothing(damage, message, path):
    mlw.explore(flats(), "rent", alpha=9).save(path)
    path.write_text(damage(path.read_text()))
    w = mlw.explore(flats(), "rent", alpha=1)
    with pytest.raises(ValueError, match=message):
        w.restore(path)
    act(w, "open_tuning", None, uploaded(path))
    assert "tuning.json" in error_shown(w) and w.alpha == 1


def test_names_in_a_file_are_only_compared(path):
    mlw.explore(flats(), "rent", alpha=9).save(path)
    record = json.loads(path.read_text())
    record["settings"] |= {
        "cv": {"$": "splitter", "name": "collections.Counter", "arguments": {}},
        "degree": "1 + 1",
        "client": "somewhere",
        "model": "forest",
    }
    path.write_text(json.dumps(record))
    said = partly(w := mlw.explore(flats(), "rent"), path)
    assert all(f"{name} was not restored" in said for name in ("cv", "degree", "client", "model"))
    assert (w.alpha, w.cv, w.degree, w.client) == (9, 5, 1, None)


def test_a_file_cannot_choose_a_pipelines_cache(path, tmp_path):
    pipeline = make_pipeline(StandardScaler(), SVR())
    mlw.explore(flats(), "rent", model=pipeline).save(path)
    record = json.loads(path.read_text())
    record["settings"]["memory"] = str(tmp_path / "cache")
    path.write_text(json.dumps(record))
    assert "memory was not restored" in partly(mlw.explore(flats(), "rent", model=pipeline), path)
    assert not (tmp_path / "cache").exists()


def test_pickling_says_what_to_do_instead():
    w = mlw.explore(flats(), "rent")
    with pytest.raises(TypeError, match=r"Pickle w\.model.*w\.save\(path\)"):
        pickle.dumps(w)
    assert pickle.dumps(w.model)


REPEATS = {"n_splits": 5, "n_repeats": 10**6, "random_state": 0}


@pytest.mark.parametrize(
    ("name", "value", "why"),
    [
        ("alpha", 10**400, "is damaged"),
        ("test", {"$": "mask", "rows": 5}, "is damaged"),
        ("features", 7, "is damaged"),
        ("cv", {"$": "splitter", "name": "RepeatedKFold", "arguments": REPEATS}, "10,000 folds"),
    ],
    ids=["overflow", "no bits", "no list", "repeats"],
)
def test_a_value_edited_by_hand_is_refused_in_words(name, value, why, path):
    mlw.explore(flats(), "rent", degree=2).save(path)
    record = json.loads(path.read_text())
    record["settings"][name] = value
    path.write_text(json.dumps(record))
    with pytest.warns(UserWarning, match=f"{name} was not restored.*{why}"):
        assert mlw.explore(flats(), "rent").restore(path).degree == 2
