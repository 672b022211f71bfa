"""What a saved notebook shows of a widget."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image

import mlwidgets as mlw
from explorers import drawn
from kernels import talking_kernel
from mlwidgets.views.backends import fonts
from mlwidgets.views.toolkit.palette import rgb
from needs import lacking


def forms(widget):
    return drawn(widget).saved().bundle("saved", "Taken now.", png=True)


@pytest.mark.parametrize("model", ["knn", "ridge", "kmeans"])
def test_every_form_is_of_the_same_tuning(model):
    w = mlw.explore(model=model, random_state=7)
    found = forms(w)
    for form in ("text/html", "text/plain"):
        assert "random_state=7" in found[form] and "Taken now." in found[form]
        assert all(tile.value in found[form] for tile in w._screen.page.header.tiles)
    pixels = np.asarray(Image.open(io.BytesIO(base64.b64decode(found["image/png"]))), dtype=int)
    assert (np.abs(pixels[:480, :620] - rgb(np.array(0))).max(axis=-1) < 90).sum() > 300


def test_a_run_by_hand_is_not_shown_as_the_model():
    w = mlw.explore(model="kmeans", n_clusters=4)
    before = forms(w)
    w.steps("random").forward()
    assert forms(w)["text/html"] == before["text/html"]


def test_cleared_points_are_not_shown():
    sandbox = mlw.Sandbox(n_samples=40)
    assert "image/png" in forms(sandbox)
    sandbox.clear()
    found = forms(sandbox)
    assert "image/png" not in found and "<img" not in found["text/html"]
    assert sandbox.hint in found["text/plain"]


def test_an_update_belongs_to_the_cell_that_displayed_it(tmp_path):
    """VS Code drops one that follows a completion request under that request's name."""
    with talking_kernel(tmp_path) as kernel:
        client = kernel.client
        shown = client.execute("import mlwidgets as mlw\nw = mlw.explore()\nw", allow_stdin=True)
        client.complete("w.n_nei")
        client.execute("w.n_neighbors = 77", allow_stdin=True)
        while True:
            message = client.get_iopub_msg(timeout=120)
            if message["msg_type"] == "update_display_data":
                assert message["parent_header"]["msg_id"] == shown
                if "n_neighbors=77" in message["content"]["data"]["text/plain"]:
                    break
        assert "image/png" in message["content"]["data"]


def still_of(w):
    return drawn(w).saved().bundle("saved", "", png=True)


def test_every_entry_of_the_legend_has_its_mark(tmp_path):
    w = mlw.LeastSquaresExplorer(mlw.datasets.houses(), "price", features=["area"])
    legend = drawn(w).page.main.legend
    assert {"narrow", "wide"} < {caption.sign for caption in legend}
    w.to_svg(tmp_path / "picture.svg")
    drawing = (tmp_path / "picture.svg").read_text("utf-8")
    for caption in legend:
        assert re.search(rf"</g><text[^>]*>{re.escape(caption.text)}<", drawing)


def test_chinese_names_are_written_or_else_there_is_no_png(monkeypatch):
    def painted(name):
        return still_of(mlw.explore(mlw.datasets.iris().rename(columns={"species": name}), name))

    try:
        fonts.font_for("品种", 12)
    except fonts.NoFontError:
        lacking("a Chinese font, such as fonts-wqy-microhei")
    assert painted("品种")["image/png"] != painted("类别")["image/png"]
    monkeypatch.setattr(fonts, "_FILES", ())
    assert set(painted("品种")) == {"text/html", "text/plain"}
    assert "image/png" in painted("species")


def test_marimo_gets_the_report():
    w = mlw.KNNExplorer(mlw.datasets.iris()[::5], "species")
    assert re.match(r'<div><iframe srcdoc="&lt;!doctype html', w._display_().data, re.IGNORECASE)
    assert "Predicting species" in w._display_().data
    board = mlw.compare(mlw.datasets.iris(), "species", models=["tree"])
    assert "tree" in board._display_().index
