"""The page of a wide table, and of a small window, in JupyterLab."""

from pathlib import Path

from playwright.sync_api import expect

from gallery import audit

TABLES = (Path(__file__).parents[1] / "support" / "wide.py").read_text(encoding="utf-8")


def opened(lab, call):
    lab.exec(TABLES)
    out = lab.run(f"import mlwidgets as mlw\nw = mlw.{call}\nw")
    lab.settle()
    return out.locator(".mlw").first


def press(root, name):
    root.get_by_role("button", name=name, exact=True).click()


def test_features_are_found_and_ticked_and_the_slice_is_one_click_away(lab):
    root = opened(lab, 'RidgeExplorer(prices(), "price", alpha=1)')
    expect(root.locator(".mlw-main")).to_contain_text("90% interval")
    press(root, "keep the top 10")
    lab.until("len(w.features) == 10")
    search, listed = root.get_by_label("Find a feature"), root.locator(".mlw-checks .mlw-check")
    links = root.locator(".mlw-ticks").bounding_box()
    search.press_sequentially("tow")
    expect(listed).to_have_text(["town"])
    expect(search).to_be_focused()
    assert root.locator(".mlw-ticks").bounding_box() == links
    search.press("Escape")
    expect(listed).to_have_count(17)
    press(root, "Tick none")
    expect(root.locator(".mlw-check input:checked")).to_have_count(0)
    root.get_by_role("checkbox", name="area").click()
    lab.until("w.features == ['area']")
    press(root, "Fit")
    expect(root.locator(".mlw-main .mlw-axis-label").first).to_have_text("area")


def test_rows_are_sorted_and_paged_and_the_focus_outlives_a_disabled_button(lab):
    root = opened(lab, 'RidgeExplorer(prices(rows=40), "price", alpha=1)')
    press(root, "Rows")
    drawer = root.locator(".mlw-drawer")
    press(drawer, "price")
    names = drawer.locator("tbody th")
    expect(names.first).to_have_text(str(lab.eval("int(w.data.price.idxmin())")))
    onward = drawer.get_by_label("Next rows")
    for _ in range(3):
        onward.press("Enter")
    expect(onward).to_be_disabled()
    expect(names.last).to_have_text(str(lab.eval("int(w.data.price.idxmax())")))
    expect(drawer.locator(".mlw-pager")).to_be_focused()
    lab.page.keyboard.press("Tab")
    expect(drawer.get_by_label("Previous rows")).to_be_focused()


def test_the_threshold_is_dragged_across_the_classes(lab):
    root = opened(lab, 'explore(sales(), "sold", model="logistic", C=1)')
    lab.drag(root.locator(".mlw-main .mlw-pad"), (0.5, 0.5), (0.264, 0.5))
    lab.until("w.threshold == 0.25")
    lab.theme("dark")
    expect(root.locator(".mlw-main path[style*=mlw-blue]").first).to_have_css(
        "stroke", "rgb(61, 155, 255)"
    )
    assert audit(root, "layout", "access") == []


def test_a_mistake_among_many_classes_selects_its_rows(lab):
    root = opened(lab, 'KNNExplorer(letters(), "letter", n_neighbors=5)')
    root.locator(".mlw-mistake").first.click()
    lab.until("w.selection['letter'].nunique() == 1")
    press(root, "the matrix of 20 classes")
    expect(root.locator(".mlw-drawer .mlw-cell[aria-pressed=true]")).to_have_count(1)
    assert audit(root, "layout") == []


def test_nothing_is_cut_in_a_small_window_after_a_zoom_and_a_pin(lab):
    root = opened(lab, 'KNNExplorer(sales(noise=1), "sold", n_neighbors=5)')
    press(root, "Pin")
    press(root, "Zoom")
    lab.drag(root.locator(".mlw-main .mlw-pad"), (0.2, 0.2), (0.8, 0.8))
    expect(root.get_by_role("button", name="Reset zoom")).to_be_visible()
    for width in (1150, 840, 430):
        lab.width(width)
        assert audit(root, "layout") == []
        assert root.locator(".mlw-title").evaluate("(n) => n.scrollWidth <= n.clientWidth")
        for menu in root.locator(".mlw-axes select").all():
            assert menu.bounding_box()["width"] > 65
        tops = {root.locator(part).bounding_box()["y"] for part in (".mlw-main", ".mlw-curve")}
        assert len(tops) == (1 if width > 800 else 2)


