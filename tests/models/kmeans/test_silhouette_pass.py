import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.metrics import silhouette_samples

from mlwidgets.models.kmeans import silhouette
from mlwidgets.models.kmeans.silhouette import silhouettes


def truth(X, labels):
    return silhouette_samples(cdist(X, X), labels, metric="precomputed")


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 10**6),
    rows=st.sampled_from([12, 321, 700]),
    columns=st.sampled_from([1, 3, 40]),
    gap=st.sampled_from([0, 10, 500, 1e4, 1e9]),
    offset=st.sampled_from([0, 1e9]),
    unit=st.sampled_from([1e-30, 1, 1e30]),
    duplicates=st.booleans(),
)
def test_values_equal_scikit_learns(seed, rows, columns, gap, offset, unit, duplicates):
    rng = np.random.default_rng(seed)
    group, part = rng.integers(3, size=(2, rows))
    spread = part[:, None] * rng.random(columns) if duplicates else rng.normal(size=(rows, columns))
    X = (spread + gap * group[:, None] + offset) * unit
    labelings = [group, 10 * group + part, rng.integers(rows // rng.choice([2, 6]), size=rows)]
    result = silhouettes(X, labelings, 0)
    expected = np.array([truth(X, labels) for labels in labelings])
    np.testing.assert_allclose(result.values, expected, atol=1e-4)
    np.testing.assert_allclose(result.means, expected.mean(axis=1), atol=1e-4)
    assert not result.sampled


def test_noise_is_left_out_and_undefined_is_nan():
    X = np.random.default_rng(0).normal(size=(40, 2))
    noisy = np.arange(40) % 4 - 1
    undefined = [np.zeros(40, int), np.arange(40), np.full(40, -1), np.minimum(noisy, 0)]
    result = silhouettes(X, [*undefined, noisy], 0)
    assert np.isnan(result.means[:4]).all() and np.isnan(result.values[:4]).all()
    assert np.isnan(result.values[4, noisy < 0]).all()
    expected = truth(X[noisy >= 0], noisy[noisy >= 0])
    np.testing.assert_allclose(result.values[4, noisy >= 0], expected, atol=1e-6)
    assert result.means[4] == pytest.approx(expected.mean(), abs=1e-6)


def test_identical_rows_score_zero():
    assert silhouettes(np.ones((6, 2)), [np.arange(6) % 2], 0).means.tolist() == [0]


def test_large_tables_are_sampled_by_seed(monkeypatch):
    monkeypatch.setattr(silhouette, "EXACT_ROWS", 100)
    X = np.random.default_rng(0).normal(size=(300, 2))
    labels = (X[:, 0] > 0).astype(int)
    first, again, other = (silhouettes(X, [labels], seed) for seed in (1, 1, 2))
    assert first.sampled and len(set(first.rows)) == 100
    assert first.rows.tolist() == again.rows.tolist() != other.rows.tolist()
    np.testing.assert_allclose(first.values[0], truth(X[first.rows], labels[first.rows]), atol=1e-6)
    assert not silhouettes(X[:100], [labels[:100]], 1).sampled


def test_memory_is_far_below_all_distances():
    X = np.random.default_rng(0).normal(size=(6000, 4))
    tracemalloc.start()
    silhouettes(X, [np.arange(6000) % k for k in (2, 5, 9)], 0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6000**2 * 8 / 30
