import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs, make_classification, make_regression
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.tree import DecisionTreeClassifier

import mlwidgets as mlw
from dependent_rows import walk
from mlwidgets.analysis.diagnostics import notes
from mlwidgets.core import curve
from mlwidgets.runtime.progress import Cancelled, Watcher, watching


def warnings_of(w):
    """Straight from the checks, so that none can fail unseen."""
    return {note.kind: note for check in notes.CHECKS for note in check(w._fit)}


def fixed(w, kind):
    """The note of this kind, once its fix has been shown to clear it."""
    note = warnings_of(w)[kind]
    assert note.warning
    assert note in w.notes
    assert note.text.endswith("?" if note.question else ".")
    assert note.text.count(". ") == bool(note.question)
    w.set_params(**note.fix.changes)
    if note.fix.score is not None:
        assert w.scores["cv"][w.metric] == note.fix.score
    assert kind not in warnings_of(w)
    w.close()
    return note


def restored(w):
    """The warning on a leak that was left out, once the user has put it back."""
    note = warnings_of(w)["leak"]
    assert not note.warning
    assert note.column not in w.features
    return fixed(w.set_params(**note.fix.changes), "leak")


def noisy_classes(rows=600, **more):
    X, y = make_classification(rows, 6, n_informative=3, flip_y=0.3, random_state=1, **more)
    return pd.DataFrame(X, columns=list("abcdef")).assign(y=y)


def test_a_dominant_feature_is_measured_as_scikit_learn_measures_it(reference):
    w = mlw.explore(reference / "datingTestSet2.txt", 3, scale=None)
    X, y, folds = w.data[w.features], w.data[3], w._fit.study.problem.folds
    before = 1 - cross_val_score(w.model, X, y, cv=folds).mean()
    note = fixed(w, "scale")
    assert note.column == 0
    assert f"from {before:.0%} to" in note.text
    assert 0.17 < before < 0.23
    assert w.scores["cv"]["accuracy"] > 0.935


def test_scale_is_raised_only_where_it_matters():
    table = mlw.datasets.dating()
    assert "scale" in warnings_of(mlw.explore(table, "liking", scale=None))
    tree = DecisionTreeClassifier(max_depth=4)
    assert not warnings_of(mlw.explore(table, "liking", model=tree, scale=None))
    assert not warnings_of(mlw.explore(mlw.datasets.iris(), "species", scale=None))
    assert not warnings_of(mlw.explore(mlw.datasets.houses(), "price", scale=None))
    fixed(mlw.KMeansExplorer(table.drop(columns="liking"), scale=None, n_clusters=3), "scale")


def test_today_gives_direction_away(reference):
    w = mlw.explore(reference / "Smarket.csv", "Direction")
    assert "Today" not in w.features
    assert [note.kind for note in w.notes if note.warning] == ["baseline"]
    assert restored(w).column == "Today"


@pytest.mark.parametrize(
    "leak",
    [
        lambda y, noise: np.where(y, "paid", np.where(noise > 0, "open", "late")),
        lambda y, noise: y,
        lambda y, noise: y + 0.05 * noise,
        lambda y, noise: (2 * y - 1) * np.abs(noise),
        lambda y, noise: np.where(y, noise, np.nan),
    ],
    ids=["category", "copy", "noisy copy", "cut", "gaps"],
)
def test_a_leak_of_the_class(leak):
    table = noisy_classes()
    table["leak"] = leak(table["y"], np.random.default_rng(0).normal(size=len(table)))
    assert restored(mlw.explore(table, "y")).column == "leak"


@pytest.mark.parametrize("leak", [lambda y: y, lambda y: (y * 0.92).round(-3), np.log])
def test_a_leak_of_a_number(leak):
    table = mlw.datasets.houses()
    w = mlw.explore(table.assign(leak=leak(table["price"])), "price")
    assert restored(w).column == "leak"


def test_the_rare_class_in_default(reference):
    w = mlw.explore(reference / "Default.xlsx", "default", metric="accuracy", n_neighbors=25)
    assert '"Yes" in "default" (3.3% of the rows)' in fixed(w, "rare_class").text


def rare(*cuts):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(1000, 2)), columns=["a", "b"])
    return table.assign(y=np.digitize(table["a"] + random.normal(0, 0.7, 1000), cuts))


