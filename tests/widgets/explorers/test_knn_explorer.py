import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, PredefinedSplit, StratifiedKFold

import mlwidgets as mlw
from explorers import act, assert_script_agrees, drawn, error_shown, picture, select
from mlwidgets.analysis.classification.surface import surface
from mlwidgets.analysis.geometry.probe import complete, probe_rows
from mlwidgets.views.classification.picture import slice_of
from mlwidgets.views.state import Look


@pytest.fixture
def dating():
    return mlw.datasets.dating()


def grid_search_errors(w, ks):
    train = (w.to_frame()["split"] == "train").to_numpy()
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    search = GridSearchCV(clone(w.model), {"model__n_neighbors": ks}, cv=folds, refit=False)
    results = search.fit(w.data[w.features][train], w.data[w.target][train]).cv_results_
    return 1 - results["mean_test_score"], results["std_test_score"]


def test_the_tutorials_curve(reference):
    folds = PredefinedSplit([0] * 500 + [-1] * 500)
    w = mlw.KNNExplorer(reference / "datingTestSet2.txt", 3, scale="minmax", test=0, cv=folds)
    errors = (w.sweep(range(1, 200))["error"] * 500).round()
    assert errors[[1, 3, 7, 50, 199]].tolist() == [38, 34, 30, 36, 115]
    assert (errors.min(), errors.idxmin(), w.n_neighbors) == (30, 6, 6)


@pytest.mark.parametrize(("k", "accuracy"), [(1, 0.5), (3, 0.531746)])
def test_smarket(reference, k, accuracy):
    df = mlw.read_table(reference / "Smarket.csv")
    options = {"features": ["Lag1", "Lag2"], "scale": None, "test": df["Year"] == 2005}
    w = mlw.KNNExplorer(df, "Direction", n_neighbors=k, **options)
    assert w.scores.loc["accuracy", "test"] == pytest.approx(accuracy, abs=1e-6)
    assert_script_agrees(w, df)


def test_one_line_on_the_real_file(reference):
    w = mlw.explore(reference / "datingTestSet2.txt", target=3)
    assert type(w) is mlw.KNNExplorer
    assert w.scores.loc["accuracy", "cv"] > 0.93
    assert picture(w).axes == (0, 1)
    assert_script_agrees(w)
    w.close()


@pytest.mark.parametrize("options", [{}, {"weights": "distance", "p": 1, "scale": "minmax"}])
def test_curve_equals_grid_search(dating, options):
    w, ks = mlw.KNNExplorer(dating, "liking", **options), [1, 2, 6, 31, 200]
    error, std = grid_search_errors(w, ks)
    np.testing.assert_allclose(w.sweep(ks), np.column_stack([error, std]), atol=1e-12)
    assert w.sweep()["error"].min() == pytest.approx(1 - w.scores.loc["accuracy", "cv"])


def test_curve_on_tied_distances(reference):
    w, ks = mlw.KNNExplorer(reference / "titanic.csv", "Survived"), [1, 2, 3, 8, 25, 120]
    np.testing.assert_allclose(w.sweep(ks)["error"], grid_search_errors(w, ks)[0], atol=0.005)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_regions_are_the_models(dating, weights):
    w = mlw.KNNExplorer(dating, "liking", n_neighbors=40, weights=weights)
    fit, probe = w._fit, complete(w._fit.study, {"ice cream (l)": 1.5})
    plane = slice_of(fit.study, Look(probe=probe))
    found = surface(fit, plane).classes
    up, across = np.random.default_rng(0).integers(0, found.shape, (300, 2)).T
    places = (across + 0.5) / found.shape[1], (up + 0.5) / found.shape[0]
    cells = {n: axis.cells(at) for n, axis, at in zip(plane.names, plane.axes, places, strict=True)}
    expected = w.model.predict(probe_rows(fit.study, probe | cells, 300))
    np.testing.assert_array_equal(w.model.classes_[found[up, across]], expected)


