"""Native bqplot figures that follow an explorer."""

import io

import bqplot as bq
import numpy as np
import pandas as pd
import pytest
from PIL import Image

import mlwidgets as mlw
from explorers import act, living
from mlwidgets.views.toolkit.palette import rgb


def mark(figure, label):
    [found] = [each for each in figure.marks if each.labels == [label]]
    return found


@pytest.fixture
def iris():
    df = mlw.datasets.iris()
    w = mlw.KNNExplorer(df.set_axis(df.index + 1000), "species", n_neighbors=5)
    yield w
    w.close()


def test_points_are_the_rows_own_values_without_jitter(iris):
    figure, df = iris.figure(), iris.data
    across, up = (axis.label for axis in figure.axes)
    for species, rows in df.groupby("species"):
        points = mark(figure, species)
        assert type(points) is bq.Scatter
        assert points.scales == {"x": figure.scale_x, "y": figure.scale_y}
        assert points.names.tolist() == rows.index.tolist()
        np.testing.assert_allclose(np.c_[points.x, points.y], rows[[across, up]], rtol=1e-5)
    lines = mark(figure, "neighbours")
    assert len(lines.x) == 5
    assert np.isin(lines.y[:, 1].round(4), df[up]).all()


def test_the_curve_and_the_line_are_the_models():
    df = mlw.datasets.houses()
    w = mlw.RidgeExplorer(df, "price", features=[df.select_dtypes("number").columns[0]], alpha=1)
    picture, curve = w.figure(), w.figure("curve")
    assert isinstance(curve.scale_x, bq.LogScale)
    np.testing.assert_allclose(mark(curve, "error").x, w.sweep().index, rtol=1e-4)
    np.testing.assert_allclose(mark(curve, "error").y, w.sweep()["error"], rtol=1e-4)
    for alpha in (1, 500):
        w.alpha = alpha
        line = mark(picture, "guide")
        expected = w.model.predict(pd.DataFrame({w.features[0]: line.x}))
        np.testing.assert_allclose(line.y, expected, rtol=1e-4)
        assert mark(curve, "dot").x == pytest.approx([alpha], rel=1e-4)


@pytest.mark.parametrize("least", [0, 1])
def test_regions_lie_where_the_model_puts_them_on_a_skewed_axis(least):
    rng = np.random.default_rng(0)
    df = pd.DataFrame({"amount": rng.lognormal(5, 1.5, 300), "age": rng.uniform(20, 60, 300)})
    df.loc[:3, "amount"] *= least
    w = mlw.explore(df.assign(big=df["amount"] > 900), "big", model="tree", features=list(df))
    figure = w.figure()
    scale, image = figure.scale_x, mark(figure, "regions")
    assert isinstance(scale, bq.LogScale if least else bq.LinearScale)
    assert image.x.tolist() == [scale.min, scale.max]
    row = np.asarray(Image.open(io.BytesIO(image.image.value)))[5, :, :3]
    amounts = (np.geomspace if least else np.linspace)(scale.min, scale.max, len(row))
    border = amounts[(row == rgb(np.array(1))).all(axis=1).argmax()]
    assert border == pytest.approx(900, rel=0.1)


def test_the_users_marks_and_styles_outlast_changes_by_python_and_by_the_page(iris):
    figure = iris.figure()
    points, before = mark(figure, "setosa"), mark(figure, "regions").image
    points.tooltip, points.colors = bq.Tooltip(fields=["name"]), ["red"]
    own = bq.Lines(x=[1, 2], y=[1, 2], scales=points.scales)
    figure.marks = [*figure.marks, own]
    iris.n_neighbors = 30
    assert mark(figure, "regions").image is not before
    assert len(mark(figure, "neighbours").x) == 30
    act(iris, "set", "n_neighbors", 9)
    assert len(mark(figure, "neighbours").x) == 9
    assert figure.marks[-1] is own
    assert mark(figure, "setosa") is points
    assert points.colors == ["red"]
    assert points.tooltip is not None


def test_dates_and_levels_take_their_own_axes():
    days = pd.date_range("2021-03-01", periods=90)
    df = pd.DataFrame({"day": days, "shop": list("abc") * 30, "sold": np.arange(90.0) % 7 + 1})
    w = mlw.RidgeExplorer(df, "sold", features=["day", "shop"], time=False, test=0)
    figure = w.figure()
    points = mark(figure, "group 0")
    assert isinstance(figure.scale_x, bq.DateScale)
    assert pd.DatetimeIndex(points.x).round("h").tolist() == days.tolist()
    own = bq.Lines(scales=points.scales)
    figure.marks = [*figure.marks, own]
    w.features = ["shop"]
    assert figure.axes[0].tick_labels == {"0": "a", "1": "b", "2": "c"}
    assert own.scales["x"] is figure.scale_x is figure.axes[0].scale
    assert points.x.round().tolist() == [0, 1, 2] * 30


def test_a_named_view_stays_and_an_unknown_one_is_refused():
    w = mlw.explore(
        mlw.datasets.breast_cancer().iloc[::3, -4:], model="logistic", target="diagnosis"
    )
    roc = w.figure("roc")
    labels = [axis.label for axis in roc.axes]
    act(w, "view", "calibration")
    assert [axis.label for axis in roc.axes] == labels
    assert [axis.label for axis in w.figure().axes] != labels
    with pytest.raises(ValueError, match=r"no view 'residuals'.*roc"):
        w.figure("residuals")
    w.close()


def test_a_closed_figure_is_left_alone_and_closing_the_explorer_frees_the_rest():
    before, _ = living()
    w = mlw.KNNExplorer(mlw.datasets.iris(), "species", n_neighbors=5)
    w.figure("curve")
    w.n_neighbors = 6
    figure = w.figure()
    figure.close()
    w.n_neighbors = 7
    assert len(mark(figure, "neighbours").x) == 6
    w.figure()
    w.close()
    assert living()[0] - before == set()
