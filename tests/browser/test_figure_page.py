"""`figure()` in JupyterLab, with marks and tooltips of the user's own."""

from playwright.sync_api import expect

CELL = """import bqplot as bq, mlwidgets as mlw
w = mlw.KNNExplorer(mlw.datasets.dating()[:150], "liking", n_neighbors=5)
w"""
OWN = """fig = w.figure()
for mark in fig.marks:
    if isinstance(mark, bq.Scatter):
        mark.tooltip = bq.Tooltip(fields=["name"], labels=["row"])
scales = {"x": fig.scale_x, "y": fig.scale_y}
fig.marks = [*fig.marks, bq.Label(x=[40000], y=[10], text=["mine"], scales=scales)]
fig"""
DATED = """import mlwidgets as mlw, numpy as np, pandas as pd
days = pd.date_range("2021-03-01", periods=90)
df = pd.DataFrame({"day": days, "shop": list("abc") * 30, "sold": np.arange(90.0) % 7 + 1})
w = mlw.LeastSquaresExplorer(df, "sold", features=["day"], time=False, test=0)
w.figure()"""


def test_a_figure_follows_the_slider_and_keeps_what_the_user_adds(lab):
    page, figure = lab.run(CELL), lab.run(OWN)
    lab.settle()
    expect(figure.locator(".curve")).to_have_count(5)
    before = figure.locator("image").get_attribute("href")
    page.locator(".mlw-param-n_neighbors .mlw-slider").press("ArrowRight")
    expect(figure.locator(".curve")).to_have_count(6)
    expect(figure.locator("image")).not_to_have_attribute("href", before)
    expect(figure.get_by_text("mine")).to_be_visible()
    figure.locator(".dot").first.dispatch_event("mouseover")
    expect(lab.page.get_by_role("row", name="row 2", exact=True)).to_be_attached()


def test_a_figure_changes_its_kind_of_scale(lab):
    figure = lab.run(DATED)
    expect(figure.locator(".dot")).to_have_count(91)
    expect(figure.locator(".tick").first).to_contain_text("Feb")
    lab.exec("w.features = ['shop']")
    expect(figure.locator(".tick").first).to_have_text("a")
    lab.settle()
    first, tick = (figure.locator(name).first.bounding_box() for name in (".dot", ".tick"))
    assert abs(first["x"] - tick["x"]) < figure.bounding_box()["width"] / 8
