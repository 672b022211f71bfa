"""The built wheel in each front end. A request that leaves this machine is a fault."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from gallery import EXPLORERS, cell, wait_for_rows
from installing import build_wheel, install
from lab import TIMEOUT, Lab, Server, watched_page

PATIENT = {"timeout": TIMEOUT * 1000}


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    return install(folder, build_wheel(folder))


@pytest.fixture(scope="module")
def shared_lab(browser, python):
    with Server("lab", python) as server, Lab(browser, server) as lab:
        yield lab


def assert_answers_its_slider(lab, python, name):
    out, param = lab.run(cell(name)), EXPLORERS[name][1]
    lab.settle()
    assert Path(lab.eval("mlw.__file__")).is_relative_to(python.parents[1])
    figure = out.locator(".mlw-main .mlw-layers")
    value, picture = lab.eval(f"w.{param}"), figure.inner_html()
    out.locator(f".mlw-param-{param} .mlw-slider").press("ArrowRight")
    lab.settle()
    now = lab.eval(f"w.{param}")
    assert now > value
    assert float(out.locator(f".mlw-param-{param} .mlw-value").input_value()) == now
    assert figure.inner_html() != picture
    expect(out.locator(".mlw-state")).to_have_text("up to date")


@pytest.mark.parametrize("name", EXPLORERS)
def test_jupyterlab(lab, python, name):
    assert_answers_its_slider(lab, python, name)


def test_notebook(browser, python):
    with Server("notebook", python) as server, Lab(browser, server) as lab:
        # Notebook logs this as it starts, whatever the notebook holds.
        assert [fault for fault in lab.faults() if "reading 'schema'" not in fault] == []
        assert_answers_its_slider(lab, python, "knn")
        assert lab.faults() == []


def test_voila(browser, python):
    with Server("voila", python) as server:
        page, faults = watched_page(browser)
        with page.context:
            page.goto(server.notebook(cell("knn"), "print(mlw.__file__)"))
            page.locator(".mlw-param-n_neighbors .mlw-slider").press("ArrowRight")
            expect(page.locator(".mlw-verdict")).to_contain_text("of 10 neighbours", **PATIENT)
            wait_for_rows(page, 1000)
            expect(page.locator("[class^=mlw-saved]")).to_be_hidden()
            expect(page.locator("body")).to_contain_text(str(python.parents[1]))
            assert faults == []
