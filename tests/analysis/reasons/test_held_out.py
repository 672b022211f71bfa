"""A dot is explained by the model that put it where it is."""

import re

import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from explorers import act, gesture, picture
from mlwidgets.analysis.geometry.probe import ROW, complete
from mlwidgets.analysis.reasons.explanation import explain_probe
from mlwidgets.analysis.reasons.held_out import fit_without
from mlwidgets.views.toolkit.text import number
from mlwidgets.widgets.actions.picture import hover_card
from mlwidgets.widgets.shell.gesture import Gesture


@pytest.fixture(scope="module")
def flats():
    rng = np.random.default_rng(0)
    area, town = rng.uniform(30, 150, 300), rng.integers(0, 4, 300)
    price = 2000 * area * np.exp(town / 9 + rng.normal(0, 0.3, 300))
    area[::17] = np.nan
    return pd.DataFrame({"area": area, "town": np.array(list("abcd"))[town], "price": price})


def words(html):
    return " ".join(re.sub("<.*?>", " ", html).split())


def click(w, row):
    """Click a row's dot, and return the picture and the card that hovering there showed."""
    shown = picture(w)
    [index] = shown.cloud.find(np.array([row]))
    x, y = float(shown.cloud.x[index]), float(shown.cloud.y[index])
    card = hover_card(shown, Gesture("hover", x, y, width=500, height=400))
    for phase in ("press", "release"):
        gesture(w, phase, x, y, x0=x, y0=y)
    return picture(w), words(card)


@pytest.mark.parametrize(
    "options",
    [
        {"model": "ridge", "log_target": True},
        {"model": "least_squares", "degree": 2},
        {"model": "svr", "C": 1},
        {"model": "knn", "n_neighbors": 2},
        {"model": "tree", "shuffle": False},
        {"model": "logistic", "calibrate": "sigmoid", "C": 1, "classes": True},
        {"model": "knn", "threshold": 0.3, "n_neighbors": 5, "classes": True},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_the_explained_figure_is_the_held_out_one(flats, options):
    options = dict(options)
    classes = options.pop("classes", False)
    fit = mlw.explore(
        flats.assign(price=flats.price > 2e5) if classes else flats, "price", **options
    )._fit
    drawn = fit.unseen.scores[:, 1] if classes else fit.unseen.predicted
    for row, value in list(zip(fit.unseen.rows.tolist(), drawn, strict=True))[::23]:
        why = explain_probe(fit_without(fit, row), complete(fit.study, {ROW: row}))
        assert why.value == pytest.approx(value, rel=1e-6)
        assert why.base + why.shares.sum() == pytest.approx(value, rel=1e-6)
    assert fit_without(fit, int(fit.study.problem.test[0])) is fit


def test_a_clicked_dot_its_card_and_its_reasons_agree(flats):
    w = mlw.explore(flats, "price", model="tree", max_depth=12)
    frame = w.to_frame()
    row = (frame.held_out - frame.predicted).abs().idxmax()
    held_out, final = (number(frame[name][row], 4) for name in ("held_out", "predicted"))
    act(w, "view", "predicted")
    shown, card = click(w, row)
    assert f"Why {held_out} ? row {row} " in words(shown.side)
    assert f"held_out {held_out}" in card
    assert "predicted" not in card

    act(w, "probe", "area", str(flats.area[row] + 1e-7))
    assert f"Why {held_out} ? row {row}, changed" in words(picture(w).side)
    act(w, "view", "residuals")
    shown, card = click(w, row)
    assert f"Why {final} ? row {row} " in words(shown.side)
    assert f"predicted {final}" in card


def test_a_class_that_a_fold_got_wrong_is_explained_or_named(flats):
    df = flats.dropna().reset_index(drop=True)
    df["price"] = np.where(df.price > 2e5, "dear", "cheap")
    w = mlw.KNNExplorer(df, "price", n_neighbors=1, test=0)
    frame = w.to_frame()
    wrong, right = ((frame.held_out != frame.predicted).eq(x).idxmax() for x in (True, False))
    act(w, "probe_row", int(right))
    assert "Held out" not in picture(w).side
    act(w, "probe_row", int(wrong))
    assert f"Held out, it was taken for {frame.held_out[wrong]}." in words(picture(w).side)
    act(w, "view", "spread")
    side = words(click(w, wrong)[0].side)
    assert f"Why {frame.held_out[wrong]} ? row {wrong} " in side
    assert f"row {wrong}" not in side.partition("neighbour price")[2]
