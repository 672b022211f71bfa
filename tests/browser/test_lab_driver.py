"""The driver must see what the other browser tests rely on it to see."""

import pytest

from lab import KernelError

FIGURE = """
import bqplot, ipywidgets
scales = {axis: bqplot.LinearScale(min=0, max=1) for axis in "xy"}
point = bqplot.Scatter(x=[0.5], y=[0.5], scales=scales, enable_move=True)
margin = dict(top=0, bottom=0, left=0, right=0)
button = ipywidgets.Button()
button.on_click(lambda _: 1 / 0)
ipywidgets.VBox([bqplot.Figure(marks=[point], fig_margin=margin, padding_y=0), button])
"""


def test_the_mouse_reaches_python(lab):
    output = lab.run(FIGURE)
    output.locator(".dot").wait_for()
    lab.settle()
    lab.drag(output.locator(".bqplot"), (0.5, 0.5), (0.75, 0.25))
    lab.until("point.x[0] != 0.5")
    assert lab.eval("[point.x[0], point.y[0]]") == pytest.approx([0.75, 0.75], abs=0.02)


def test_hidden_errors_are_faults(lab):
    lab.click_at(lab.run(FIGURE).locator(".widget-button"), 0.5, 0.5)
    lab.settle()
    assert "ZeroDivisionError" in "".join(lab.faults())
    lab.run("import warnings; warnings.warn('careful')")
    assert "careful" in "".join(lab.faults())
    with pytest.raises(KernelError, match="NameError"):
        lab.run("missing")


def test_reset_leaves_nothing_behind(lab):
    output = lab.run(FIGURE)
    lab.theme("dark")
    lab.width(600)
    lab.reload()
    assert output.locator(".widget-vbox").bounding_box()["width"] == pytest.approx(600, abs=20)
    assert lab.faults() == []
    lab.reset()
    assert lab.eval("'point' in globals()") is False
    assert lab.page.locator(".bqplot").count() == 0
    assert lab.page.locator("body").get_attribute("data-jp-theme-light") == "true"