@pytest.mark.parametrize(
    ("cuts", "options", "changed"),
    [
        ([2], {"metric": "accuracy"}, ["metric"]),
        ([2], {"metric": "roc_auc"}, ["threshold"]),
        ([2], {"threshold": 0.8}, ["metric", "threshold"]),
        ([0, 2.2], {}, ["metric", "class_weight"]),
    ],
)
def test_a_missed_rare_class_has_a_fix_that_finds_it(cuts, options, changed):
    w = mlw.explore(rare(*cuts), "y", model=LogisticRegression(C=0.05), **options)
    before = w.scores["cv"]["balanced_accuracy"]
    assert list(fixed(w, "rare_class").fix.changes) == changed
    assert w.scores["cv"]["balanced_accuracy"] > before


def test_a_warning_outlasts_a_setting_that_does_not_mend_it():
    w = mlw.explore(rare(0, 2.2), "y", model=LogisticRegression(C=0.05), balanced=True)
    assert "rare_class" in warnings_of(w)
    w = mlw.KNNExplorer(noisy_classes(), "y", n_neighbors=1, threshold=0.5)
    assert "overfitting" in warnings_of(w)


def test_balanced_weights_spoil_probabilities():
    w = mlw.explore(rare(1.5), "y", model="logistic")
    assert "calibration" not in warnings_of(w)
    w.class_weight = "balanced"
    assert fixed(w, "calibration").fix.changes == {"calibrate": "sigmoid"}
    assert w.model.predict_proba(w.data[w.features])[:, 1].mean() == pytest.approx(
        w.data["y"].mean(), abs=0.02
    )


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_too_many_neighbours_underfit(weights):
    X = np.random.default_rng(0).uniform(0, 4, (400, 2))
    w = mlw.KNNExplorer(X, X.astype(int).sum(axis=1) % 2, n_neighbors=120, weights=weights)
    assert "overfitting" not in warnings_of(w)
    assert fixed(w, "underfitting").fix.changes["n_neighbors"] < 20


def test_a_test_score_below_the_baseline():
    (x, noise), test = np.random.default_rng(0).normal(size=(2, 400)), np.arange(400) % 4 == 0
    table = pd.DataFrame({"x": x, "y": np.where(test, -x, x) + noise / 3})
    note = warnings_of(mlw.explore(table, "y", test=test))["baseline"]
    assert note.text.startswith("On the test rows")
    assert note.fix is None


def test_scaling_keeps_its_promise():
    w = mlw.explore(mlw.datasets.dating(), "liking", scale=None)
    note = fixed(w, "scale")
    assert f"to {1 - note.fix.score:.1%}" in note.text
    assert note.fix.score > 0.94


@pytest.mark.parametrize("classify", [True, False])
def test_noise_is_no_better_than_the_baseline(classify):
    values = np.random.default_rng(0).normal(size=(400, 5))
    y = values[:, 0] > 0 if classify else values[:, 0]
    assert warnings_of(mlw.explore(values[:, 1:], y))["baseline"].fix is None


def test_too_much_smoothing_has_a_fix():
    w = mlw.RidgeExplorer(mlw.datasets.houses(), "price", alpha=1e7)
    assert list(fixed(w, "underfitting").fix.changes) == ["alpha"]


def test_overfitting_has_a_fix():
    X, y = make_regression(80, 50, noise=150, random_state=0)
    x = np.linspace(0, 1, 24)
    wavy = pd.DataFrame({"x": x, "y": x + np.random.default_rng(0).normal(0, 0.1, 24)})
    for w, setting in [
        (mlw.KNNExplorer(noisy_classes(), "y", n_neighbors=1), "n_neighbors"),
        (mlw.explore(noisy_classes(1500), "y", model=DecisionTreeClassifier()), "max_depth"),
        (mlw.LeastSquaresExplorer(wavy, "y", degree=14), "degree"),
        (mlw.LeastSquaresExplorer(X, y), "model"),
    ]:
        before = w.scores["cv"].iloc[0]
        assert list(fixed(w, "overfitting").fix.changes) == [setting]
        assert w.scores["cv"].iloc[0] > before


def test_air_quality_has_one_sentinel_note_and_is_in_time_order(reference):
    w = mlw.explore(reference / "AirQualityUCI.csv", "CO(GT)")
    [note] = [note for note in w.notes if note.kind == "sentinel"]
    assert len(note.fix.changes["missing"]) == 13
    assert w.data.select_dtypes("number").min().min() > -10
    assert w.time == "Date"


@pytest.mark.parametrize("code", [-1, -999, 9999])
def test_a_sentinel_in_clustering(code):
    table = mlw.datasets.iris().drop(columns="species") * 10
    table.iloc[::15, 0] = code
    w, name = mlw.KMeansExplorer(table, n_clusters=3), table.columns[0]
    assert w.data[name].isna().sum() == 10
    w.set_params(**next(note for note in w.notes if note.kind == "sentinel").fix.changes)
    assert (w.data[name] == code).sum() == 10


