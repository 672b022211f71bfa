"""Each kind of column on its way through a model, a script and the page."""

import html

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import explorers
import mlwidgets as mlw
from mlwidgets.analysis.geometry.axes import dimension
from mlwidgets.analysis.regression.coefficients import linear
from mlwidgets.analysis.regression.response import response
from regressions import contributions

ROWS = 500
GRADES = ["worn", "fair", "fine", "mint"]


@pytest.fixture(scope="module")
def sales():
    rng = np.random.default_rng(3)
    day = pd.Timestamp("2022-03-01") + pd.to_timedelta(rng.integers(0, 120, ROWS), "D")
    seller, grade = rng.integers(0, 110, ROWS), rng.integers(0, 4, ROWS)
    boxed, torn, extras = *(rng.random((2, ROWS)) < 0.5), rng.random((ROWS, 4)) < 0.5
    filler = rng.choice([f"w{n}" for n in range(25)], (ROWS, 6))
    weight = rng.normal(30, 4, ROWS)
    table = pd.DataFrame(
        {
            "day": day,
            "seller": [f"s{n}" for n in seller],
            "grade": pd.Categorical.from_codes(grade, GRADES, ordered=True),
            "boxed": np.where(boxed, "yes", "no"),
            "colour": pd.Categorical(rng.choice(["red", "blue", "grey", None], ROWS)),
            "extras": ["|".join(np.array(["case", "strap", "lens", "cap"])[e]) for e in extras],
            "remark": [
                " ".join([*f, "torn" if t else "clean"]) for f, t in zip(filler, torn, strict=True)
            ],
            "weight": np.where(rng.random(ROWS) < 0.05, -999, weight),
        }
    )
    price = 10 * grade + 7 * boxed - 30 * torn + 12 * extras[:, 2] + 9 * (day.day_of_week == 6)
    return table.assign(price=price + rng.normal(0, 3, 110)[seller] + rng.normal(100, 1, ROWS))


def test_coefficients_are_in_the_users_terms(sales):
    w = mlw.LeastSquaresExplorer(sales, "price")
    found = w.coefficients
    for term, value in {"grade": 10, "boxed = yes": 7, "extras: lens": 12}.items():
        assert found[term] == pytest.approx(value, abs=1)
    assert found["day: Sunday"] - found["day: Monday"] == pytest.approx(9, abs=2)
    assert found["remark: clean"] > found["remark: torn"]
    assert {"seller (mean target)", "weight = (missing)"} <= set(found.index)
    model, rows = linear(w._fit), w.data[w.features].head()
    parts = contributions(model, rows)
    assert list(parts) == w.features == list(sales.columns[:-1])
    np.testing.assert_allclose(parts.sum(axis=1) + model.base, w.model.predict(rows))
    assert [note.kind for note in w.notes].count("gaps") == 2  # Blank answers, and the summary.


@pytest.mark.parametrize("features", [None, ["grade", "boxed", "colour"]])
def test_the_fast_curve_is_scikit_learns(sales, features):
    w = mlw.RidgeExplorer(sales, "price", features=features, alpha=3)
    problem = w._fit.study.problem
    scores = cross_val_score(
        clone(w.model),
        problem.X,
        problem.y,
        cv=problem.folds,
        scoring="neg_root_mean_squared_error",
    )
    assert w.sweep([3])["error"].iloc[0] == pytest.approx(-scores.mean())


@pytest.mark.parametrize("model", ["ridge", "boosting"])
def test_the_script_rebuilds_the_model(sales, model):
    w = mlw.explore(
        sales, "price", model=model, **({"max_iter": 10} if model == "boosting" else {})
    )
    explorers.assert_script_agrees(w, sales)


def test_levels_that_mean_nothing_are_not_learnt_by_heart():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(
        {"tag": np.repeat([f"t{n}" for n in range(200)], 3), "y": rng.normal(size=600)}
    )
    scores = mlw.LeastSquaresExplorer(table, "y").scores.loc["r2"]
    assert -0.1 < scores["cv"] < 0.05


def test_boosting_takes_categories_and_gaps_itself(sales):
    w = mlw.explore(sales, "price", features=["weight", "colour"], model="boosting", max_iter=5)
    assert w.model[-1].regressor_.is_categorical_.tolist() == [False, True]
    assert np.isnan(w.model[:-1].transform(w.data[w.features])).any(axis=0).all()


