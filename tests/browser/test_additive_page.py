"""The additive model in JupyterLab: its grid, an enlarged curve, its sliders and a direction."""

from playwright.sync_api import expect

from gallery import audit, wait_for_frames

START = """import mlwidgets as mlw
w = mlw.explore(mlw.datasets.houses(), "price", model="additive")
w"""


def test_a_curve_is_enlarged_probed_and_given_a_direction(lab):
    out = lab.run(START)
    lab.settle()
    pad = out.locator(".mlw-main .mlw-pad")
    expect(pad).to_contain_text("district")
    lab.click_at(pad, 0.2, 0.15)
    expect(out.get_by_label("Curve to enlarge")).to_have_value("area")

    area = out.get_by_label("Probe area, typed")
    before = area.input_value()
    lab.drag(pad, (0.3, 0.5), (0.8, 0.5))
    expect(area).not_to_have_value(before)

    out.get_by_role("button", name="only falls").click()
    lab.settle()
    assert lab.eval("w.monotone") == {"area": -1}
    expect(out.locator(".mlw-main")).to_contain_text("more error than free")
    out.get_by_role("button", name="← all curves").click()
    expect(pad).to_contain_text("area · only falls")


def test_smoothness_moves_the_curves_and_the_page_fits(lab):
    out = lab.run(START)
    wait_for_frames(lab)
    # The ticks have their words, and not their places from 0 to 1.
    expect(out.locator(".mlw-curve .mlw-tick").last).to_contain_text("k")
    drawing = out.locator(".mlw-main .mlw-layers")
    before = drawing.inner_html()
    out.locator(".mlw-param-smoothness .mlw-slider").press("End")
    lab.settle()
    assert lab.eval("w.smoothness") == 1000
    assert drawing.inner_html() != before
    for theme, width in (("light", 1150), ("dark", 600)):
        lab.theme(theme)
        lab.width(width)
        assert audit(out.locator(".mlw"), "layout", "access") == []


def test_the_ticks_of_a_long_tail_from_zero_keep_apart(lab):
    out = lab.run(
        "import numpy as np, pandas as pd, mlwidgets as mlw\nr = np.random.default_rng(0)\n"
        "df = pd.DataFrame(r.lognormal(8.5, 1, (600, 9)).round() * (r.random((600, 9)) > 0.3))\n"
        "mlw.explore(df.assign(y=np.log1p(df).sum(axis=1)), 'y', model='additive')"
    )
    lab.settle()
    assert audit(out.locator(".mlw"), "layout") == []
