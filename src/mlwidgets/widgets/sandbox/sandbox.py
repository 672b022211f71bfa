"""Generate or draw points, and watch a model follow them."""

from collections.abc import Callable
from typing import Any

import ipywidgets
import pandas as pd
from traitlets import Bunch, observe

from mlwidgets.analysis.export.printing import Printer
from mlwidgets.analysis.sandbox.generators import PARAMS, Formula
from mlwidgets.analysis.sandbox.sketch import History, Sketch
from mlwidgets.data.naming import suggestion
from mlwidgets.ipython.variables import user_variables
from mlwidgets.views.backends.bqplot_figure import close_widget
from mlwidgets.views.toolkit.html import Html
from mlwidgets.widgets.follower import Follower, is_same_model
from mlwidgets.widgets.shell.setting import Setting
from mlwidgets.widgets.shell.snapshot import Snapshot
from mlwidgets.widgets.workbench import Workbench


class _Setting(Setting):
    def get(self, obj: Any, cls: Any = None) -> Any:
        return obj._settings()[self.name]


class Sandbox(ipywidgets.Box):
    """Generated or hand-drawn points, with a live explorer of them.

    ``generator``, ``model`` and every generator parameter are traits: set, observe or link them.

    Parameters
    ----------
    generator : str
        ``"blobs"``, ``"moons"``, ``"circles"``, ``"stretched"``, ``"line"``, ``"curve"`` or
        ``"blank"``.
    model : str or estimator, optional
        ``"knn"``, ``"least_squares"``, ``"ridge"``, ``"svr"``, ``"kmeans"``, any other name that
        `explore` takes, or any estimator.
        Default: least squares for a line or a curve, and otherwise k-nearest neighbours.
    **generator_params
        Any of the traits that the generator takes.

    Examples
    --------
    >>> sandbox = mlw.Sandbox("blobs", centers=4, cluster_std=[1, 1, 2, 0.5])
    >>> sandbox.model = "kmeans"
    >>> sandbox.explorer.scores
    """

    generator = _Setting("The kind of points. Setting it, or a parameter, makes them afresh.")
    model = _Setting("A model's name, an estimator, or ``None`` to suit the generator.")
    n_samples = _Setting("How many points are generated.")
    n_features = _Setting("Blobs: how many coordinates each point has.")
    centers = _Setting("Blobs: how many there are, or the place of each.")
    cluster_std = _Setting("Blobs: their standard deviation, as one value or one for each.")
    center_box = _Setting("Blobs: the range within which their centres fall.")
    stretch = _Setting("Stretched blobs: their length over their width.")
    factor = _Setting("Circles: the inner one's radius, over the outer one's.")
    slope = _Setting("Line: its slope.")
    waves = _Setting("Curve: how many periods of a sine it spans.")
    noise = _Setting("Moons, circles, line and curve: the standard deviation of the noise.")
    outliers = _Setting("Line and curve: the share of points thrown far above it.")
    random_state = _Setting("The generator's seed.")

    children: Any
    _bench: Workbench | None = None

    def __init__(
        self, generator: str = "blobs", *, model: Any = None, **generator_params: Any
    ) -> None:
        sketch = Sketch.of(Formula().changed({"generator": generator, **generator_params}))
        self._history, self._snapshot = History(sketch), Snapshot()
        self._follower = Follower(self._history, self._source)
        if model is not None:
            self._follower.check(model, sketch)
        self._follower.model = model
        super().__init__(_dom_classes=("mlw", "mlw-sandbox"), _view_count=0)

    @property
    def data(self) -> pd.DataFrame:
        """A copy of the points: ``x1``, ``x2``, … and ``label``. It can be observed."""
        return self._history.sketch.to_frame()

    @property
    def explorer(self) -> Any:
        """The live explorer: the same object until the model changes.

        It is None while there are too few points for the model, and `hint` then says why.
        """
        self._follower.follow()
        return self._follower.live

    @property
    def hint(self) -> str:
        """What the model still needs of the points; empty if it has a fit."""
        self._follower.follow()
        return self._follower.hint

    def undo(self) -> None:
        """Take back the last stroke, clearing or change to the generator."""
        self._edit(History.undo)
        self._keep_up()

    def clear(self) -> None:
        """Remove every point."""
        if self._bench is not None:
            self._bench.easel.lock()
        self._edit(History.clear)
        self._keep_up()

    def get_params(self) -> dict[str, Any]:
        """The generator, its parameters and the model, as the constructor takes them."""
        formula = self._history.sketch.formula
        return {"generator": formula.name, "model": self._follower.model, **formula.own}

    def set_params(self, **changes: Any) -> "Sandbox":
        """Change several settings for the cost of one fit. On an error, none changes."""
        self._change(changes, None, try_model=True)
        self._keep_up()
        return self

    def close(self) -> None:
        """Free every child widget and thread, and the explorer. The data can still be read."""
        if self.comm is None:
            return
        self._snapshot.close()
        bench, self._bench = self._bench, None
        if bench is not None:
            self.children = []
            bench.close()
        self._follower.close()
        self._history.forget()
        super().close()
        close_widget(self.layout)

    def __repr__(self) -> str:
        printer, settings = Printer(), self.get_params()
        arguments = [printer.source(settings.pop("generator"))]
        arguments += [
            f"{name}={printer.source(value)}"
            for name, value in settings.items()
            if (value is not None if name == "model" else value != PARAMS[name].default)
        ]
        return f"mlw.Sandbox({', '.join(arguments)})"

    def __setattr__(self, name: str, value: Any) -> None:
        known = name.startswith("_") or hasattr(type(self), name) or name in vars(self)
        if not known and "_trait_values" in vars(self) and self._trait_values.get("comm"):
            raise AttributeError(
                f"There is no setting {name!r}. {suggestion(name, self._settings())} "
                "The model's settings are on .explorer."
            )
        super().__setattr__(name, value)

    def _ipython_display_(self) -> None:
        self._snapshot.display(self, self._saved, self._wait)

    def _saved(self) -> Html:
        explorer = self._follower.live
        return Html() if explorer is None else explorer._saved()

    def _wait(self) -> None:
        if self._bench is not None:
            self._bench.lane.join()
            if (explorer := self._follower.live) is not None:
                explorer._wait()

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        if self.comm is None:
            return {"text/plain": f"{self!r}  # closed"}
        self._show()
        return {**super()._repr_mimebundle_(**kwargs), "text/plain": repr(self)}

    @observe("_view_count")
    def _viewed(self, change: Bunch) -> None:
        if change.new:
            self._show()

    def _show(self) -> Workbench:
        """Build the views, on first need."""
        if self.comm is None:
            raise ValueError("This sandbox is closed. Make a new one to see it again.")
        if self._bench is None:
            self._bench = bench = Workbench(
                self._history, self._follower, self._change, self._edit, self._snapshot
            )
            bench.open()
            self.children = [bench.bar, bench.easel.box]
        return self._bench

    def _source(self) -> str:
        names = (name for name, value in user_variables().items() if value is self)
        return f"{next(names, 'sandbox')}.data"

    def _settings(self) -> dict[str, Any]:
        formula = self._history.sketch.formula
        return {"generator": formula.name, "model": self._follower.model, **formula.values}

    def _keep_up(self) -> None:
        """An explorer that the user may be holding is never left behind the points."""
        if self._follower.explorer is not None:
            self._follower.follow()

    def _change(self, changes: dict[str, Any], step: Any, try_model: bool = False) -> None:
        def apply(history: History) -> None:
            sketch, model = history.sketch, changes.get("model", self._follower.model)
            formula = sketch.formula.changed({n: v for n, v in changes.items() if n != "model"})
            if formula != sketch.formula:
                sketch = Sketch.of(formula)
            if try_model and changes.get("model") is not None:
                self._follower.check(model, sketch)
            history.record(sketch, step)
            self._follower.model = model

        self._edit(apply)

    def _edit(self, change: Callable[[History], None]) -> None:
        """Every change passes here, for observers and the screen to hear of it."""
        if self.comm is None:
            raise ValueError("This sandbox is closed. Make a new one to change it.")
        with self._history.lock:
            old, before = self._history.sketch, self._settings()
            change(self._history)
            new, after = self._history.sketch, self._settings()
        if self._bench is not None:
            self._bench.lane.request()
        news = [
            (name, before[name], value)
            for name, value in after.items()
            if not (
                is_same_model(before[name], value) if name == "model" else before[name] == value
            )
        ]
        if new is not old:
            news.append(("data", None, new.to_frame()))
        for name, was, value in news:
            self.notify_change(Bunch(name=name, old=was, new=value, owner=self, type="change"))