def test_moving_k_keeps_the_curve_and_other_changes_choose_k_again(dating):
    w = mlw.KNNExplorer(dating, "liking")
    assert w.n_neighbors == w.sweep()["error"].round(12).idxmin() == 15
    w.scale = None
    assert w.n_neighbors == w.sweep()["error"].round(12).idxmin() == 151
    curve = w._fit.curve()
    w.n_neighbors = 3
    assert w._fit.curve() is curve


@pytest.mark.parametrize(
    ("change", "target", "options", "words"),
    [
        (lambda df: df, "likng", {}, 'Did you mean "liking"'),
        (lambda df: df[:0], "liking", {}, "empty"),
        (lambda df: df[df["liking"] == "didntLike"], "liking", {}, "only one class.*Add rows"),
        (lambda df: df, "liking", {"n_neighbors": 2000}, "at most 600.*smaller k"),
        (lambda df: df, "ice cream (l)", {}, "RidgeExplorer"),
        (lambda df: df, None, {}, "needs a target"),
        (lambda df: df, "liking", {"features": ["liking"]}, "holds the target"),
        (lambda df: df, "liking", {"test": [True, False]}, "each of the 1,000 rows"),
        (lambda df: df, "liking", {"cv": PredefinedSplit([0, -1] * 500)}, "pass test=0"),
        (lambda df: df.assign(liking=np.arange(1000) % 101), "liking", {}, "limit is 100"),
    ],
)
def test_errors_name_the_cause_and_the_fix(dating, change, target, options, words):
    with pytest.raises(ValueError, match=words):
        mlw.KNNExplorer(change(dating), target, **options)


def test_k_is_never_clamped(dating):
    w = mlw.KNNExplorer(dating, "liking", n_neighbors=590)
    with pytest.raises(ValueError, match="n_neighbors must be at most 400"):
        w.test = 0.5
    assert (w.n_neighbors, w.test) == (590, 0.25)


@pytest.mark.parametrize("features", [["size"], ["colour"], ["colour", "shape"], ["shape", "size"]])
def test_few_or_categorical_features_draw(features):
    rng = np.random.default_rng(0)
    df = pd.DataFrame({"size": rng.normal(size=90), "colour": rng.choice(["r", "g", None], 90)})
    df["shape"], df["y"] = rng.choice(list("abcdefghijklmno"), 90), df["size"] > 0
    w = mlw.KNNExplorer(df, "y", features=features)
    assert not error_shown(w)
    act(w, "main", None, {"phase": "press", "x": 0.99, "y": 0.99, "width": 5e4, "height": 4e4})
    assert not error_shown(w)
    assert set(w._state.look.probe) == set(features)
    assert len(picture(w).cloud.rows) == 90
    w.close()


def test_a_tied_vote_is_named():
    df = pd.DataFrame({"x": [0.0, 1, 2, 3.5, 4, 5], "y": list("aaabbb")})
    w = mlw.KNNExplorer(df, "y", n_neighbors=2)
    drawn(w)
    act(w, "probe", "x", "2.7")
    assert "1 of 2 neighbours; tied with b" in picture(w).side
    w.close()


@pytest.mark.parametrize("labels", [[7, 8], [-1, 1], [False, True], ["b", "a"]])
def test_labels_come_back_as_the_users_own(labels):
    x = np.linspace(0, 1, 60)
    y = pd.Series([labels[int(v > 0.5)] for v in x]).convert_dtypes().mask(np.arange(60) == 59)
    df = pd.DataFrame({"x": x, "y": y})
    w = mlw.KNNExplorer(df, "y", n_neighbors=3)
    found = w.predict([[0.1], [0.9]]).tolist()
    assert found == labels
    assert list(map(type, found)) == list(map(type, labels))
    assert w.to_frame().iloc[59][["predicted", "split"]].tolist() == [labels[1], "unused"]
    assert_script_agrees(w, df)


