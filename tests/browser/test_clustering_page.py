"""The k-means explorer in JupyterLab."""

import pytest
from playwright.sync_api import expect

OPEN = """
import mlwidgets as mlw
w = mlw.KMeansExplorer(mlw.datasets.customers().iloc[:, :2], n_clusters=5)
w
"""


@pytest.fixture
def page(lab):
    output = lab.run(OPEN)
    lab.settle()
    return output


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def centre(lab, number):
    """Where a centre is drawn, as fractions of the plot from its top left."""
    x, y = lab.eval("w._state.seen.centres")
    return x[number], 1 - y[number]


def test_pick_rename_and_drag_the_curve(lab, page):
    lab.click_at(page.locator(".mlw-main .mlw-pad"), *centre(lab, 2))
    lab.until("w.selection.index.equals(w.labels.index[w.labels == 2])")
    expect(page.locator(".mlw-cluster").nth(2)).to_contain_class("mlw-chosen")
    page.locator(".mlw-pick").first.click()
    lab.until("w.selection.index.equals(w.labels.index[w.labels == 0])")

    number = lab.eval("w.centers.sum(axis=1).idxmin()")
    page.get_by_label(f"Name of cluster {number}").fill("<thrifty>")
    lab.page.keyboard.press("Enter")
    assert lab.until("w.names") == {str(number): "<thrifty>"}
    expect(page.locator(".mlw-main .mlw-key").nth(number)).to_have_text("<thrifty>")
    press(page, "Profile")
    expect(page.locator(".mlw-heat tbody tr").nth(number)).to_contain_text("<thrifty>")

    lab.drag(page.locator(".mlw-curve .mlw-pad"), (0.38, 0.5), (0.5, 0.5))
    lab.until("w.n_clusters == 6")
    expect(page.locator(".mlw-cluster")).to_have_count(6)
    number = lab.eval("w.centers.sum(axis=1).idxmin()")
    expect(page.get_by_label(f"Name of cluster {number}")).to_have_value("<thrifty>")
    assert lab.eval("w.names") == {str(number): "<thrifty>"}

    page.get_by_label("Quantity on the axis").select_option(label="Inertia")
    expect(page.locator(".mlw-curve .mlw-foot")).to_contain_text("elbow at 5 · dashed: silhouette")


def test_step_drag_a_centre_play_and_adopt(lab, page):
    story = page.locator(".mlw-story")
    press(page, "Step by step")
    expect(story).to_contain_text("Start.")
    lab.exec("run = w.steps()")
    press(page, "Assign")
    expect(story).to_contain_text("Round 1, assign")
    press(page, "Update")
    expect(story).to_contain_text("Round 1, update")
    shown = float(page.locator(".mlw-inertia").inner_text())
    assert lab.eval("run.inertia") == pytest.approx(shown, rel=1e-3)
    press(page, "Back")
    lab.until("run.phase == 'assign'")
    lab.exec("run.reset()")
    expect(story).to_contain_text("Start.")
    lab.settle()

    lab.drag(page.locator(".mlw-main .mlw-pad"), centre(lab, 0), (0.5, 0.05))
    lab.settle()
    assert centre(lab, 0) == pytest.approx((0.5, 0.05), abs=0.01)
    start = lab.eval("run.centers.to_numpy()")
    assert start[0][1] > 90

    press(page, "Play")
    expect(story).to_contain_text("Stopped in round", timeout=60_000)
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    assert lab.eval("run.stop_reason")
    press(page, "Fit the model from this start")
    lab.until("not isinstance(w.init, str)")
    assert lab.eval("w.init")[0] == pytest.approx(start[0])
    assert lab.eval("w.labels.tolist() == run.labels.tolist()")
    expect(page.locator(".mlw-outcome")).to_contain_text("The scores above are this run's")


def test_clusters_show_their_stability_and_whole_descriptions(lab):
    page = lab.run(
        "import mlwidgets as mlw\n"
        "mlw.KMeansExplorer(mlw.datasets.customers().add_prefix('a long name for '), n_clusters=5)"
    )
    expect(page.locator(".mlw-stable").last).to_contain_text("stable", timeout=60_000)
    cut = "a => a.some(e => e.scrollWidth > e.clientWidth || e.scrollHeight > e.clientHeight + 1)"
    assert not page.locator(".mlw-trait").evaluate_all(cut)
