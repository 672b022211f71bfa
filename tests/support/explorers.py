"""Ways to exercise any explorer, shared by the tests."""

import threading

import numpy as np
import pandas as pd
from ipywidgets.widgets.widget import _instances


def run_script(explorer, df=None):
    """The variables that the exported script leaves. It must not mention mlwidgets."""
    code = explorer.to_code()
    assert "mlwidgets" not in code
    variables = {"df": df}
    exec(code, variables)
    return variables


def assert_script_agrees(explorer, df=None):
    left = run_script(explorer, df)
    ours = explorer.model.predict(explorer.data[explorer.features])
    theirs = left["model"].predict(explorer.data[explorer.features])
    if ours.dtype.kind == "f":
        np.testing.assert_allclose(theirs, ours, rtol=1e-7, atol=1e-9 * np.abs(ours).max())
    else:
        np.testing.assert_array_equal(theirs, ours)
    assert list(left["X"].columns) == explorer.features
    metric, score = explorer.scores.index[0], explorer.scores["test"].iloc[0]
    if metric != "inertia" and pd.notna(score):
        np.testing.assert_allclose(left["test_score"], score, rtol=1e-7, atol=1e-9)


def drawn(explorer):
    """Build the views with no browser, wait for them, and return the dashboard."""
    dashboard = explorer._show()
    dashboard.worker.wait()
    return dashboard


def act(explorer, action, arg=None, value=None):
    """Do what a click in the page would, and wait for the redraw."""
    dashboard = explorer._show()
    reply = dashboard._act(action, arg, value)
    explorer._show().redraw()
    drawn(explorer)
    return reply


def error_shown(explorer):
    return drawn(explorer)._status.error


def living():
    """The ids of open widget models, and the threads."""
    return set(_instances), set(threading.enumerate())
