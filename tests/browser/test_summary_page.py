"""A linear model in JupyterLab: an interaction, its summary, an exposure and its formulas."""

from openpyxl import load_workbook
from playwright.sync_api import expect

START = """
import mlwidgets as mlw
houses = mlw.datasets.houses()
w = mlw.LeastSquaresExplorer(houses, "price")
w
"""


def test_a_pair_is_picked_drawn_summarised_and_copied(lab):
    lab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    out = lab.run(START)
    out.locator(".mlw-prediction").wait_for()
    lab.settle()
    picker = out.get_by_label("Feature to cross")
    for label in ("area", "area × district"):
        picker.select_option(label=label)
        lab.settle()
    assert lab.eval("w.interactions == [('area', 'district')]")
    expect(picker).to_have_value("")
    expect(out.locator(".mlw-main")).to_contain_text("district = Harbour")

    out.get_by_role("button", name="Coefficients", exact=True).click()
    lab.settle()
    drawer = out.locator(".mlw-drawer")
    expect(drawer).to_contain_text("450 rows. Classical errors.")
    expect(drawer.locator(".mlw-point")).to_have_count(lab.eval("len(w.coefficients)"))
    drawer.get_by_role("button", name="LaTeX").click()
    expect(drawer.get_by_role("button", name="LaTeX")).to_have_attribute("data-flash", "Copied")
    assert r"area $\times$ district" in lab.page.evaluate("navigator.clipboard.readText()")

    out.get_by_role("button", name="Remove area × district").click()
    lab.settle()
    assert lab.eval("w.interactions") == []


CLAIMS = """import numpy as np, pandas as pd, mlwidgets as mlw
r = np.random.default_rng(0)
policies = pd.DataFrame({"age": r.integers(18, 80, 800), "zone": r.choice(["city", "rural"], 800)})
policies["years"] = r.uniform(0.2, 6, 800).round(1)
rate = np.exp(1 - policies.age / 40 + 0.5 * (policies.zone == "city"))
policies["claims"] = r.poisson(rate * policies.years)
w = mlw.explore(policies, "claims", model="poisson")
w"""


def test_an_exposure_is_chosen_and_the_model_handed_over(lab, tmp_path):
    out = lab.run(CLAIMS)
    lab.settle()
    out.get_by_text("More settings").click()
    out.get_by_label("Exposure").get_by_role("button", name="years").click()
    expect(out.locator(".mlw-main")).to_contain_text("log(claims / years) =")
    expect(out.get_by_label("Metric")).to_have_value("deviance")
    lab.settle()
    before = float(out.locator(".mlw-prediction").inner_text())
    years = out.get_by_label("Probe years")
    years.fill(str(10 * float(years.input_value())))
    years.press("Enter")
    expect(out.locator(".mlw-prediction")).to_contain_text(f"{10 * before:.2f}"[:3])

    out.get_by_role("button", name="Coefficients", exact=True).click()
    out.get_by_role("button", name="Refit on all 800 rows").click()
    expect(out.locator(".mlw-drawer")).to_contain_text("800 rows, per unit of years")
    expect(out.locator(".mlw-drawer")).to_contain_text("rate ratio")
    lab.settle()
    lab.shot(out, tmp_path / "exposure.png")

    out.locator(".mlw-tab", has_text="Save").click()
    out.get_by_label("SQL dialect").select_option("sqlite")
    with lab.page.expect_download() as download:
        out.get_by_role("button", name="SQL").click()
    assert download.value.path().read_text() == lab.eval("w.to_sql('policies', 'sqlite')")
    with lab.page.expect_download() as download:
        out.get_by_role("button", name="Excel").click()
    with download.value.path().open("rb") as file:
        heads = [cell.value for cell in load_workbook(file, read_only=True)["Predict"][1]]
    assert heads[:4] == ["age", "zone", "years", "predicted"]

    out.get_by_label("Model in use").select_option("knn")
    lab.settle()
    out.get_by_role("button", name="SQL").click()
    expect(out.get_by_role("alert")).to_contain_text("The nearest that can is")
    lab.shot(out, tmp_path / "refused.png")
