import re

import pytest
from playwright.sync_api import expect

from gallery import drawn_rows

OPEN = "import mlwidgets as mlw\nw = mlw.explore(n_neighbors=9)\nw"


@pytest.fixture
def out(lab):
    output = lab.run(OPEN)
    lab.settle()
    return output


def regions(out):
    return out.locator(".mlw-main image").first.get_attribute("href")


def assert_scores_match(lab, out):
    lab.settle()
    for column in ("cv", "test"):
        score = lab.eval(f"w.scores.loc['accuracy', '{column}']")
        expect(out.locator(".mlw-scores")).to_contain_text(f"{100 * score:.1f}%")


def test_one_line_on_the_real_file(lab, reference):
    path = str(reference / "datingTestSet2.txt")
    out = lab.run(f"import mlwidgets as mlw\nmlw.explore({path!r}, target=3)")
    lab.settle()
    expect(out.locator(".mlw-header")).to_contain_text("1,000 rows")
    expect(out.locator(".mlw-tested-on")).to_have_attribute("title", "750 train, 250 test")
    assert len(drawn_rows(out)) == 1000
    assert out.locator(".mlw").bounding_box()["height"] < 680
    expect(out.locator("[class^=mlw-saved]")).to_be_hidden()


def test_slider_and_trait_are_in_step(lab, out):
    slider, box = (out.locator(f".mlw-param-n_neighbors .mlw-{n}") for n in ("slider", "value"))
    before, frame = regions(out), out.locator(".mlw-main .mlw-pad").bounding_box()
    for _ in range(3):
        slider.press("ArrowRight")
    assert lab.until("w.n_neighbors == 12")
    assert_scores_match(lab, out)
    assert regions(out) != before
    lab.drag(slider, (0.45, 0.5), (1, 0.5))
    assert lab.until("w.n_neighbors == 200")
    lab.exec("w.n_neighbors = 31")
    expect(box).to_have_value("31")
    expect(out.locator(".mlw-verdict")).to_contain_text("of 31 neighbours")
    assert out.locator(".mlw-main .mlw-pad").bounding_box() == frame


def test_every_control_reaches_python(lab, out):
    for name in ("by distance", "Manhattan", "min-max"):
        out.get_by_role("button", name=name).click()
    out.get_by_role("checkbox", name="ice cream").uncheck()
    out.get_by_label("Test rows, percent").fill("40")
    lab.page.keyboard.press("Enter")
    assert_scores_match(lab, out)
    found = lab.eval("[w.weights, w.p, w.scale, len(w.features), w.test]")
    assert found == ["distance", 1, "minmax", 2, 0.4]
    lab.exec("w.scale = None")
    expect(out.get_by_role("button", name="none")).to_have_attribute("aria-pressed", "true")


def test_a_bad_value_is_shown_and_the_next_recovers(lab, out):
    box = out.locator(".mlw-param-n_neighbors .mlw-value")
    box.fill("5000")
    box.press("Enter")
    expect(out.get_by_role("alert")).to_contain_text("at most 600")
    expect(box).to_have_value("9")
    box.fill("4")
    box.press("Enter")
    expect(out.get_by_role("alert")).to_have_count(0)
    assert lab.until("w.n_neighbors == 4")


def test_probe_is_dragged_and_typed(lab, out):
    lab.drag(out.locator(".mlw-main .mlw-pad"), (0.4, 0.6), (0.85, 0.4))
    lab.settle()
    typed = out.get_by_label(re.compile("Probe .*, typed"))
    row = [float(box.input_value()) for box in typed.all()]
    assert row[0] > 70_000
    expect(out.locator(".mlw-verdict")).to_contain_text(lab.eval(f"w.predict([{row}]).iloc[0]"))
    before = regions(out)
    for box, value in zip(typed.all(), ("5000", "2", "1.6"), strict=True):
        box.fill(value)
        box.press("Enter")
    expect(out.locator(".mlw-verdict")).to_contain_text("smallDoses")
    expect(out.locator(".mlw-main .mlw-foot")).to_contain_text("ice cream (l) held at 1.6")
    assert regions(out) != before


