"""The picture of a clustering, with no browser."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN, AgglomerativeClustering, KMeans
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import mlwidgets as mlw
from explorers import act, error_shown, gesture, stop
from explorers import picture as show

CUSTOMERS, HOUSES = mlw.datasets.customers(), mlw.datasets.houses()
READER = make_column_transformer((OneHotEncoder(), ["district"]), (StandardScaler(), ["area"]))


def preview(w):
    """The first picture, with the fit on all rows held back."""
    stop(w)
    assert show(w).fit.study.is_preview
    return show(w)


def profile(w):
    return act(w, "drawer", "profile").drawers.html


def colours(picture):
    cloud = picture.cloud
    return pd.Series(cloud.groups[cloud.shown], cloud.shown_rows)


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (CUSTOMERS[["age"]], {"n_clusters": 3}),
        (HOUSES[["district"]], {"n_clusters": 3}),
        (HOUSES[["district", "area"]], {"n_clusters": 5, "test": 0.2}),
        (HOUSES.mask(np.eye(600, 6, dtype=bool)), {"n_clusters": 3}),
        (CUSTOMERS, {"n_clusters": 1}),
        (CUSTOMERS, {"n_clusters": 200, "n_init": 1}),
        (CUSTOMERS, {"model": DBSCAN(eps=0.3)}),
        (CUSTOMERS, {"model": DBSCAN(eps=1e-3)}),
        (CUSTOMERS, {"model": AgglomerativeClustering(4)}),
        (CUSTOMERS, {"model": GaussianMixture(4)}),
        (HOUSES, {"model": make_pipeline(READER, KMeans(4))}),
    ],
)
def test_any_clusterer_is_drawn_and_can_be_picked(data, options):
    w = mlw.explore(data, **options)
    picture = show(w)
    assert len(picture.cloud.rows) == len(data)
    assert (colours(picture).groupby(w.labels.to_numpy()).nunique() == 1).all()
    assert ("Step by step" in picture.side) == ("model" not in options)
    assert "all rows" in profile(w)
    act(w, "cluster", int(w.labels.iloc[0]))
    assert w.selection.index.equals(data.index[w.labels == w.labels.iloc[0]])


def test_the_projection_is_scikit_learns():
    w = mlw.KMeansExplorer(CUSTOMERS, n_clusters=5)
    picture, pca = show(w), PCA(2).fit(w.model[:-1].transform(CUSTOMERS))
    assert f"keeps {pca.explained_variance_ratio_.sum():.0%}" in picture.plot.foot
    axes = picture.plot.scene.x_axis, picture.plot.scene.y_axis
    drawn = [axis.value(places) for axis, places in zip(axes, picture.centres, strict=True)]
    np.testing.assert_allclose(np.transpose(drawn), pca.transform(w.model[-1].cluster_centers_))


@pytest.mark.parametrize("model", ["kmeans", GaussianMixture(5, random_state=0)])
def test_cells_are_the_models_slice_through_the_mean(model):
    w = mlw.explore(CUSTOMERS, model=model)
    show(w)
    act(w, "axis", 0, w.features[0])
    picture = show(w)
    scene, found = picture.plot.scene, picture.regions.clusters
    up, across = (np.indices(found.shape).reshape(2, -1).T + 0.5).T / np.c_[list(found.shape)]
    values = scene.x_axis.value(across), scene.y_axis.value(up), CUSTOMERS["age"].mean()
    rows = pd.DataFrame(dict(zip(CUSTOMERS, values, strict=True)))
    np.testing.assert_array_equal(found.ravel(), w.model.predict(rows))
    assert "the others at their mean" in picture.plot.foot


def test_colours_stay_with_their_groups():
    w = mlw.KMeansExplorer(CUSTOMERS, n_clusters=5)
    first, numbers = colours(show(w)), w.labels
    w.random_state = 3
    assert not w.labels.equals(numbers)
    assert colours(show(w)).equals(first)
    for k in (6, 7, 4, 3, 2, 3, 4, 5):
        w.n_clusters = k
        assert colours(show(w)).nunique() == k
    assert colours(show(w)).equals(first)
    w.features = w.features[:2]
    assert (colours(show(w)) == first).mean() > 0.97


def test_colours_and_zoom_survive_another_table():
    w = mlw.KMeansExplorer(CUSTOMERS.iloc[:, :2], n_clusters=5)
    w._change(lambda state: state.looking(zoom=(tuple(w.features), ((0, 150), (-10, 110)))))
    first = colours(show(w))
    other = mlw.KMeansExplorer(CUSTOMERS.iloc[:99:-1, :2], n_clusters=5)
    w._change(lambda state: state.fitting(other._fit))
    picture = show(w)
    assert np.mean(colours(picture).to_numpy() == first.to_numpy()[:99:-1]) > 0.97
    assert picture.plot.scene.x_axis.high == 150


def test_a_large_table_keeps_its_colours_and_says_what_is_sampled():
    X, blob = make_blobs(21_000, 3, centers=6, cluster_std=0.3, random_state=1)
    w = mlw.KMeansExplorer(X, n_clusters=6, n_init=2)
    early = preview(w)
    act(w, "rename", 0, "early")
    assert "once all rows are fitted" in error_shown(w)
    full = act(w, "resume").page.picture
    assert (colours(early) - colours(full)).abs().max() == 0
    assert "sampled rows" in full.side
    assert len(full.cloud.shown) <= 1000
    assert w.scores.loc["silhouette", "train"] > 0.5

    act(w, "rename", int(w.labels[0]), "first")
    w._change(lambda state: replace(state.set(random_state=1), stopped=True, cost=None))
    early = preview(w)
    number = w._fit.preview.predict(w.data.iloc[:1])[0]
    assert f'value="first" placeholder="cluster {number}"' in early.side
    np.testing.assert_array_equal(w.to_frame()["cluster"] == "first", blob == blob[0])


def test_an_undefined_silhouette_is_said_to_be():
    assert "Unavailable" in show(mlw.KMeansExplorer(CUSTOMERS, n_clusters=1)).side


def test_clicking_a_centre_selects_its_rows_and_again_clears_them():
    w = mlw.KMeansExplorer(CUSTOMERS, n_clusters=5)
    x, y = show(w).centres
    gesture(w, "press", x[3], y[3])
    assert w.selection.index.equals(CUSTOMERS.index[w.labels == 3])
    gesture(w, "press", x[3], y[3])
    assert w.selection.empty


@pytest.mark.parametrize("data", [CUSTOMERS, CUSTOMERS.iloc[:, :2], HOUSES])
def test_a_dragged_centre_lands_under_the_pointer(data):
    w = mlw.KMeansExplorer(data, n_clusters=3)
    run = w.steps().finish()
    before = np.transpose(show(w).centres)
    gesture(w, "press", *before[1])
    gesture(w, "drag", 0.2, 0.9)
    before[1] = 0.2, 0.9
    np.testing.assert_allclose(np.transpose(show(w).centres), before)
    assert run.phase == "start"


def test_names_stay_text():
    w = mlw.KMeansExplorer(CUSTOMERS, n_clusters=2, names={0: '"><img src=x>'})
    picture, table = show(w), profile(w)
    for markup in (picture.side, picture.plot.foot, table):
        assert "&lt;img" in markup
        assert "<img" not in markup


def subscribers():
    rng = np.random.default_rng(0)
    online = np.arange(300) % 3 > 0
    extras = {n: np.where(online, rng.choice(["no", "yes"], 300), "no line") for n in "abc"}
    return pd.DataFrame(
        {
            "line": np.where(online, "fibre", "none"),
            **extras,
            "bill": rng.normal(20 + 20 * online, 10),
        }
    )


def test_a_description_says_each_thing_once_and_is_in_the_report(tmp_path):
    w = mlw.KMeansExplorer(subscribers(), n_clusters=2)
    words = w.profile.sort_values("size")["description"].iloc[0]
    assert "line = none" in words
    assert "low bill" in words
    assert "no line" not in words
    w.to_html(tmp_path / "report.html")
    assert words in (tmp_path / "report.html").read_text("utf-8")


def test_a_level_is_not_tinted_as_high_or_low():
    cells = re.findall(
        r'<td [^>]*class="([^"]*)"[^>]*>(?:none|fibre) ',
        profile(mlw.KMeansExplorer(subscribers(), n_clusters=2)),
    )
    assert cells == ["mlw-right mlw-common"] * 2


def test_a_cluster_named_as_another_is_numbered_stays_apart():
    w = mlw.KMeansExplorer(CUSTOMERS, n_clusters=3, names={0: "2"})
    assert set(w.to_frame()["cluster"]) == {"2", "cluster 1", "cluster 2"}
