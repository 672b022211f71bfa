"""A smoke test in Firefox: the slider, copying and a download."""

import json

import pytest

from firefox import find_firefox, firefox, waited
from lab import Server
from needs import lacking

ARROW_LEFT = "\ue012"
CONTROL = ".mlw-param-n_neighbors"
REGIONS = "document.querySelector('.mlw-main image')?.getAttribute('href')"


@pytest.fixture
def tab(tmp_path, tmp_path_factory):
    if not find_firefox():
        lacking("Firefox: put firefox-esr or firefox on PATH")
    with Server() as server, firefox(tmp_path_factory.mktemp("profile"), tmp_path) as tab:
        tab.open_notebook(server.notebook())
        yield tab


def holds(tab, condition):
    return tab.call("execute", f"assert {condition}", {})["status"] == "ok"


def test_slider_copy_and_download(tab, tmp_path):
    _, reply = tab.call("run", "import mlwidgets as mlw\nw = mlw.explore(n_neighbors=9)\nw")
    assert reply["status"] == "ok"
    tab.call("settle")
    tab.evaluate("document.querySelector('.mlw').scrollIntoView()")
    before = tab.until(REGIONS)

    tab.drag(f"{CONTROL} .mlw-slider", 0.45, 0.7, 1)
    waited(lambda: holds(tab, "w.n_neighbors == 200"), "the drag")
    tab.press(ARROW_LEFT)
    waited(lambda: holds(tab, "9 < w.n_neighbors < 200"), "the key")
    tab.call("settle")
    tab.until(f"{REGIONS} !== {json.dumps(before)}")
    shown = tab.evaluate(f"document.querySelector('{CONTROL} .mlw-value').value")
    assert holds(tab, f"w.n_neighbors == {shown}")

    tab.click("Copy code")
    copied = tab.until("navigator.clipboard.readText()")
    assert holds(tab, f"{copied!r}.endswith(w.to_code('mlw.datasets.dating()'))")

    tab.click("Save")
    tab.click("PNG")
    ending = b"IEND\xaeB`\x82"
    [picture] = waited(
        lambda: [data for f in tmp_path.glob("*.png") if (data := f.read_bytes()).endswith(ending)],
        "the download",
    )
    assert picture.startswith(b"\x89PNG")
    assert len(picture) > 20_000
    assert tab.faults == []