@pytest.mark.parametrize("seed", range(5))
def test_a_class_of_one_row_stays_in_training(dating, seed):
    dating.loc[17, "liking"] = "smitten"
    w = mlw.KNNExplorer(dating, "liking", test=0.5, random_state=seed, n_neighbors=5)
    assert w.to_frame().loc[17, "split"] == "train"
    assert any('"smitten" has only one row' in str(note) for note in w.notes)
    assert_script_agrees(w, dating)


def test_rows_sorted_by_class_score_like_shuffled_ones(dating):
    ordered = mlw.KNNExplorer(dating.sort_values("liking"), "liking", n_neighbors=9)
    assert ordered.scores.loc["accuracy", ["cv", "test"]].min() > 0.9


def test_time_order_trains_on_the_past(dating):
    w = mlw.KNNExplorer(dating, "liking", shuffle=False)
    assert w.to_frame()["split"].tolist() == ["train"] * 750 + ["test"] * 250
    assert all(fit.max() < check.min() for fit, check in w._fit.study.problem.folds)


def test_whole_numbers_switch_between_classes_and_a_number(dating):
    dating["liking"] = dating["liking"].map({"didntLike": 1, "smallDoses": 2, "largeDoses": 3})
    w = mlw.explore(dating, "liking", scale="minmax")
    for kind, metric in (("RidgeExplorer", "r2"), ("KNNExplorer", "accuracy")):
        drawn(w)
        act(w, "fix", next(note.fix.key for note in w.notes if note.kind == "task"))
        assert repr(w).startswith(f"mlw.{kind}(")
        assert (w.scores.index[0], w.scale) == (metric, "minmax")
    w.close()


def test_pins_compare_and_restore(dating):
    w = mlw.KNNExplorer(dating, "liking", n_neighbors=9)
    before = w.scores.loc["accuracy", "cv"]
    w.pin()
    w.scale = None
    assert w.pinned["score"].tolist() == [before, w.scores.loc["accuracy", "cv"]]
    assert w.pinned.loc["pin 1", "scale"] == "standard"
    assert "worse than pinned" in drawn(w).header.html
    w.test = 0.4
    assert "pin on other rows" in drawn(w).header.html
    act(w, "restore", 1)
    assert w.scores.loc["accuracy", "cv"] == before
    w.close()


@pytest.mark.parametrize("model", ["knn", "logistic"])
@pytest.mark.parametrize("axes", [("x0", "x1"), ("town", "x1"), ("x0", "town"), ("town", "size")])
def test_regions_of_a_wide_mixed_table_are_the_models(model, axes):
    rng = np.random.default_rng(0)
    df = pd.DataFrame(rng.normal(size=(200, 70))).add_prefix("x")
    df["town"], df["size"] = rng.choice([*"abc"], 200), rng.choice([*"SL"], 200)
    signal = df["x0"] + df["x1"] + (df["town"] == "a") - (df["size"] == "S")
    w = mlw.explore(df, pd.qcut(signal, 3, labels=[*"pqr"]), model=model, scale=None)
    plane = slice_of(w._fit.study, Look(axes=axes))
    found = surface(w._fit, plane).classes
    up, across = (rng.integers(0, side, 300) for side in plane.shape)
    rows = pd.DataFrame(dict(plane.fixed), index=range(300))
    rows[axes[0]] = plane.axes[0].cells((across + 0.5) / plane.shape[1])
    rows[axes[1]] = plane.axes[1].cells((up + 0.5) / plane.shape[0])
    assert w.model.classes_[found[up, across]].tolist() == w.predict(rows).tolist()
    w.close()


def test_a_selection_keeps_only_its_own_rings(dating):
    w = mlw.KNNExplorer(dating, "liking", n_neighbors=9)
    frame = w.to_frame()
    wrong = np.flatnonzero((frame["split"] == "test") & (frame["liking"] != frame["predicted"]))
    for selected, ringed in (([], len(wrong)), (wrong[:2], 2)):
        select(w, selected)
        rings = next(x for x in drawn(w).page.main.scene.layers if x.key == "mistakes")
        assert len(rings.x) == ringed > 0
    w.close()
