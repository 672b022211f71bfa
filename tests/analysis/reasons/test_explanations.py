"""Reasons add up, agree with what is known to be right, and reach the page."""

import html
import itertools
import math
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.inspection import partial_dependence
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.multiclass import OutputCodeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, SVR, LinearSVC
from sklearn.tree import DecisionTreeRegressor

import mlwidgets as mlw
from mlwidgets.analysis.geometry.probe import ROW, complete, outside, probed_row
from mlwidgets.analysis.reasons import shapley
from mlwidgets.analysis.reasons.dependence import leading_effects
from mlwidgets.analysis.reasons.explanation import explain_probe
from mlwidgets.analysis.reasons.neighbours import neighbours
from mlwidgets.analysis.regression.coefficients import linear
from mlwidgets.analysis.regression.estimates import per_unit
from mlwidgets.runtime import progress, scheduler
from mlwidgets.views.page import picture
from mlwidgets.views.reasons.why import why
from mlwidgets.views.regression.coefficients import equation
from mlwidgets.widgets.actions.picture import on_every_feature, on_main, on_probe, on_probe_row
from mlwidgets.widgets.shell.gesture import Gesture


@pytest.fixture(scope="module")
def flats():
    rng, n = np.random.default_rng(0), 200
    df = pd.DataFrame(
        {
            "area": rng.uniform(30, 150, n),
            "income": rng.integers(1_000_000, 9_000_000, n),
            "floor": rng.integers(0, 9, n).astype(float),
            "town": rng.choice(["Ash", "Elm", "Oak", None], n),
            "lift": rng.choice([True, False], n),
            "heating": rng.choice(["gas", "oil", "wood"], n),
            "sold": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.uniform(0, 700, n), "D"),
        }
    )
    df["price"] = 900 * df["area"] + 2e4 * (df["town"] == "Oak") + rng.normal(2e4, 5e3, n)
    df.loc[::9, "floor"], df.loc[5, "town"] = np.nan, "Yew"
    return df.set_axis(range(1000, 1000 + n))


def opened(flats, classes=0, **options):
    if classes:
        flats = flats.assign(
            price=pd.qcut(flats["price"], classes, list("abc")[:classes]).astype(str)
        )
    return mlw.explore(flats, "price", time=False, **options)


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", " ", markup)).split())


OWN_COLUMNS = make_pipeline(make_column_transformer(("passthrough", ["area"])), Ridge())


@pytest.mark.parametrize(
    ("classes", "options", "column"),
    [
        (0, {"model": "ridge", "alpha": 1.0}, "predicted"),
        (0, {"model": "ridge", "alpha": 1.0, "log_target": True, "degree": 2}, "predicted"),
        (0, {"model": HistGradientBoostingRegressor(max_iter=5)}, "predicted"),
        (0, {"model": KNeighborsRegressor()}, "predicted"),
        (0, {"model": OWN_COLUMNS}, "predicted"),
        (2, {"model": LogisticRegression(), "threshold": 0.2}, "probability"),
        (3, {"model": LogisticRegression()}, "probability"),
        (3, {"model": RandomForestClassifier(5)}, "probability"),
        (2, {"model": "knn", "n_neighbors": 7}, "probability"),
        (2, {"model": SVC()}, "score"),
        (3, {"model": LinearSVC()}, "score"),
        (3, {"model": OutputCodeClassifier(GaussianNB())}, None),
    ],
)
def test_reasons_add_up_and_the_probe_holds_any_row(flats, classes, options, column):
    w, places = opened(flats, classes, **options), [0, 5, 7, 9]
    rows = flats.iloc[places]
    found = w.explain(rows)
    assert list(found) == [*w.features, "base"]
    assert found.index.equals(rows.index)
    expected = w.to_frame(rows)[column].to_numpy() if column else np.ones(len(rows))
    np.testing.assert_allclose(found.sum(axis=1), expected, atol=1e-9)
    assert w.explain(rows[:0]).shape == (0, len(w.features) + 1)
    for place, value, shares in zip(places, expected, found.to_numpy(), strict=True):
        state = on_probe_row(w._state, place)
        alone = explain_probe(w._fit, complete(w._fit.study, state.look.probe))
        assert alone.value == pytest.approx(value)
        np.testing.assert_allclose(alone.shares, shares[:-1], atol=1e-6)
        assert f"row {1000 + place} · actual" in words(picture(state, w._fit).side)


