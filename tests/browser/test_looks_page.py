"""Layout, themes and accessibility of every kind of widget, live and saved."""

import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

import mlwidgets as mlw
from gallery import WIDGETS, audit, cell, drawn_rows
from lab import HEIGHT, watched_page

WIDTHS = (1600, 900, 750, 600)
PAPERS = {"dark": "#16191d", "light": "#fff"}


IN_PLACE = "([root, was]) => audit.marks(root).every((at, i) => Math.abs(at - was[i]) < 0.02)"


def opened(lab, name):
    out = lab.run(cell(name))
    lab.settle()
    return out.locator(".mlw").first


def missed_by_tab(root):
    """The controls that pressing Tab from the first one never reaches."""
    count = len(audit(root, "controls"))
    assert count > 1
    root.evaluate(
        """(root) => {
            window.missed = new Set(audit.controls(root));
            root.addEventListener("focusin", ({ target }) => missed.delete(target));
            [...missed][0].focus();
        }"""
    )
    for _ in range(count + 3):
        root.page.keyboard.press("Tab")
    return root.page.evaluate("[...missed].map((node) => node.outerHTML)")


@pytest.mark.parametrize("name", [name for name in WIDGETS if name != "svr"])
def test_every_width_theme_and_drawer(lab, name):
    root = opened(lab, name)
    places, found = audit(root, "marks"), {"1150": audit(root, "layout")}
    assert places or name == "compare"
    found["Tab"] = missed_by_tab(root)
    for width in WIDTHS:
        lab.width(width)
        lab.page.wait_for_function(IN_PLACE, arg=[root.element_handle(), places])
        assert root.bounding_box()["width"] == pytest.approx(min(width, 1500), abs=20)
        found[f"{width}"] = audit(root, "layout")
    for theme, paper in PAPERS.items():
        lab.theme(theme)
        expect(root).to_have_css("--mlw-paper", paper)
        found[theme] = audit(root, "access")
        for tab in root.locator(".mlw-tab").all():
            tab.click()
            lab.settle()
            expect(tab).to_have_attribute("aria-expanded", "true")
            drawers = root.locator(".mlw-drawers")
            found[f"{theme} {tab.inner_text()}"] = audit(drawers, "layout", "access")
    assert {where: faults for where, faults in found.items() if faults} == {}


def test_the_audit_sees_faults(lab):
    root = opened(lab, "knn")
    root.evaluate(
        """(root) => {
            root.querySelector(".mlw-segments").style.width = "40px";
            root.querySelector(".mlw-tab").style.marginRight = "-40px";
            root.querySelector(".mlw-slider").removeAttribute("aria-label");
            root.querySelector(".mlw-slider").removeAttribute("title");
        }"""
    )
    found = "\n".join(audit(root, "layout", "access"))
    for words in ("is clipped", "overlaps", "is covered", "label:"):
        assert words in found


def test_each_kind_of_control_works_from_the_keyboard(lab):
    root = opened(lab, "knn")
    root.get_by_role("button", name="by distance").press("Enter")
    assert lab.until("w.weights == 'distance'", 5)
    root.get_by_role("button", name="Manhattan").press("Space")
    root.get_by_role("checkbox", name="ice cream").press("Space")
    root.locator(".mlw-param-n_neighbors .mlw-slider").press("Home")
    assert lab.until("(w.p, len(w.features), w.n_neighbors) == (1, 2, 1)", 5)
    root.get_by_text("More settings").press("Enter")
    expect(root.locator(".mlw-more")).to_have_attribute("open", "")
    lab.settle()
    probe = root.get_by_label("Probe flight miles, typed")
    before = float(probe.input_value())
    root.locator(".mlw-main .mlw-pad").press("ArrowRight")
    lab.settle()
    assert float(probe.input_value()) > before
    root.get_by_label("x axis").press("ArrowDown")
    expect(root.locator(".mlw-main .mlw-axis-label").first).to_have_text("gaming time (%)")
    tab = root.get_by_role("button", name="Rows", exact=True)
    tab.press("Enter")
    expect(root.locator(".mlw-drawer")).to_be_visible()
    expect(tab).to_be_focused()


