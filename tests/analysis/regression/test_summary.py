import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.signal import lfilter
from sklearn.linear_model import GammaRegressor, PoissonRegressor, TweedieRegressor

import mlwidgets as mlw
from explorers import act
from mlwidgets.models.linear.inference import Sample, infer
from mlwidgets.models.linear.likelihood import Family
from mlwidgets.views.regression.summary import FORMATS

FEATURES = ["x", "arm"]
LOG = sm.families.links.Log()
#: By target: the model, and statsmodels' family.
MODELS = {
    "amount": ("least_squares", None),
    "sick": ("logistic", sm.families.Binomial()),
    "visits": (PoissonRegressor(), sm.families.Poisson()),
    "cost": (GammaRegressor(), sm.families.Gamma(LOG)),
    "claim": (TweedieRegressor(power=1.5), sm.families.Tweedie(LOG, 1.5)),
}


@pytest.fixture
def df():
    rng, who = np.random.default_rng(0), np.arange(300) // 10
    x, arm = rng.normal(size=300), rng.integers(0, 3, 300)
    sums = 0.5 * x + 0.3 * arm + 0.6 * rng.normal(size=30)[who]
    return pd.DataFrame(
        {
            "x": 50 + 10 * x,
            "arm": pd.Categorical.from_codes(arm, ["none", "low", "high"]),
            "who": who,
            "day": rng.permutation(300),
            "amount": sums + rng.normal(size=300),
            "sick": (sums + rng.logistic(size=300) > 0).astype(int),
            "grade": np.digitize(sums + rng.logistic(size=300), [-0.5, 1]),
            "visits": rng.poisson(3 * np.exp(sums)),
            "cost": rng.gamma(2, 100 * np.exp(sums)),
            "claim": rng.gamma(rng.poisson(np.exp(sums)), 100),
        }
    )


def explorer(df, target, **options):
    model = MODELS.get(target, ("logistic",))[0]
    usual = {"model": model, "features": FEATURES, "test": 0, "groups": False, "time": False}
    return mlw.explore(df, target, **usual | options)


def peer_model(df, target):
    formula, family = f"{target} ~ arm + x", MODELS[target][1]
    return smf.glm(formula, df, family=family) if family else smf.ols(formula, df)


def assert_agrees(summary, peer):
    expected = np.c_[peer.params, peer.bse, peer.conf_int(), peer.pvalues]
    ours = summary.loc[["intercept", "arm = low", "arm = high", "x"]]
    assert_allclose(ours, expected, rtol=2e-4, atol=1e-12)


def notes(summary):
    return " ".join(summary.attrs["notes"])


@pytest.mark.parametrize("target", MODELS)
def test_every_kind_of_error_is_that_of_statsmodels(df, target):
    w, is_ols = explorer(df, target), target == "amount"
    exact = {"use_t": True} if is_ols else {"tol": 1e-12}
    assert w.summary().attrs["errors"] == "classical"
    assert w.summary().attrs["rows"] == 300
    dispersed = {"scale": "X2"} if target == "visits" else {}
    assert_agrees(w.summary(), peer_model(df, target).fit(**exact, **dispersed))
    assert_agrees(w.summary("robust"), peer_model(df, target).fit(cov_type="HC1", **exact))

    clustered = w.set_params(groups="who").summary()
    assert clustered.attrs["errors"] == "clustered"
    groups = {"groups": df["who"]}
    assert_agrees(
        clustered, peer_model(df, target).fit(cov_type="cluster", cov_kwds=groups, **exact)
    )

    serial = w.set_params(groups=False, time="day").summary()
    assert serial.attrs["errors"] == "serial"
    lags, in_order = {"maxlags": serial.attrs["lags"]}, peer_model(df.sort_values("day"), target)
    assert_agrees(serial, in_order.fit(cov_type="HAC", cov_kwds=lags, **exact))


def test_more_classes_are_measured_against_the_first(df):
    summary = explorer(df, "grade", groups="who").summary()
    peer = smf.mnlogit("grade ~ x + arm", df)
    peer = peer.fit(cov_type="cluster", cov_kwds={"groups": df["who"]}, disp=False)
    for label in (1, 2):
        ours = summary.loc[label].loc[["intercept", "arm = low", "arm = high", "x"]]
        expected = np.c_[peer.params[label - 1], peer.bse[label - 1]]
        assert_allclose(ours[["coefficient", "std_error"]], expected, rtol=1e-5)


def test_dobsons_counts_give_the_published_errors():
    counts = [18, 17, 15, 20, 10, 20, 25, 13, 12]
    df = pd.DataFrame({"n": counts, "outcome": [*"abc"] * 3, "treatment": sorted("xyz" * 3)})
    summary = mlw.explore(df, "n", model=PoissonRegressor(), groups=False).summary()
    assert_allclose(summary["coefficient"], [3.045, -0.4543, -0.2930, 0, 0], atol=5e-4)
    assert_allclose(summary["std_error"], [0.1709, 0.2022, 0.1927, 0.2, 0.2], atol=5e-5)


def test_serial_errors_cover_the_truth_far_more_often():
    rng, covered = np.random.default_rng(0), {"classical": 0, "serial": 0}
    for _ in range(100):
        x, y = lfilter([1], [1, -0.85], rng.normal(size=(2, 400)))
        sample = Sample(np.c_[x, np.ones(400)], y, np.ones(400), np.arange(400))
        for errors in covered:
            table = infer(sample, Family("gaussian"), errors).table(np.eye(2))
            covered[errors] += table["p_value"][0] > 0.05
    assert covered["classical"] < 70 < 85 < covered["serial"]


