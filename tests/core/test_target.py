"""Whether whole numbers are classes or amounts, and the order in which classes are shown."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_digits, load_iris
from sklearn.linear_model import LogisticRegression

import mlwidgets as mlw
from explorers import act, picture
from mlwidgets.core.target import guess_task
from mlwidgets.data.table import intake


def tallied(counts):
    """A target with so many rows of each value, and a feature that rises with it."""
    r = np.random.default_rng(0)
    y = r.permutation(np.repeat(list(counts), list(counts.values())))
    return pd.DataFrame({"x": y / y.std() + r.normal(size=len(y)), "y": y})


@pytest.mark.parametrize("rows", [150, 3000])
@pytest.mark.parametrize("mean", [0.7, 1.5, 3])
def test_counts_are_numbers(mean, rows):
    r = np.random.default_rng(1)
    x = r.normal(size=rows)
    visits = r.poisson(mean * np.exp(x / 4))
    assert guess_task(intake(pd.DataFrame({"x": x, "y": visits}), "y")).has_amounts


@pytest.mark.parametrize(
    "counts",
    [
        {15: 80, 16: 100, 17: 95, 18: 85, 19: 20, 20: 4, 22: 1},
        {6: 50, 7: 50, 8: 50, 9: 50, 10: 50, 11: 50},
        {0: 300, 1: 30, 2: 20, 3: 20, 6: 35, 10: 35},
        {1: 30, 2: 150, 3: 200, 4: 90, 5: 20, 6: 3},
    ],
    ids=["pupils", "children", "widening", "bedrooms"],
)
def test_ages_and_sizes_are_numbers(counts):
    assert guess_task(intake(tallied(counts), "y")).has_amounts


@pytest.mark.parametrize(
    "counts",
    [
        {1: 200, 2: 120, 3: 60, 4: 20, 5: 6},
        {0: 300, 1: 30, 2: 8},
        {10: 90, 20: 80, 30: 20, 40: 5},
        {200: 300, 301: 40, 404: 30, 500: 9},
        {0: 60, 1: 50, 2: 55, 3: 45, 4: 60},
    ],
    ids=["stars", "three", "tens", "statuses", "even"],
)
def test_ratings_and_codes_are_classes(counts):
    assert guess_task(intake(tallied(counts), "y")).has_classes


def test_codes_that_were_given_by_frequency_are_classes():
    table = tallied({0: 400, 1: 200, 2: 90, 3: 40, 4: 20})
    assert guess_task(intake(table, "y")).has_amounts
    table["z"] = table.y.map({0: 0, 1: 5, 2: -4, 3: 3, 4: -2}) + table.x
    assert guess_task(intake(table, "y")).has_classes


@pytest.mark.parametrize("load", [load_iris, load_digits])
def test_numbered_kinds_are_classes(load):
    assert guess_task(intake(*load(return_X_y=True))).has_classes


@pytest.mark.parametrize(
    ("name", "target"), [("glass.data", 10), ("winequality-red.csv", "quality")]
)
def test_published_classes_stay(reference, name, target):
    assert guess_task(intake(reference / name, target)).has_classes


def test_a_count_is_offered_as_classes():
    w = mlw.explore(tallied({0: 200, 1: 90, 2: 30, 3: 9, 4: 2}), "y")
    assert w.metric == "rmse"
    assert next(n for n in w.notes if n.kind == "task").fix.label == "Treat them as classes"


def risks(*levels):
    r = np.random.default_rng(0)
    table = pd.DataFrame(r.normal(size=(300, 2)), columns=["a", "b"])
    return table.assign(risk=pd.qcut(table.a + r.normal(size=300), len(levels), labels=levels))


@pytest.mark.parametrize("levels", [["low", "medium", "high"], ["low", "high"]])
def test_an_ordered_target_is_shown_in_its_order(levels):
    w = mlw.explore(risks(*levels), "risk", model="logistic")
    shown = picture(w)
    assert [caption.text for caption in shown.plot.legend] == levels
    assert re.findall(r'<th title="(\w+)" scope="row"', shown.side) == levels
    assert re.findall(r'<th title="(\w+)" scope="col"', shown.side) == levels
    act(w, "view", None, "spread")
    assert list(picture(w).plot.scene.y_axis.levels) == levels[::-1]
    assert list(w.model.classes_) == sorted(levels)


def test_coefficients_and_odds_of_an_ordered_target_belong_to_their_classes():
    table = risks("low", "medium", "high")
    w = mlw.explore(table, "risk", model=LogisticRegression(), scale=None, test=0)
    plain = LogisticRegression().fit(table[["a", "b"]], table.risk.astype(str))
    expected = pd.DataFrame(plain.coef_.T, columns=plain.classes_)
    assert list(w.coefficients) == list(w.intercept.index) == ["low", "medium", "high"]
    np.testing.assert_allclose(w.coefficients, expected[["low", "medium", "high"]], atol=1e-4)
    odds = np.exp(expected[["medium", "high"]].sub(expected["low"], axis=0))
    assert list(w.odds_ratios) == ["medium", "high"]
    np.testing.assert_allclose(w.odds_ratios, odds, rtol=1e-3)


def test_a_threshold_still_speaks_of_the_second_class_in_sorted_order():
    w = mlw.explore(risks("low", "high"), "risk", model="logistic", threshold=0.2)
    frame = w.to_frame()
    assert ((frame.probability >= 0.2) == (frame.predicted == "low")).all()
    assert w.coefficients["a"] < 0
