"""Seeded messy tables: an explorer opens, draws and agrees with its own script."""

import pandas as pd
import pytest

import mlwidgets as mlw
from explorers import assert_script_agrees, error_shown
from messy import messy_table

TARGETS = {"knn": "label", "least_squares": "amount", "ridge": "amount", "svr": "amount"}
ADDED = {
    "classification": "predicted probability held_out caution split",
    "regression": "predicted low high held_out caution split",
    "clustering": "cluster split",
}


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize("model", [*TARGETS, "kmeans"])
def test_script_agrees_and_the_input_is_untouched(model, seed):
    df = messy_table(seed)
    before = df.copy()
    w = mlw.explore(df, TARGETS.get(model), model=model)
    assert_script_agrees(w, df)
    frame = w.to_frame()
    assert frame.index.equals(df.index)
    assert frame.shape[1] == df.shape[1] + len(ADDED[w._fit.study.task].split())
    assert error_shown(w) == ""
    assert all(str(note).endswith((".", "?")) for note in w.notes)
    w.close()
    pd.testing.assert_frame_equal(df, before)
