import pickle

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from sklearn.linear_model import Lasso, LinearRegression, LogisticRegression

import mlwidgets as mlw
from explorers import act, assert_script_agrees


@pytest.fixture
def df():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.normal(40, 10, 240),
            "dose": rng.normal(5, 2, 240),
            "arm": pd.Categorical(
                rng.choice(["none", "low", "high"], 240), ["none", "low", "high"]
            ),
            "sex": pd.Categorical(rng.choice(["m", "f"], 240), ["m", "f"]),
            "site": pd.Categorical(rng.choice([30, 10, 20], 240), [30, 20, 10]),
            "smokes": rng.random(240) < 0.4,
        }
    )
    slope = frame["arm"].cat.codes + (frame["sex"] == "f")
    return frame.assign(y=0.2 * frame["age"] * slope + frame["dose"] + rng.normal(0, 3, 240))


def our_name(term):
    return term.replace("[T.", " = ").replace("]", "").replace(":", " × ")


@pytest.mark.parametrize(
    ("pair", "model"),
    [
        (("age", "dose"), "least_squares"),
        (("age", "arm"), "least_squares"),
        (("sex", "age"), "least_squares"),
        (("arm", "site"), "least_squares"),
        (("sex", "smokes"), "least_squares"),
        (("age", "arm"), LinearRegression()),
        ((), LinearRegression()),
        ((), "least_squares"),
    ],
)
def test_coefficients_are_those_of_the_formula(df, pair, model):
    w = mlw.explore(df, "y", model=model, interactions=[pair] if pair else [], test=0)
    terms = [*w.features, *[":".join(pair)] * bool(pair)]
    peer = smf.ols(f"y ~ {' + '.join(terms)}", df).fit()
    expected = peer.params.rename(our_name)
    assert w.intercept == pytest.approx(expected.pop("Intercept"))
    assert w.coefficients.to_dict() == pytest.approx(expected.to_dict())
    assert_allclose(w.explain(df).sum(axis=1), peer.fittedvalues)


@pytest.mark.parametrize("model", ["ridge", Lasso(0.01)])
def test_a_penalised_model_measures_levels_from_the_first(df, model):
    w = mlw.explore(df, "y", model=model)
    rows = df.iloc[[0] * 3].assign(arm=["none", "low", "high"])
    predicted = w.predict(rows).to_numpy()
    assert_allclose(w.coefficients[["arm = low", "arm = high"]], predicted[1:] - predicted[0])
    assert "arm = none" not in w.coefficients


def test_odds_ratios_have_a_reference(df):
    df["y"] = (df["y"] + np.random.default_rng(1).normal(0, 8, 240) > 17).astype(int)
    model = LogisticRegression(C=1e9, tol=1e-10, solver="newton-cholesky")
    w = mlw.explore(df, "y", model=model, interactions=[("dose", "sex")], test=0)
    peer = smf.logit(f"y ~ {' + '.join(w.features)} + dose:sex", df).fit(disp=False)
    expected = np.exp(peer.params.rename(our_name).drop("Intercept"))
    assert w.odds_ratios.to_dict() == pytest.approx(expected.to_dict(), rel=1e-4)


@pytest.mark.parametrize(
    "options", [{}, {"degree": 2}, {"fit_intercept": False, "scale": "minmax"}]
)
@pytest.mark.filterwarnings("ignore:Take care")
def test_gaps_ranks_dates_and_new_levels(df, options):
    df["grade"] = pd.cut(df["dose"] + df.index % 3, 3, labels=["poor", "fair", "good"])
    df["day"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(df.index * 7 % 241 * 5, "D")
    df.loc[::17, ["age", "arm", "grade"]] = np.nan
    pairs = [("age", "arm"), ("grade", "sex"), ("day", "site"), ("age", "dose"), ("arm", "sex")]
    w = mlw.RidgeExplorer(df, "y", interactions=pairs, time=False, **options)
    assert {"age × arm = (missing)", "grade × sex = f", "age × dose"} <= set(w.coefficients.index)
    rows = df.head(20).assign(arm=["unheard of", "low"] * 10)
    assert_allclose(w.explain(rows).sum(axis=1), w.predict(rows))
    assert w.sweep([w.alpha])["error"].item() == pytest.approx(w.scores.loc["rmse", "cv"])
    assert b"mlwidgets" not in pickle.dumps(w.model)
    assert_script_agrees(w, df)


def test_a_pair_is_picked_by_name_saved_and_removed(df, tmp_path):
    w = mlw.LeastSquaresExplorer(df, "y")
    before = w.scores.loc["rmse", "cv"]
    assert "arm × age" in act(w, "cross", None, "arm").page.rail
    act(w, "cross", None, "age")
    assert w.interactions == [("arm", "age")]
    assert w.scores.loc["rmse", "cv"] < before
    w.save(tmp_path / "tuning.json")
    act(w, "uncross", ["arm", "age"])
    assert w.interactions == []
    assert w.restore(tmp_path / "tuning.json").interactions == [("arm", "age")]


def test_a_pair_that_is_not_crossed_is_noted(df):
    w = mlw.RidgeExplorer(df, "y", interactions=[("age", "arm")], features=["age", "dose"])
    [note] = [note for note in w.notes if note.kind == "interactions"]
    assert "age × arm = low" in w.set_params(**note.fix.changes).coefficients
    assert not [note for note in w.notes if note.kind == "interactions"]
    assert any("no terms to cross" in note.text for note in w.set_params(model="tree").notes)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (("age", "arm"), "list of pairs"),
        ([("age", "amr")], 'Did you mean "arm"'),
        ([("age", "y")], "holds the target"),
        ([("age", "age")], "degree=2"),
        ([("age", "town")], 'cannot cross "town"'),
    ],
)
def test_bad_pairs_are_refused(df, value, message):
    df["town"] = [f"town {row % 60}" for row in range(240)]
    with pytest.raises((TypeError, ValueError), match=message):
        mlw.RidgeExplorer(df, "y", interactions=value)
