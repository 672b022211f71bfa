"""The slider and the curve answer from frames, with no word from the kernel."""

import pytest
from playwright.sync_api import expect

from gallery import EXPLORERS, cell, wait_for_frames

PARTS = ".mlw-scores, .mlw-side, .mlw-layers, .mlw-foot, .mlw-axis"
HOLD = """
import pathlib, time
while not pathlib.Path("go").exists():
    time.sleep(0.02)
pathlib.Path("go").unlink()
"""


def shown(out):
    """But for what the kernel adds in the background."""
    return out.locator(PARTS).evaluate_all(
        """(parts) => parts.map((part) => {
            const copy = part.cloneNode(true);
            for (const later of copy.querySelectorAll(".mlw-spots, .mlw-stable")) later.remove();
            return part.matches("svg") ? copy.innerHTML : copy.textContent;
        })"""
    )


def hold_the_kernel(lab):
    request = "(code) => void jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    lab.page.evaluate(request + ".requestExecute({code, silent: true})", HOLD)
    return lambda: (lab.server.root / "go").touch()


@pytest.mark.parametrize("name", ["least squares", "ridge", "svr", "k-means"])
def test_a_frame_is_the_page_that_the_kernel_then_draws(lab, name):
    out, param = lab.run(cell(name).replace("houses()", "houses()[:60]")), EXPLORERS[name][1]
    wait_for_frames(lab)
    before, value, release = shown(out), lab.eval(f"w.{param}"), hold_the_kernel(lab)
    try:
        out.locator(f".mlw-param-{param} .mlw-slider").press("End")
        lab.page.wait_for_timeout(300)
        frame = shown(out)
    finally:
        release()
    lab.settle()
    assert before != frame
    assert frame == shown(out)
    assert lab.eval(f"w.{param}") > value


def test_a_drag_paints_as_it_goes_and_other_changes_void_the_frames(lab):
    out = lab.run(
        "import mlwidgets as mlw\nw = mlw.explore(mlw.datasets.iris()[::3], 'species')\nw"
    )
    wait_for_frames(lab)
    pad, release, seen = out.locator(".mlw-curve .mlw-pad"), hold_the_kernel(lab), []
    try:
        for end in (0.3, 0.6, 0.9):
            lab.drag(pad, (0.1, 0.5), (end, 0.5), steps=3)
            seen.append(out.locator(".mlw-param-n_neighbors .mlw-value").input_value())
            expect(out.locator(".mlw-verdict")).to_contain_text(f"of {seen[-1]} neighbour")
    finally:
        release()
    lab.settle()
    assert len(set(seen)) == 3
    assert lab.eval("w.n_neighbors") == int(seen[-1])

    lab.exec("from dataclasses import replace")
    lab.exec("w._change(lambda s: replace(s.looking(mode='zoom'), stopped=True))")
    expect(out.get_by_role("button", name="Zoom")).to_have_attribute("aria-pressed", "true")
    release = hold_the_kernel(lab)
    try:
        out.locator(".mlw-param-n_neighbors .mlw-slider").press("Home")
        expect(out.get_by_role("button", name="Zoom")).to_have_attribute("aria-pressed", "true")
        expect(out.locator(".mlw-settled, .mlw-state button").first).not_to_have_text(
            "up to date", use_inner_text=True
        )
    finally:
        release()
    expect(out.locator(".mlw-verdict")).to_contain_text("of 1 neighbour")


def test_a_frame_leaves_the_weak_spots_in_sight(lab):
    out = lab.run(
        "import mlwidgets as mlw, numpy as np, pandas as pd\n"
        "a, b, noise = np.random.default_rng(0).normal(size=(3, 400))\n"
        "df = pd.DataFrame({'a': a, 'b': b, 'y': 9 * a + noise * np.where(b > 1, 6, 1)})\n"
        "w = mlw.explore(df, 'y', alpha=1)\nw"
    )
    wait_for_frames(lab)
    out.get_by_text("Where it fails").click()
    wait_for_frames(lab)
    expect(out.locator(".mlw-spot").first).to_be_visible()
    slider = out.locator(".mlw-param-alpha .mlw-slider")
    release = hold_the_kernel(lab)
    try:
        slider.press("ArrowRight")
        expect(out.locator(".mlw-spots.mlw-outdated")).to_be_visible()
    finally:
        release()
    expect(out.locator(".mlw-spots:not(.mlw-outdated)")).to_be_visible()