def test_only_saving_reaches_the_notebook(lab):
    root = opened(lab, "knn")
    cells = lab.page.locator(".jp-Notebook .jp-Cell")
    count = cells.count()
    for control in (".mlw-segment", ".mlw-slider", ".mlw-pad"):
        for key in "bbadd":  # add three cells, delete one
            root.locator(control).first.press(key)
    lab.settle()
    assert cells.count() == count
    with lab.page.expect_request(
        lambda request: request.method == "PUT" and ".ipynb" in request.url
    ):
        root.locator(".mlw-slider").first.press("ControlOrMeta+s")
    lab.settle()


@pytest.mark.parametrize("width", [600, 1150, 1600])
def test_classes_are_painted_in_different_shapes(lab, width):
    lab.width(width)
    out = lab.run(
        "import mlwidgets as mlw, pandas as pd\n"
        "places = [(2.5 * n + e, n % 3 + 0.5 + e, f'class {n}') for n in range(7)\n"
        "          for e in (0, 1e-5, 2e-5, 3e-5, 4e-5)]  # tied values would be spread out\n"
        "mlw.KNNExplorer(pd.DataFrame(places, columns=[*'xyc']), 'c', n_neighbors=1, test=0)"
    )
    lab.settle()
    shapes = "(paths) => new Set(paths.map((path) => path.getAttribute('d'))).size"
    assert out.locator(".mlw-main .mlw-foot .mlw-swatch path").evaluate_all(shapes) == 7
    lab.click_at(out.locator(".mlw-main .mlw-pad"), 0.98, 0.02)  # takes the probe out of the way
    pad = out.locator(".mlw-main .mlw-pad")
    lab.page.wait_for_function(
        "(pad) => Math.abs(parseFloat(pad.dataset.size) / pad.offsetWidth - 1) <= 0.1",
        arg=pad.element_handle(),
    )
    lab.settle()
    pixels = np.asarray(Image.open(io.BytesIO(lab.page.screenshot())).convert("RGB")).astype(int)
    painted = []
    for colour, row in {row["colour"]: row for row in drawn_rows(out)}.items():
        x, y = round(row["x"]), round(row["y"])
        wanted = np.array(colour[4:-1].split(","), dtype=int)
        painted.append(abs(pixels[y - 8 : y + 8, x - 8 : x + 8] - wanted).max(axis=2) < 60)
    assert len(painted) == len({mask.tobytes() for mask in painted}) == 7
    assert all(20 < mask.sum() < 80 for mask in painted), [mask.sum() for mask in painted]


@pytest.mark.parametrize("name", ["knn", "ridge", "k-means"])
def test_the_report(browser, tmp_path, name):
    w = eval(WIDGETS[name], {"mlw": mlw})
    w.to_html(tmp_path / "report.html")
    w.close()
    page, faults = watched_page(browser)
    with page.context:
        page.goto((tmp_path / "report.html").as_uri())
        for width in (1150, *WIDTHS):
            page.set_viewport_size({"width": width, "height": HEIGHT})
            faults += audit(page.locator(".mlw"), "layout")
            assert page.evaluate("document.documentElement.scrollWidth") == width
        assert faults + audit(page.locator(".mlw"), "access") == []


def test_the_snapshot_takes_no_room_while_live_and_survives_distrust(lab):
    out = lab.run(cell("knn"))
    lab.settle()
    spare = out.bounding_box()["height"] - out.locator(".mlw").bounding_box()["height"]
    assert spare < 10
    lab.restart()
    lab.reload(trusted=False)
    expect(out).to_contain_text("cross-validated accuracy")
    expect(out).to_contain_text("n_neighbors=9")
    image = out.locator("img")
    assert image.evaluate("(image) => image.naturalWidth") > 900
    lab.width(600)
    assert image.bounding_box()["width"] <= 600
