import numpy as np
import pytest

import mlwidgets as mlw
from mlwidgets.views.header import header
from series import panel


def explorer(table, **options):
    return mlw.explore(table, "units", time="date", test=table["date"] >= "2021", **options)


def miss(table, lag):
    earlier = table.groupby("shop")["units"].shift(lag)
    return (table["units"] - earlier)[table["date"] >= "2021"].abs().mean()


def test_a_model_that_loses_to_last_year_is_warned_and_offered_a_forecast(tmp_path):
    w = explorer(table := panel(), model="tree", max_depth=2)
    assert w.scores.loc["mae", "baseline"] == pytest.approx(miss(table, 12))
    assert header(w._fit).tiles[-1].caption == "the same month last year"
    (warning,) = [note for note in w.notes if note.kind == "naive"]
    assert warning.warning and "worse than the same month last year" in warning.text
    w.to_html(tmp_path / "report.html", show_best=True)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "less error" not in report and "guessing the mean" not in report
    assert len(w.set_params(**warning.fix.changes).forecast()) == 36


def test_the_last_value_is_no_later_than_the_model_could_know():
    walks = np.random.default_rng(0).normal(size=(72, 3)).cumsum(axis=0)
    table = panel().assign(units=(walks + np.array([50, 100, 150])).ravel())
    frozen = np.abs(walks[60:] - walks[59]).mean()
    w = explorer(table, metric="mae")
    assert w.scores.loc["mae", "baseline"] == pytest.approx(min(frozen, miss(table, 12)))
    lagged = explorer(table.assign(before=table.groupby("shop")["units"].shift(1)))
    assert lagged.scores.loc["mae", "baseline"] == pytest.approx(miss(table, 1))
    assert header(lagged._fit).tiles[-1].caption == "the last value"


def test_rows_that_are_no_series_or_are_shuffled_keep_the_mean():
    table = panel().assign(x=lambda d: d["units"] + 1e3 * np.sin(d.index))
    for w in explorer(table.drop(columns="shop")), mlw.explore(table, "units", time=False):
        assert header(w._fit).tiles[-1].caption == "always guessing the mean"
