from playwright.sync_api import expect

CHURN = """
import mlwidgets as mlw, numpy as np, pandas as pd
random = np.random.default_rng(0)
table = pd.DataFrame(random.normal(size=(700, 2)), columns=["calls", "age"])
table["left"] = np.where(table["calls"] + random.normal(0, 0.8, 700) > 1.6, "yes", "no")
w = mlw.explore(table, "left", model="logistic", {})
w
"""


def choose(lab, output, menu, value):
    output.get_by_role("combobox", name=menu, exact=True).select_option(value)
    lab.settle()


def test_the_model_the_metric_and_the_target_are_chosen_on_the_page(lab):
    output = lab.run('import mlwidgets as mlw\nw = mlw.explore(mlw.datasets.houses(), "price")\nw')
    lab.settle()
    expect(output.locator(".mlw-curve")).to_contain_text("training")
    choose(lab, output, "Metric", "mape")
    found = lab.eval("w.scores.loc['mape', 'cv']")
    expect(output.locator(".mlw-chief .mlw-figure-value")).to_contain_text(f"{found:.1%}")
    output.get_by_role("button", name="its logarithm").click()
    lab.settle()
    expect(output.locator(".mlw-equation")).to_contain_text("log(price) =")
    expect(output.locator(".mlw-amount").first).to_contain_text("%")
    choose(lab, output, "Model in use", "least_squares")
    assert lab.eval("[hasattr(w, 'alpha'), w.metric, w.log_target]") == [False, "mape", True]


def test_a_chosen_threshold_is_shown_and_reset(lab):
    output = lab.run(CHURN.format(""))
    lab.settle()
    tile, chosen = output.locator(".mlw-cut"), lab.eval("w.threshold")
    expect(tile).to_contain_text(f"{chosen:g}")
    expect(output.locator(".mlw-verdict")).to_contain_text("the threshold of")
    tile.get_by_role("button", name="reset to 0.5").click()
    lab.until("w.threshold == 0.5")
    tile.get_by_role("button", name="reset", exact=True).click()
    lab.until(f"w.threshold == {chosen}")


def test_costs_are_typed_and_the_threshold_is_dragged_along_their_curve(lab):
    output = lab.run(CHURN.format("costs={'false_positive': 1, 'false_negative': 2}"))
    lab.settle()
    main, before = output.locator(".mlw-main"), lab.eval("w.threshold")
    box = output.locator(".mlw-side").get_by_role("textbox", name="Cost of a false negative")
    box.fill("20")
    box.press("Enter")
    lab.until("w.costs['false_negative'] == 20")
    lab.settle()
    assert lab.eval("w.threshold") < before
    least = lab.eval("w.scores.loc['cost', 'cv']")
    lab.drag(main.locator(".mlw-pad"), (0.2, 0.5), (0.7, 0.5))
    lab.settle()
    assert 0.5 < lab.eval("w.threshold") < 0.8
    assert lab.eval("w.scores.loc['cost', 'cv']") > least

    main.get_by_role("button", name="Gains").click()
    lab.settle()
    expect(main).to_contain_text("Lift")
    lab.click_at(main.locator(".mlw-pad"), 0.5, 0.05)
    lab.until("0.4 < (w.predict(table) == 'yes').mean() < 0.6")


def test_poor_calibration_is_mended_with_one_click(lab):
    output = lab.run(CHURN.format("class_weight='balanced'"))
    output.get_by_role("button", name="ROC", exact=True).click()
    output.get_by_role("button", name="Calibration", exact=True).click()
    lab.settle()
    side = output.locator(".mlw-side")
    side.get_by_role("button", name="Calibrate").click()
    lab.until("w.calibrate == 'sigmoid'")
    lab.settle()
    expect(side).to_contain_text("They can be read as chances")