def test_ordinary_extremes_are_not_sentinels():
    random = np.random.default_rng(0)
    columns = {
        "sign": random.integers(-1, 2, 500),
        "percentile": random.integers(0, 100, 500),
        "clipped": random.normal(0, 100, 500).clip(-200, 200),
        "price": random.choice([9, 19, 29, 49, 99], 500),
        "cents": random.choice([9.99, 10.49, 10.99, 24.99, 59.99, 99.99], 500),
    }
    assert mlw.KMeansExplorer(pd.DataFrame(columns), n_clusters=2).data.notna().all(axis=None)


@pytest.mark.parametrize("name", mlw.datasets.SAMPLES)
def test_samples_are_clean(name):
    load, target = mlw.datasets.SAMPLES[name]
    assert not [note for note in mlw.explore(load(), target).notes if note.warning]


@pytest.mark.parametrize(
    ("name", "target"),
    [
        ("penguins.csv", "species"),
        ("penguins.csv", "body_mass_g"),
        ("Iris_with_Id.csv", "Species"),
        ("datingTestSet.txt", 3),
        ("Advertising.csv", "Sales"),
        ("titanic.csv", "Survived"),
        ("Mall_Customers.csv", None),
    ],
)
def test_clean_files_are_clean(reference, name, target):
    assert not warnings_of(mlw.explore(reference / name, target))


def test_pontius_is_no_leak(reference):
    y, x = np.loadtxt(reference / "Pontius.dat", skiprows=60, unpack=True)
    assert not warnings_of(mlw.LeastSquaresExplorer(x[:, None], y, degree=2, test=0))


@pytest.mark.parametrize("seed", range(25))
def test_generated_tables_are_clean(seed):
    rows, width = (60, 150, 400)[seed % 3], 1 + seed % 5
    blobs = make_blobs(rows, width + 1, centers=2 + seed % 4, random_state=seed)
    line = make_regression(rows, width, n_informative=2, noise=seed % 4, random_state=seed)
    for X, y in (blobs, line):
        assert not warnings_of(mlw.explore(X, y))


def test_test_rows_change_no_note():
    table = noisy_classes().assign(a=lambda t: t["a"] * 1000)
    test = np.arange(len(table)) % 4 == 0
    spoilt = table.copy()
    spoilt.loc[test, ["b", "y"]] = -999.0, 0
    one, other = (
        mlw.explore(t, "y", test=test, scale=None, n_neighbors=1) for t in (table, spoilt)
    )
    assert "scale" in warnings_of(one)
    assert warnings_of(one) == warnings_of(other)


def test_a_slider_repeats_no_trial(monkeypatch):
    w = mlw.explore(mlw.datasets.dating(), "liking", scale=None, n_neighbors=20)
    first = warnings_of(w)["scale"]
    monkeypatch.setattr(curve, "_fast_fold", None)
    w.n_neighbors = 30
    assert warnings_of(w)["scale"].fix == first.fix


@pytest.mark.parametrize("rows", [4, 9, 21, 45, 90])
@pytest.mark.parametrize("shuffle", [True, False])
def test_odd_tables_break_no_check(rows, shuffle):
    table = walk(rows=rows).set_axis(["x", "z", "y", "when"], axis=1)
    table = table.assign(gaps=np.nan, flat=1, level=np.resize(["u", "v", None], rows))
    table["x"] = table["x"] * 1e6
    table["kind"] = [*np.resize(["p", "q"], rows - 1), "lone"]
    for target in ("y", "kind", None):
        features = ["when", "x", "gaps", "flat", "level"]
        w = mlw.explore(table, target, features=features, scale=None, shuffle=shuffle)
        assert all(note in w.notes for note in warnings_of(w).values())


def test_a_failing_check_says_so_but_a_cancelled_one_does_not(monkeypatch):
    w = mlw.explore(mlw.datasets.dating(), "liking", scale=None, n_neighbors=20)
    monkeypatch.setattr(notes, "CHECKS", {lambda fit: 1 / 0: "zero", **notes.CHECKS})
    assert len(w.scores)
    with watching(Watcher(lambda: False)), pytest.raises(Cancelled):
        _ = w.notes
    assert [note.kind for note in w.notes[:2]] == ["check_failed", "scale"]


@pytest.mark.parametrize(
    ("model", "way"), [("ridge", "with the mean"), ("additive", "learns"), ("boosting", "learns")]
)
def test_the_note_on_gaps_says_what_this_model_does_with_them(model, way):
    df = mlw.datasets.houses()[:120]
    w = mlw.explore(df.assign(age=df["age"].mask(df.index % 9 == 0)), "price", model=model)
    assert [way in note.text for note in w.notes if note.kind == "gaps"] == [True]
