"""The list of features and the Rows drawer."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import mlwidgets as mlw
from explorers import act, drawn, error_shown, picture, select
from mlwidgets.analysis.browsing.paging import page_of
from mlwidgets.analysis.geometry.probe import typical_row
from mlwidgets.analysis.selection import Selection
from wide import prices, sales


@pytest.fixture
def w():
    explorer = mlw.RidgeExplorer(prices(), "price", alpha=1)
    yield explorer
    explorer.close()


def boxes(w):
    """Whether each listed feature is ticked."""
    found = re.findall(
        r'<label title="(.*?)".*?<input type="checkbox"( checked)?', drawn(w).rail.html
    )
    return {name: bool(ticked) for name, ticked in found if name in w.data}


def shown_rows(w):
    lines = re.findall(r'<th scope="row">(.*?)</th>', drawn(w).drawers.html)
    return [int(re.sub("<.*?>", "", line)) for line in lines]


def test_the_list_is_ranked_and_stays_as_the_model_and_the_ticks_change(w):
    order = list(boxes(w))
    assert order[:2] == ["area", "town"]  # and not the echo of area
    w.alpha = 100
    act(w, "feature", "area", False)
    assert list(boxes(w)) == order
    assert not boxes(w)["area"]


def test_a_short_list_keeps_the_tables_order():
    w = mlw.RidgeExplorer(prices(noise=2), "price", alpha=1)
    assert list(boxes(w)) == w.features
    assert "keep the top" not in drawn(w).rail.html


def test_keep_the_top_keeps_the_view_and_all_brings_back_no_leak():
    w = mlw.RidgeExplorer(prices().assign(tax=lambda df: df["price"] / 5), "price", alpha=1)
    usual, order = w.features, list(boxes(w))
    assert order[-1] == "tax"
    act(w, "tick", "top")
    assert set(w.features) == set(order[:10])
    assert picture(w).view == "predicted"
    act(w, "tick", "all")
    assert w.features == usual
    assert "tax" not in usual


def test_after_none_the_next_tick_is_the_only_feature(w):
    act(w, "tick", "none")
    assert not any(boxes(w).values())
    assert not error_shown(w)
    act(w, "feature", "town", True)
    assert w.features == ["town"]


def test_none_acts_on_what_the_search_found(w):
    act(w, "find", None, "NOISE")
    assert len(boxes(w)) == 14
    act(w, "tick", "none")
    assert w.features == ["town", "area", "echo"]
    act(w, "find", None, "<b>")
    assert "<b>" not in drawn(w).rail.html


def test_pages_reach_every_row_once(w):
    select(w, range(5, 30))
    act(w, "drawer", "rows")
    seen = shown_rows(w)
    for _ in range(2):
        act(w, "turn", ["row", 1])
        seen += shown_rows(w)
    assert seen == list(range(5, 30))
    act(w, "clear_selection")
    assert shown_rows(w)[0] == 0
    act(w, "go_to", "row", "9,999")
    assert shown_rows(w)[-1] == 299


@pytest.mark.parametrize("by", ["area", "town", "price", "predicted"])
def test_a_heading_sorts_up_then_down_then_not_at_all(by):
    frame = prices()
    frame.loc[[3, 8], "area"] = np.nan
    w = mlw.RidgeExplorer(frame, "price", alpha=1)
    values = w.to_frame()[by]
    values = values.str.lower() if by == "town" else values
    act(w, "drawer", "rows")
    for up in (True, False):
        act(w, "sort", by)
        assert shown_rows(w) == values.sort_values(ascending=up, kind="stable").index[:10].tolist()
    act(w, "sort", by)
    assert shown_rows(w) == list(range(10))


def test_a_large_table_is_sorted_by_its_errors_in_the_background():
    frame = prices(rows=6000, noise=0)
    frame.loc[4321, "price"] += 400
    w = mlw.RidgeExplorer(frame, "price", alpha=1)
    act(w, "drawer", "rows")
    act(w, "sort", "error")
    act(w, "sort", "error")
    assert shown_rows(w)[0] == 4321


def test_every_column_can_be_reached():
    w = mlw.KNNExplorer(sales(rows=60, noise=120), "sold", n_neighbors=3)
    assert ">echo<" not in act(w, "drawer", "rows").drawers.html
    assert ">echo<" in act(w, "turn", ["column", 1]).drawers.html


def test_ordered_levels_sort_in_their_order():
    sizes = pd.Categorical(["low", "mid", "high"] * 100, ["low", "mid", "high"], ordered=True)
    w = mlw.RidgeExplorer(prices(noise=0).assign(size=sizes), "price", alpha=1)
    act(w, "drawer", "rows")
    act(w, "sort", "size")
    assert shown_rows(w)[:2] == [0, 3]


def test_a_row_of_the_drawer_is_ringed_in_the_picture(w):
    assert 'data-action="probe_row" data-arg="7"' in act(w, "drawer", "rows").drawers.html
    act(w, "probe_row", 7)
    seen = picture(w)
    [probe] = [layer for layer in seen.plot.scene.layers if layer.key == "probe"]
    assert seen.cloud.y_axis.value(probe.y) == pytest.approx(w.data["price"][7], rel=1e-5)


def test_a_whole_target_is_written_as_its_predictions_are():
    table = prices(noise=0)
    table["price"] = (1000 * table["price"]).astype(int)
    w = mlw.RidgeExplorer(table, "price", alpha=1)
    assert f">{table['price'][0]:,}<" in act(w, "drawer", "rows").drawers.html


def test_an_error_has_the_sign_of_a_residual(w):
    frame = page_of(w._fit, np.arange(5), 0)
    np.testing.assert_allclose(frame["error"], frame["price"] - frame["held_out"], atol=0.11)


def test_an_empty_cell_of_the_matrix_lists_no_rows():
    w = mlw.explore(
        pd.DataFrame({"x": np.r_[:50, 100:150] + 0.5, "y": [*"a" * 50, *"b" * 50]}), "y"
    )
    w._change(lambda state: replace(state, selection=Selection(cell=("a", "b"))))
    assert "holds no rows" in act(w, "drawer", "rows").drawers.html
    assert not shown_rows(w)


@pytest.mark.parametrize("seed", range(8))
def test_the_probe_opens_on_a_row_whose_class_is_usual_for_its_kind(seed):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(1000, 2)), columns=["a", "b"])
    w = mlw.explore(table.assign(y=rng.random(1000) < expit(2 * table["a"])), "y", model="logistic")
    row = w.to_frame().iloc[typical_row(w._fit.study)]
    assert row["y"] == row["predicted"]
