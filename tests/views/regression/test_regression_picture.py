"""What the regression stage draws, and how it answers gestures, with no browser."""

import html
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Lasso, Ridge
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, PolynomialFeatures
from sklearn.svm import SVR

import mlwidgets as mlw
from explorers import act, drawn, error_shown, select, send
from mlwidgets.analysis.geometry.probe import complete
from mlwidgets.analysis.regression.coefficients import paths
from mlwidgets.analysis.regression.effects import swings
from mlwidgets.views.toolkit.scene import Raster
from regressions import mixed_table

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning")
HOUSES = mlw.datasets.houses()
LINE = pd.DataFrame(
    {"x": [1.0, 2.5, 3, 4.5, 5, 6.5, 8], "y": [2.1, 5.5, 5.9, 9.4, 9.8, 13.5, 15.7]}
)


class Page:
    """An explorer on show, driven as the browser drives it."""

    def __init__(self, w):
        self.w, self.board, self.presses = w, drawn(w), 0

    def act(self, action, arg=None, value=None, error=""):
        act(self.w, action, arg, value)
        assert error in error_shown(self.w) if error else not error_shown(self.w)

    def point(self, phase, at, start=(0, 0)):
        place = dict(zip(("x", "y", "x0", "y0"), map(float, (*at, *start)), strict=True))
        self.presses += phase == "press"
        value = {"phase": phase, "width": 500, "height": 400, **place}
        send(self.board, "main", None, value, self.presses)
        assert not error_shown(self.w)

    def drag(self, start, end):
        for phase, at in (("press", start), ("drag", np.mean([start, end], 0)), ("drag", end)):
            self.point(phase, at, start)
        self.point("release", end, start)

    @property
    def picture(self):
        return drawn(self.w).page.picture

    @property
    def axes(self):
        return self.picture.plot.scene.x_axis, self.picture.plot.scene.y_axis

    @property
    def words(self):
        markup = self.picture.plot.head + self.picture.plot.foot + self.picture.side
        return html.unescape(re.sub(r"<[^>]+>", " ", markup))

    def place(self, row):
        cloud = self.picture.cloud
        [index] = cloud.find(np.array([row]))
        return float(cloud.x[index]), float(cloud.y[index])

    def rows(self):
        return self.axes[0].value(self.picture.cloud.x), self.axes[1].value(self.picture.cloud.y)

    def layer(self, key):
        [layer] = [layer for layer in self.picture.plot.scene.layers if layer.key == key]
        return self.axes[0].value(layer.x), self.axes[1].value(layer.y)


@pytest.fixture
def show(capfd):
    pages = []
    yield lambda w: pages.append(Page(w)) or pages[-1]
    for page in pages:
        page.w.close()
    assert capfd.readouterr() == ("", "")


def test_the_bands_are_those_of_statsmodels(show):
    page = show(mlw.LeastSquaresExplorer(LINE, "y"))
    x, y = page.layer("guide")
    fitted = sm.OLS(LINE["y"], sm.add_constant(LINE["x"])).fit()
    peer = fitted.get_prediction(sm.add_constant(x)).summary_frame()
    np.testing.assert_allclose(y, peer["mean"])
    for key, kind in (("narrow", "mean"), ("wide", "obs")):
        outline = np.r_[peer[f"{kind}_ci_lower"], peer[f"{kind}_ci_upper"][::-1]]
        np.testing.assert_allclose(page.layer(key)[1], outline)
    np.testing.assert_allclose(page.rows(), LINE.T, rtol=1e-5)


@pytest.mark.parametrize("feature", ["area", "district"])
def test_rows_are_partial_residuals_of_the_slice_through_the_probe(show, feature):
    page = show(mlw.RidgeExplorer(HOUSES, "price", alpha=1, degree=2))
    page.act("axis", 0, feature)
    page.act("probe", "age", "70")
    probe = complete(page.w._fit.study, {"age": 70.0})
    sliced = page.w.predict(HOUSES.assign(**probe | {feature: HOUSES[feature]}))
    expected = HOUSES["price"] - page.w.predict(HOUSES) + sliced
    np.testing.assert_allclose(page.rows()[1], expected, atol=1)
    assert page.axes[1].label == "price, other features held equal"


