"""An explorer's options, and its life as a widget."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Self

import bqplot
from traitlets import All, Bunch, parse_notifier_name

from mlwidgets.analysis import settings
from mlwidgets.analysis.export.call import call
from mlwidgets.analysis.export.source import Source
from mlwidgets.analysis.saving.autosave import Autosave, folder
from mlwidgets.analysis.saving.record import MOST_BYTES, parsed
from mlwidgets.core.fit import Fit
from mlwidgets.core.sampling import open_table
from mlwidgets.core.study import TABLE_OPTIONS
from mlwidgets.data.naming import suggestion
from mlwidgets.data.table import Table
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.runtime.dask_executor import executor_for
from mlwidgets.runtime.scheduler import Job, has_idle_time
from mlwidgets.views.page import needs_preview
from mlwidgets.views.rail import control_names
from mlwidgets.views.state import Look, State
from mlwidgets.widgets.actions.controls import on_redo, on_undo
from mlwidgets.widgets.actions.drawers import on_pin
from mlwidgets.widgets.actions.saving import restoring
from mlwidgets.widgets.explorers.advice import with_advice
from mlwidgets.widgets.explorers.exports import Exports
from mlwidgets.widgets.explorers.figures import Figures
from mlwidgets.widgets.explorers.frames import frame_jobs
from mlwidgets.widgets.explorers.jobs import can_keep, keep, needs
from mlwidgets.widgets.explorers.screen import ExplorerScreen
from mlwidgets.widgets.notebook import cells
from mlwidgets.widgets.notebook.origin import Origin
from mlwidgets.widgets.shell.actions import Request
from mlwidgets.widgets.shell.setting import Setting

_WIDGET_OWN: tuple[str, ...] = ("controls", "client")
_OWN = Setting("A setting of the model.")


class BaseExplorer(Exports):
    """The options and results that all explorers share.

    Every option is a keyword of the constructor and a trait: set it, observe it or link it.

    Parameters
    ----------
    data : DataFrame, 2-D array or path
        A pandas or Polars DataFrame, an array, or a file for `read_table`. It is never modified.
        A Dask DataFrame or a folder of Parquet files opens on a seeded sample.
    target : column name or 1-D array
        What to predict.
    **options
        Any of the traits, and ``sample``: how many rows to draw from a Dask DataFrame or a folder,
        by default 500,000.
    """

    _algorithm: ClassVar[Algorithm]
    _observed: frozenset[Any] = frozenset()
    _kind, _screen_type = "explorer", ExplorerScreen
    _instead = "Pickle w.model, the fitted pipeline, or keep the tuning with w.save(path)."

    features = Setting("The columns to use. Default: every usable one.")
    known = Setting(
        "Columns that are known before the outcome, so none is doubted as a leak. In a forecast, "
        "those that are known ahead."
    )
    interactions = Setting(
        'Pairs of features to cross in a linear or additive model, as ``[("age", "sex")]``.'
    )
    monotone = Setting(
        'Features with which the prediction only rises (1) or only falls (-1), as ``{"area": 1}``. '
        "For the additive model, boosting and trees."
    )
    sample_weight = Setting(
        "A column or array that says how many rows each row counts as, in every fit that can take "
        "weights and in every score. The column is no feature. ``False`` is none."
    )
    exposure = Setting(
        "A column: the time or size over which a count arose. The model fits the rate, and "
        "predictions are multiplied by each row's own exposure. The column is no feature."
    )
    scale = Setting('``"standard"``, ``"minmax"`` or ``None``; fitted on training rows only.')
    test = Setting(
        "The share of rows held out, a boolean mask of them, or a second table or path. Default "
        "0.25; 0 under 30 rows and for clustering."
    )
    cv = Setting("The number of folds over the training rows, or a scikit-learn splitter.")
    groups = Setting(
        "A column or array whose groups stay on one side of every split, or ``False`` for none. "
        "Default: found from the table; it reads ``None`` if there are none."
    )
    time = Setting(
        "A column, or a list of date parts, by which models are scored on later rows; or "
        "``False``. Default: found from the table; it reads ``None`` if there is none."
    )
    horizon = Setting("How many periods past the last row to forecast; ``None`` predicts rows.")
    series = Setting("The column or columns that tell series apart. Default: found from the table.")
    shuffle = Setting("``False`` keeps the rows' order: train on the first, score on what follows.")
    random_state = Setting("The seed of every random choice.")
    metric = Setting(
        "The score behind every choice. For classes: ``accuracy``, ``balanced_accuracy``, "
        "``f1_macro``, ``roc_auc``, ``average_precision`` or ``log_loss``. For a number: ``rmse``, "
        "``mae``, ``r2``, ``rmsle``, ``mape`` or ``deviance``. Default: the first; balanced "
        "accuracy with a rare class, and deviance under an exposure."
    )
    positive = Setting(
        "Of two classes, the one that ``probability``, `threshold`, `costs`, gains and odds speak "
        "of. Default: ``True``, 1 or a word for yes; else a class with under a third of the rows; "
        "else the second."
    )
    costs = Setting(
        "With two classes: a dict of what a ``false_positive``, ``false_negative``, "
        "``true_positive`` and ``true_negative`` cost, each 0 if left out. The cost becomes the "
        "metric, and chooses the threshold."
    )
    log_target = Setting("Whether to fit the logarithm of a number. Scores stay in its units.")
    calibrate = Setting('``"sigmoid"`` or ``"isotonic"`` corrects a classifier\'s probabilities.')
    refit = Setting(
        "Whether the model that predicts is fitted on all rows. Test scores stay those of the fit "
        "on training rows. Default: ``True`` when split by time."
    )
    types = Setting('Column types to enforce, such as ``{"zip": "category"}``.')
    missing = Setting('Values that stand for a gap, such as ``{"CO": [-200]}``.')
    drop_duplicates = Setting("Whether to use only the first of identical rows.")
    excluded = Setting("Positions of rows to leave out of fitting and scoring.")
    moved = Setting('What-if values by row position, such as ``{3: {"area": 120}}``.')
    controls = Setting("The names of the controls to show. Default: all.")
    client = Setting("A ``dask.distributed.Client`` to run folds and sweeps on.")

    def __init__(self, data: Any, target: Any = None, **options: Any) -> None:
        state = first_state(read(data, target, options), self._algorithm, options)
        self._start(state, Origin.of_call(type(self), data, target))

    @classmethod
    def _of(cls, state: State, origin: Callable[[], Source]) -> Self:
        explorer = cls.__new__(cls)
        explorer._start(state, origin)
        return explorer

    def _start(self, state: State, origin: Callable[[], Source]) -> None:
        self._table_origin, self._figures = origin, Figures()
        self._told: dict[str, Any] = {}  #: What observers last heard of each chosen setting.
        super().__init__(state)

    @property
    def parts(self) -> Bunch:
        """The pieces, for your own layout.

        They are ``scores``, ``controls``, ``main``, ``curve``, ``explanation``, ``drawers`` and
        ``status``.
        """
        self._lent = True
        return Bunch(self._show().parts)

    def figure(self, view: str | None = None) -> bqplot.Figure:
        """Return a new bqplot figure that follows this explorer, until either is closed.

        Its ``Scatter``, ``Lines`` and ``Image`` marks are on ``scale_x`` and ``scale_y``, in the
        table's units. Marks, tooltips and links that you add are kept.

        Parameters
        ----------
        view : str, optional
            ``"curve"``, or one view of the picture, such as ``"roc"`` or ``"residuals"``. Default:
            the picture as the page shows it.
        """
        self._refuse_if_closed()
        _ = self._fit
        return self._figures.add(self._state, view)

    def get_params(self) -> dict[str, Any]:
        """Return every setting in force, as the constructor and `set_params` take them."""
        fit = self._fit
        return {name: settings.setting(fit, name) for name in settings.setting_names(fit)}

    def set_params(self, **changes: Any) -> Self:
        """Change several settings for the cost of one fit. On an error, none changes.

        ``model`` switches the model, as `explore` names it. The task, options and pins stay, and so
        does a parameter that both models share. Each model keeps what it was given.
        """
        own = {name: changes.pop(name) for name in _WIDGET_OWN if name in changes}
        if changes and "model" not in changes:
            _ = self._fit  # They are meant for the winner of a search.
        return self._changed(lambda state: _with_own(state.set(**changes), own))

    def undo(self) -> Self:
        """Take back the last change to the settings, names or pins, if there is one."""
        return self._changed(on_undo)

    def redo(self) -> Self:
        """Make again the change that `undo` last took back, if there is one."""
        return self._changed(on_redo)

    def pin(self) -> None:
        """Keep the current settings and scores, to compare later ones against."""
        _ = self._fit
        self._change(on_pin)

    def restore(self, path: str | PathLike[str]) -> Self:
        """Go back to what `save` wrote. Its pins replace the present ones.

        On a changed table it keeps what still applies. It warns of the rest, and lists it in
        `notes`.
        """
        file = Path(path).expanduser()
        with file.open("rb") as opened:
            record = parsed(opened.read(MOST_BYTES + 1), file.name)
        if lost := self._changed(lambda state: restoring(state, record))._state.not_restored:
            warnings.warn(" ".join(["Restored in part.", *map(str, lost)]), stacklevel=2)
        return self

    def traits(self, **metadata: Any) -> dict[str, Any]:
        """Return the traits. A model's own settings are among them while it is the model."""
        every, names = super().traits(**metadata), [] if metadata else self._setting_names()
        kept = {n: t for n, t in every.items() if n in names or not isinstance(t, Setting)}
        return dict.fromkeys(names, _OWN) | kept

    def observe(self, handler: Any, names: Any = All, type: Any = "change") -> None:
        """Call ``handler`` on each change of these traits, also of a value that is chosen."""
        self._observed |= set(parse_notifier_name(names))
        super().observe(handler, names, type)

    def has_trait(self, name: str) -> bool:
        return name in self.traits()

    def __getattr__(self, name: str) -> Any:
        known = not name.startswith("_") and self._started and name in self._setting_names()
        return self._setting(name) if known else object.__getattribute__(self, name)

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *self._setting_names()}

    def __repr__(self) -> str:
        state = self._state
        return call(state.fit, self._origin(), names=not needs_preview(state))

    def _change(self, change: Callable[[State], State]) -> State:
        """Make a change from Python. Its figures are drawn before the next line runs."""
        state = super()._change(change)
        if self._figures:
            _ = self._fit
            self._figures.draw(self._state)
        return state

    def _changed(self, change: Callable[[State], State]) -> Self:
        """Make a change. Chosen values are worked out at once only if someone observes them."""
        self._change(change)
        fit = self._state.fit
        observed = [n for n in settings.chosen_names(fit) if self._observed & {All, n}]
        for news in self._chosen_news(fit, observed):
            self._notify(*news)
        return self

    def _setting_names(self) -> list[str]:
        return [*settings.setting_names(self._state.fit), *_WIDGET_OWN]

    def _setting(self, name: str) -> Any:
        if name not in self._setting_names():
            raise AttributeError(f"{self._state.fit.algorithm.title} has no setting {name!r}.")
        if name == "threshold":  # It may be the winner's, of a search.
            _ = self._fit
        return _setting(self._state, name)

    def _needs(self, state: State) -> Iterator[Job]:
        screen = self._screen
        if not (screen and screen.relay.lossy):  # Such a page has them drawn when it asks.
            yield from self._figures.jobs(state)
        yield from needs(state, screen)
        yield from with_advice(state, frame_jobs(state, self._screen))

    def _news(self, old: State, new: State) -> Iterator[tuple[str, Any, Any]]:
        chosen = settings.chosen_names(new.fit)
        names = settings.setting_names(new.fit) if new.fit is not old.fit else []
        readable = {*settings.setting_names(old.fit), *_WIDGET_OWN} - settings.chosen_names(old.fit)
        for name in (name for name in (*_WIDGET_OWN, *names) if name not in chosen):
            was = _setting(old, name) if name in readable else self._told.get(name)
            self._told[name] = now = _setting(new, name)
            if not settings.same(was, now):
                yield name, was, now
        if new.is_complete:
            yield from self._chosen_news(new.fit, chosen)
        rows = new.result("selection") if new.selection.cell else new.selection.positions
        before = old.result("selection") if new.selection.cell else old.selection.positions
        if rows is not before and rows is not None:
            yield "selection", None, new.fit.study.table.data.iloc[rows]

    def _chosen_news(self, fit: Fit, names: Iterable[str]) -> Iterator[tuple[str, Any, Any]]:
        for name in names:
            was, self._told[name] = self._told.get(name), (now := settings.setting(fit, name))
            if not settings.same(was, now):
                yield name, was, now

    def _recorded(self, old: State, new: State, request: Request | None) -> State:
        if (new.fit is old.fit and new.pins is old.pins) or (before := old.tuning) == new.tuning:
            return new
        stack = new.undo_stack
        if stack is old.undo_stack:  # It was no step of Undo's own.
            stack = stack.pushed(before, request and request.press)
        return replace(new, undo_stack=stack, by_hand=new.by_hand or request is not None)

    def _prepare(self) -> None:
        """Find any offer. It is there from the first picture, so that the page does not jump."""
        state, home = self._state, folder()
        # A sandbox's points do not last, and a notebook that Voilà runs has many readers.
        if home and not (state.autosave or state.refit or cells.is_batch()):
            autosave = Autosave(home, self._origin().table, state.fit, state.tuning)
            offer = autosave.offer(state.fit, state.pins)
            self._scheduler.update(lambda now: replace(now, autosave=autosave, offer=offer))
        if (advised := has_idle_time("ADVICE")) != state.advised:
            self._scheduler.update(lambda now: replace(now, advised=advised))

    def _keep(self) -> None:
        """Write the automatic record. The last change may have come too late for its job."""
        if self._screen and (state := self._state).autosave and can_keep(state):
            keep(state)

    def _hide(self) -> None:
        self._keep()
        super()._hide()

    def _effects(self, old: State, new: State) -> None:
        if old.fit.executor is not new.fit.executor:
            old.fit.executor.close()

    def _refresh(self) -> None:
        source = self._origin()
        self._scheduler.update(lambda s: s if s.source == source else replace(s, source=source))

    def _hidden(self, state: State) -> State:
        return replace(state, seen=None, drag=None, results={})

    def _close(self, seconds: float) -> None:
        if seconds:
            self._keep()
        super()._close(seconds)
        if seconds:  # An explorer that is merely freed leaves its figures as they stand.
            self._figures.close()
        if self._started:
            self._state.fit.executor.close()
            self._state.fit.cache.clear()
            self._state.fit.study.problem.cache.clear()


