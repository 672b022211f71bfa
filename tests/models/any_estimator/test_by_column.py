"""Settings by column land on the user's columns, however those are encoded."""

import numpy as np
import pandas as pd
import pytest
from catboost import CatBoostRegressor
from imblearn.over_sampling import SMOTE
from imblearn.pipeline import make_pipeline as make_sampling_pipeline
from lightgbm import LGBMRegressor
from sklearn.compose import TransformedTargetRegressor, make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    BaggingRegressor,
    HistGradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestRegressor,
    StackingRegressor,
    VotingRegressor,
)
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from xgboost import XGBClassifier, XGBRegressor

import mlwidgets as mlw
from explorers import assert_script_agrees, error_shown

ROWS = 300


def houses():
    """Encoding reorders the columns, and its rare levels are missing from some folds."""
    r = np.random.default_rng(0)
    df = pd.DataFrame(
        {
            "district": [*r.choice(["east", "north", "west"], ROWS - 7), *["bay"] * 6, "hill"],
            "garden": r.choice(["no", "yes"], ROWS),
            "area": r.normal(size=ROWS),
            "age": r.normal(size=ROWS),
        }
    )
    price = 3 * df.area - 2 * df.age + 2 * (df.garden == "yes") + 2 * (df.district == "north")
    return df.assign(price=price + r.normal(0, 0.2, ROWS), age=df.age.mask(r.random(ROWS) < 0.03))


HOUSES = houses()


def boosting(**settings):
    return HistGradientBoostingRegressor(max_iter=12, learning_rate=0.4, **settings)


def lightgbm(**settings):
    return LGBMRegressor(n_estimators=12, learning_rate=0.4, n_jobs=1, **settings)


def xgboost(**settings):
    return XGBRegressor(n_estimators=12, n_jobs=1, **settings)


def catboost(**settings):
    return CatBoostRegressor(iterations=20, learning_rate=0.4, depth=3, thread_count=1, **settings)


def effect(w, name, low=-1.5, high=1.5):
    """By row, how the prediction changes with one column."""
    X = w.data[w.features]
    return w.model.predict(X.assign(**{name: high})) - w.model.predict(X.assign(**{name: low}))


# The price rises with the area, so only a constraint that lands on it can stop that.
AGAINST_AREA = {
    "list": boosting(monotonic_cst=[0, 0, -1, 0]),
    "array": boosting(monotonic_cst=np.array([0, 1, -1, -1])),
    "dict": boosting(monotonic_cst={"area": -1}),
    "no categories": boosting(monotonic_cst={"area": -1}, categorical_features=None),
    "reordered": boosting(monotonic_cst={"area": -1}, interaction_cst=[["age"]]),
    "forest": RandomForestRegressor(5, monotonic_cst=[0, 0, -1, 0]),
    "pipeline": make_pipeline(StandardScaler(), boosting(monotonic_cst={"area": -1})),
    "target": TransformedTargetRegressor(boosting(monotonic_cst=[0, 0, -1, 0])),
    "bagging": BaggingRegressor(DecisionTreeRegressor(monotonic_cst=[0, 0, -1, 0]), 3),
    "vote": VotingRegressor(
        [("a", boosting(monotonic_cst={"area": -1})), ("b", lightgbm(mc=[0, 0, -1, 0]))]
    ),
    "lightgbm": lightgbm(monotone_constraints=[0, 0, -1, 0]),
    "lightgbm text": lightgbm(monotone_constraints="0,0,-1,0"),
    "lightgbm gain": lightgbm(feature_contri=[1, 1, 0, 1]),
    "lightgbm groups": lightgbm(interaction_constraints=[[0, 1], [3]]),
    "xgboost": xgboost(monotone_constraints={"area": -1}),
    "xgboost text": xgboost(monotone_constraints="(0,0,-1,0)"),
    "xgboost weights": xgboost(feature_weights=[1, 1, 0, 1], colsample_bynode=0.5),
    "catboost": catboost(monotone_constraints=[0, 0, -1, 0]),
    "catboost text": catboost(monotone_constraints="area:-1"),
    "catboost table": catboost(monotone_constraints={2: -1}, cat_features=["district", "garden"]),
    "catboost penalty": catboost(first_feature_use_penalties={"area": 1e9}),
    "catboost ignored": catboost(ignored_features=["area"]),
}


@pytest.mark.parametrize("name", AGAINST_AREA)
def test_a_setting_lands_on_its_column_in_the_model_and_the_script(name):
    w = mlw.explore(HOUSES, "price", model=AGAINST_AREA[name], cv=2)
    assert effect(w, "area").max() <= 1e-6
    assert effect(w, "age").mean() < -3
    assert effect(w, "garden", "no", "yes").mean() > 0.2
    assert_script_agrees(w, HOUSES)


@pytest.mark.parametrize("name", ["dict", "reordered", "forest", "lightgbm", "xgboost"])
def test_the_curve_is_of_the_constrained_model(name):
    w = mlw.explore(HOUSES, "price", model=AGAINST_AREA[name], cv=3)
    swept = w._fit.algorithm.swept
    assert w.sweep([3, 4])["error"][4] == pytest.approx(
        w.set_params(**{swept: 4}).scores.loc["rmse", "cv"], rel=1e-5
    )
    assert w.scores.loc["r2", "cv"] < 0.5


def test_a_setting_is_a_trait_in_the_users_terms():
    w = mlw.explore(HOUSES, "price", model=RandomForestRegressor(5, max_depth=4), cv=2)
    assert effect(w, "area").mean() > 4
    w.monotonic_cst = {"area": -1}
    assert effect(w, "area").max() <= 0
    assert w.monotonic_cst == {"area": -1}
    assert not error_shown(w)


