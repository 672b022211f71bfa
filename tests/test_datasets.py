import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import KMeans
from sklearn.linear_model import LinearRegression
from sklearn.metrics import silhouette_score
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, StandardScaler, scale

from mlwidgets import datasets


@pytest.mark.parametrize("name", datasets.SAMPLES)
def test_each_sample_is_complete_repeatable_and_ends_with_its_target(name):
    load, target = datasets.SAMPLES[name]
    table = load()
    assert load is getattr(datasets, name)
    assert target in (None, table.columns[-1])
    assert table.notna().all(axis=None)
    assert table.index.equals(pd.RangeIndex(len(table)))
    pd.testing.assert_frame_equal(table, load())


def test_labels_are_names():
    assert datasets.iris()["species"].iloc[[0, -1]].tolist() == ["setosa", "virginica"]
    counts = datasets.breast_cancer()["diagnosis"].value_counts().to_dict()
    assert counts == {"benign": 357, "malignant": 212}


def test_dating_needs_scaling_and_not_ice_cream():
    X = datasets.dating()
    y = X.pop("liking")
    knn = KNeighborsClassifier(15)
    scaled = make_pipeline(StandardScaler(), knn)
    assert X.shape == (1000, 3)
    assert cross_val_score(scaled, X, y).mean() == pytest.approx(0.95, abs=0.015)
    assert cross_val_score(knn, X, y).mean() == pytest.approx(0.80, abs=0.03)
    assert cross_val_score(knn, X[["ice cream (l)"]], y).mean() < 0.38


def test_houses_curve_mildly_and_are_not_collinear():
    X = pd.get_dummies(datasets.houses(), drop_first=True, dtype=float)
    y = X.pop("price")
    curve = make_pipeline(StandardScaler(), PolynomialFeatures(2), LinearRegression())
    straight, curved = (cross_val_score(m, X, y).mean() for m in (LinearRegression(), curve))
    assert 0.8 < straight < curved - 0.015
    assert np.diag(np.linalg.inv(X.corr())).max() < 2.5


def test_customers_fall_into_five_segments():
    X = scale(datasets.customers())
    labels = {k: KMeans(k, n_init=10, random_state=0).fit_predict(X) for k in range(2, 9)}
    assert max(labels, key=lambda k: silhouette_score(X, labels[k])) == 5


def test_six_houses_give_the_textbook_coefficients():
    X = datasets.six_houses()
    y = X.pop("price")
    assert LinearRegression().fit(X, y).coef_ == pytest.approx([1853.37423313, -21.7791411])