def test_neighbours_with_gaps_and_coarse_axes(lab):
    out = lab.run(
        "import mlwidgets as mlw\ndf = mlw.datasets.dating()\n"
        "df.iloc[::2, 0], df['ice cream (l)'] = None, df['ice cream (l)'].round()\n"
        "mlw.explore(df, 'liking', n_neighbors=60)"
    )
    out.get_by_label("x axis").select_option(label="x: flight miles")
    out.get_by_label("y axis").select_option(label="y: ice cream (l)")
    lab.settle()
    lab.click_at(out.locator(".mlw-main .mlw-pad"), 0.4, 0.43)
    expect(out.locator(".mlw-main .mlw-foot")).to_contain_text("500 rows with gaps not drawn")
    lab.settle()
    assert float(out.get_by_label("Probe ice cream (l), typed").input_value()).is_integer()


def test_dragging_the_curve_sets_k(lab, out):
    pad = out.locator(".mlw-curve .mlw-pad")
    lab.drag(pad, (0.2, 0.5), (0.75, 0.5))
    assert_scores_match(lab, out)
    k = lab.eval("w.n_neighbors")
    assert 45 < k < 65
    pad.press("ArrowLeft")
    expect(out.locator(".mlw-param-n_neighbors .mlw-value")).to_have_value(str(k - 1))


def test_a_matrix_cell_selects_its_rows(lab, out):
    cell = out.locator(".mlw-cell.mlw-wrong").first
    count, true, guess = re.match(
        r"(\d+) of (\w+) predicted as (\w+)", cell.get_attribute("title")
    ).groups()
    cell.click()
    expect(cell).to_have_attribute("aria-pressed", "true")
    chosen = lab.eval(
        "w.to_frame().loc[w.selection.index, ['liking', 'predicted', 'split']].values"
    )
    assert chosen == [[true, guess, "test"]] * int(count)
    out.get_by_role("button", name="Rows").click()
    expect(out.locator(".mlw-drawer tbody tr")).to_have_count(min(int(count), 10))


def test_select_zoom_hover_and_axes(lab, out):
    pad, before = out.locator(".mlw-main .mlw-pad"), regions(out)
    out.get_by_role("button", name="Select").click()
    lab.settle()
    lab.drag(pad, (0.7, 0.01), (1, 1))
    lab.until("len(w.selection)")
    assert lab.eval("len(w.selection) == (w.data.iloc[:, 0] >= w.selection.iloc[:, 0].min()).sum()")

    out.get_by_role("button", name="Zoom").click()
    lab.settle()
    lab.drag(pad, (0.3, 0.5), (0.5, 0.8))
    lab.settle()
    assert regions(out) != before
    expect(out.locator(".mlw-main .mlw-axis").first).to_contain_text("30k")
    dot = drawn_rows(out)[0]
    lab.page.mouse.move(dot["x"], dot["y"])
    row = int(out.get_by_role("tooltip").locator("b").inner_text().split()[1])
    expect(out.get_by_role("tooltip")).to_contain_text(lab.eval(f"w.data.loc[{row}, 'liking']"))
    out.get_by_role("button", name="Reset zoom").click()
    lab.settle()
    assert regions(out) == before

    out.get_by_label("y axis").select_option(label="y: ice cream (l)")
    expect(out.locator(".mlw-main .mlw-axis-label").last).to_have_text("ice cream (l)")


def test_copy_buttons_and_columns_drawer(lab, out):
    lab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    button = out.get_by_role("button", name="Copy code")
    button.click()
    expect(button).to_have_attribute("data-flash", "Copied")
    copied = lab.page.evaluate("navigator.clipboard.readText()")
    assert copied.endswith(lab.eval("w.to_code('mlw.datasets.dating()')"))
    out.get_by_role("button", name="Code", exact=True).click()
    out.get_by_role("button", name="Copy call").click()
    expect(out.get_by_role("button", name="Copy call")).to_have_attribute("data-flash", "Copied")
    assert lab.page.evaluate(
        "navigator.clipboard.readText()"
    ) == "import mlwidgets as mlw\n\n" + lab.eval("repr(w)")

    out.get_by_role("button", name="Columns").click()
    out.locator(".mlw-first-look").get_by_role("button", name="ice cream").click()
    expect(out.locator(".mlw-main .mlw-axis-label").first).to_contain_text("ice cream")
    out.get_by_label("Role of flight miles").select_option(label="left out")
    assert lab.until("w.features == ['gaming time (%)', 'ice cream (l)']")
    out.get_by_label("Type of ice cream").select_option(label="category")
    assert lab.until("w.types == {'ice cream (l)': 'category'}")