def test_the_curve_is_in_sight_on_a_small_laptop_with_the_file_browser_open(lab):
    root = opened(lab, 'RidgeExplorer(prices(), "price", alpha=1)')
    collapsed = lab.page.evaluate("jupyterapp.shell.leftCollapsed")
    lab.page.evaluate("jupyterapp.shell.activateById('filebrowser')")
    lab.page.set_viewport_size({"width": 1280, "height": 720})
    lab.settle()
    root.evaluate("(node) => node.scrollIntoView({block: 'start'})")
    frame, curve = root.bounding_box(), root.locator(".mlw-curve").bounding_box()
    pad = root.locator(".mlw-main .mlw-pad").bounding_box()
    if collapsed:
        lab.page.evaluate("jupyterapp.shell.collapseLeft()")
    assert frame["width"] < 950
    assert curve["y"] + curve["height"] < 600
    assert pad["y"] + pad["height"] - frame["y"] < 575  # with its ticks, what Lab leaves of 720


def is_whole(part):
    """Whether it needs no scrolling."""
    return part.evaluate("(node) => node.scrollHeight <= node.clientHeight")


def test_the_rail_and_the_tabs_fit_in_600_pixels(lab):
    lab.width(600)
    root = opened(lab, 'RidgeExplorer(prices().assign(id=range(300)), "price", alpha=1)')
    expect(root.locator(".mlw-tab .mlw-count")).to_be_visible()
    assert is_whole(root.locator(".mlw-rail"))
    assert len({tab.bounding_box()["y"] for tab in root.locator(".mlw-tab").all()}) == 1


def test_more_settings_is_in_sight_and_opens_in_sight(lab):
    root = opened(lab, 'RidgeExplorer(prices(), "price", alpha=1)')
    assert is_whole(root.locator(".mlw-rail"))
    root.get_by_text("More settings").click()
    expect(root.locator(".mlw-more > .mlw-control").last).to_be_in_viewport(ratio=0.9)


def test_dragging_the_threshold_moves_nothing_else_in_600_pixels(lab):
    lab.width(600)
    root = opened(lab, 'explore(sales(), "sold", model="logistic", C=1)')
    pad, parts = root.locator(".mlw-main .mlw-pad"), root.locator(".mlw-pad, .mlw-matrix")
    pad.scroll_into_view_if_needed()
    before = [part.bounding_box() for part in parts.all()]
    for start, end in (0.5, 0.01), (0.01, 0.99):
        lab.drag(pad, (start, 0.5), (end, 0.5))
        lab.settle()
        expect(root.locator(".mlw-cut")).to_be_visible()
        assert [part.bounding_box() for part in parts.all()] == before
    assert audit(root, "layout") == []


def test_the_probe_shows_a_long_level_whole_and_keeps_still(lab):
    table = 'prices(noise=0).replace({"Ash": "Month-to-month"})'
    root = opened(lab, f'RidgeExplorer({table}, "price", alpha=1)')
    menu = root.get_by_label("Probe town")
    needed = """(menu) => {
        const [pen, style] = [new OffscreenCanvas(1, 1).getContext("2d"), getComputedStyle(menu)];
        pen.font = `${style.fontSize} ${style.fontFamily}`;
        const padding = parseFloat(style.paddingLeft) + parseFloat(style.paddingRight);
        return pen.measureText(menu.value).width + padding;
    }"""
    widths = set()
    for level in ("birch", "Month-to-month"):
        menu.select_option(level)
        expect(menu).to_have_attribute("title", level)
        widths.add(menu.bounding_box()["width"])
    assert len(widths) == 1 and widths.pop() >= menu.evaluate(needed)


def test_a_leaderboard_keeps_its_names_whole_in_a_split_editor(lab):
    lab.width(430)
    root = opened(lab, 'compare(sales(noise=0), "sold", models=["knn", "logistic"])')
    cut = "(all) => all.filter((each) => each.scrollWidth > each.clientWidth).length"
    expect(root.locator("button.mlw-entry")).to_have_count(2)
    assert root.locator(".mlw-entry .mlw-label").evaluate_all(cut) == 0
