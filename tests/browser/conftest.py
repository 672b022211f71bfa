from pathlib import Path

import pytest

from lab import Lab, Server, chromium, find_chromium
from needs import lacking


def pytest_itemcollected(item):
    if Path(__file__).parent in item.path.parents:
        item.add_marker("browser")


@pytest.fixture(scope="session")
def browser():
    if not find_chromium():
        lacking("Chromium: put it on PATH, or set MLWIDGETS_CHROMIUM to its executable")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def shared_lab(browser):
    with Server() as server, Lab(browser, server) as lab:
        yield lab


@pytest.fixture
def lab(shared_lab):
    """An empty notebook with an empty namespace. Any fault in the page or the kernel fails."""
    yield shared_lab
    try:
        faults = shared_lab.faults()
    finally:
        shared_lab.reset()
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)