def test_a_linear_share_is_the_coefficient_times_the_distance_from_the_mean(flats):
    w = opened(flats, model="least_squares")
    mean = flats["area"][w.to_frame()["split"] == "train"].mean()
    expected = w.coefficients["area"] * (flats["area"] - mean)
    np.testing.assert_allclose(w.explain(flats)["area"], expected)


@pytest.mark.parametrize("model", [KNeighborsRegressor(), SVR()])
def test_estimates_are_near_the_shapley_values_of_every_subset(model):
    X = pd.DataFrame(np.random.default_rng(1).uniform(0, 1, (400, 4)), columns=list("abcd"))
    w = mlw.explore(X, 3 * X["a"] * X["b"] + X["c"], model=model, test=0)
    row = pd.DataFrame([[0.9, 0.8, 0.1, 0.5]], columns=X.columns)
    worth = {
        known: w.model.predict(X.assign(**row.iloc[0][list(known)])).mean()
        for size in range(5)
        for known in itertools.combinations("abcd", size)
    }
    exact = dict.fromkeys("abcd", 0.0)
    for known, name in itertools.product(worth, "abcd"):
        if name not in known:
            gain = worth[tuple(sorted((*known, name)))] - worth[known]
            exact[name] += gain / (4 * math.comb(3, len(known)))
    assert w.explain(row).iloc[0].to_dict() == pytest.approx(exact | {"base": worth[()]}, abs=0.06)


def test_mixing_encoded_rows_equals_encoding_mixed_rows(flats, monkeypatch):
    w = opened(flats, model=DecisionTreeRegressor())
    assert shapley.owners(w._fit) is not None
    quick = w.explain(flats[:10])
    monkeypatch.setattr(shapley, "owners", lambda fit: None)
    pd.testing.assert_frame_equal(w.explain(flats[:10]), quick)


@pytest.fixture(scope="module")
def claims():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(1200, 8))).add_prefix("x")
    return X.assign(fraud=X.x0 + X.x1 - X.x2 + rng.normal(0, 0.5, 1200) > 3)


@pytest.mark.parametrize(
    "options",
    [{"model": "logistic", "C": 1}, {"model": "tree", "max_depth": 3}, {"n_neighbors": 15}],
)
def test_reasons_start_from_the_average_and_those_of_a_called_row_raise_it(claims, options):
    w = mlw.explore(claims, "fraud", threshold=0.1, **options)
    frame, shares = w.to_frame(reasons=True), w.explain(claims)
    assert shares["base"].to_numpy() == pytest.approx(frame["probability"].mean(), rel=0.1)
    assert set(shares.iloc[:, :-1].abs().mean().nlargest(3).index) == {"x0", "x1", "x2"}
    called = frame.loc[frame["predicted"], ["reason_1", "reason_2", "reason_3"]]
    assert called["reason_1"].str.contains("(+", regex=False).all()
    assert not called.stack().str.contains("(-", regex=False).any()


def test_long_work_on_reasons_shows_its_progress(claims, monkeypatch, capsys):
    w, shares = mlw.explore(claims, "fraud", n_neighbors=15), []
    monkeypatch.setattr(progress, "PATIENCE", 0)
    w.explain(claims)
    assert capsys.readouterr().err.endswith("reasons: 80%\rWorking out reasons: 100%\n")
    monkeypatch.setattr(scheduler, "CALM", 0)
    monkeypatch.setattr(w._scheduler, "_report", lambda: shares.append(w._scheduler.status.share))
    w._scheduler.follow("preparing", lambda: w.explain(claims))
    assert shares == [0, 0.2, 0.4, 0.6, 0.8, None]
    assert not capsys.readouterr().err


def test_of_very_many_features_an_unused_one_gets_nothing():
    X = np.random.default_rng(0).normal(size=(120, 150))
    w = mlw.explore(
        X, 2 * X[:, 140] + X[:, 3:9].sum(axis=1) / 4, model=DecisionTreeRegressor(max_depth=1)
    )
    found = w.explain(X[:3])
    np.testing.assert_allclose(found.sum(axis=1), w.predict(X[:3]))
    assert not found.drop(columns=[140, "base"]).to_numpy().any()


