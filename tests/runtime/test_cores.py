import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline

from mlwidgets.runtime import cores, executor
from mlwidgets.runtime.cores import MULTITHREADED_ROWS, claimed, one_core, pools, threads_for


class Library:
    """Stands in for a native library and its controller. It has eight threads unless limited."""

    def __init__(self, api, per_thread):
        self.user_api, self.lib_controllers = api, [self]
        self.store = threading.local() if per_thread else SimpleNamespace()

    @property
    def num_threads(self):
        return getattr(self.store, "count", 8)

    def set_num_threads(self, count):
        self.store.count = count

    @contextmanager
    def limit(self, limits=None):
        before = self.num_threads
        self.set_num_threads(limits or before)
        yield
        self.set_num_threads(before)


@pytest.fixture(params=[(False, True), (True, True), (False, False)], ids=["pip", "conda", "win"])
def libraries(request, monkeypatch):
    """BLAS and OpenMP, of which the user has asked for three threads."""
    by_api = dict(zip(cores.APIS, map(Library, cores.APIS, request.param), strict=True))
    for name, fresh in {"_claims": cores.Counter(), "_usual": {}, "_idle": False}.items():
        monkeypatch.setattr(cores, name, fresh)
    monkeypatch.setattr(cores, "pools", by_api.get)
    for library in by_api.values():
        library.set_num_threads(3)
    return list(by_api.values())


@pytest.fixture
def background():
    """Calls a function on a thread like the scheduler's."""

    def rename():
        threading.current_thread().name = cores.THREAD_NAME

    with ThreadPoolExecutor(1, initializer=rename) as pool:
        yield lambda function, *arguments: pool.submit(function, *arguments).result()


def counts(libraries):
    return {library.num_threads for library in libraries}


@pytest.mark.parametrize("user_enters_first", [False, True])
@pytest.mark.parametrize("user_leaves_first", [False, True])
def test_overlapping_limits_come_back(libraries, background, user_enters_first, user_leaves_first):
    before, users, ours = background(counts, libraries), one_core(), one_core()
    enter = [lambda: background(ours.__enter__), users.__enter__]
    leave = [lambda: background(ours.__exit__, *[None] * 3), lambda: users.__exit__(*[None] * 3)]
    for step in enter[::-1] if user_enters_first else enter:
        step()
    assert counts(libraries) == background(counts, libraries) == {1}
    for step in leave[::-1] if user_leaves_first else leave:
        step()
        assert counts(libraries) == {3} or not user_leaves_first
    assert (counts(libraries), background(counts, libraries)) == ({3}, before)


def test_a_cell_that_starts_has_all_its_threads(libraries, background):
    cores.set_idle(True)
    background((block := one_core()).__enter__)
    assert background(counts, libraries) == {1}
    cores.set_idle(False)
    assert counts(libraries) == {3}
    for library in libraries:
        library.set_num_threads(5)
    cores.set_idle(True)
    background(block.__exit__, None, None, None)
    assert counts(libraries) == {5}


def test_limits_that_two_fits_leave_behind_are_lifted(libraries, background):
    with claimed():
        for library in libraries:
            first, second = library.limit(1), library.limit(1)
            first.__enter__()
            background(second.__enter__)
            first.__exit__(None, None, None)
            background(second.__exit__, None, None, None)
    assert counts(libraries) == {3}


def test_the_users_own_limit_of_one_stays(libraries):
    for library in libraries:
        library.set_num_threads(1)
    executor.ThreadExecutor().all(lambda *_: None, None, range(4))
    with one_core():
        pass
    assert counts(libraries) == {1}


@pytest.mark.parametrize(
    ("model", "rows", "threads"),
    [
        (HistGradientBoostingRegressor(), 500, 1),
        (HistGradientBoostingRegressor(), MULTITHREADED_ROWS, 2),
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
