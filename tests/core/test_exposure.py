"""An exposure: models fit the rate, and everything that predicts gives counts."""

import runpy

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn.metrics import mean_poisson_deviance

import mlwidgets as mlw
from explorers import act, assert_script_agrees, drawer_names, drawn, error_shown, run_script
from mlwidgets.analysis.geometry.probe import complete
from mlwidgets.analysis.reasons.explanation import explain_probe
from mlwidgets.analysis.regression.response import residuals

pytestmark = pytest.mark.filterwarnings("error", "ignore::DeprecationWarning")


@pytest.fixture
def df():
    rng, n = np.random.default_rng(0), 400
    frame = pd.DataFrame({"age": rng.normal(40, 10, n), "zone": rng.choice([*"abc"], n)})
    frame["years"] = rng.uniform(0.1, 3, n).round(2)
    rate = np.exp(-2.5 + 0.04 * frame.age + 0.7 * (frame.zone == "b"))
    return frame.assign(claims=rng.poisson(rate * frame.years))


def test_it_is_an_offset_in_statsmodels(df):
    w = mlw.explore(df, "claims", exposure="years", alpha=0, test=0)
    model = smf.glm("claims ~ age + zone", df, family=sm.families.Poisson(), exposure=df.years)
    assert (w.features, w.metric) == (["age", "zone"], "deviance")
    np.testing.assert_allclose(w.predict(df), model.fit().fittedvalues, rtol=1e-6)
    assert w.scores.loc["deviance", "train"] == pytest.approx(model.fit().deviance / len(df))
    assert w.scores.loc["deviance", "baseline"] == pytest.approx(model.fit().null_deviance / 400)
    for errors, theirs in ((None, model.fit()), ("robust", model.fit(cov_type="HC0"))):
        expected = np.c_[theirs.params, theirs.bse][[0, 3, 1, 2]]
        np.testing.assert_allclose(w.summary(errors).iloc[:, :2], expected, rtol=1e-5)


@pytest.mark.parametrize(
    "options",
    [
        {"model": "poisson", "sample_weight": np.arange(400) % 3},
        {"model": "boosting", "max_iter": 10, "refit": True},
        {"model": "ridge", "log_target": True},
    ],
)
def test_every_way_to_predict_gives_the_same_counts(df, options, tmp_path):
    w = mlw.explore(df, "claims", exposure="years", **options)
    counts, new = w.predict(df), df.drop(columns="claims").head(20)
    np.testing.assert_allclose(counts, w.model.predict(df[w.features]) * df.years)
    np.testing.assert_allclose(w.to_frame()["predicted"], counts)
    np.testing.assert_allclose(residuals(w._fit, False).predicted, counts)
    np.testing.assert_allclose(w.explain(new).sum(axis=1), counts[:20], atol=1e-9)
    np.testing.assert_allclose(run_script(w, df)["predict"](new), counts[:20], rtol=1e-6)
    w.export(tmp_path)
    exported = runpy.run_path(str(tmp_path / "predict.py"))["predict"](new)
    pd.testing.assert_frame_equal(exported, w.to_frame(new), check_dtype=False)
    deviance = mean_poisson_deviance(df.claims, counts.clip(1e-9))
    assert w.evaluate(df).loc["deviance", "new"] == pytest.approx(deviance)
    swept = w.sweep().index.name
    at = w.sweep([getattr(w, swept)])["error"].item()
    assert at == pytest.approx(w.scores.loc["deviance", "cv"], rel=1e-5)
    assert_script_agrees(w, df)


def test_boosting_takes_poissons_loss_unless_told(df):
    w = mlw.explore(df, "claims", model="boosting", exposure="years", max_iter=5)
    assert w.loss == "poisson"
    assert w.set_params(exposure=None).loss == "squared_error"
    assert w.set_params(exposure="years", loss="squared_error").loss == "squared_error"


def test_the_page_sets_it_and_the_probe_has_its_own(df, tmp_path):
    w = mlw.explore(df, "claims", model="poisson")
    act(w, "choose", "exposure", "years")
    assert "years" not in w.features
    act(w, "probe_row", 7)

    def probed():
        return explain_probe(w._fit, complete(w._fit.study, w._state.look.probe)).value

    assert probed() == pytest.approx(w.predict(df)[7])
    act(w, "probe", "years", str(2 * df.years[7]))
    assert probed() == pytest.approx(2 * w.predict(df)[7])
    assert "log(claims / years) =" in "".join(pane.html for pane in drawn(w).root)
    for name in drawer_names(w):
        act(w, "drawer", name)
        assert not error_shown(w)
    w.save(tmp_path / "tuning.json")
    assert mlw.explore(df, "claims").restore(tmp_path / "tuning.json").exposure == "years"
    w.close()


def test_compare_scores_by_deviance(df):
    board = mlw.compare(df, "claims", exposure="years", models=["poisson", "ridge"])
    assert board.metric == "deviance"
    assert board.scores.index[0] == "poisson"
    board.close()


@pytest.mark.parametrize(("value", "fault"), [(0, "0"), (-1, "negative"), (np.nan, "missing")])
def test_bad_rows_are_named(df, value, fault):
    df.loc[[5, 9], "years"] = value
    with pytest.raises(ValueError, match=f'exposure="years" is {fault} in rows 5 and 9'):
        mlw.explore(df, "claims", exposure="years")
    assert mlw.explore(df.drop([5, 9]), "claims", exposure="years").exposure == "years"


def test_what_cannot_have_one_is_refused(df):
    for options, words in [
        ({"exposure": "zone"}, "needs amounts"),
        ({"exposure": "claims"}, "is the target"),
        ({"exposure": "yeras"}, 'Did you mean "years"'),
        ({"exposure": "years", "model": "logistic"}, "target that is a number"),
    ]:
        with pytest.raises(ValueError, match=words):
            mlw.explore(df, "claims", **options)
    with pytest.raises(ValueError, match='lacks the column "years"'):
        mlw.explore(df, "claims", exposure="years").predict(df[["age", "zone"]])


def test_one_huge_exposure_is_no_gap(df):
    df.loc[0, ["years", "claims"]] = 1e6, 0
    assert mlw.explore(df, "claims", model="ridge").data["years"].hasnans
    w = mlw.explore(df, "claims", exposure="years")
    assert w.predict(df)[0] == pytest.approx(1e6 * w.model.predict(df[w.features])[0])
    assert run_script(w, df)["predict"](df)[0] == pytest.approx(w.predict(df)[0])
    assert w.missing == {}
