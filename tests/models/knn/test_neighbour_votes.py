import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.neighbors import KNeighborsClassifier

from mlwidgets.models.knn import votes as neighbours
from mlwidgets.models.knn.search import nearest
from mlwidgets.models.knn.votes import Votes


@pytest.mark.parametrize("p", [1, 2, 1.5])
@pytest.mark.parametrize(
    ("rows", "columns", "k"),
    [(1, 2, 1), (300, 3, 300), (4100, 8, 60), (9000, 2, 1), (9000, 4, 5000)],
)
def test_search_is_exact(rows, columns, k, p):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns))
    X[::2, 0] += 1e7  # Two groups far apart defeat any centring.
    points = np.vstack([X[:30], X[:40] + rng.normal(size=X[:40].shape)])
    truth = cdist(points, X, "minkowski", p=p)
    blocks = list(nearest(X, points, k, p))
    assert sum(len(distances) for _, distances, _ in blocks) == len(points)
    for block, distances, positions in blocks:
        np.testing.assert_allclose(distances, np.sort(truth[block])[:, :k], rtol=1e-9)
        np.testing.assert_allclose(distances, np.take_along_axis(truth[block], positions, 1), 1e-9)


@pytest.mark.parametrize("p", [1, 2, 3])
@pytest.mark.parametrize(("columns", "classes"), [(2, 2), (6, 3), (3, 100)])
def test_shares_equal_predict_proba(columns, classes, p, monkeypatch):
    monkeypatch.setattr(neighbours, "KEPT_CELLS", 80 * 100)
    rng = np.random.default_rng(1)
    X, y = rng.normal(size=(300, columns)), np.arange(300) % classes
    points = np.tile(X[0], (80, 1))
    points[1:, :2] = rng.normal(size=(79, 2))
    narrow, places = neighbours.without_fixed_columns(X, points, p)
    votes = Votes(narrow, y, classes, places, p, 1000)
    assert votes.most_k == 300
    for weights in ("uniform", "distance"):
        for k in (50, 1, 16, 17, 100, 50, 101, 300):
            model = KNeighborsClassifier(k, weights=weights, p=p, algorithm="kd_tree").fit(X, y)
            shares = votes.shares(k, weights)
            assert shares.dtype == np.float32
            np.testing.assert_allclose(shares, model.predict_proba(points), atol=1e-6)


def test_k_beyond_the_search_is_refused():
    votes = Votes(np.eye(4), np.arange(4), 4, np.eye(4), 2, 2)
    with pytest.raises(ValueError, match="most_k, which is 2; got 3"):
        votes.shares(3, "uniform")
