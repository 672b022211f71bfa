"""Weights in JupyterLab: the question, the picture and the menu."""

from playwright.sync_api import expect

START = """import numpy as np, pandas as pd, mlwidgets as mlw
r = np.random.default_rng(0)
survey = pd.DataFrame({"age": r.integers(18, 80, 300), "wgt": r.lognormal(5, 0.8, 300)})
survey["income"] = 20 + 0.5 * survey.age + r.normal(0, 6, 300)
w = mlw.explore(survey, "income")
w"""


def test_a_survey_weight_is_asked_about_and_taken_back_in_the_menu(lab):
    out = lab.run(START)
    out.get_by_role("button", name="Yes, weigh by it").first.click()
    lab.settle()
    assert lab.eval("[w.sample_weight, w.features]") == ["wgt", ["age"]]
    expect(out).to_contain_text("weighted by wgt")
    expect(out).to_contain_text("sized by weight")
    out.get_by_text("More settings").click()
    out.locator(".mlw-param-sample_weight").get_by_text("none").click()
    lab.settle()
    assert lab.eval("[w.sample_weight, w.features]") == [None, ["age", "wgt"]]
