"""Everything that an explorer's page is drawn from."""

from collections.abc import Hashable, Mapping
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
from mlwidgets.analysis.pins import Pin
from mlwidgets.analysis.regression.edits import Edit
from mlwidgets.analysis.sandbox.refit import Refit
from mlwidgets.analysis.saving.autosave import Autosave, Offer
from mlwidgets.analysis.selection import Selection
from mlwidgets.core.fit import Fit
from mlwidgets.data.notes import Note
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.runtime.scheduler import BaseState, Result
from mlwidgets.views.browsing.features import FeatureFilter
from mlwidgets.views.curve import sweepable
from mlwidgets.views.menus import OWN, models
from mlwidgets.views.rail import control_names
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
    private: bool = False  #: Whether the probe is a made-up row, and no real one is shown.
    swept: str = ""
    quantity: str = ""  #: What the curve measures.
    standardised: bool = False
    feature_filter: FeatureFilter = field(default_factory=FeatureFilter)
    drawer: str = ""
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


@dataclass(frozen=True, eq=False)
class Drag:
    """A press on the picture, and what it took hold of."""

    picture: Picture  #: As it was at the press.
    held: int | None = None  #: A row or a centre.
    moved: bool = False
    ended: tuple[Hashable, Look] | None = None  #: The key of the fit, and the look, at the release.


@dataclass(frozen=True, eq=False)
class Taken:
    """A piece of advice that was applied, and what undoing it brings back."""

    words: str
    fit: Fit
    controls: list[str] | None
    survey: Survey
    led_to: Hashable  #: A ``survey_key``.


@dataclass(frozen=True, eq=False, kw_only=True)
class State(BaseState):
    fit: Fit
    source: Source = field(default_factory=Source)
    guessed: bool = False  #: Whether the task was guessed from the target.
    controls: list[str] | None = None  #: Those to show, if not all.
    own_model: Algorithm | None = None  #: The last that the user brought, for the menu to keep.
    look: Look = field(default_factory=Look)
    selection: Selection = field(default_factory=Selection)
    paging: Paging = field(default_factory=Paging)
    pins: tuple[Pin, ...] = ()
    pins_made: int = 0
    edits: tuple[Edit, ...] = ()
    models: tuple[Algorithm, ...] = ()  #: The one it opened with, which a saved tuning may mean.
    by_hand: bool = False  #: Whether the page has changed the tuning.
    autosave: Autosave | None = None
    offer: Offer | None = None  #: The tuning of an earlier run.
    not_restored: tuple[Note, ...] = ()
    dismissed: frozenset[str] = frozenset()  #: Banners, by name.
    advised: bool = False  #: Whether its screen has idle time in which to look for advice.
    advice_paused: bool = False
    surveyed: Survey | None = None  #: The last, which may be of other settings.
    taken: Taken | None = None
    drag: Drag | None = None
    run: Run | None = None
    playing: bool = False
    refit: Refit | None = None  #: In a sandbox, of which points the fit is.
    seen: Picture | None = None  #: What is on screen. Gestures are read against it.
    colouring: Colouring | None = None  #: The last that was seen, for the next to follow.
    planned: Mapping[Hashable, Colouring] = field(default_factory=dict)  #: The frames', by fit.
    framed: frozenset[Hashable] = frozenset()  #: The fits whose frames are not previews.
    listeners: int = 0  #: How often a browser has connected.
    cost: float | None = None  #: Seconds that the last fit on all rows took.

    @property
    def subject(self) -> Hashable:
        return self.fit.key

    @property
    def reasons(self) -> bool:
        """Whether saved predictions carry their top reasons."""
        return self.look.reasons and self.fit.study.task.supervised

    @property
    def swept(self) -> str | None:
        """The parameter on the curve."""
        names, usual = sweepable(self.fit), self.fit.algorithm.swept
        return self.look.swept if self.look.swept in names else usual or next(iter(names), None)

    @property
    def complete(self) -> Fit | None:
        """The same fit, if it is known to be computed on all rows."""
        known = self.result("exact"), self.seen and self.seen.fit
        return next((fit for fit in known if fit and fit.key == self.fit.key), None)

    @property
    def notes(self) -> list[Note]:
        """Those that are known so far."""
        return [*self.not_restored, *(self.result("notes") or [])]

    @property
    def shows_advice(self) -> bool:
        asked = self.controls is None or "advice" in self.controls
        return self.advised and asked and self.refit is None and self.fit.study.task.supervised

    @property
    def survey(self) -> Survey | None:
        """Of these settings, if it is done."""
        last = self.surveyed
        return last if last and last.key == survey_key(self.fit) else None

    @property
    def undoable(self) -> Taken | None:
        """The advice that led here, while only the main slider has moved since."""
        return self.taken if self.taken and self.taken.led_to == survey_key(self.fit) else None

    def looking(self, **changes: Any) -> "State":
        return replace(self, look=replace(self.look, **changes))

    def selecting(self, rows: np.ndarray) -> "State":
        return replace(self, selection=Selection(np.unique(rows).astype(int)))

    def set(self, **changes: Any) -> "State":
        """Under other settings, or an error that says why they cannot work."""
        return self.fitting(settings.applied(self.fit, changes))

    def won(self, pending: Fit, winner: Fit) -> "State":
        """With the winner of a search, unless that is no longer the one that it waits for."""
        if self.fit.key != pending.key:
            return self
        state = self.fitting(winner.but(executor=self.fit.executor))
        return replace(
            state, results={"exact": Result(winner.key, state.fit)} if winner.is_trained else {}
        )

    def fitting(self, fit: Fit) -> "State":
        if fit is self.fit:
            return self
        old, state = self.fit, replace(self, fit=fit, stopped=False)
        if done := state.complete:
            state = replace(state, fit=done.but(namings=fit.namings, executor=fit.executor))
        if fit.algorithm is not old.algorithm:
            kept = self.controls and [name for name in self.controls if name in control_names(fit)]
            state = replace(state, controls=kept, results={}, cost=None, run=None, playing=False)
            state = replace(state, own_model=models(old, self.own_model).get(OWN, self.own_model))
        if len(fit.study.table.data) != len(old.study.table.data):
            state = replace(state, selection=Selection(), edits=(), seen=None, drag=None)
        if fit.study.task != old.study.task:
            look = Look(drawer=self.look.drawer, tool=self.look.tool, private=self.look.private)
            state = replace(state, look=look, selection=Selection(self.selection.positions))
        return state
