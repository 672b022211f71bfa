"""Ways to exercise any explorer, shared by the tests."""

import itertools
import json
import threading

import ipywidgets
import numpy as np
import pandas as pd

from mlwidgets.views.page import all_drawers
from mlwidgets.widgets.shell.actions import Request

_stamps = itertools.count(1)


def run_script(explorer, df=None):
    """The variables that the exported script leaves. It must not mention mlwidgets."""
    code = explorer.to_code("df")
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
    named = explorer._fit.study.options.metric
    metric = explorer.metric if named else explorer.scores.index[0]
    score = explorer.scores.loc[metric, "test"]
    if metric != "inertia" and pd.notna(score):
        np.testing.assert_allclose(left["test_score"], score, rtol=1e-7, atol=1e-9)


def drawn(widget):
    """Build the screen with no browser, wait for all its work, and return it."""
    screen = widget._show()
    widget._wait()
    return screen


def send(screen, action, arg=None, value=None, press=None):
    """The message of a click on that screen, as it comes through JSON."""
    message = {"action": action, "arg": arg, "value": value, "stamp": next(_stamps), "press": press}
    screen.hear(json.loads(json.dumps(message)))


def on_publish(screen, heard):
    """Call ``heard`` whenever the screen sends its panes."""
    publish = screen.relay.publish
    screen.relay.publish = lambda values: (publish(values), heard())


def act(widget, action, arg=None, value=None):
    """Do what a click in the page would, and wait for whatever that starts."""
    send(widget._show(), action, arg, value)
    return drawn(widget)


def stop(widget):
    """Stop the background work, with no screen needed and no waiting."""
    widget._act(Request("stop"))


def gesture(explorer, phase, x, y, **more):
    place = {"phase": phase, "x": float(x), "y": float(y), "width": 500, "height": 400}
    return act(explorer, "main", None, place | more)


def picture(explorer):
    return drawn(explorer).page.picture


def drawer_names(explorer):
    state, fit = drawn(explorer).state, explorer._fit
    return [name for name, drawer in all_drawers(state).items() if drawer.offered(state, fit)]


def select(explorer, rows):
    explorer._change(lambda state: state.selecting(np.array(rows)))


def error_shown(widget):
    drawn(widget)
    return widget._scheduler.status.error


def living():
    """The ids of open widget models, and the threads."""
    return set(ipywidgets.Widget.get_manager_state()["state"]), set(threading.enumerate())