def test_effects_are_scikit_learns_partial_dependence(flats):
    w = opened(flats[:100], model=KNeighborsRegressor(), features=["floor", "area"], test=0)
    first = leading_effects(w._fit)[0]
    grid = {"area": first.grid}
    peer = partial_dependence(w.model, w.data[w.features], ["area"], custom_values=grid)
    assert first.name == "area"
    np.testing.assert_allclose(first.means[:, 0], peer["average"][0])


def test_it_opens_on_a_real_row_and_every_feature_can_be_changed(flats):
    w = opened(flats, model="ridge", alpha=1.0)
    state, study = w._state, w._fit.study
    row = probed_row(study, {})
    assert study.roles()[row] == "test"
    assert not outside(study, complete(study, {}))
    assert why(state, w._fit).count('data-action="probe"') == 5
    page = why(on_every_feature(state), w._fit)
    assert page.count('data-action="probe"') == len(w.features)
    assert f'value="{flats["income"].iloc[row]}"' in page
    state = on_probe(on_probe(state, "floor", ""), "town", "nan")
    gaps = flats.iloc[[row]].assign(floor=None, town=None)
    assert f"Why {w.predict(gaps).item():,.0f} ?" in words(why(state, w._fit))
    w.features = ["area"]
    assert probed_row(w._fit.study, {}) == row


@pytest.mark.parametrize("classes", [0, 2])
def test_a_click_takes_a_row_and_a_drag_does_not(flats, classes):
    w = (
        opened(flats, classes, features=["area", "income"], model="knn", n_neighbors=5)
        if classes
        else opened(flats, features=["area", "income"], model="ridge", alpha=1.0)
    )
    state = w._state.__class__(fit=w._fit, seen=(seen := picture(w._state, w._fit)))
    x, y = float(seen.cloud.x[3]), float(seen.cloud.y[3])

    def after(*steps):
        now = state
        for phase, across in steps:
            now = on_main(now, None, Gesture(phase, x + across, y, x, y, 500, 400))
        return now.look.probe

    assert after(("press", 0), ("drag", 0.002), ("release", 0.002)) == {ROW: seen.cloud.rows[3]}
    assert ROW not in after(("press", 0), ("drag", 0.1), ("release", 0.1))


def test_neighbours_are_the_rows_that_are_averaged(flats):
    w = opened(flats, model=KNeighborsRegressor(3))
    probe = complete(w._fit.study, {})
    rows, _ = neighbours(w._fit, probe)
    assert flats["price"].iloc[rows].mean() == pytest.approx(explain_probe(w._fit, probe).value)
    assert all(f"row {label}" in why(w._state, w._fit) for label in flats.index[rows])


@pytest.mark.parametrize("classes", [0, 2])
def test_a_private_page_shows_no_real_row(flats, classes):
    model = {"model": "knn", "n_neighbors": 3} if classes else {"model": KNeighborsRegressor()}
    w = opened(flats, classes, features=["area", "income", "town"], **model)
    state = on_probe_row(w._state, 7).looking(private=True)
    probe, side = complete(w._fit.study, state.look.probe), picture(state, w._fit).side
    assert probe["income"] % 100_000 == probe["area"] % 1 == 0
    assert not re.search(r"row \d|actual|<input|<select", side)
    assert not any(str(income) in side.replace(",", "") for income in flats["income"])


def test_a_printed_cubic_gives_the_predictions_and_its_slopes_have_the_right_sign():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"east": rng.normal(-120, 2, 300), "year": rng.normal(1990, 9, 300)})
    y = 5e4 * (X["east"] + 120) + 3e3 * (X["east"] + 120) ** 2 - 4e3 * (X["year"] - 1990)
    w = mlw.explore(X, y + rng.normal(4e5, 2e4, 300), model="least_squares", degree=3)
    text = equation(w._fit, linear(w._fit), 99).partition(" = ")[2]
    spelling = {",": "", "−": "-", "×": "*", "²": "**2", "³": "**3"}
    printed = eval(text.translate(str.maketrans(spelling)), dict(X.items()))
    np.testing.assert_allclose(printed, w.predict(X), atol=0.002 * y.std())
    slopes = per_unit(w._fit)["estimate"]
    assert slopes[["east", "year"]].tolist() == pytest.approx([5e4, -4e3], rel=0.1)


def test_levels_are_bracketed_in_the_equation(flats):
    w = opened(flats, model=Lasso(), features=["area", "heating"])
    assert re.search(r"× area .*× \[heating = oil\]", equation(w._fit, linear(w._fit)))
