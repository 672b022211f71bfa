"""Everything that an explorer's page is drawn from."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mlwidgets.analysis import settings
from mlwidgets.analysis.advice.survey import Survey, survey_key
from mlwidgets.analysis.browsing.paging import Paging
from mlwidgets.analysis.clustering.colouring import Colouring
from mlwidgets.analysis.clustering.run import Run
from mlwidgets.analysis.export.source import Source
from mlwidgets.analysis.geometry.axes import Window
from mlwidgets.analysis.geometry.cloud import Cloud
from mlwidgets.analysis.geometry.probe import ROW, Probe
from mlwidgets.analysis.monitoring.check import FileCheck
from mlwidgets.analysis.pins import Pin
from mlwidgets.analysis.sandbox.refit import Refit
from mlwidgets.analysis.saving.autosave import Autosave, Offer
from mlwidgets.analysis.selection import Selection
from mlwidgets.analysis.settings import Settings
from mlwidgets.analysis.tuning import Tuning, UndoStack
from mlwidgets.core.fit import Fit
from mlwidgets.data.notes import Fix, Note
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.runtime.scheduler import BaseState
from mlwidgets.views.browsing.features import FeatureFilter
from mlwidgets.views.curve import sweepable
from mlwidgets.views.toolkit.html import Html
from mlwidgets.views.toolkit.scene import Plot


@dataclass(frozen=True)
class Look:
    """How the user has set up the page. None of it changes the model; empty means the usual."""

    view: str = ""
    mode: str = ""  #: What dragging does.
    axes: tuple[Any, ...] = ()
    zoom: tuple[Hashable, Window] | None = None  #: With the ``units`` of the picture it is for.
    probe: Probe = field(default_factory=dict)  #: What was chosen; ``complete`` gives the rest.
    every_feature: bool = False  #: Whether the probe lists them all.
    reasons: bool = False  #: Whether the Save drawer's box for them is ticked.
    dialect: str = "duckdb"  #: Of the Save drawer's query.
    private: bool = False  #: Whether the probe is a made-up row, and no real one is shown.
    swept: str = ""
    quantity: str = ""  #: What the curve measures.
    standardised: bool = False
    feature_filter: FeatureFilter = field(default_factory=FeatureFilter)
    drawer: str = ""
    term: str = ""  #: The title of the additive model's term that is enlarged.
    scores_by: Hashable = None  #: The column by whose levels the scores are listed.
    series: str = ""  #: The one in a forecast's picture.
    tool: bool = False  #: Whether a sandbox's tool has the pointer.
    best: bool = True  #: Whether the curve marks its best value.

    def __post_init__(self) -> None:
        if self.private:
            object.__setattr__(self, "probe", {ROW: None})

    def window(self, units: Hashable) -> Window:
        return self.zoom[1] if self.zoom and self.zoom[0] == units else (None, None)


@dataclass(frozen=True, eq=False)
class Picture:
    """The main chart and the explanation beside it."""

    view: str
    fit: Fit  #: The state's, or its preview.
    plot: Plot
    side: Html
    cloud: Cloud | None = None  #: The rows in the plot, for hovering and selecting.
    axes: tuple[Any, ...] = ()  #: As in ``Look``.
    units: Hashable = None  #: Pictures that share them share a zoom.
    colouring: Colouring | None = None
    card: Callable[[float], Html | None] | None = None  #: For a place along it, if it has no cloud.
    has_room: bool = False  #: Whether the side leaves room to list where the model fails.


@dataclass(frozen=True, eq=False)
class Drag:
    """A press on the picture, and what it took hold of."""

    picture: Picture  #: As it was at the press.
    held: int | None = None  #: A row or a centre.
    moved: bool = False
    ended: tuple[Hashable, Look] | None = None  #: The key of the fit, and the look, at the release.


@dataclass(frozen=True, eq=False, kw_only=True)
class State(BaseState):
    fit: Fit
    source: Source = field(default_factory=Source)
    controls: list[str] | None = None  #: Those to show, if not all. Some may be another model's.
    look: Look = field(default_factory=Look)
    selection: Selection = field(default_factory=Selection)
    paging: Paging = field(default_factory=Paging)
    pins: tuple[Pin, ...] = ()
    pins_made: int = 0
    other_models: Mapping[Algorithm, Settings] = field(default_factory=dict)  #: As in ``Tuning``.
    undo_stack: UndoStack = field(default_factory=UndoStack)
    by_hand: bool = False  #: Whether the page has changed the tuning.
    autosave: Autosave | None = None
    offer: Offer | None = None  #: The tuning of an earlier run.
    not_restored: tuple[Note, ...] = ()
    scored_file: FileCheck | None = None
    dismissed: frozenset[str] = frozenset()  #: Banners, by name.
    advised: bool = False  #: Whether its screen has idle time in which to look for advice.
    advice_paused: bool = False
    surveyed: Survey | None = None  #: The last, which may be of other settings.
    taken: tuple[str, Hashable] | None = None  #: The last advice, and the key of the fit it gave.
    drag: Drag | None = None
    run: Run | None = None
    playing: bool = False
    refit: Refit | None = None  #: In a sandbox, of which points the fit is.
    seen: Picture | None = None  #: What is on screen. Gestures are read against it.
    colouring: Colouring | None = None  #: The last that was seen, for the next to follow.
    planned: Mapping[Hashable, Colouring] = field(default_factory=dict)  #: The frames', by fit.
    framed: frozenset[Hashable] = frozenset()  #: The fits whose frames are not previews.
    listeners: int = 0  #: How often a browser has connected.
    in_view: bool = True
    touched: bool = False  #: Whether the pointer or the focus has come to the page.
    reached: Hashable = None  #: The ``frames_key`` when the pointer last came to the main slider.
    cost: float | None = None  #: Seconds that the last fit on all rows took.
    exact: bool = False  #: Whether its page must wait for all rows, as one that is saved must.

    @property
    def subject(self) -> Hashable:
        return self.fit.key

    @property
    def tuning(self) -> Tuning:
        return Tuning(
            settings.given_values(self.fit), self.fit.namings, self.pins, self.other_models
        )

    @property
    def reasons(self) -> bool:
        """Whether saved predictions carry their top reasons."""
        return self.look.reasons and self.fit.study.task.explains

    @property
    def swept(self) -> str | None:
        """The parameter on the curve."""
        if self.fit.study.task.forecasts:  # whose curve is of the steps ahead
            return None
        names, usual = sweepable(self.fit), self.fit.algorithm.swept
        return self.look.swept if self.look.swept in names else usual or next(iter(names), None)

    @property
    def is_complete(self) -> bool:
        """Whether the fit is known to be computed on all rows."""
        fits = self.result("exact"), self.seen and self.seen.fit
        return any(fit and fit.key == self.fit.key for fit in fits)

    @property
    def is_decided(self) -> bool:
        """Whether the fit's ``values`` can be read without waiting for a curve."""
        fit, name = self.fit, self.fit.auto_param
        jobs = ("choice", "curve")
        swept = name is None or any(self.result(job, fit.curve_key(name)) for job in jobs)
        return swept or self.is_complete or self.exact

    @property
    def notes(self) -> list[Note]:
        """Those that are known so far. Until this fit's are in, they are the last one's."""
        return [*self.not_restored, *(self.result("notes") or [])]

    @property
    def question(self) -> Note | None:
        return next((note for note in self.notes if note.question), None)

    @property
    def shows_advice(self) -> bool:
        asked = self.controls is None or "advice" in self.controls
        return self.advised and asked and self.refit is None and self.fit.study.task.explains

    @property
    def survey(self) -> Survey | None:
        """Of these settings, if it is done."""
        last = self.surveyed
        return last if last and last.key == survey_key(self.fit) else None

    def looking(self, **changes: Any) -> "State":
        return replace(self, look=replace(self.look, **changes))

    def selecting(self, rows: np.ndarray) -> "State":
        return replace(self, selection=Selection(np.unique(rows).astype(int)))

    def set(self, **changes: Any) -> "State":
        """Give more settings, or raise an error that says why they cannot work."""
        return self.fitting(settings.changed(self.fit, changes, self.other_models))

    def in_full(self, fix: Fix) -> Fix:
        """Return a fix that keeps its promise, whatever was given to its model before."""
        return replace(fix, changes=settings.in_full(self.fit, fix.changes, self.other_models))

    def tuned(self, tuning: Tuning) -> "State":
        """Go back to a tuning of the same table."""
        fit = replace(settings.reopened(self.fit, tuning.given), namings=tuning.namings)
        return replace(self.fitting(fit), pins=tuning.pins, other_models=tuning.other_models)

    def won(self, pending: Fit, winner: Fit) -> "State":
        """Take the winner of a search, unless that is no longer the one that it waits for."""
        if self.fit.key != pending.key:
            return self
        return self.fitting(replace(winner, executor=self.fit.executor))

    def fitting(self, fit: Fit) -> "State":
        """Take another fit, and let go of whatever was true only of the last."""
        if fit is self.fit:
            return self
        old, state = self.fit, replace(self, fit=fit, stopped=False)
        if fit.algorithm is not old.algorithm:
            others = {a: given for a, given in self.other_models.items() if a is not fit.algorithm}
            others[old.algorithm] = settings.given_values(old)
            state = replace(state, other_models=others, results={}, cost=None)
            state = replace(state, run=None, playing=False)
        if len(fit.study.table.data) != len(old.study.table.data):
            state = replace(state, selection=Selection(), seen=None, drag=None)
        if fit.study.task != old.study.task:
            look = Look(drawer=self.look.drawer, tool=self.look.tool, private=self.look.private)
            state = replace(state, look=look, selection=Selection(self.selection.positions))
        return state
