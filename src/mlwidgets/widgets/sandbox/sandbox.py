"""Generate or draw points, and watch a model follow them."""

import threading
import weakref
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from IPython.core.getipython import get_ipython

from mlwidgets.analysis.export.source import Source
from mlwidgets.analysis.sandbox.generators import PARAMS, Formula
from mlwidgets.analysis.sandbox.refit import first_fit, shortage
from mlwidgets.analysis.sandbox.sketch import History, Sketch
from mlwidgets.analysis.settings import same
from mlwidgets.core.printing import Printer
from mlwidgets.core.splitting.split import SMALL_TABLE
from mlwidgets.runtime.scheduler import Job
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.explorers.explore import explorer_of
from mlwidgets.widgets.notebook.origin import Origin
from mlwidgets.widgets.notebook.variables import variable_of
from mlwidgets.widgets.sandbox.actions import on_clear, on_redo, on_undo
from mlwidgets.widgets.sandbox.following import following, switched, with_tool
from mlwidgets.widgets.sandbox.screen import SandboxScreen
from mlwidgets.widgets.sandbox.state import SandboxState
from mlwidgets.widgets.shell.actions import Reply, Request
from mlwidgets.widgets.shell.setting import Setting
from mlwidgets.widgets.shell.shell import Shell


class Sandbox(Shell[SandboxState]):
    """Generated or hand-drawn points, with a live explorer of them.

    ``generator``, ``model`` and every generator parameter are traits: set, observe or link them.

    Parameters
    ----------
    generator : str
        ``"blobs"``, ``"moons"``, ``"circles"``, ``"stretched"``, ``"line"``, ``"curve"`` or
        ``"blank"``.
    model : str or estimator, optional
        ``"knn"``, ``"least_squares"``, ``"ridge"``, ``"svr"``, ``"kmeans"``, any other name that
        `explore` takes but ``"auto"``, or any estimator.
        Default: least squares for a line or a curve, and otherwise k-nearest neighbours.
    **generator_params
        Any of the traits that the generator takes.

    Examples
    --------
    >>> sandbox = mlw.Sandbox("blobs", centers=4, cluster_std=[1, 1, 2, 0.5])
    >>> sandbox.model = "kmeans"
    >>> sandbox.explorer.scores
    """

    generator = Setting("The kind of points. Setting it, or a parameter, makes them afresh.")
    model = Setting("A model's name, an estimator, or ``None`` to suit the generator.")
    n_samples = Setting("How many points are generated.")
    n_features = Setting("Blobs: how many coordinates each point has.")
    centers = Setting("Blobs: how many there are, or the place of each.")
    cluster_std = Setting("Blobs: their standard deviation, as one value or one for each.")
    center_box = Setting("Blobs: the range within which their centres fall.")
    stretch = Setting("Stretched blobs: their length over their width.")
    factor = Setting("Circles: the inner one's radius, over the outer one's.")
    slope = Setting("Line: its slope.")
    waves = Setting("Curve: how many periods of a sine it spans.")
    noise = Setting("Moons, circles, line and curve: the standard deviation of the noise.")
    outliers = Setting("Line and curve: the share of points thrown far above it.")
    random_state = Setting("The generator's seed.")

    _kind, _screen_type = "sandbox", SandboxScreen

    def __init__(
        self, generator: str = "blobs", *, model: Any = None, **generator_params: Any
    ) -> None:
        sketch = Sketch.of(Formula().changed({"generator": generator, **generator_params}))
        self._following = threading.RLock()
        state = _tried(SandboxState(history=History(sketch)), {"model": model})
        super().__init__(state, "mlw-sandbox")

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the points: ``x1``, ``x2``, … and ``label``. It can be observed."""
        return self._state.sketch.to_frame()

    @property
    def explorer(self) -> Any:
        """The live explorer: the same object until the sandbox's ``model`` changes.

        It is None while there are too few points for the model, and `hint` then says why.
        """
        self._follow()
        return self._state.live

    @property
    def hint(self) -> str:
        """What the model still needs of the points; empty if it has a fit."""
        self._follow()
        return self._state.hint

    def undo(self) -> None:
        """Take back the last stroke, clearing, or change to the generator or the explorer."""
        self.explorer.undo() if self._is_explorers_turn("undo") else self._edit(on_undo)

    def redo(self) -> None:
        """Make again the change that `undo` last took back."""
        self.explorer.redo() if self._is_explorers_turn("redo") else self._edit(on_redo)

    def clear(self) -> None:
        """Remove every point."""
        self._edit(on_clear)

    def get_params(self) -> dict[str, Any]:
        """Return the generator, its parameters and the model, as the constructor takes them."""
        formula = self._state.sketch.formula
        return {"generator": formula.name, "model": self._state.model, **formula.own}

    def set_params(self, **changes: Any) -> "Sandbox":
        """Change several settings for the cost of one fit. On an error, none changes."""
        self._edit(lambda state: _tried(state, changes))
        return self

    def close(self) -> None:
        """Free every child widget and thread, and the explorer. The data can still be read."""
        super().close()
        if explorer := self._state.explorer:
            explorer.close()

    def __repr__(self) -> str:
        printer, settings = Printer(), self.get_params()
        arguments = [printer.source(settings.pop("generator"))]
        arguments += [
            f"{name}={printer.source(value)}"
            for name, value in settings.items()
            if (value is not None if name == "model" else value != PARAMS[name].default)
        ]
        return f"mlw.Sandbox({', '.join(arguments)})"

    @property
    def _inner(self) -> BaseExplorer | None:
        return self._state.explorer

    def _setting_names(self) -> list[str]:
        return list(self._state.settings)

    def _setting(self, name: str) -> Any:
        return self._state.settings[name]

    def _edit(self, change: Callable[[SandboxState], SandboxState]) -> None:
        if self._closed:
            raise ValueError("This sandbox is closed. Make a new one to change it.")
        try:
            self._change(change)
        finally:  # An explorer that the user may be holding is never left behind the points.
            if self._state.explorer is not None:
                self._follow()

    def _is_explorers_turn(self, action: str) -> bool:
        """Return whether the step is the explorer's, whose steps all follow the last stroke."""
        inner = (live := self._state.live) and live._state
        if not (inner and inner.refit and inner.refit.sketch is self._state.sketch):
            return False
        return bool({"undo": inner.undo_stack.past, "redo": inner.undo_stack.future}.get(action))

    def _act(self, request: Request) -> Reply | None:
        if self._is_explorers_turn(request.action):
            self.explorer._act(Request(request.action))
            request = replace(request, action="answered")
        return super()._act(request)

    def _needs(self, state: SandboxState) -> Iterator[Job]:
        if state.visible and state.followed != state.wanted:
            yield Job("follow", (state.followed, state.wanted, state.explorer), self._follow)

    def _follow(self) -> None:
        """Bring the explorer up to the newest points and model."""
        with self._following:
            state, explorer = self._state, self._state.explorer
            gone = explorer is not None and explorer._closed and not self._closed
            if state.followed == state.wanted and not gone:
                return
            if gone or state.followed[1] is not state.algorithm:
                explorer = None
            try:
                if hint := shortage(state.sketch, state.algorithm.task):
                    raise ValueError(hint)
                if explorer is None:
                    explorer = explorer_of(following(state, None), Origin(None))
                    explorer._outer = weakref.ref(self)
                    explorer._table_origin = partial(
                        _source, explorer._outer, weakref.ref(explorer)
                    )
                else:
                    explorer._scheduler.update(partial(following, state))
            except ValueError as error:
                hint = str(error)
            screen = explorer._show() if explorer and not hint and self._screen else None

            def caught_up(now: SandboxState) -> SandboxState:
                inner = _painted(explorer) if screen else None
                now = replace(now, explorer=explorer, hint=hint, followed=state.wanted, inner=inner)
                return now.holding(now.tool)

            self._scheduler.update(caught_up)
        if explorer is not None:
            explorer._refresh()
            explorer._observers.tell()
        self._observers.tell()

    def _inner_changed(self, inner: BaseExplorer, painted: bool) -> None:
        def change(state: SandboxState) -> SandboxState:
            if inner is not state.live:
                return state
            if inner._state.fit.algorithm is not state.followed[1]:
                return switched(state, inner._state)
            if not painted:
                return state
            state = replace(state, inner=_painted(inner))
            return replace(state, names=state.plane.names) if state.plane else state

        self._scheduler.update(change)
        self._observers.tell()

    def _effects(self, old: SandboxState, new: SandboxState) -> None:
        if old.explorer not in (None, new.explorer):
            old.explorer.close()
        if new.explorer and (old.tool != new.tool or old.explorer is not new.explorer):
            new.explorer._scheduler.update(partial(with_tool, new))

    def _news(self, old: SandboxState, new: SandboxState) -> Iterator[tuple[str, Any, Any]]:
        before = old.settings
        yield from ((n, before[n], v) for n, v in new.settings.items() if not same(before[n], v))
        if new.sketch is not old.sketch:
            yield "data", None, new.sketch.to_frame()

    def _show(self, *meanwhile: Any) -> SandboxScreen:
        """Build the screen, with the explorer's first picture in it."""
        screen = super()._show(*meanwhile)
        self._follow()
        self._scheduler.wait_for_paint()
        return screen


def _tried(state: SandboxState, changes: dict[str, Any]) -> SandboxState:
    """Make changes, but refuse a model that plenty of points would not make work."""
    state = state.changed(changes)
    sketch, algorithm = state.sketch, state.algorithm
    has_plenty = len(sketch) >= SMALL_TABLE and not shortage(sketch, algorithm.task)
    if changes.get("model") is not None and has_plenty:
        first_fit(sketch, algorithm, state.columns)
    return state


def _painted(explorer: Any) -> Any:
    screen = explorer._screen
    return screen and screen.state and replace(screen.state, seen=screen.page.picture)


def _source(sandbox: Callable[[], Sandbox | None], explorer: Callable[[], Any]) -> Source:
    """Return where the explorer's table is: the sandbox's points, while it follows them."""
    unknown, holder = Origin(None)(), sandbox()
    if holder is None or holder._state.live is not explorer():
        return unknown
    name = variable_of(holder) if get_ipython() else "sandbox"
    return replace(unknown, table=f"{name or 'your_sandbox'}.data")
