import os
from collections import Counter
from contextlib import nullcontext
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from needs import lacking

settings.register_profile(
    "repeatable", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("repeatable")
# Tests run side by side, so the threads of their own scikit-learn fits must not spin.
os.environ["OMP_WAIT_POLICY"] = "passive"
# Kernels inherit this. A test that turns it on again gives it a folder of its own.
os.environ["MLWIDGETS_AUTOSAVE"] = "0"
# Only its own tests spend time on the page's advice.
os.environ["MLWIDGETS_ADVICE"] = "0"


def pytest_terminal_summary(terminalreporter):
    """Give each reason for a skip once."""
    skipped = terminalreporter.stats.get("skipped", ())
    for reason, count in Counter(report.longrepr[2] for report in skipped).most_common():
        terminalreporter.line(f"{count} × {reason}")


@pytest.fixture(scope="session")
def reference():
    """The folder of public data files with known answers."""
    folder = os.environ.get("MLWIDGETS_REFERENCE_DATA")
    if not folder:
        pytest.skip("set MLWIDGETS_REFERENCE_DATA to the folder of reference data files")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def node_modules(pytestconfig):
    """The folder of the packages in package.json."""
    folder = pytestconfig.rootpath / "node_modules"
    if not folder.is_dir():
        lacking("Node packages: install Node, then run npm ci")
    return folder


@pytest.fixture
def state_folder(tmp_path, monkeypatch):
    """The automatic record is on, and kept here."""
    monkeypatch.setenv("MLWIDGETS_STATE_DIR", str(tmp_path / "state"))
    monkeypatch.delenv("MLWIDGETS_AUTOSAVE")
    return tmp_path / "state"


@pytest.fixture
def copy_on_write():
    """pandas 3 always copies on write. In pandas 2 it is an option."""
    optional = pd.__version__.startswith("2.")
    with pd.option_context("mode.copy_on_write", True) if optional else nullcontext():
        yield


@pytest.fixture(autouse=True)
def no_pauses(monkeypatch):
    """Background work waits for the user to stop dragging, which only the browser tests do."""
    monkeypatch.setattr("mlwidgets.widgets.explorers.jobs.CALM", 0)