@pytest.mark.parametrize("other", ["district", "age"])
def test_a_crossed_feature_has_a_line_for_each_level(show, other):
    pair = "area", other
    page = show(mlw.LeastSquaresExplorer(HOUSES, "price", features=pair, interactions=[pair]))
    thirds = HOUSES["age"][page.w.to_frame()["split"] == "train"]
    thirds = np.quantile(thirds, [1 / 6, 1 / 2, 5 / 6], method="nearest")
    levels = sorted(set(HOUSES["district"])) if other == "district" else thirds
    for place, level in enumerate(levels):
        x, y = page.layer(f"level {place}")
        np.testing.assert_allclose(y, page.w.model.predict(pd.DataFrame({"area": x, other: level})))
        assert len(page.layer(f"band {place}")[0])
        if other == "district":
            prices = HOUSES["price"][HOUSES["district"] == level]
            np.testing.assert_allclose(page.layer(f"group {place}")[1], prices, rtol=1e-5)
    assert f"{other} = " in page.words
    page.act("axis", 0, other)
    assert "area = " in page.words


def test_the_residual_view_tells_training_rows_from_test_rows(show):
    page = show(mlw.RidgeExplorer(HOUSES, "price"))
    frame = page.w.to_frame()
    page.act("view", value="residuals")
    residual = frame["price"] - frame["predicted"]
    np.testing.assert_allclose(page.rows(), [frame["predicted"], residual], atol=0.1)
    for key, split in (("group 0", "train"), ("group 1", "test")):
        np.testing.assert_allclose(page.layer(key)[1], residual[frame["split"] == split], atol=0.1)


def test_the_tube_is_in_the_targets_units_and_rows_outside_it_are_marked(show):
    page = show(mlw.SVRExplorer(HOUSES, "price", C=0.1, epsilon=0.4, test=0))
    page.act("view", value="residuals")
    width, residual = 0.4 * HOUSES["price"].std(ddof=0), HOUSES["price"] - page.w.predict(HOUSES)
    np.testing.assert_allclose(abs(page.layer("wide")[1]), width)
    outside = residual[abs(residual) > 1.001 * width]
    strokes = page.layer("stalks")[1].reshape(-1, 3)
    np.testing.assert_allclose(strokes[:, :2].T, [np.sign(outside) * width, outside], atol=0.1)
    assert f"tube ±{width:,.0f}" in page.words


def test_the_equation_and_bars_use_the_users_names(show):
    page = show(mlw.LeastSquaresExplorer(mlw.datasets.six_houses(), "price"))
    assert "price = 7,216 + 1,853.4 × number − 21.78 × area" in page.words
    page.act("standardised", True)
    assert f"{1853.37423313 * np.std(range(6)):,.0f}" in page.words
    assert "Reference: district = Harbour" in show(mlw.RidgeExplorer(HOUSES, "price")).words


def test_a_column_name_stays_text(show):
    page = show(mlw.RidgeExplorer(LINE.set_axis(["<img src=x>", "<b>y"], axis=1), "<b>y"))
    page.act("drawer", "coefficients")
    markup = page.picture.side + page.picture.plot.head + page.board.drawers.html
    assert "<img" not in markup
    assert "&lt;img src=x&gt;" in markup


def test_the_probe_is_priced_kept_in_view_and_told_when_it_is_outside(show):
    page = show(mlw.LeastSquaresExplorer(mlw.datasets.six_houses(), "price"))
    assert "Outside" not in page.words
    page.act("probe", "area", "60")
    assert "no row has this mix" in page.words
    page.act("probe", "number", "7")
    page.act("probe", "area", "170")
    assert "16,487" in page.words
    assert "Outside the training data in number" in page.words
    assert page.axes[0].high > 7
    assert page.axes[1].high > 16_487
    page.act("probe", "area", "large", error="area takes a plain number")


def test_a_curved_effect_is_found_in_a_model_with_no_coefficients():
    X = np.random.default_rng(0).uniform(-1, 1, (300, 3))
    w = mlw.Explorer(X, X[:, 1] ** 2 + X[:, 2] / 4, estimator=SVR(C=100, epsilon=0.001))
    assert swings(w._fit) == pytest.approx({1: 0.81, 2: 0.45, 0: 0}, abs=0.07)


