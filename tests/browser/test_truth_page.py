"""The page under a double click, a late fit, a second run of its cell and a restart."""

from playwright.sync_api import expect

from gallery import cell

LATE = """
import threading, pandas as pd, mlwidgets as mlw
from sklearn.naive_bayes import GaussianNB
gate = threading.Event()
class Late(GaussianNB):
    def fit(self, X, y):
        assert len(X) < 2000 or gate.wait(60)
        return super().fit(X, y)
w = mlw.Explorer(mlw.Sandbox(n_samples=9000, n_features=3).data, "label", estimator=Late())
w
"""


def test_a_double_click_removes_one_pin(lab):
    out = lab.run(cell("knn"))
    lab.exec("for k in (3, 5, 7): w.set_params(n_neighbors=k).pin()")
    out.get_by_role("button", name="Pinned").click()
    lab.settle()
    out.get_by_role("button", name="Remove").first.hover()
    for count in (1, 2):
        lab.page.mouse.down(click_count=count)
        lab.page.mouse.up(click_count=count)
        lab.settle()
    assert lab.eval("w.pinned.index.tolist()") == ["pin 2", "pin 3", "current"]


def test_the_full_fit_arrives_without_disturbing_a_typist(lab):
    out = lab.run(LATE)
    expect(out.locator(".mlw-badge")).to_be_visible()
    badge, scores = (out.locator(f".mlw-{part}").bounding_box() for part in ("badge", "scores"))
    assert badge["y"] >= scores["y"] + scores["height"] - 1  # It takes no room from them.
    box = out.get_by_label("Probe x3, typed")
    box.fill("1.")
    lab.exec("gate.set()")
    lab.settle()
    expect(out.locator(".mlw-badge")).to_have_count(0)
    lab.page.keyboard.type("25\n")
    assert lab.until("w._state.look.probe") == {"x3": 1.25}


def test_running_the_cell_again_frees_the_old_explorer(lab):
    lab.exec("import weakref; made = []")
    out = lab.run(cell("knn").removesuffix("w") + "made.append(weakref.ref(w))\nw")
    for _ in range(2):
        lab.settle()
        lab.page.evaluate("jupyterapp.commands.execute('notebook:run-cell')")
    lab.settle()
    assert lab.eval("[old() is None for old in made]") == [True, True, False]
    out.locator(".mlw-param-n_neighbors .mlw-slider").press("ArrowRight")
    expect(out.locator(".mlw-verdict")).to_contain_text("of 10 neighbours")


def test_after_a_restart_it_says_that_it_is_disconnected(lab):
    out = lab.run(cell("knn"))
    lab.settle()
    lab.restart()
    expect(out.locator(".mlw-state")).to_contain_text("disconnected")
    expect(out.locator(".mlw-param-n_neighbors .mlw-slider")).to_be_disabled()
    expect(out.locator(".mlw-param-n_neighbors .mlw-value")).to_have_value("9")
