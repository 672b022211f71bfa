import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs

from mlwidgets.models.kmeans.lloyd import first_step, next_step, start_centres

SEVEN = np.array([(1, 10), (1, 11), (1, 12), (3, 20), (3, 23), (3, 21), (3, 25)], dtype=float)


def run(X, centres, tol=1e-4, max_iter=300):
    steps = [first_step(X, centres)]
    while not steps[-1].stop:
        steps.append(next_step(X, steps[-1], tol, max_iter))
    return steps


def assert_same_end(step, model):
    np.testing.assert_array_equal(step.labels, model.labels_)
    np.testing.assert_allclose(step.centres, model.cluster_centers_, atol=1e-9)
    assert step.inertia == pytest.approx(model.inertia_, abs=1e-9)
    assert step.iteration == model.n_iter_


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    rows=st.integers(8, 200),
    columns=st.integers(1, 4),
    k=st.integers(1, 8),
    reach=st.sampled_from([0.1, 1, 10]),
    repeated=st.booleans(),
    tol=st.sampled_from([0, 1e-4, 0.1]),
    max_iter=st.sampled_from([1, 3, 300]),
)
@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
def test_ends_where_kmeans_ends(seed, rows, columns, k, reach, repeated, tol, max_iter):
    rng = np.random.default_rng(seed)
    X = 5 + 3 * rng.normal(size=(rows, columns))
    if repeated:
        X = X[rng.integers(6, size=rows)]
    centres = 5 + 3 * reach * rng.normal(size=(k, columns))
    steps = run(X, centres, tol, max_iter)
    assert_same_end(steps[-1], KMeans(k, init=centres, n_init=1, tol=tol, max_iter=max_iter).fit(X))
    if not repeated:
        assert (np.diff([step.inertia for step in steps[1:]]) <= 1e-9).all()


@pytest.mark.parametrize("how", ["k-means++", "random"])
def test_seeded_start_is_scikit_learns(how):
    X, _ = make_blobs(500, centers=3, random_state=9)
    end = run(X, start_centres(X, 4, how, 9))[-1]
    assert_same_end(end, KMeans(4, init=how, n_init=1, random_state=9).fit(X))


def test_seven_points_half_step_by_half_step():
    steps = run(SEVEN, SEVEN[:2])
    assert [step.phase for step in steps] == ["start", *["assign", "update"] * 2, "assign"]
    assert [step.moved for step in steps] == [0, 7, 0, 2, 0, 0]
    assert steps[0].labels is None
    np.testing.assert_allclose(steps[-1].centres, [[1, 11], [3, 22.25]])
    assert steps[-1].stop == "no row moved"
    assert next_step(SEVEN, steps[-1], 1e-4, 300) is steps[-1]
    with pytest.raises(ValueError, match="read-only"):
        steps[1].centres[0] = 0


def test_other_reasons_to_stop():
    assert run(SEVEN, SEVEN[:2], max_iter=1)[-1].stop == "max_iter"
    assert run(SEVEN, SEVEN[:2], tol=100)[-1].stop == "centres within tol"


def test_an_emptied_cluster_takes_the_farthest_row():
    _, assigned, updated, *_ = run(SEVEN, [[1, 10], [100, 100]])
    assert assigned.emptied == updated.emptied == (1,)
    np.testing.assert_allclose(updated.centres[1], [3, 25])
    assert updated.labels.tolist() == [0, 0, 0, 0, 0, 0, 1]


def test_bad_starts_are_refused():
    with pytest.raises(ValueError, match="n_clusters must be from 1 to 7"):
        start_centres(SEVEN, 8, "random", 0)
    with pytest.raises(ValueError, match="init must be"):
        start_centres(SEVEN, 2, "best", 0)
    with pytest.raises(ValueError, match=r"2 columns; got shape \(1, 3\)"):
        first_step(SEVEN, [[1, 2, 3]])
    with pytest.raises(ValueError, match="finite"):
        first_step(SEVEN, [[1, np.nan]])
