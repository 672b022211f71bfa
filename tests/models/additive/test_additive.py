"""``model="additive"``: what it learns, and that its steps are plain scikit-learn."""

import pickle
import pickletools

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import mlwidgets as mlw
from explorers import act, assert_script_agrees, error_shown, gesture, picture
from mlwidgets.analysis.additive.profiles import panels


def table(rows=900, seed=0):
    """A wave, a step at zero, a category, one pair and a useless column."""
    rng = np.random.default_rng(seed)
    df = pd.DataFrame(rng.uniform(0, 1, (rows, 4)), columns=["wave", "left", "right", "noise"])
    df["spend"] = rng.uniform(0, 100, rows) * (rng.random(rows) > 0.3)
    df["kind"] = rng.choice(list("abc"), rows)
    truth = 2 * np.sin(7 * df.wave) + 3 * (df.spend == 0) + 2 * (df.kind == "b")
    truth += 10 * (df.left - 0.5) * (df.right - 0.5)
    return df.assign(y=truth + rng.normal(0, 0.3, rows))


def along(w, name, values):
    row = w.data[w.features].iloc[[0] * len(values)]
    return w.model.predict(row.assign(**{name: values}))


@pytest.fixture(scope="module")
def fitted():
    return mlw.explore(table(), "y", model="additive")


def test_it_comes_close_to_the_noise_and_beats_boosting(fitted):
    assert fitted.scores.test.rmse < 0.36
    assert fitted.scores.cv.rmse < mlw.explore(table(), "y", model="boosting").scores.cv.rmse


def test_zero_gets_a_step_of_its_own(fitted):
    at_zero, just_above = along(fitted, "spend", [0, 0.01])
    assert at_zero - just_above == pytest.approx(3, abs=0.25)


def test_curves_are_flat_beyond_the_rows_but_a_trend_in_time_goes_on(fitted):
    assert np.ptp(along(fitted, "wave", [1.01, 1.2, 1.4])) < 1e-9
    days, noise = pd.date_range("2023", periods=400), np.random.default_rng(0).normal(size=400)
    df = pd.DataFrame({"day": days, "y": np.arange(400) - 50 + noise})
    w = mlw.explore(df, "y", model="additive")
    later = pd.DataFrame({"day": [days[-1] + pd.Timedelta(days=100)]})
    assert w.to_frame(later).predicted[0] == pytest.approx(449, abs=5)


def test_reasons_add_up_and_pass_over_a_useless_column(fitted):
    rows = table(50, seed=1)
    reasons = fitted.explain(rows)
    np.testing.assert_allclose(reasons.sum(axis=1), fitted.predict(rows))
    assert reasons["noise"].abs().max() < 0.1 < reasons["wave"].abs().mean()


def test_a_pair_is_found_or_named():
    df = table()
    errors = [
        mlw.explore(df, "y", model="additive", **options).scores.test.rmse
        for options in (
            {"pairs": 0},
            {"pairs": 1},
            {"pairs": 0, "interactions": [("left", "right")]},
        )
    ]
    assert errors[0] > 0.8 > 0.4 > max(errors[1:])


@pytest.mark.parametrize("model", ["additive", "boosting"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_monotone_curve_never_turns_back_and_its_cost_is_told(model, sign):
    w = mlw.explore(df := table(400), "y", model=model, monotone={"wave": sign})
    assert (sign * np.diff(along(w, "wave", np.linspace(0, 1, 200))) >= -1e-9).all()
    assert "monotone" in [note.kind for note in w.notes]
    assert_script_agrees(w, df)


def test_scikit_learn_reaches_the_same_model_from_its_steps(fitted):
    X, train = fitted.data[fitted.features], fitted.to_frame().split == "train"
    again = clone(fitted.model).fit(X[train], fitted.data.y[train])
    np.testing.assert_allclose(again.predict(X), fitted.model.predict(X), atol=1e-6)
    words = [argument for _, argument, _ in pickletools.genops(pickle.dumps(fitted.model))]
    assert not any("mlwidgets" in word for word in words if isinstance(word, str))


def test_the_curve_agrees_with_a_fit_at_each_smoothness(fitted):
    curve = fitted.sweep([0.1, 1, 100]).error
    for value, error in curve.items():
        other = mlw.explore(table(), "y", model="additive", smoothness=value)
        assert error == pytest.approx(other.scores.cv.rmse, rel=1e-6)


def test_counts_are_rates_times_their_exposure():
    rng, df = np.random.default_rng(0), table(2000)[["wave"]]
    df["years"] = rng.uniform(0.5, 5, len(df))
    df["claims"] = rng.poisson(df.years * np.exp(np.sin(7 * df.wave)))
    w = mlw.explore(df, "claims", model="additive", exposure="years")
    new = pd.DataFrame({"wave": [0.22, 0.22, 0.67], "years": [1, 3, 1]})
    np.testing.assert_allclose(w.predict(new), new.years * np.exp(np.sin(7 * new.wave)), rtol=0.15)


@pytest.mark.parametrize("days", [3, 90, 800, 1300, 4000])
def test_the_grid_draws_dates_of_any_span(days):
    df = table(300)
    df["day"] = pd.Timestamp("2020") + pd.to_timedelta(np.linspace(0, days, 300), "D")
    df["y"] += np.linspace(0, 9, 300)
    w = mlw.explore(df, "y", model="additive")
    assert not error_shown(w)
    assert "day title" in [layer.key for layer in picture(w).plot.scene.layers]


def test_the_report_draws_the_curves(tmp_path):
    w = mlw.explore(table(300), "y", model="additive")
    w.to_html(tmp_path / "report.html")
    assert "Effect on y" in (tmp_path / "report.html").read_text("utf-8")


@pytest.mark.parametrize("as_classes", [False, True])
def test_advice_and_the_leaderboard_offer_it(as_classes):
    df = table(600)
    df["y"] = np.where(df.y > df.y.median(), "high", "low") if as_classes else df.y
    assert mlw.explore(df, "y").advice[0].fix.changes["model"] == "additive"
    assert mlw.compare(df, "y", cv=2).scores.tied["additive"]


def test_advice_puts_a_black_box_first_only_where_it_is_clearly_better():
    df = table(1500)
    df["y"] = 5 * ((df.left > 0.4) & (df.right > 0.4) & (df.wave > 0.4) & (df.noise > 0.3))
    df["y"] += np.random.default_rng(0).normal(0, 0.2, len(df))
    models = [note.fix.changes.get("model") for note in mlw.explore(df, "y").advice]
    assert models.index("boosting") < models.index("additive")


def test_a_search_uses_it_and_a_saved_tuning_keeps_that(tmp_path):
    df = table(800)
    df["y"] += 3 * df.noise * np.sin(6 * df.left * df.right * df.wave + df.spend / 30)
    w = mlw.explore(df, "y", model="auto")
    assert 0 < w.get_params()["additive_weight"] < 1
    assert_script_agrees(w, df)
    w.save(tmp_path / "tuning.json")
    again = mlw.explore(df, "y")
    again.restore(tmp_path / "tuning.json")
    pd.testing.assert_frame_equal(again.scores, w.scores)


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_every_term_can_be_enlarged_and_probed(classes):
    df = table(400)
    df["y"] = pd.qcut(df.y, classes, labels=list("pqr")[:classes]) if classes else df.y
    w = mlw.explore(df.assign(wave=df.wave.mask(df.noise > 0.9)), "y", model="additive")
    for panel in panels(w._fit)[0]:
        act(w, "term", panel.term.title)
        gesture(w, "press", 0.7, 0.4)
        assert not error_shown(w)
        assert panel.term.title in picture(w).plot.description
