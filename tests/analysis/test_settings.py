"""Results depend on the current settings alone, however they were reached."""

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.tree import DecisionTreeClassifier

import mlwidgets as mlw
from explorers import assert_script_agrees


@pytest.fixture
def df():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 80))
    frame = pd.DataFrame({"Id": range(1, 81), "a": a, "b": b})
    return frame.assign(y=np.sin(2 * a) + b, kind=np.where(a + rng.normal(size=80) > 0, "p", "q"))


def test_values_that_print_alike_are_told_apart(df):
    options = {"estimator": GaussianProcessRegressor(alpha=0.5), "features": ["a", "b"]}
    w = mlw.Explorer(df, "y", kernel=RBF(5), **options)
    before = w.scores
    w.kernel = RBF(5, "fixed")
    assert not w.scores.equals(before)
    assert_script_agrees(w, df)


def test_an_edited_dict_takes_effect_when_assigned(df):
    w = mlw.Explorer(df, "kind", estimator=LogisticRegression(class_weight={"p": 1, "q": 1}))
    before, weights = w.scores, w.class_weight
    weights["q"] = 50
    w.class_weight = weights
    assert not w.scores.equals(before)
    assert_script_agrees(w, df)


def test_an_unseeded_splitter_follows_the_explorers_seed(df):
    curves = [mlw.KNNExplorer(df, "kind", cv=KFold(5, shuffle=True)).sweep() for _ in range(2)]
    pd.testing.assert_frame_equal(*curves)


def test_rows_that_differ_in_a_feature_are_not_duplicates(df):
    df = df[["Id", "kind"]].assign(group=list("ab") * 40)
    w = mlw.KNNExplorer(df, "kind", features=["Id", "group"], drop_duplicates=True)
    assert "unused" not in set(w.to_frame()["split"])
    assert_script_agrees(w, df)


def test_features_restated_beside_a_new_type_are_obeyed(df):
    w = mlw.RidgeExplorer(df, "y")
    assert w.set_params(features=w.features, types={"Id": "number"}).features == ["a", "b", "kind"]


def test_a_moved_column_must_stay_a_number(df):
    with pytest.raises(ValueError, match="moved can change only numbers"):
        mlw.RidgeExplorer(df, "y", moved={3: {"a": 9.5}}).types = {"a": "category"}


def test_a_fold_of_one_class_is_named(df):
    df.loc[:29, "kind"] = "p"
    with pytest.raises(ValueError, match="Fold 1 of cv has only one class"):
        _ = mlw.Explorer(df, "kind", estimator=LogisticRegression(), shuffle=False).scores


def test_a_link_follows_a_return_to_the_curves_choice(df):
    w, slider = mlw.KNNExplorer(df, "kind"), ipywidgets.IntSlider()
    chosen = w.n_neighbors
    ipywidgets.link((w, "n_neighbors"), (slider, "value"))
    slider.value = chosen + 1
    w.n_neighbors = None
    assert w.n_neighbors == slider.value == chosen


def test_later_edits_to_the_users_estimator_change_nothing(df):
    tree = DecisionTreeClassifier()
    w = mlw.Explorer(df, "kind", estimator=tree)
    before = repr(w)
    tree.set_params(min_samples_leaf=30)
    assert repr(w) == before


def test_a_mask_survives_the_repr(df):
    w = mlw.KNNExplorer(df, "kind", test=np.arange(80) % 7 < 2)
    again = eval(repr(w), {"mlw": mlw, "np": np, "df": df})
    pd.testing.assert_frame_equal(again.to_frame(), w.to_frame())


def test_a_huge_tables_split_is_in_its_script():
    rng = np.random.default_rng(0)
    df = pd.DataFrame({"x": rng.normal(size=120_000)})
    df["y"] = np.where(df["x"] + rng.normal(size=len(df)) > 1, "up", "down")
    w = mlw.Explorer(df, "y", estimator=LogisticRegression())
    shares = (w.to_frame()["split"] == "test").groupby(df["y"]).mean()
    np.testing.assert_allclose(shares, 0.25, atol=1e-4)
    assert_script_agrees(w, df)