def read(data: Any, target: Any, options: dict[str, Any]) -> Table:
    """Read the table, and take its own options out of ``options``."""
    own = {name: options.pop(name, None) for name in (*TABLE_OPTIONS, "sample")}
    return open_table(data, target, groups=options.get("groups"), **own)


def first_state(table: Table, algorithm: Algorithm, options: dict[str, Any]) -> State:
    own = {name: options.pop(name) for name in _WIDGET_OWN if name in options}
    fit = settings.start(table, algorithm, options)
    return _with_own(State(fit=fit, look=Look("cost" if fit.study.problem.cost else "")), own)


def _setting(state: State, name: str) -> Any:
    if name == "client":
        return state.fit.executor.client
    if name == "controls":
        return state.controls and [n for n in state.controls if n in control_names(state.fit)]
    value = settings.setting(state.fit, name)
    return None if name in ("groups", "time", "sample_weight") and value is False else value


def _with_own(state: State, own: dict[str, Any]) -> State:
    """Change the settings that are the widget's and not the fit's."""
    if "controls" in own:
        state = replace(state, controls=_checked_controls(state.fit, own["controls"]))
    if own.get("client", state.fit.executor.client) is not state.fit.executor.client:
        state = replace(
            state, fit=replace(state.fit, executor=executor_for(own["client"])), results={}
        )
    return state


def _checked_controls(fit: Fit, names: Any) -> list[str] | None:
    if names is None:
        return None
    if isinstance(names, str) or not isinstance(names, Iterable):
        raise TypeError(f'controls must be a list of names, such as ["scale"]; got {names!r}.')
    names, known = list(names), control_names(fit)
    if unknown := [name for name in names if name not in known]:
        raise ValueError(f"There is no control {unknown[0]!r}. {suggestion(unknown[0], known)}")
    return names
