"""The regression explorers in JupyterLab."""

import numpy as np
import pytest
from playwright.sync_api import expect

START = """
import mlwidgets as mlw, numpy as np, pandas as pd
from sklearn.ensemble import RandomForestRegressor
houses, six = mlw.datasets.houses(), mlw.datasets.six_houses()
line = six[["area", "price"]]
"""
SCENE = "w._state.seen.plot.scene"


def opened(lab, call):
    out = lab.run(f"{START}w = mlw.{call}\nw")
    out.locator(".mlw-prediction").wait_for()
    lab.settle()
    return out, out.locator(".mlw-main .mlw-pad")


def click(lab, out, name):
    out.get_by_role("button", name=name, exact=True).click()
    lab.settle()


def choose(lab, out, menu, label):
    out.get_by_label(menu, exact=True).select_option(label=label)
    lab.settle()


def enter(lab, box, text):
    box.fill(text)
    box.press("Enter")
    lab.settle()


def place(lab, row):
    """Where a row is drawn, from the top left of the plot."""
    cloud = "w._state.seen.cloud"
    x, y = (lab.eval(f"{cloud}.{v}[{cloud}.rows == {row}]")[0] for v in "xy")
    return x, 1 - y


def strokes(out, colour):
    """How many separate strokes of a colour, such as ``0, 114, 178``, lie in the main picture."""
    return out.locator(".mlw-main .mlw-layers path").evaluate_all(
        """(paths, colour) => paths
            .filter((path) => getComputedStyle(path).stroke === `rgb(${colour})`)
            .flatMap((path) => path.getAttribute("d")?.match(/M[^-]/g) ?? []).length""",
        colour,
    )


def shown_price(out):
    return float(out.locator(".mlw-prediction").inner_text().replace(",", ""))


def test_the_fit_and_the_residuals_draw_training_and_test_rows(lab):
    out, _ = opened(lab, 'LeastSquaresExplorer(houses, "price")')
    main = out.locator(".mlw-main")
    expect(main).to_contain_text("95% prediction")
    choose(lab, out, "x axis", "x: district")
    expect(main.locator("svg .mlw-tick", has_text="Mill End")).to_be_visible()
    for view, label in (
        ("Fit", "price, other features held equal"),
        ("Residuals", "residual (actual − predicted)"),
    ):
        click(lab, out, view)
        expect(main.locator(".mlw-axis-label", has_text=label)).to_be_visible()
        assert (strokes(out, "0, 114, 178"), strokes(out, "230, 159, 0")) == (450, 150)
    expect(main.locator(".mlw-layers path").first).to_have_css("stroke-linecap", "round")


def test_the_tube_follows_its_control(lab):
    out, _ = opened(lab, 'SVRExplorer(houses, "price", C=0.1, test=0)')
    expect(out.locator(".mlw-main")).to_contain_text("the tube has no width")
    enter(lab, out.locator(".mlw-param-epsilon input[type=text]"), "0.5")
    width = 0.5 * lab.eval("houses.price.std(ddof=0)")
    expect(out.locator(".mlw-main")).to_contain_text(f"tube ±{width:,.0f}")
    misses = np.abs(lab.eval("(houses.price - w.predict(houses)).tolist()"))
    assert strokes(out, "213, 94, 0") == np.count_nonzero(misses > 1.001 * width) > 0


def test_coefficients_their_table_and_their_paths(lab):
    out, _ = opened(lab, 'RidgeExplorer(houses, "price", alpha=1, test=0)')
    area, slope = out.locator(".mlw-term .mlw-amount").first, lab.eval("w.coefficients['area']")
    expect(area).to_have_text(f"{slope:,.0f}")
    expect(out.locator(".mlw-equation")).to_contain_text(f"+ {slope:,.0f} × area")
    click(lab, out, "standardised")
    expect(area).to_have_text(f"{slope * lab.eval('houses.area.std(ddof=0)'):,.0f}")
    click(lab, out, "Coefficients")
    expect(out.locator(".mlw-drawer tbody tr")).to_have_count(8)

    choose(lab, out, "Quantity on the curve", "Effects")
    expect(out.locator(".mlw-curve")).to_contain_text("coloured as the bars")
    lab.drag(out.locator(".mlw-curve .mlw-pad"), (0.4, 0.5), (0.8, 0.5))
    lab.settle()
    assert lab.eval("w.alpha") > 100
    assert lab.eval("w.coefficients['area']") < slope / 2


def test_a_typed_probe_is_priced_and_ridge_is_one_click_away(lab):
    out, _ = opened(lab, 'LeastSquaresExplorer(six, "price")')
    enter(lab, out.get_by_label("Probe number, typed"), "7")
    enter(lab, out.get_by_label("Probe area, typed"), "170")
    expect(out.locator(".mlw-prediction")).to_have_text("16,487")
    expect(out.locator(".mlw-share")).to_have_text(["+6,487", "+167"])
    expect(out.locator(".mlw-caution")).to_contain_text("Outside the training data in number")
    out.locator(".mlw-tab", has_text="Notes").click()
    click(lab, out.locator(".mlw-drawers"), "Use ridge")
    expect(out.locator(".mlw-title option:checked")).to_contain_text("Ridge")
    assert lab.eval("w.coefficients['area']") > 0


