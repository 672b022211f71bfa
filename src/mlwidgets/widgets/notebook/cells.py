"""Which cell shows which widget, so that running a cell again lets go of what it showed."""

import gc
import re
import weakref
from collections.abc import Hashable
from typing import Any

from IPython.core.getipython import get_ipython

from mlwidgets.runtime.cores import set_idle
from mlwidgets.runtime.scheduler import cell_is_running

_open: weakref.WeakSet[Any] = weakref.WeakSet()  #: The widgets that have a screen.
_shown: dict[Hashable, weakref.WeakSet[Any]] = {}
_dropped: list[weakref.ref[Any]] = []


def follow(widget: Any) -> None:
    """Tell a widget of each cell that ends, for as long as it has a screen."""
    if (shell := get_ipython()) is not None:
        _open.add(widget)
        cell_is_running(shell.displayhook.exec_result is not None)
        shell.events.register("pre_run_cell", _before)
        shell.events.register("post_run_cell", _after)


def displayed(widget: Any) -> None:
    if (shell := get_ipython()) is not None:
        info = getattr(shell.displayhook.exec_result, "info", None)
        _shown.setdefault(info and _cell(info), weakref.WeakSet()).add(widget)


def is_displayed(widget: Any) -> bool:
    return any(widget in widgets for widgets in list(_shown.values()))


def forget(widget: Any) -> None:
    """Take a widget out of ``Out`` and ``_``, where IPython keeps it after its output has gone."""
    if (shell := get_ipython()) is None:
        return
    _open.discard(widget)
    _dropped.append(weakref.ref(widget))
    outputs = shell.user_ns.get("_oh", {})
    for names in (shell.user_ns, shell.user_ns_hidden, outputs, vars(shell.displayhook)):
        for name, value in list(names.items()):
            if value is widget and re.fullmatch(r"_{1,3}|_?\d+", str(name)):
                names[name] = None


def request() -> dict[str, Any]:
    kernel = getattr(get_ipython(), "kernel", None)
    return kernel.get_parent() if kernel else {}


def is_batch(sent: dict[str, Any] | None = None) -> bool:
    """Return whether a program such as nbconvert is running the notebook."""
    return not (sent or request()).get("content", {}).get("allow_stdin", True)


def _cell(info: Any) -> Hashable:
    """Return a cell's id, or else its text."""
    return info.cell_id or (None if is_batch() else ("text", info.raw_cell))


def _before(info: Any) -> None:
    set_idle(False)
    cell_is_running(True)
    deleted = (request().get("metadata") or {}).get("deletedCells", ())
    for cell in filter(None, (_cell(info), *deleted)):
        for widget in list(_shown.pop(cell, ())):
            widget._release(cleared=isinstance(cell, str))


def _after(_: Any) -> None:
    for widget in list(_open):
        widget._refresh()
        if is_batch():  # which keeps only what arrives while a cell runs
            widget._wait()
    if any(reference() for reference in _dropped):
        gc.collect()
    _dropped.clear()
    set_idle(bool(_open))
    cell_is_running(False)
    for screen in filter(None, (widget._screen for widget in list(_open))):
        screen.announce()
    if not _open and (shell := get_ipython()):
        shell.events.unregister("pre_run_cell", _before)
        shell.events.unregister("post_run_cell", _after)