@pytest.mark.parametrize(
    "make",
    [mlw.RidgeExplorer, lambda *data: mlw.Explorer(*data, estimator=Lasso())],
    ids=["ridge", "lasso"],
)
def test_paths_are_the_standardised_coefficients_of_each_fit(show, make):
    page = show(make(HOUSES.drop(columns="district"), "price"))
    page.act("quantity", value="effects")
    w, found = page.w, paths(page.w._fit, "alpha")
    plot = drawn(w).page.curve
    [first] = [layer for layer in plot.scene.layers if layer.key == "path 0"]
    np.testing.assert_allclose(plot.scene.y_axis.value(first.y), found["area"], atol=1e-6)
    spread = HOUSES[w.to_frame()["split"] == "train"][w.features].std(ddof=0)
    for alpha in found.index[:: len(found) // 3]:
        w.alpha = alpha
        np.testing.assert_allclose(found.loc[alpha], w.coefficients * spread, atol=1e-6)


def test_dragging_a_row_refits_with_the_axes_held_and_is_one_step_to_undo(show):
    page = show(mlw.LeastSquaresExplorer(LINE, "y"))
    w, axes, slope = page.w, page.axes, page.w.coefficients.item()
    page.act("mode", "move")
    page.drag(page.place(1), (0.1, 0.9))
    assert page.axes == axes
    assert page.place(1) == pytest.approx((0.1, 0.9), abs=1e-3)
    edited = LINE.copy()
    edited.loc[1] = pd.Series(w.moved[1])
    assert w.coefficients.item() == pytest.approx(np.polyfit(edited["x"], edited["y"], 1)[0])
    page.act("undo")
    assert (w.moved, w.coefficients.item()) == ({}, slope)


def test_the_axes_are_held_while_a_drag_throws_the_fit_about(show):
    page = show(mlw.LeastSquaresExplorer(mlw.datasets.six_houses(), "price"))
    page.act("view", value="residuals")
    page.act("mode", "move")
    axes = page.axes
    page.drag(page.place(2), (0.5, 1))
    assert page.axes == axes
    assert list(page.w.moved[2]) == ["price"]
    page.act("view", value="predicted")
    assert page.axes[1].low > 0


def test_a_drag_of_nothing_or_of_no_length_moves_nothing(show):
    page = show(mlw.LeastSquaresExplorer(LINE, "y"))
    page.act("mode", "move")
    page.drag((0.05, 0.95), (0.5, 0.5))
    page.drag(page.place(1), page.place(1))
    assert page.w.moved == {}


def test_excluded_rows_are_ghosts_that_can_be_put_back(show):
    page = show(mlw.LeastSquaresExplorer(LINE, "y"))
    page.act("mode", "select")
    page.point("box", (0.7, 0), (1, 1))
    page.act("exclude")
    assert page.w.excluded == [5, 6]
    np.testing.assert_allclose(page.layer("group -1"), LINE[5:].T, rtol=1e-5)
    page.point("box", page.place(6), page.place(6))
    assert "Put back 1 row" in page.words
    page.act("exclude")
    assert page.w.excluded == [5]
    page.act("reset_edits")
    assert page.w.excluded == []
    page.act("undo")
    assert page.w.excluded == [5]


def test_excluding_every_row_is_refused(show):
    page = show(mlw.LeastSquaresExplorer(LINE, "y"))
    page.act("mode", "select")
    page.point("box", (0, 0), (1, 1))
    page.act("exclude", error="0 rows to train on")
    assert page.w.excluded == []
    assert "Undo" not in page.words


def test_the_picture_moves_on_when_its_feature_is_dropped(show):
    page = show(mlw.RidgeExplorer(HOUSES, "price"))
    page.point("scale", (1, 0))
    page.w.features = ["district"]
    assert page.axes[0].label == "district"
    assert len(page.picture.cloud.rows) == len(HOUSES)


def test_what_is_sent_does_not_grow_with_the_table(show):
    X = np.random.default_rng(0).normal(size=(30_000, 3))
    page = show(mlw.RidgeExplorer(X, X @ [1, 2, 3] + np.sin(9 * X[:, 0]), alpha=1))
    layers = [layer for layer in page.picture.plot.scene.layers if not isinstance(layer, Raster)]
    assert sum(np.size(layer.x) for layer in layers) < 5_000
    page.act("mode", "select")
    page.point("box", (0, 0), (1, 1))
    assert len(page.w.selection) == 30_000


def awkward_table():
    X, y = mixed_table(rows=120)
    streets = [f"street {i % 17}" for i in range(120)]
    dates = pd.date_range("2020", periods=120, freq="37h")[::-1]
    y = np.where(np.arange(120) < 5, np.nan, y)
    return X.assign(street=streets, sold=dates, garden=X["area"] > 120, floor=1.0, price=y)


ENCODE = make_column_transformer((OneHotEncoder(), ["district"]), remainder="passthrough")
WIDE = np.random.default_rng(0).normal(size=(25, 120))
CASES = {
    "wide": lambda: mlw.LeastSquaresExplorer(WIDE, 0),
    "wide, not linear": lambda: mlw.Explorer(WIDE, 0, estimator=KNeighborsRegressor()),
    "two rows": lambda: mlw.LeastSquaresExplorer(LINE[:2], "y", features=["x"]),
    "exact": lambda: mlw.LeastSquaresExplorer(LINE.assign(y=LINE["x"] * 2), "y"),
    "wild": lambda: mlw.LeastSquaresExplorer(HOUSES[:60], "price", degree=4),
    "no intercept": lambda: mlw.SVRExplorer(LINE, "y", fit_intercept=False, epsilon=0.1),
    "constant": lambda: mlw.Explorer(HOUSES, "price", estimator=DummyRegressor()),
    "kernel": lambda: mlw.Explorer(HOUSES[:100], "price", estimator=SVR(C=1e5, epsilon=2e4)),
    "own encoder": lambda: mlw.Explorer(HOUSES, "price", estimator=make_pipeline(ENCODE, Ridge())),
    "own terms": lambda: mlw.Explorer(
        LINE, "y", estimator=make_pipeline(PolynomialFeatures(), Ridge())
    ),
    "awkward": lambda: mlw.LeastSquaresExplorer(
        awkward_table(), "price", features=awkward_table().columns[:-1]
    ),
    "awkward, not linear": lambda: mlw.Explorer(
        awkward_table(),
        "price",
        estimator=HistGradientBoostingRegressor(max_iter=3),
        params={"max_iter": [2, 3]},
        features=awkward_table().columns[:-1],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_every_view_draws_and_the_probe_shows_the_models_prediction(show, case):
    page = show(CASES[case]())
    w = page.w
    page.act("quantity", value="effects")
    page.act("drawer", "coefficients")
    for name in w.features[:9]:
        page.act("axis", 0, name)
        page.point("press", (0.3, 0.5))
        page.point("release", (0.3, 0.5))
        assert len(page.picture.cloud.rows)
    for view in ("residuals", "predicted"):
        page.act("view", value=view)
        row = page.picture.cloud.rows[-1]
        page.drag(page.place(row), page.place(row))
    probe = pd.DataFrame([complete(w._fit.study, w._state.look.probe)])
    page.act("view", value="fit")
    assert page.layer("probe")[1] == pytest.approx(w.model.predict(probe), rel=1e-6)


def test_excluding_rows_keeps_the_what_if_row(show):
    page = show(mlw.RidgeExplorer(HOUSES, "price", alpha=1))
    before = complete(page.w._fit.study, {})
    select(page.w, np.flatnonzero(HOUSES["price"] > HOUSES["price"].median()))
    page.act("exclude")
    assert complete(page.w._fit.study, {}) != before
    assert complete(page.w._fit.study, page.w._state.look.probe) == before


def test_bars_are_as_long_in_any_unit_and_labelled_in_the_users(show):
    tables = HOUSES, HOUSES.assign(area=HOUSES["area"] * 100)
    pages = [show(mlw.LeastSquaresExplorer(table, "price")) for table in tables]
    lengths = [re.findall(r'style="([^"]*)" class="mlw-fill', p.picture.side) for p in pages]
    assert lengths[0] == lengths[1] != []
    assert f" {pages[1].w.coefficients['area']:.3g} " in pages[1].words


def test_a_log_targets_bands_are_those_of_statsmodels_on_the_logarithm(show):
    page = show(mlw.LeastSquaresExplorer(LINE, "y", log_target=True))
    x, y = page.layer("guide")
    fitted = sm.OLS(np.log(LINE["y"]), sm.add_constant(LINE["x"])).fit()
    peer = np.exp(fitted.get_prediction(sm.add_constant(x)).summary_frame())
    np.testing.assert_allclose(y, page.w.predict(pd.DataFrame({"x": x})))
    outline = np.r_[peer["obs_ci_lower"], peer["obs_ci_upper"][::-1]]
    np.testing.assert_allclose(page.layer("wide")[1], outline)


def test_a_log_targets_tube_is_a_share_of_the_prediction(show):
    settings = {"features": ["area"], "log_target": True, "epsilon": 0.5, "C": 1, "metric": "mae"}
    page = show(mlw.SVRExplorer(HOUSES, "price", **settings))
    width = 0.5 * np.log(HOUSES["price"][page.w.to_frame()["split"] == "train"]).std(ddof=0)
    low, high = np.split(page.layer("wide")[1], 2)
    np.testing.assert_allclose(high[::-1] / page.layer("guide")[1], np.exp(width))
    np.testing.assert_allclose(low / page.layer("guide")[1], np.exp(-width))
    assert f"{np.expm1(width):+.0%}" in page.words


@pytest.mark.parametrize("log_target", [False, True])
def test_a_dragged_row_of_a_large_table_stays_in_sight_with_its_value(show, log_target):
    table = pd.concat([HOUSES] * 15, ignore_index=True)
    table["price"] *= np.random.default_rng(0).uniform(0.8, 1.2, len(table))
    page = show(mlw.RidgeExplorer(table, "price", alpha=1, groups=False, log_target=log_target))
    page.act("mode", "move")
    row = int(page.picture.cloud.shown_rows[0])
    x, y = page.place(row)
    page.drag((x, y), (x, y + 0.2))
    [(row, cells)] = page.w.moved.items()
    assert row in page.picture.cloud.shown_rows
    assert page.place(row)[1] == pytest.approx(y + 0.2, abs=0.03)
    assert f"Row {row} now has price = {cells['price']:,.0f}" in page.words


@pytest.mark.parametrize("view", ["predicted", "residuals"])
def test_one_far_prediction_is_left_out_of_view(show, view):
    table = HOUSES[["area", "price"]].astype(float)
    test = np.arange(len(table)) % 5 == 0
    table.loc[0, "area"] *= 100
    page = show(mlw.LeastSquaresExplorer(table, "price", test=test, missing={"area": []}))
    page.act("view", view)
    assert np.ptp(page.picture.cloud.x) > 0.5
    assert "1 row out of view" in page.words


@pytest.mark.parametrize("count", [307, 1200])
def test_the_probe_takes_every_level(show, count):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=count * 4), "place": np.arange(count * 4) % count})
    table = table.assign(place="p" + table["place"].astype(str), y=table["x"] + table["place"] % 7)
    page = show(mlw.RidgeExplorer(table, "y", features=["x", "place"], groups=False, alpha=1))
    assert len(re.findall(r'<option value="p\d', page.picture.side)) == (
        count if count < 1000 else 0
    )
    page.act("probe", "place", f"p{count - 1}")
    assert page.w._state.look.probe["place"] == f"p{count - 1}"
    page.act("probe", "place", "nowhere", error="place has no")


def test_a_runaway_values_spread_stays_off_the_curves_plot():
    rng = np.random.default_rng(0)
    df = pd.DataFrame(rng.lognormal(0, 1.5, (80, 3))).add_prefix("x")
    w = mlw.LeastSquaresExplorer(df.assign(y=df["x0"] + rng.normal(size=80)), "y")
    layers = {layer.key: layer for layer in drawn(w).page.curve.scene.layers}
    heights = np.asarray(layers["error"].y)
    lows = np.asarray(layers["spread"].y)[: len(heights)]
    assert (heights > 10).any()
    assert (lows[heights > 10] > 9).all()
