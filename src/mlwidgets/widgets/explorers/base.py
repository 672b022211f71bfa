"""What every explorer has: its options, its results, and its life as a widget."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from typing import Any, ClassVar

import ipywidgets
import pandas as pd
from sklearn.pipeline import Pipeline
from traitlets import Bunch, TraitType, observe, validate

from mlwidgets.analysis import settings
from mlwidgets.analysis.diagnostics import importance as insights
from mlwidgets.analysis.export import predictions as export
from mlwidgets.analysis.export.printing import Printer
from mlwidgets.analysis.export.script import script
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.pins import Pin, pin_table
from mlwidgets.analysis.scores import score_table
from mlwidgets.data.naming import suggestion
from mlwidgets.data.notes import Note
from mlwidgets.data.table import Table, intake
from mlwidgets.ipython.variables import source_of
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.runtime.dask_executor import runner_for
from mlwidgets.views.backends import static
from mlwidgets.views.backends.bqplot_figure import close_widget
from mlwidgets.views.rail import control_names
from mlwidgets.views.toolkit.html import Html
from mlwidgets.widgets.dashboard import Dashboard
from mlwidgets.widgets.details import Details
from mlwidgets.widgets.explorers import saving
from mlwidgets.widgets.session import Session
from mlwidgets.widgets.shell.setting import Setting
from mlwidgets.widgets.shell.snapshot import Snapshot
from mlwidgets.widgets.stage import Stage
from mlwidgets.widgets.stages import stage_for


class BaseExplorer(ipywidgets.Box):
    """The options and results that all explorers share.

    Every option is a keyword of the constructor and a trait: set it, observe it or link it.

    Parameters
    ----------
    data : DataFrame, 2-D array or path
        A pandas or Polars DataFrame, an array, or a file for `read_table`. It is never modified.
    target : column name or 1-D array
        What to predict.
    **options
        Any of the traits.
    """

    _algorithm: ClassVar[Algorithm]

    features = Setting("The columns to use. Default: every usable one.")
    scale = Setting('``"standard"``, ``"minmax"`` or ``None``; fitted on training rows only.')
    test = Setting(
        "The share of rows held out, or a boolean mask of them. Default 0.25; 0 under 30 rows and "
        "for clustering."
    )
    cv = Setting("The number of folds over the training rows, or a scikit-learn splitter.")
    shuffle = Setting("``False`` keeps time order: train on the past, score on what follows.")
    random_state = Setting("The seed of every random choice.")
    types = Setting('Column types to enforce, such as ``{"zip": "category"}``.')
    missing = Setting('Values that stand for a gap, such as ``{"CO": [-200]}``.')
    drop_duplicates = Setting("Whether to use only the first of identical rows.")
    excluded = Setting("Positions of rows to leave out of fitting and scoring.")
    moved = Setting('What-if values by row position, such as ``{3: {"area": 120}}``.')
    controls = TraitType[Any, Any](
        None, allow_none=True, help="The names of the controls to show. Default: all."
    )

    client = TraitType[Any, Any](
        None, allow_none=True, help="A ``dask.distributed.Client`` to run folds and sweeps on."
    )

    _session: Session
    _started = False
    _dashboard: Dashboard | None = None
    _current_stage: Stage | None = None

    def __init__(self, data: Any, target: Any = None, **options: Any) -> None:
        self._start(data, target, self._algorithm, options)

    def _start(self, data: Any, target: Any, algorithm: Algorithm, options: dict[str, Any]) -> None:
        controls, client = options.pop("controls", None), options.pop("client", None)
        table = data
        if not isinstance(data, Table):
            table = intake(data, target, **{n: options.pop(n, None) for n in ("types", "missing")})
        fit = settings.start(table, algorithm, options)
        controls = _checked_controls(fit, controls)
        self._session = Session(fit, source_of(data), self._opener)
        self._session.listeners.append(self._notify)
        self._own_snapshot = Snapshot()
        self._snapshot = self._own_snapshot  # a widget that holds this one gives it its own
        runner_for(client)  # a bad one is refused before there is a widget to clean up
        # Counting views tells an explorer inside someone else's layout that it is on show.
        super().__init__(_dom_classes=("mlw",), _view_count=0, controls=controls, client=client)
        self._started = True

    @property
    def data(self) -> pd.DataFrame:
        """The table as understood: typed, with every row, on the user's index."""
        return self._fit.study.table.data.copy(deep=False)

    @property
    def target(self) -> Any:
        """The name of the target column in `data`, or None."""
        return self._fit.study.table.target

    @property
    def model(self) -> Pipeline:
        """The fitted scikit-learn pipeline. It predicts from ``w.data[w.features]``."""
        return self._fit.model

    @property
    def scores(self) -> pd.DataFrame:
        """Metrics by ``train``, ``cv``, ``test`` and ``baseline``; NaN where undefined."""
        return score_table(self._fit)

    @property
    def notes(self) -> list[Note]:
        """What was done to the data, and what looks wrong."""
        return self._session.notes(self._fit)

    @property
    def selection(self) -> pd.DataFrame:
        """The rows selected in the picture. ``observe(f, "selection")`` reports changes."""
        return self._fit.study.table.data.iloc[self._session.selection]

    @property
    def parts(self) -> Bunch:
        """The pieces, for your own layout.

        They are ``scores``, ``controls``, ``main``, ``curve``, ``explanation``, ``drawers`` and
        ``status``.
        """
        return Bunch(self._show().frame.parts)

    def sweep(
        self, values: Iterable[Any] | None = None, *, param: str | None = None
    ) -> pd.DataFrame:
        """Try values of one parameter, with the other settings as they are.

        Parameters
        ----------
        values : iterable, optional
            Default: those on the explorer's curve.
        param : str, optional
            Default: the algorithm's main parameter.

        Returns
        -------
        DataFrame
            By value: the cross-validated ``error`` (misclassification rate or RMSE) and its ``std``
            over folds; for clustering, ``inertia`` and ``silhouette``.
        """
        names = {settings.public_name(name): name for name in self._fit.params}
        return self._fit.curve(values, names.get(str(param), param)).to_frame()

    def predict(self, rows: Any) -> pd.Series:
        """Predictions on the index of ``rows``, which are read and cleaned as the table was."""
        return export.predict_rows(self._fit, rows)

    def to_frame(self) -> pd.DataFrame:
        """A copy of the user's table, plus ``predicted`` (or ``cluster``) and ``split``."""
        return export.result_frame(self._fit)

    def to_code(self, data: str = "df") -> str:
        """A scikit-learn script that leaves ``model``, ``X`` and, with test rows, ``test_score``.

        It starts from the DataFrame named ``data``, or from the file that the explorer read.
        """
        return script(self._fit, data)

    def to_html(self, path: str | PathLike[str]) -> None:
        """Write a self-contained report: picture, settings, scores, notes and script."""
        saving.write(self._fit, path, saving.report(self._session, self._stage))

    def to_svg(self, path: str | PathLike[str]) -> None:
        """Write the main picture."""
        saving.write(self._fit, path, static.picture(saving.full_page(self._session, self._stage)))

    def to_csv(self, path: str | PathLike[str]) -> None:
        """Write `to_frame`, with an apostrophe before any text that a spreadsheet would run."""
        saving.write(self._fit, path, saving.predictions(self._fit))

    def importance(self) -> pd.DataFrame:
        """How much the held-out error grows when each feature is shuffled."""
        return insights.importance(self._fit)

    def learning_curve(self) -> pd.DataFrame:
        """Training and cross-validated error against the number of training rows."""
        return insights.learning_curve(self._fit)

    def pin(self) -> None:
        """Keep the current settings and scores, to compare later ones against."""
        self._session.pin()
        if self._dashboard is not None:
            self._dashboard.redraw()

    @property
    def pinned(self) -> pd.DataFrame:
        """Each pin and the current settings: their scores, and the settings that differ."""
        return pin_table(self._session.pins, Pin.of(self._fit))

    def get_params(self) -> dict[str, Any]:
        """Every parameter and option, as the constructor and `set_params` take them."""
        fit = self._fit
        return {name: settings.setting(fit, name) for name in settings.setting_names(fit)}

    def set_params(self, **changes: Any) -> "BaseExplorer":
        """Change several settings for the cost of one fit. On an error, none changes."""
        with self._session.lock:
            controls = _checked_controls(self._fit, changes.pop("controls", self.controls))
            if (client := changes.pop("client", self.client)) is not self.client:
                runner_for(client)
                settings.changed(self._fit, changes)
                self.client = client
            self._session.change(changes, wait=True)
            self.controls = controls
            if (name := self._fit.undecided) in changes and self._trait_notifiers.get(name):
                self._tell(name, None, getattr(self, name))
        return self

    def close(self) -> None:
        """Free every child widget and thread. Results can still be read."""
        if self.comm is None:
            return
        self._own_snapshot.close()
        self._close_view()
        self._fit.runner.close()
        super().close()
        close_widget(self.layout)

    def __repr__(self) -> str:
        return self._session.call(wait=not self._fit.study.is_large)

    def __setattr__(self, name: str, value: Any) -> None:
        exists = name.startswith("_") or hasattr(type(self), name) or name in vars(self)
        if self._started and not exists:
            known = settings.setting_names(self._fit)
            raise AttributeError(f"There is no setting {name!r}. {suggestion(name, known)}")
        super().__setattr__(name, value)

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        if self.comm is None:
            return {"text/plain": f"{self!r}  # closed"}
        self._show()
        return {**super()._repr_mimebundle_(**kwargs), "text/plain": repr(self)}

    def _ipython_display_(self) -> None:
        self._snapshot.display(self, self._saved, self._wait)

    def _saved(self) -> Html:
        return self._show().saved()

    def _wait(self) -> None:
        if self._dashboard is not None:
            self._dashboard.worker.wait()

    @property
    def _fit(self) -> Fit:
        return self._session.fit

    @property
    def _stage(self) -> Stage:
        if self._current_stage is None:
            self._current_stage = stage_for(self._session)
        return self._current_stage

    def _opener(self, printer: Printer) -> list[str]:
        return [type(self).__name__]

    def _show(self) -> Dashboard:
        """Build the views, on first need."""
        if self.comm is None:
            raise ValueError("This explorer is closed. Make a new one to see it again.")
        if self._dashboard is None:
            details = Details(self._session, self._stage, self._apply)
            self._dashboard = dashboard = Dashboard(
                self._session, self._stage, details, self._snapshot
            )
            dashboard.controls = self.controls
            dashboard.open(lambda part: setattr(self, "children", [part]))
        return self._dashboard

    def _close_view(self) -> None:
        if self._current_stage is not None:
            self._current_stage.close()
        dashboard, self._dashboard, self._current_stage = self._dashboard, None, None
        if dashboard is not None:
            dashboard.close(lambda: setattr(self, "children", []))

    @observe("_view_count")
    def _viewed(self, change: Bunch) -> None:
        if change.new:
            self._show()

    @validate("client")
    def _validate_client(self, proposal: Bunch) -> Any:
        runner_for(proposal.value)
        return proposal.value

    @observe("client")
    def _client_changed(self, change: Bunch) -> None:
        self._session.use(runner_for(change.new))

    @validate("controls")
    def _validate_controls(self, proposal: Bunch) -> list[str] | None:
        return _checked_controls(self._fit, proposal.value)

    @observe("controls")
    def _controls_changed(self, change: Bunch) -> None:
        if self._dashboard is not None:
            self._dashboard.controls = change.new
            self._dashboard.redraw()

    def _notify(self, old: Fit, new: Fit) -> None:
        """Tell observers of each trait that differs between two fits."""
        if old is new:
            return self._tell("selection", None, self.selection)
        for name in settings.setting_names(new):
            if not settings.is_known(new, name):
                continue
            before = settings.setting(old, name) if settings.is_known(old, name) else None
            if not settings.same(before, after := settings.setting(new, name)):
                self._tell(name, before, after)

    def _tell(self, name: str, old: Any, new: Any) -> None:
        self.notify_change(Bunch(name=name, old=old, new=new, owner=self, type="change"))

    def _apply(self, changes: Mapping[str, Any]) -> None:
        """A note's fix. One that names a model turns this very object into that explorer."""
        from mlwidgets.widgets.explorers.classes import EXPLORERS  # which are built on this class

        changes = dict(changes)
        if "model" not in changes:
            return self._session.change(changes)
        kind, old = EXPLORERS[changes.pop("model")], self._fit
        kept = settings.departures(old, wait=False).items()
        options = {n: v for n, v in kept if n in settings.STUDY_NAMES and n != "balanced"}
        fit = settings.start(old.study.table, kind._algorithm, options | changes)
        self._close_view()
        self.__class__ = kind
        self._session.fit = replace(fit, runner=old.runner)
        self._session.opener, self._session.pins = self._opener, []
        self.controls = self.controls and [n for n in self.controls if n in control_names(fit)]
        self._show()


def _checked_controls(fit: Fit, names: Any) -> list[str] | None:
    if names is None:
        return None
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise TypeError(f'controls must be a list of names, such as ["scale"]; got {names!r}.')
    names, known = list(names), control_names(fit)
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"There is no control {unknown[0]!r}. {suggestion(unknown[0], known)}")
    return names
