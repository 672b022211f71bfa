"""A leaderboard's state, its actions and its screen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from mlwidgets.analysis.compare.entrants import Entrant
from mlwidgets.analysis.compare.lineup import Effort
from mlwidgets.analysis.compare.results import Result, baseline_result, ranked, score_frame
from mlwidgets.analysis.export.source import Source
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.runtime.dask_executor import executor_for
from mlwidgets.runtime.executor import Executor
from mlwidgets.runtime.scheduler import BaseState
from mlwidgets.views.backends.snapshot import Still
from mlwidgets.views.compare.leaderboard import leaderboard, title
from mlwidgets.views.drawers import table
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.explorers.explore import explorer_of
from mlwidgets.widgets.shell.actions import action
from mlwidgets.widgets.shell.screen import PanelScreen


@dataclass(frozen=True, eq=False, kw_only=True)
class Board(BaseState):
    study: Study
    entrants: list[Entrant]
    floor: Result
    executor: Executor
    origin: Callable[[], Source]
    explorers: Mapping[str, BaseExplorer] = field(default_factory=dict)  #: Of each row, if made.
    made: tuple[BaseExplorer, ...] = ()  #: With those that were replaced.
    opened: str = ""
    explorer: BaseExplorer | None = None  #: The one below the table, and its fit.
    inner: Fit | None = None

    @property
    def runnable(self) -> list[Entrant]:
        return [entrant for entrant in self.entrants if entrant.effort is not Effort.SKIP]

    @property
    def waiting(self) -> list[Entrant]:
        return [entrant for entrant in self.runnable if entrant.name not in self.results]

    def ranked(self, unfinished: str = "") -> list[Result]:
        found = {e.name: self.result(e.name) or e.unscored for e in self.entrants}
        found |= {e.name: replace(e.unscored, note=unfinished) for e in self.waiting if unfinished}
        return ranked([self.floor, *found.values()], self.study.problem)

    def exploring(self, name: str, afresh: bool = False) -> "Board":
        """A row's explorer starts from the very fit that was scored, and is always of its model."""
        result = next(result for result in self.ranked() if result.name == name)
        if (fit := result.fit) is None:
            raise ValueError(f"{name} has no explorer. {result.note}")
        old = self.explorers.get(name)
        if old and old.comm and old._state.fit.algorithm is fit.algorithm and not afresh:
            return self
        new = explorer_of(
            State(fit=fit.but(executor=executor_for(self.executor.client))), self.origin
        )
        return replace(self, explorers={**self.explorers, name: new}, made=(*self.made, new))

    def judging(self, changes: Mapping[str, Any]) -> "Board":
        """From the start again, under other options."""
        study, entrants = self.study.changed(changes), [replace(each) for each in self.entrants]
        floor = baseline_result(study.problem)
        board = replace(self, study=study, entrants=entrants, floor=floor, explorers={})
        return replace(board, results={}, stopped=False).opening("")

    def opening(self, name: str) -> "Board":
        explorer = self.explorers.get(name)
        return replace(self, opened=name, explorer=explorer, inner=explorer and explorer._state.fit)

    @property
    def lit(self) -> str | None:
        """The row whose model the explorer below shows."""
        same = self.inner and self.inner.algorithm is self.result(self.opened).fit.algorithm
        return self.opened if same else None


@action
def on_open(state: Board, name: str, _: Any) -> Board:
    return state.opening("") if name == state.lit else state.exploring(name).opening(name)


@action
def on_metric(state: Board, _: Any, name: str) -> Board:
    return state.judging({"metric": name})


@action
def on_restore(state: Board, *_: Any) -> Board:
    return state.exploring(state.opened, afresh=True).opening(state.opened)


@action
def on_stop(state: Board, *_: Any) -> Board:
    return replace(state, stopped=True)


@action
def on_resume(state: Board, *_: Any) -> Board:
    return replace(state, stopped=False)


class BoardScreen(PanelScreen):
    name = "board"

    def markup(self) -> Html:
        board: Board = self.state
        status, waiting, total = self.shell._scheduler.status, board.waiting, len(board.runnable)
        status = replace(status, behind=False)
        if waiting:
            done = total - len(waiting)
            share = (done + round(status.share or 0, 1)) / total
            status = replace(
                status, doing=f"model {done + 1} of {total}", share=share, stopped=board.stopped
            )
        return leaderboard(
            board.study,
            board.ranked(),
            status,
            running=waiting[0].name if waiting and not board.stopped else None,
            opened=board.lit,
            altered=bool(board.inner and board.inner.key != board.result(board.opened).fit.key),
        )

    def put(self) -> None:
        super().put()
        self.shell._snapshot.refresh(self.saved)

    def saved(self) -> Still:
        board: Board = self.shell._state
        scores = score_frame(board.ranked(), board.study.problem)
        heading = title(board.study)
        return Still(
            join(tag("p", tag("b", heading)), table(scores)),
            f"{heading}\n{scores.round(4).to_string()}",
        )
