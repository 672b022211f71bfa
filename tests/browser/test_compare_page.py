"""The leaderboard in JupyterLab."""

from playwright.sync_api import expect

from mlwidgets.views.toolkit.text import number

SLOW = """
import threading
import mlwidgets as mlw
from sklearn.naive_bayes import GaussianNB
gate = threading.Event()
class Slow(GaussianNB):
    def fit(self, X, y):
        gate.wait(60)
        raise RuntimeError("<b>out of $ and $</b>")
board = mlw.compare(mlw.datasets.iris(), "species", models=["knn", Slow(), "tree"])
board
"""


def test_three_linear_models_side_by_side(lab):
    output = lab.run(
        "import mlwidgets as mlw\n"
        'mlw.compare(mlw.datasets.houses(), "price", models=["least_squares", "ridge", "svr"])'
    )
    lab.settle()
    lab.exec("board = _")
    scores = lab.eval("board.scores.rmse.to_dict()")
    written = [number(value, zeros=True) for value in scores.values()]
    expect(output.locator(".mlw-entry-score b")).to_have_text(written)
    expect(output.locator("button.mlw-entry .mlw-fold")).to_have_count(15)
    expect(output.locator(".mlw-standing")).to_have_count(lab.eval("board.scores.tied.sum()"))

    for name, title in (("svr", "Support vector regression"), ("ridge", "Ridge regression")):
        output.get_by_role("button", name=title).click()
        lab.settle()
        expect(output.locator(".mlw-header .mlw-title option:checked")).to_have_text(title)
        expect(output.locator(".mlw-figure-value").first).to_contain_text(number(scores[name]))
        assert lab.eval(f"board.children[1] is board.explorer({name!r})")
    lab.exec("board.close()")
    expect(output.locator(".mlw")).to_have_count(0)


def test_rows_fill_in_around_a_slow_model_that_fails(lab):
    output = lab.run(SLOW)
    expect(output.get_by_role("status")).to_contain_text("model 2 of 3", timeout=60_000)
    expect(output.locator("button.mlw-entry")).to_have_count(1)
    height = output.locator(".mlw-board").bounding_box()["height"]
    lab.exec("gate.set()")
    lab.settle()
    expect(output.locator("button.mlw-entry")).to_have_count(2)
    expect(output.locator(".mlw-failed")).to_contain_text("<b>out of $ and $</b>")
    assert output.locator(".mlw-board").bounding_box()["height"] == height