@pytest.mark.parametrize(
    "estimator",
    [
        boosting(interaction_cst=[{0, 1}, {2}, {3}]),
        boosting(interaction_cst=[["area"]]),
        xgboost(interaction_constraints=[["district", "garden"], ["area"], ["age"]]),
        lightgbm(interaction_constraints="[0,1],[2],[3]"),
    ],
)
def test_a_column_kept_apart_has_the_same_effect_in_every_row(estimator):
    df = HOUSES.assign(price=HOUSES.price + 4 * HOUSES.area * (HOUSES.garden == "yes"))
    w = mlw.explore(df, "price", model=estimator, cv=2)
    assert np.ptp(effect(w, "area")) < 1e-4 < effect(w, "area").mean()
    assert_script_agrees(w, df)


@pytest.mark.parametrize(
    "estimator",
    [
        boosting(categorical_features=["zone"], max_depth=1),
        boosting(categorical_features=[1], max_depth=1),
        boosting(categorical_features=[True, True, False], max_depth=1),
        lightgbm(categorical_feature="name:zone", max_depth=1, min_data_per_group=5, cat_smooth=1),
        xgboost(feature_types=["c", "c", "q"], enable_categorical=True, max_depth=1),
    ],
)
def test_numbers_that_are_called_categories_are_split_as_such(estimator):
    zone = np.random.default_rng(1).integers(0, 8, ROWS)
    df = pd.DataFrame({"district": HOUSES.district, "zone": zone, "area": HOUSES.area})
    df["y"] = zone % 2 * 10 + HOUSES.area
    w = mlw.explore(df, "y", model=estimator, groups=False, types={"zone": "number"})
    assert w.scores.loc["r2", "cv"] > 0.9
    assert_script_agrees(w, df)


@pytest.mark.parametrize(
    "estimator",
    [
        XGBClassifier(n_estimators=8, n_jobs=1, monotone_constraints={"area": -1}),
        make_sampling_pipeline(
            SMOTE(), HistGradientBoostingClassifier(max_iter=8, monotonic_cst=[0, 0, -1, 0])
        ),
    ],
)
def test_a_classifier_is_constrained_too(estimator):
    df = HOUSES.assign(price=np.where(HOUSES.price > 2, "yes", "no"))
    model, X = mlw.explore(df, "price", model=estimator).model, df.iloc[:, :-1]
    small, large = (model.predict_proba(X.assign(area=area))[:, 1] for area in (-1.0, 1.0))
    assert (large <= small).all() and np.ptp(small) > 0.2


def test_other_members_of_an_ensemble_still_get_indicators():
    members = [("tree", DecisionTreeRegressor(monotonic_cst={"area": 1})), ("ridge", Ridge())]
    stack = StackingRegressor(members, DecisionTreeRegressor(monotonic_cst=[1, 1]), cv=2)
    w = mlw.explore(HOUSES, "price", model=stack)
    ridge = w.model[-1][-1].named_estimators_["ridge"]
    X = w.model[-1][0].transform(w.model[:-1].transform(HOUSES[w.features]))
    assert ridge.score(X, HOUSES.price) > 0.98


@pytest.mark.parametrize(
    ("first", "features"),
    [
        (make_column_transformer(("passthrough", ["age", "area"])), None),
        (PCA(2), ["area", "age"]),
    ],
)
def test_a_setting_for_the_output_of_the_users_own_step_is_left_alone(first, features):
    model = make_pipeline(first, boosting(monotonic_cst=[0, -1]))
    w = mlw.explore(HOUSES, "price", model=model, features=features)
    assert w.model[-1][-1].monotonic_cst == [0, -1]


def test_positions_count_along_the_features_that_were_given():
    w = mlw.explore(
        HOUSES,
        "price",
        model=boosting(monotonic_cst=[0, 0, -1]),
        features=["garden", "age", "area"],
    )
    assert effect(w, "area").max() <= 0 and effect(w, "age").mean() < -3


DATES = {"sold": pd.date_range("2020-01-01", periods=ROWS, freq="3D")}
WORDS = {"notes": [f"a fine old house with a view number {n} of the bay" for n in range(ROWS)]}


@pytest.mark.parametrize(
    ("estimator", "more", "message"),
    [
        (boosting(monotonic_cst={"district": 1}), {}, '"district", which is a category'),
        (RandomForestRegressor(monotonic_cst=[1, 0, 0, 0]), {}, '"district", which is a category'),
        (boosting(monotonic_cst={"sold": 1}), DATES, '"sold", which becomes several columns'),
        (boosting(monotonic_cst={"area": 1}), WORDS, "notes.* becomes a column for each word"),
        (boosting(monotonic_cst={"aera": 1}), {}, 'Did you mean "area"'),
        (boosting(monotonic_cst=[1, 0]), {}, "2 values for 4 features"),
        (boosting(categorical_features=[4]), {}, "Positions run from 0 to 3"),
        (lightgbm(monotone_constraints="1,,"), {}, "no list of columns"),
        (make_pipeline(SelectKBest(k=2), boosting(monotonic_cst=[1, 0])), {}, "picks or mixes"),
        (BaggingRegressor(boosting(monotonic_cst=[1, 0]), max_features=2), {}, "picks or mixes"),
    ],
)
def test_a_setting_that_cannot_apply_is_refused(estimator, more, message):
    df = HOUSES.assign(**more)
    options = {"features": list(df.columns.drop("price")), "time": False}
    with pytest.raises(ValueError, match=message):
        mlw.explore(
            df, "price", model=estimator, **options, types={n: "text" for n in more if n in WORDS}
        )