def test_the_probe_follows_the_pointer_and_the_keys(lab):
    out, pad = opened(lab, 'RidgeExplorer(line, "price", alpha=0.1)')
    lab.drag(pad, (0.5, 0.5), (0.8, 0.5))
    lab.settle()
    area = float(out.get_by_label("Probe area, typed").input_value())
    assert area == pytest.approx(lab.eval(f"{SCENE}.x_axis.value(0.8)"), abs=1)
    price = shown_price(out)
    assert price == round(lab.eval(f"w.intercept + w.coefficients['area'] * {area}"))
    pad.press("ArrowLeft")
    lab.settle()
    assert shown_price(out) < price


def test_dragging_a_row_moves_the_fit_and_can_be_undone(lab):
    out, pad = opened(lab, 'LeastSquaresExplorer(line, "price")')
    equation, ticks = out.locator(".mlw-equation"), out.locator(".mlw-main .mlw-tick")
    before, frame = equation.inner_text(), (ticks.all_text_contents(), pad.bounding_box())
    click(lab, out, "Move")
    lab.drag(pad, place(lab, 0), (0.2, 0.1))
    lab.settle()
    assert place(lab, 0) == pytest.approx((0.2, 0.1), abs=0.01)
    assert (ticks.all_text_contents(), pad.bounding_box()) == frame
    expect(equation).not_to_have_text(before)
    expect(out.locator(".mlw-main")).to_contain_text("moved by hand")
    assert str(lab.eval("w.moved[0]['price']")) in lab.eval("w.to_code()")
    assert lab.eval("line.price[0]") == 7800
    click(lab, out, "Undo")
    expect(equation).to_have_text(before)
    assert lab.eval("w.moved") == {}


def test_selected_rows_are_moved_by_key_excluded_and_reset(lab):
    out, pad = opened(lab, 'LeastSquaresExplorer(line, "price")')
    click(lab, out, "Select")
    lab.click_at(pad, *place(lab, 0))
    click(lab, out, "Move")
    pad.press("ArrowUp")
    assert lab.until("w.moved")["0"]["price"] > 7800

    click(lab, out, "Select")
    lab.drag(pad, (0.7, 0.01), (0.99, 0.5))
    assert lab.until("len(w.selection) == 2 and w.selection.index.tolist()") == [4, 5]
    click(lab, out, "Exclude 2 rows")
    assert lab.eval("w.excluded") == [4, 5]
    assert strokes(out, "0, 114, 178") == 4
    expect(out.locator(".mlw-main")).to_contain_text("hollow: excluded")
    click(lab, out, "Reset")
    assert lab.eval("[w.excluded, w.moved]") == [[], {}]
    assert strokes(out, "0, 114, 178") == 6


def test_hover_and_zoom(lab):
    out, pad = opened(lab, 'RidgeExplorer(line, "price")')
    (x, y), box = place(lab, 1), pad.bounding_box()
    pad.hover(position={"x": x * box["width"], "y": y * box["height"]})
    expect(out.locator(".mlw-tip")).to_contain_text("row 1")
    expect(out.locator(".mlw-tip")).to_contain_text("9000")
    click(lab, out, "Zoom")
    lab.drag(pad, (0.7, 0.01), (0.99, 0.5))
    expect(out.locator(".mlw-main")).to_contain_text("4 rows out of view")
    lab.settle()
    assert strokes(out, "0, 114, 178") == 2
    click(lab, out, "Reset zoom")
    assert strokes(out, "0, 114, 178") == 6


def test_a_forest_is_explained_without_coefficients(lab):
    out, pad = opened(lab, 'Explorer(houses, "price", estimator=RandomForestRegressor(5))')
    expect(out.locator(".mlw-terms")).to_contain_text("What moves the prediction")
    expect(out.locator(".mlw-term").first).to_contain_text("area")
    expect(out.locator(".mlw-tab", has_text="Coefficients")).to_have_count(0)
    click(lab, out, "Predicted")
    dearest = lab.eval("houses.price.argmax()")
    lab.click_at(pad, *place(lab, dearest))
    lab.settle()
    assert shown_price(out) == round(lab.eval(f"w.to_frame().held_out[{dearest}]"))


def test_nothing_overflows_at_600_pixels(lab):
    out, _ = opened(lab, 'SVRExplorer(houses, "price", epsilon=0.2, excluded=[0])')
    lab.width(600)
    for part in out.locator(".mlw-side, .mlw-toolbar, .mlw-stack, .mlw-curve .mlw-head").all():
        assert part.evaluate("(node) => node.scrollWidth - node.clientWidth") <= 1
    assert out.locator(".mlw-side").evaluate("(node) => node.scrollHeight <= node.clientHeight")
