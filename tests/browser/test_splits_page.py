"""The "tested on" menu and the view over time, in JupyterLab."""

from playwright.sync_api import expect

START = """
import mlwidgets as mlw, numpy as np, pandas as pd
steps = np.random.default_rng(0).normal(size=(300, 3))
prices = pd.DataFrame(steps.cumsum(0), columns=["a", "b", "price"])
prices["date"] = pd.date_range("2020", periods=300)
w = mlw.explore(prices.sample(frac=1, random_state=0), "price")
w
"""


def test_the_menu_and_the_note_change_the_split(lab):
    output = lab.run(START)
    lab.settle()
    menu = output.get_by_label("Tested on", exact=True)
    expect(menu.locator("option:checked")).to_have_text("later date")
    honest = lab.eval("w.scores['cv']['r2']")

    menu.select_option(label="a random quarter")
    lab.until("w.time is None")
    assert lab.eval("w.scores['cv']['r2']") > honest

    lab.exec("w.time = 'date'")
    expect(menu.locator("option:checked")).to_have_text("later date")
    lab.exec("w.time = None")
    lab.settle()
    output.locator(".mlw-tab", has_text="Notes").click()
    output.get_by_role("button", name="Shuffle the rows").first.click()
    expect(menu.locator("option:checked")).to_have_text("a random quarter")

    output = lab.run('w = mlw.explore(prices.drop(columns="date"), "price"); w')
    lab.settle()
    expect(output).to_contain_text("Are the rows in time order?")
    output.get_by_role("button", name="Yes, keep their order").first.click()
    lab.until("w.shuffle is False")
    expect(output).not_to_contain_text("Are the rows in time order?")


def test_the_view_over_time_has_dates_and_goes_with_the_order(lab):
    output = lab.run(START)
    lab.settle()
    view = output.get_by_role("button", name="Time", exact=True)
    view.click()
    lab.settle()
    main = output.locator(".mlw-main")
    expect(main).to_contain_text("Jul 2020")
    before = lab.eval("list(w._state.look.probe.values())")
    lab.click_at(main.locator(".mlw-pad"), 0.9, 0.5)
    lab.until(f"list(w._state.look.probe.values()) != {before}")

    lab.exec("w.time = False")
    expect(view).to_have_count(0)
    expect(output.get_by_role("button", name="Fit")).to_have_attribute("aria-pressed", "true")
