import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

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