@settings(max_examples=10, deadline=None)
@given(st.integers(0, 99), st.sampled_from(["binomial", "multinomial", "tweedie"]))
def test_whole_weights_equal_repeated_rows(seed, name):
    rng, family = np.random.default_rng(seed), Family(name, name == "tweedie")
    X, weight = np.c_[rng.normal(size=80), np.ones(80)], rng.integers(1, 4, 80)
    y, rows = rng.integers(0, 2 + (name != "binomial"), 80) * 1.0, np.arange(80).repeat(weight)
    weighted = infer(Sample(X, y, weight * 1.0, np.arange(80)), family, "clustered")
    repeated = infer(Sample(X[rows], y[rows], np.ones(len(rows)), rows), family, "clustered")
    assert_allclose(weighted.table(np.eye(2)), repeated.table(np.eye(2)), rtol=0.05, atol=0.02)
    assert_allclose(
        *(each.table(np.eye(2))["coefficient"] for each in (weighted, repeated)), atol=1e-6
    )


@pytest.mark.parametrize("target", ["sick", "grade", "visits"])
def test_only_the_level_that_separates_loses_its_estimate(df, target):
    assert "finite" not in notes(explorer(df, target).summary())
    df.loc[df["arm"] == "low", target] = 0
    summary = explorer(df, target).summary("robust")
    assert 'no finite estimate for "arm = low".' in notes(summary)
    lost = summary.index[summary["coefficient"].isna()].get_level_values("term")
    assert set(lost) == {"arm = low"}
    rest = explorer(df[df["arm"] != "low"], target).summary("robust")
    assert_allclose(summary.dropna(), rest, rtol=1e-4)


def test_classes_that_separate_completely_have_no_estimates(df):
    summary = explorer(df.assign(sick=df["x"] > 50), "sick").summary()
    assert summary.isna().all(axis=None)
    assert "separate perfectly" in notes(summary)


def test_an_aliased_term_leaves_the_others_as_they_are(df):
    twinned = explorer(df.assign(twice=2 * df["x"]), "sick", features=[*FEATURES, "twice"])
    summary = twinned.summary().dropna()
    assert summary.index.tolist() == ["intercept", "arm = low", "arm = high"]
    assert_allclose(summary, explorer(df, "sick").summary().drop("x"), rtol=1e-6)


def test_filled_gaps_picked_features_and_few_groups_are_told(df):
    table = df[[*FEATURES, "day", "amount"]]
    assert explorer(table, "amount", features=["arm", "day"]).summary().attrs["notes"] == [
        "300 rows. Classical errors."
    ]
    assert "picked on these rows" in notes(explorer(table, "amount", features=["x"]).summary())
    df.loc[:9, "x"] = np.nan
    told = notes(explorer(df, "sick", groups=df["who"] // 5).summary())
    assert f"x = {df['x'].mean():.6g} in 10 rows" in told
    assert "only 6 groups" in told
    assert told.startswith("Unpenalised fit")


def test_what_has_no_summary_says_so(df):
    w = explorer(df, "amount")
    with pytest.raises(ValueError, match="needs groups"):
        w.summary("clustered")
    with pytest.raises(ValueError, match='errors must be "classical"'):
        w.summary("HC3")
    with pytest.raises(AttributeError, match="this is Ridge regression"):
        w.set_params(model="ridge").summary()


@pytest.mark.parametrize("target", ["amount", "sick", "grade", "visits"])
def test_the_drawer_and_its_copies_hold_the_summary(df, target):
    name = "=a|b_<i>&"
    w = explorer(df.rename(columns={"x": name}), target, features=[name, "arm"], groups="who")
    summary, drawer = w.summary(), act(w, "drawer", "coefficients").page.drawers
    assert "300 rows. Errors clustered by who (30 groups)." in drawer
    assert "Reference: arm = none" in drawer
    assert "<i>" not in drawer
    assert drawer.count("mlw-point") == 0.75 * len(summary)  # The intercept has none.
    last = summary["coefficient"].iloc[-1]
    shown = f"{last if target == 'amount' else np.exp(last):#.4g}"
    markdown, latex, csv = (write(w._fit) for write in FORMATS.values())
    assert all(shown in text for text in (drawer, markdown, latex))
    assert r"| =a\|b\_\<i>\& |" in markdown
    assert r"=a$|$b\_$<$i$>$\& &" in latex
    table = pd.read_csv(io.StringIO(csv))
    assert_allclose(table[summary.columns], summary)
    assert f"'{name}" in table["term"].tolist()
    w.close()


def test_statsmodels_is_imported_when_first_needed_and_leaves_no_filter():
    program = (
        "import sys, warnings, mlwidgets as mlw\n"
        "w = mlw.LeastSquaresExplorer(mlw.datasets.houses(), 'price')\n"
        "w.scores, w.coefficients\n"
        "assert 'statsmodels' not in sys.modules\n"
        "filters = list(warnings.filters)\n"
        "w.summary('robust')\n"
        "assert 'statsmodels' in sys.modules and warnings.filters == filters"
    )
    subprocess.run([sys.executable, "-c", program], check=True)
