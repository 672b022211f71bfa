"""A smoke test in Firefox, driven over WebDriver BiDi."""

import pytest
from playwright.sync_api import expect

from lab import Lab, Server, find_firefox, firefox
from needs import lacking


@pytest.fixture
def firefox_lab():
    if not find_firefox():
        lacking("Firefox: put firefox-esr or firefox on PATH")
    with firefox() as browser, Server() as server, Lab(browser, server) as lab:
        yield lab


def test_slider_copy_and_download(firefox_lab):
    lab = firefox_lab
    assert "Firefox/" in lab.page.evaluate("navigator.userAgent")
    out = lab.run("import mlwidgets as mlw\nw = mlw.explore(n_neighbors=9)\nw")
    lab.settle()

    slider = out.locator(".mlw-param-n_neighbors .mlw-slider")
    regions = out.locator(".mlw-main image").first
    before = regions.get_attribute("href")
    slider.press("ArrowRight")
    assert lab.until("w.n_neighbors == 10")
    lab.drag(slider, (0.45, 0.5), (1, 0.5))
    assert lab.until("w.n_neighbors == 200")
    lab.settle()
    assert regions.get_attribute("href") != before
    score = lab.eval("w.scores.loc['accuracy', 'cv']")
    expect(out.locator(".mlw-scores")).to_contain_text(f"{100 * score:.1f}%")

    out.get_by_role("button", name="Copy code").click()
    script = lab.eval("w.to_code('mlw.datasets.dating()')")
    lab.page.wait_for_function("!!document.querySelector('.mlw [data-flash=Copied]')")
    assert lab.page.evaluate("navigator.clipboard.readText()").endswith(script)

    out.get_by_role("button", name="Save").click()
    with lab.page.expect_download() as download:
        out.get_by_role("button", name="PNG").click()
    content = download.value.path().read_bytes()
    assert content.startswith(b"\x89PNG")
    assert len(content) > 20_000
    assert lab.faults() == []