def test_boosting_survives_columns_that_begin_late(sales):
    table = sales[["day", "weight", "grade", "colour", "price"]].assign(paid=sales["day"])
    early = table["day"] < table["day"].quantile(0.3)
    for name in "weight", "grade", "colour", "paid":
        table[name] = table[name].mask(early)
    w = mlw.explore(table, "price", model="boosting", max_iter=3, time="day")
    assert w.scores["cv"].notna().all()


@pytest.mark.parametrize("target", ["price", None])
@pytest.mark.parametrize("gaps", [0, 9])
def test_yes_and_no_are_encoded_as_one_and_zero(sales, target, gaps):
    words = sales[["boxed", "weight", "price"]].copy()
    words.loc[words.index < gaps, "boxed"] = None
    digits = words.assign(boxed=words["boxed"].map({"yes": 1, "no": 0}))
    options = {"alpha": 1} if target else {"n_clusters": 2}
    encoded = [
        np.sort(w.model[:-1].transform(w.data[w.features]), axis=1)
        for w in (mlw.explore(table, target, **options) for table in (words, digits))
    ]
    np.testing.assert_allclose(*encoded)


def test_a_pipeline_gets_categoricals_as_such(sales):
    chosen = make_column_selector(dtype_include="category")
    own = make_pipeline(make_column_transformer((OneHotEncoder(), chosen)), LinearRegression())
    w = mlw.Explorer(sales, "price", estimator=own, features=["grade", "colour", "boxed"])
    assert w.model[-1][0].transformers_[0][2] == ["grade", "colour"]
    explorers.assert_script_agrees(w, sales)
    assert not explorers.error_shown(w)


@pytest.mark.parametrize(
    "first", [None, TfidfVectorizer(), make_column_transformer((TfidfVectorizer(), "remark"))]
)
def test_text_is_drawn_by_its_telling_words(sales, first):
    table = sales[["remark"]].assign(dear=sales["price"] > sales["price"].median())
    model = make_pipeline(first, LogisticRegression()) if first else "logistic"
    w = mlw.explore(table, "dear", model=model)
    levels = explorers.picture(w).cloud.x_axis.levels
    assert (levels[0], levels[-2]) == ("torn", "clean")
    explorers.act(w, "probe", "remark", "badly torn")
    assert not explorers.error_shown(w)
    assert w.predict({"remark": "badly torn"}).tolist() == [False]


def test_the_probe_takes_and_shows_dates(sales):
    w = mlw.RidgeExplorer(sales, "price", features=["day"], alpha=1)
    assert explorers.picture(w).cloud.x_axis.dates
    screen = explorers.act(w, "probe", "day", "2022-04-17")
    assert any('value="2022-04-17"' in html.unescape(pane.html) for pane in screen.root)
    explorers.act(w, "probe", "day", "soon")
    assert "takes a date" in explorers.error_shown(w)


def test_a_year_of_hours_is_drawn_without_false_waves():
    rng = np.random.default_rng(0)
    when = pd.Timestamp("2021") + pd.to_timedelta(rng.integers(0, 8760, 1500), "h")
    table = pd.DataFrame(
        {"when": when, "calls": 40 * np.cos(when.hour * np.pi / 12) + rng.normal(size=1500)}
    )
    w = mlw.RidgeExplorer(table, "calls", alpha=1, time="when")
    assert w.scores.loc["r2", "test"] > 0.98
    assert not any("around" in term for term in w.coefficients.index)
    axis = dimension(w._fit.study, "when").axis
    assert np.ptp(response(w._fit, "when", axis, {}).y) < 2
    assert np.ptp(response(w._fit, "when", axis.within((2021.5, 2021.51)), {}).y) > 70


def test_strange_rows_are_named(sales):
    w = mlw.RidgeExplorer(sales, "price", features=["colour", "weight"], alpha=1)
    rows = pd.DataFrame({"colour": ["red", "teal", None, "teal"], "weight": [30, 30, None, 400]})
    found = w.to_frame(rows)["caution"].to_numpy()
    assert found[:3].tolist() == ["", 'colour = "teal" is in no training row', ""]
    assert "teal" in found[3]
    assert "weight = 400 is far outside" in found[3]
    with pytest.warns(UserWarning, match='2 predictions: colour = "teal"') as heard:
        w.predict(rows)
    assert [warning.filename for warning in heard] == [__file__]


def test_postcodes_lift_king_county(reference):
    w = mlw.RidgeExplorer(reference / "kc_house_data.csv", "price", alpha=10)
    assert w.scores.loc["r2", "cv"] > 0.79


def test_power_raises_the_price_of_a_car(reference):
    w = mlw.RidgeExplorer(reference / "Car_details_v3.csv", "selling_price", alpha=10)
    assert w.coefficients["max_power"] > 1000
