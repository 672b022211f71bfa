"""A forecast in JupyterLab: the offer, the horizon, the question and the list of series."""

from playwright.sync_api import expect

from gallery import audit

START = """import mlwidgets as mlw
w = mlw.explore(mlw.datasets.sales(), "units"{})
w"""


def test_the_split_menu_opens_a_forecast_and_undo_leaves_it(lab):
    out = lab.run(START.format(', time="week"'))
    lab.settle()
    menu = out.locator(".mlw-header select", has=lab.page.locator("option", has_text="the next"))
    menu.select_option(menu.locator("option", has_text="the next").first.get_attribute("value"))
    lab.settle()
    expect(out).to_contain_text("Total of 8 series")
    assert lab.eval("w.horizon") > 1
    out.get_by_role("button", name="Undo").click()
    lab.settle()
    assert lab.eval("w.horizon") is None


def test_the_horizon_the_question_and_one_series(lab):
    out = lab.run(START.format(", horizon=4"))
    lab.settle()
    out.locator(".mlw-param-horizon .mlw-slider").press("ArrowRight")
    lab.settle()
    assert lab.eval("len(w.forecast())") == 8 * 5

    before = lab.eval("w.scores.cv.mae")
    out.get_by_role("button", name="Yes, it is").first.click()
    lab.settle()
    assert lab.eval("w.known") == ["promotion"]
    assert lab.eval("w.scores.cv.mae") < before

    out.get_by_label("Find a series").fill("dock")
    expect(out.locator(".mlw-series .mlw-spot")).to_have_count(2)
    out.locator(".mlw-series .mlw-spot", has_text="Docks").click()
    expect(out.locator(".mlw-main .mlw-toolbar")).to_contain_text("Docks")
    for theme, width in (("light", 1150), ("dark", 600)):
        lab.theme(theme)
        lab.width(width)
        assert audit(out.locator(".mlw"), "layout", "access") == []
