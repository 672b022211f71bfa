"""One extreme row wrecks neither a linear fit nor its choice of penalty."""

import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from explorers import assert_script_agrees


def houses(tail=(), n=4000):
    rng = np.random.default_rng(0)
    df = pd.DataFrame({"area": rng.lognormal(4.85, 0.42, n).round(), "km": rng.gamma(3, 3, n)})
    df["price"] = np.exp(11 + 0.6 * np.log(df.area) - 0.035 * df.km + rng.normal(0, 0.3, n))
    df.loc[: len(tail) - 1, "area"] = tail
    return df


@pytest.mark.parametrize("log_target", [False, True])
@pytest.mark.parametrize("tail", [[44_515], [44_515, 12_000, 6_791, 3_558, 3_112, 1_561, 1_143]])
def test_a_far_row_that_the_target_does_not_follow_changes_little(tail, log_target):
    df = houses(tail)
    w, clean = (mlw.explore(each, "price", log_target=log_target) for each in (df, houses()))
    columns = ["cv", "test"]
    np.testing.assert_allclose(*(each.scores.loc["r2", columns] for each in (w, clean)), atol=0.03)
    assert w.to_frame().predicted.max() < 1.1 * clean.to_frame().predicted.max()
    assert_script_agrees(w, df)
    [note] = [note for note in w.notes if note.kind == "wild" and "44515" in note.text]
    assert w.set_params(**note.fix.changes).data.area.max() == 44_515


def test_a_far_row_that_the_target_follows_is_kept():
    df = houses([44_515, 12_000, 6_791, 3_558])
    df["price"] = df.area * np.random.default_rng(1).lognormal(8, 0.2, len(df))
    assert mlw.explore(df, "price").data.area.notna().all()


def test_a_heavy_tail_that_tells_nothing_is_kept():
    assert mlw.explore(houses([44_515, 12_000, 6_791, 3_558, 1_561]), "km").data.area.notna().all()
