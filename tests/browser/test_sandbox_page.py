"""Drawing in the sandbox, in JupyterLab."""

import numpy as np
import pytest
from playwright.sync_api import expect

PICTURE = ".mlw-main .mlw-pad"
PAGE = ".mlw-page .mlw-pad"


def opened(lab, arguments=""):
    output = lab.run(f"import mlwidgets as mlw\nplay = mlw.Sandbox({arguments})\nplay")
    lab.settle()
    return output


def press(lab, output, name):
    output.locator(".mlw-sandbar").get_by_role("button", name=name, exact=True).click()
    lab.settle()


def choose(lab, output, menu, value):
    output.get_by_label(menu, exact=True).select_option(value)
    lab.settle()


def stroke(lab, pad, start, end):
    lab.drag(pad, start, end)
    lab.settle()


def points(lab):
    return np.array(lab.eval("play.data.to_numpy()"))


def test_draw_from_a_blank_page_then_drag_erase_undo_and_clear(lab):
    output = opened(lab, '"blank"')
    page, picture = output.locator(PAGE), output.locator(PICTURE)
    lab.click_at(page, 0.25, 0.25)
    lab.settle()
    assert points(lab).tolist() == [pytest.approx([-5, 5, 0], abs=0.1)]
    stroke(lab, page, (0.5, 0.2), (0.9, 0.2))
    expect(output.locator(".mlw-need")).to_contain_text("Pick another colour")
    place, first = page.bounding_box(), len(points(lab))

    # The model takes the page's place while the button is still down.
    press(lab, output, "Draw class 2")
    left, low, width = place["x"], place["y"] + 0.8 * place["height"], place["width"]
    lab.page.mouse.move(left + 0.1 * width, low)
    lab.page.mouse.down()
    lab.page.mouse.move(left + 0.3 * width, low, steps=4)
    expect(picture).to_be_visible(timeout=30_000)
    lab.page.mouse.move(left + 0.9 * width, low, steps=8)
    lab.page.mouse.up()
    lab.settle()
    drawn = points(lab)
    assert set(drawn[first:, 2]) == {2}
    assert drawn[first:, 0].max() > 7
    assert picture.bounding_box() == pytest.approx(place, abs=1)
    expect(page).to_be_hidden()
    expect(output.locator(".mlw-header")).to_contain_text(f"{len(drawn)} rows")
    expect(output.locator(".mlw-drop")).to_have_count(0)

    press(lab, output, "Move")
    stroke(lab, picture, (0.25, 0.25), (0.1, 0.5))
    moved = points(lab)
    assert moved[0] == pytest.approx([-8, 0, 0], abs=0.1)
    np.testing.assert_array_equal(moved[1:], drawn[1:])

    press(lab, output, "Erase")
    stroke(lab, picture, (0.4, 0.8), (0.6, 0.8))
    left_over = len(points(lab))
    assert left_over <= len(drawn) - 5
    expect(output.locator(".mlw-header")).to_contain_text(f"{left_over} rows")

    for state in (moved, drawn):
        press(lab, output, "Undo")
        np.testing.assert_array_equal(points(lab), state)
    press(lab, output, "Clear")
    assert lab.eval("len(play.data) == 0 and play.explorer is None")
    expect(page).to_be_visible()
    expect(picture).to_be_hidden()


def test_the_generators_controls_and_traits_keep_in_step(lab):
    output = opened(lab, "n_samples=80")
    assert output.locator(".mlw-sandbox").bounding_box()["height"] < 730
    lab.exec("first = play.explorer; first.n_neighbors = 7")
    bar = output.locator(".mlw-sandbar")
    bar.locator(".mlw-param-centers .mlw-slider").press("ArrowRight")
    lab.settle()
    bar.get_by_text("each").click()
    bar.get_by_label("Spread of blob 3, typed").fill("2.5")
    lab.page.keyboard.press("Enter")
    lab.settle()
    assert lab.eval("[play.centers, play.cluster_std]") == [4, [1, 1, 1, 2.5]]
    expect(output.locator(".mlw-main .mlw-key")).to_have_count(4)

    choose(lab, output, "Data", "Moons")
    expect(output.locator(".mlw-main .mlw-key")).to_have_count(2)
    assert lab.eval("[play.generator, play.explorer is first, first.n_neighbors]") == [
        "moons",
        True,
        7,
    ]
    lab.exec("play.noise = 0.4")
    expect(bar.locator(".mlw-param-noise .mlw-value")).to_have_value("0.4")
    bar.locator(".mlw-param-noise .mlw-value").fill("-1")
    lab.page.keyboard.press("Enter")
    expect(bar.get_by_role("alert")).to_contain_text("noise must be at least 0")
    assert lab.eval("play.noise") == 0.4


def test_switching_the_algorithm_keeps_the_points_and_the_brush(lab):
    output = opened(lab, "n_samples=80")
    press(lab, output, "Draw class 1")
    for model, title in [("kmeans", "k-means"), ("ridge", "→ x2"), ("tree", "→ label")]:
        before = points(lab)
        choose(lab, output, "Model", model)
        expect(output.locator(".mlw-header")).to_contain_text(title)
        assert lab.eval("play.model") == model
        np.testing.assert_array_equal(points(lab), before)
        stroke(lab, output.locator(PICTURE), (0.1, 0.1), (0.3, 0.1))
        count = len(points(lab))
        assert count > len(before) + 4
        expect(output.locator(".mlw-header")).to_contain_text(f"{count} rows")
    assert lab.eval("repr(play.explorer)").startswith("mlw.Explorer(play.data,")
