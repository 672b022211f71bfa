import threading

import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from mlwidgets.runtime import executor
from mlwidgets.runtime.cores import TEAM_ROWS, pools, threads_for


@pytest.mark.parametrize(
    ("model", "rows", "threads"),
    [
        (HistGradientBoostingRegressor(), 500, 1),
        (HistGradientBoostingRegressor(), TEAM_ROWS, 2),
        (make_pipeline(TransformedTargetRegressor(KNeighborsRegressor())), 500, 2),
    ],
)
def test_a_small_fit_has_one_thread(model, rows, threads):
    def now():
        return {library.num_threads for library in pools("openmp").lib_controllers}

    with pools("openmp").limit(limits=2):
        with threads_for(model, rows):
            assert now() == {threads}
        assert now() == {2}


def test_long_folds_leave_no_core_idle_in_the_last_round(monkeypatch):
    monkeypatch.setattr(executor, "cores", lambda: 2)
    monkeypatch.setattr(executor, "LONG", 0.01)
    first = threading.Barrier(3, timeout=30)
    found = executor.ThreadExecutor().all(lambda _, n: n < 3 and first.wait(), None, range(5))
    assert sorted(found[:3]) == [0, 1, 2]


def test_short_folds_get_one_thread_for_each_core(monkeypatch):
    monkeypatch.setattr(executor, "cores", lambda: 2)
    monkeypatch.setattr(executor, "LONG", 600)
    pairs = threading.Barrier(2, timeout=30)

    def thread(_, fold):
        if fold < 4:
            pairs.wait()
        return threading.get_ident()

    assert len(set(executor.ThreadExecutor().all(thread, None, range(5)))) == 2
