"""``summary`` under weights, against statsmodels and against repeated rows."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import mlwidgets as mlw
from explorers import act

TARGETS = {"least_squares": "amount", "logistic": "bought", "poisson": "visits"}


@pytest.fixture
def df():
    rng, n = np.random.default_rng(0), 300
    frame = pd.DataFrame({"age": rng.normal(40, 10, n), "zone": rng.choice([*"abc"], n)})
    z = 0.05 * (frame.age - 40) + 0.5 * (frame.zone == "b")
    frame["amount"], frame["bought"] = z + rng.normal(size=n), z + rng.logistic(size=n) > 0
    frame["visits"] = rng.negative_binomial(2, 2 / (2 + np.exp(1 + z)))
    return frame.assign(
        n=rng.integers(0, 4, n), share=rng.lognormal(size=n), firm=np.arange(n) % 30
    )


def opened(df, model, **options):
    return mlw.explore(df, TARGETS[model], model=model, features=["age", "zone"], test=0, **options)


@pytest.mark.filterwarnings("ignore:cov_type not fully supported")
@pytest.mark.parametrize("model", TARGETS)
@pytest.mark.parametrize("groups", [False, "firm"])
def test_errors_are_robust_or_clustered(df, model, groups):
    ours = opened(df, model, sample_weight="share", groups=groups).summary()
    formula, data = f"{TARGETS[model]} ~ age + zone", df.astype({"bought": int})
    if model == "least_squares":
        theirs, kind = smf.wls(formula, data, weights=df.share), "HC1"
    else:
        family = sm.families.Poisson() if model == "poisson" else sm.families.Binomial()
        theirs, kind = smf.glm(formula, data, family=family, var_weights=df.share), "HC0"
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": df.firm}} if groups else {}
    theirs = theirs.fit(**{"cov_type": kind} | errors)
    assert ours.attrs["errors"] == ("clustered" if groups else "robust")
    expected = np.c_[theirs.params, theirs.bse][[0, 3, 1, 2]]
    np.testing.assert_allclose(ours.iloc[:, :2], expected, rtol=1e-5)


@pytest.mark.parametrize("model", TARGETS)
def test_whole_weights_are_repeated_rows(df, model):
    df.loc[:20, "age"] = np.nan
    weighted = opened(df, model, sample_weight="n").summary("classical")
    repeated = opened(df.loc[df.index.repeat(df.n)], model).summary("classical")
    np.testing.assert_allclose(weighted, repeated, rtol=1e-5, atol=1e-12)
    assert weighted.attrs["rows"] == (df.n > 0).sum()
    assert f"weighted by n to count as {df.n.sum()}" in weighted.attrs["notes"][0]
    assert (
        f"age = {np.average(df.age[21:], weights=df.n[21:]):.6g} in" in weighted.attrs["notes"][-1]
    )


@pytest.mark.parametrize("model", ["logistic", "ridge"])
def test_the_drawer_offers_the_held_out_rows(df, model):
    w = mlw.explore(df, TARGETS.get(model, "amount"), model=model, features=["age", "zone"])
    act(w, "drawer", "coefficients")
    assert "Refit on all 300 rows" in w._screen.drawers.html
    act(w, "refit_all")
    assert w.refit and "Refit on all" not in w._screen.drawers.html
    w.close()
