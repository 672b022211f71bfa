"""VS Code's widget manager, loading the nbextensions bundles, in a stand-in for its page."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from gallery import audit, cell, node_file, wait_for_rows
from lab import HOST, TIMEOUT, Server, watched_page

PATIENT = {"timeout": TIMEOUT * 1000}
PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><link rel="icon" href="data:,">
<style>body { background: var(--vscode-editor-background); color: var(--vscode-editor-foreground) }
.cell-output-ipywidget-background { background: white !important }
table, th, tr { text-align: right } th, td { padding: 4px 8px }
thead, tr:nth-child(even) { background: #8888 }</style>
<script src="require.js"></script><script type="module" src="vscode.js"></script>"""


@pytest.fixture(scope="module")
def opened(browser):
    manager = node_file("@vscode/jupyter-ipywidgets8/dist/ipywidgets.js")
    options = [
        "--bundle",
        "--format=esm",
        "--external:./ipywidgets.js",
        "--define:define=undefined",
    ]
    command = [node_file(".bin/esbuild"), Path(__file__).with_name("vscode.js"), *options]
    with Server() as server:
        subprocess.run([*command, f"--outdir={server.root}"], check=True, capture_output=True)
        for path in (manager, node_file("requirejs/require.js")):
            shutil.copy(path, server.root)
        shutil.copytree(
            Path(sys.prefix, "share/jupyter/nbextensions"), server.root / "nbextensions"
        )
        (server.root / "vscode.html").write_text(PAGE)
        page, faults = watched_page(browser, permissions=["clipboard-read", "clipboard-write"])
        with page.context:
            page.goto(f"http://{HOST}:{server.port}/static/vscode.html?token={server.token}")
            page.evaluate("vscode.theme('light')")
            run(page, cell("knn"))
            wait_for_rows(page, 1000)
            yield page, faults


@pytest.fixture
def page(opened):
    page, faults = opened
    yield page
    taken, faults[:] = faults[:], []
    assert taken == []


def run(page, code):
    late = f"new Promise((_, fail) => setTimeout(fail, {TIMEOUT * 1000}, 'No answer.'))"
    return page.evaluate(f"(code) => Promise.race([vscode.run(code), {late}])", code)


def test_the_explorer_is_live_and_uses_no_output_widget(page):
    run(page, "w.n_neighbors = 20")
    expect(page.locator(".mlw-verdict")).to_contain_text("of 20 neighbours")
    image = page.locator(".mlw-main image").first
    before = image.get_attribute("href")
    page.locator(".mlw-param-n_neighbors .mlw-slider").press("ArrowRight")
    expect(page.locator(".mlw-verdict")).to_contain_text("of 21 neighbours")
    expect(image).not_to_have_attribute("href", before)
    expect(page.locator("[class^=mlw-saved]")).to_be_hidden()
    assert run(page, "w.n_neighbors") == "21"
    assert (
        run(page, "import ipywidgets\n'OutputModel' in str(ipywidgets.Widget.get_manager_state())")
        == "False"
    )


@pytest.mark.parametrize("kind", ["dark", "high-contrast", "high-contrast-light", "light"])
def test_themes(page, kind):
    page.evaluate("(kind) => vscode.theme(kind)", kind)
    paper, ink = page.evaluate(
        "['backgroundColor', 'color'].map((name) => getComputedStyle(document.body)[name])"
    )
    wrapper = page.locator(".cell-output-ipywidget-background")
    expect(wrapper).to_have_css("background-color", "rgba(0, 0, 0, 0)")
    expect(page.locator(".mlw-frame")).to_have_css("background-color", paper)
    expect(page.locator(".mlw-main .mlw-axis-label").first).to_have_css("fill", ink)
    assert audit(page.locator(".mlw"), "layout", "access") == []


def test_the_editors_own_style_for_tables_is_kept_out(page):
    for row in page.locator(".mlw-side :is(thead, tr):visible").all():
        expect(row).to_have_css("background-color", "rgba(0, 0, 0, 0)")
        expect(row).not_to_have_css("text-align", "right")
    assert row.inner_text().split()[0] == "smallDoses"


def test_keys_stay_in_the_widget(page):
    page.evaluate("vscode.escaped = []")
    for control in (".mlw-slider", ".mlw-value", ".mlw-pad", ".mlw-main .mlw-menu", ".mlw-segment"):
        for key in ("ArrowDown", "ArrowUp", "End", "b", "Backspace", "Delete"):
            page.locator(control).first.press(key)
    assert page.evaluate("vscode.escaped") == []
    for key in ("Control+s", "F2", "Tab", "Escape"):
        page.locator(".mlw-pad").first.press(key)
    assert page.evaluate("vscode.escaped") == ["Control", "s", "F2", "Tab", "Escape"]


def test_copy_and_download(page):
    button = page.get_by_role("button", name="Copy code")
    button.click()
    expect(button).to_have_attribute("data-flash", "Copied")
    assert "KNeighborsClassifier(" in page.evaluate("navigator.clipboard.readText()")
    page.get_by_role("button", name="Save").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="PNG").click()
    assert download.value.url.startswith("blob:")
    assert download.value.path().read_bytes().startswith(b"\x89PNG")


def test_a_click_on_a_blank_spot_leaves_the_controls_alone(page):
    before = run(page, "repr(w)")
    page.evaluate("document.activeElement.blur(); vscode.escaped = []")
    page.locator(".mlw-header").first.click(position={"x": 3, "y": 3})
    for key in ("ArrowDown", "b", "Delete"):
        page.keyboard.press(key)
    assert page.evaluate("document.activeElement.matches('.mlw-part')")
    assert (run(page, "repr(w)"), page.evaluate("vscode.escaped")) == (before, [])


def test_a_kernel_that_has_gone_is_noticed_with_no_mark_from_the_manager(page):
    page.mouse.move(0, 0)
    page.evaluate("vscode.restart()")
    page.locator(".mlw-main .mlw-pad").hover()
    expect(page.locator(".mlw-state")).to_contain_text("disconnected")
    expect(page.locator(".mlw-slider").first).to_be_disabled()
    expect(page.locator(".jupyter-widgets-disconnected")).to_have_count(0)