def test_pinning(lab, out):
    out.get_by_role("button", name="Pin", exact=True).click()
    out.get_by_role("button", name="none").click()
    expect(out.locator(".mlw-scores")).to_contain_text("worse than pinned")
    out.get_by_role("button", name="Pinned").click()
    out.get_by_role("button", name="Go back").click()
    expect(out.locator(".mlw-scores")).to_contain_text("same as pinned")
    assert lab.eval("w.scale") == "standard"


@pytest.mark.parametrize(
    ("label", "start"),
    [
        ("PNG", b"\x89PNG"),
        ("SVG", b"<svg"),
        ("CSV", b'\xef\xbb\xbf"flight'),
        ("HTML", b"<!doctype"),
    ],
)
def test_downloads(lab, out, label, start):
    out.get_by_role("button", name="Save").click()
    with lab.page.expect_download() as download:
        out.get_by_role("button", name=label).click()
    content = download.value.path().read_bytes()
    assert content.startswith(start)
    assert len(content) > 20_000


def test_two_cells_and_a_reload(lab, out):
    again = lab.run("w")
    lab.settle()
    again.locator(".mlw-param-n_neighbors .mlw-slider").press("ArrowRight")
    expect(out.locator(".mlw-param-n_neighbors .mlw-value")).to_have_value("10")
    lab.reload()
    out.locator(".mlw-param-n_neighbors .mlw-slider").press("ArrowRight")
    expect(again.locator(".mlw-param-n_neighbors .mlw-value")).to_have_value("11")
    assert_scores_match(lab, again)
    assert len(drawn_rows(again)) == 1000


def test_parts_in_ones_own_layout(lab):
    out = lab.run(
        "import ipywidgets as ipw, mlwidgets as mlw\n"
        "w, other = mlw.explore(controls=['scale']), mlw.explore(controls=['weights'])\n"
        "slider = ipw.IntSlider(min=1, max=50)\n"
        "ipw.link((w, 'n_neighbors'), (slider, 'value'))\n"
        "ipw.VBox([slider, w.parts.scores, ipw.HBox([w.parts.controls, w.parts.main]), other])"
    )
    lab.settle()
    assert out.locator(".mlw-control").count() == 2
    assert len(drawn_rows(out)) == 2 * 1000
    expect(out.locator(".mlw .mlw-param-weights")).to_be_visible()
    before, k = regions(out), lab.eval("w.n_neighbors")
    out.locator(".noUi-handle").press("ArrowRight")
    assert lab.until(f"w.n_neighbors == {k + 1}")
    lab.settle()
    assert regions(out) != before


def test_an_interrupt_during_a_fit_leaves_a_usable_widget(lab):
    out = lab.run(
        "import time, mlwidgets as mlw\n"
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Slow(GaussianNB):\n"
        "    seconds = 0\n"
        "    def fit(self, X, y):\n"
        "        time.sleep(Slow.seconds * (len(X) > 500))\n"
        "        return super().fit(X, y)\n"
        "w = mlw.explore(model=Slow())\nw"
    )
    lab.settle()
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    lab.page.evaluate(f"setTimeout(() => {kernel}.interrupt(), 1500)")
    lab.exec(
        "Slow.seconds = 2\nw.scale = None\n"
        "try:\n    w.scores\nexcept KeyboardInterrupt:\n    interrupted, Slow.seconds = True, 0"
    )
    assert lab.eval("interrupted")
    assert_scores_match(lab, out)
    out.get_by_role("button", name="min-max").click()
    assert lab.until("w.scale == 'minmax'")
    assert_scores_match(lab, out)


def test_with_no_kernel_the_notebook_shows_the_last_settings(lab, out):
    out.locator(".mlw-param-n_neighbors .mlw-slider").press("ArrowRight")
    assert_scores_match(lab, out)
    score = f"{100 * lab.eval('''w.scores.loc['accuracy', 'cv']'''):.1f}%"
    lab.restart()
    lab.reload()
    saved = out.locator("[class^=mlw-saved]")
    expect(saved).to_be_visible()
    expect(saved).to_contain_text("n_neighbors=10")
    expect(saved).to_contain_text(score)
    assert saved.locator("img").evaluate("(image) => image.naturalWidth") > 900
    # The widget manager's complaint about the dead widget is the only one allowed.
    assert all("model not found" in fault for fault in lab.faults())
