"""A leaderboard's state, its actions and its screen."""

from collections.abc import Callable, Hashable, Mapping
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
from mlwidgets.widgets.actions.controls import on_resume, on_stop
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.explorers.explore import explorer_of
from mlwidgets.widgets.shell.actions import ACTIONS, action
from mlwidgets.widgets.shell.screen import CardScreen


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
    changes: Mapping[str, Any] = field(default_factory=dict)  #: The last change of options.
    #: Rows whose explorer was left as scored, and so takes their next fit; with its fit's key.
    outdated: Mapping[str, Hashable] = field(default_factory=dict)

    @property
    def runnable(self) -> list[Entrant]:
        """The entrants that are not skipped, the open one first."""
        entrants = (entrant for entrant in self.entrants if entrant.effort is not Effort.SKIP)
        return sorted(entrants, key=lambda entrant: entrant.name != self.opened)

    @property
    def waiting(self) -> list[Entrant]:
        return [entrant for entrant in self.runnable if entrant.name not in self.results]

    def ranked(self, unfinished: str = "") -> list[Result]:
        rows = {e.name: self.result(e.name) or e.unscored for e in self.entrants}
        rows |= {e.name: replace(e.unscored, note=unfinished) for e in self.waiting if unfinished}
        return ranked([self.floor, *rows.values()], self.study.problem)

    def exploring(self, name: str, afresh: bool = False) -> "Board":
        """Give a row an explorer of its model, which starts from the very fit that was scored."""
        result = next(result for result in self.ranked() if result.name == name)
        if (fit := result.fit) is None:
            raise ValueError(f"{name} has no explorer. {result.note}")
        old = self.explorers.get(name)
        if old and not old._closed and old._state.fit.algorithm is fit.algorithm and not afresh:
            return self
        fit = replace(fit, executor=executor_for(self.executor.client))
        new = explorer_of(State(fit=fit), self.origin)
        return replace(self, explorers={**self.explorers, name: new}, made=(*self.made, new))

    def scored_fit(self, name: str) -> Fit | None:
        result = self.result(name)
        return result.fit if result else None

    def is_retuned(self, name: str) -> bool:
        """Return whether the user has changed a row's explorer since it was scored."""
        fit, key = self.scored_fit(name), self.explorers[name]._state.fit.key
        return key not in (fit and fit.key, self.outdated.get(name))

    def with_options(self, changes: Mapping[str, Any]) -> "Board":
        """Start again under other options, keeping each explorer that is open, tuned or pinned."""
        study = self.study.changed(changes)
        kept = {
            name: explorer
            for name, explorer in self.explorers.items()
            if name == self.opened or self.is_retuned(name) or explorer._state.pins
        }
        return replace(
            self,
            study=study,
            entrants=[replace(entrant) for entrant in self.entrants],  # new keys for their jobs
            floor=baseline_result(study),
            explorers=kept,
            changes=changes,
            outdated={n: e._state.fit.key for n, e in kept.items() if not self.is_retuned(n)},
            results={},
            stopped=False,
        )

    def updated(self, name: str, study: Study) -> "Board":
        """Note that a row's explorer has caught up with ``study``."""
        outdated = {other: key for other, key in self.outdated.items() if other != name}
        return replace(self, outdated=outdated) if study is self.study else self

    def opening(self, name: str) -> "Board":
        explorer = self.explorers.get(name)
        return replace(self, opened=name, explorer=explorer, inner=explorer and explorer._state.fit)

    @property
    def lit(self) -> str | None:
        """The row whose model the explorer below shows."""
        fit = self.scored_fit(self.opened)
        return self.opened if fit and self.inner and self.inner.algorithm is fit.algorithm else None


@action
def on_open(state: Board, name: str, _: Any) -> Board:
    return state.opening("") if name == state.lit else state.exploring(name).opening(name)


@action
def on_metric(state: Board, _: Any, name: str) -> Board:
    return state.with_options({"metric": name})


@action
def on_restore(state: Board, *_: Any) -> Board:
    return state.exploring(state.opened, afresh=True).opening(state.opened)


ACTIONS[Board, "stop"], ACTIONS[Board, "resume"] = on_stop, on_resume


class BoardScreen(CardScreen):
    name = "board"

    def markup(self) -> Html:
        board: Board = self.state
        status, waiting, total = self.shell._scheduler.status, board.waiting, len(board.runnable)
        status = replace(status, behind=False)
        if waiting:
            done = total - len(waiting)
            share = (done + round(status.share or 0, 1)) / total
            doing = f"model {done + 1} of {total}"
            status = replace(status, doing=doing, share=share, stopped=board.stopped)
        return leaderboard(
            board.study,
            board.ranked(),
            status,
            running=waiting[0].name if waiting and not board.stopped else None,
            opened=board.lit,
            altered=bool(board.scored_fit(board.opened) and board.is_retuned(board.opened)),
        )

    def put(self) -> None:
        super().put()
        self.shell._snapshot.refresh(self.saved)

    def saved(self) -> Still:
        board: Board = self.shell._state
        scores = score_frame(board.ranked(), board.study.problem)
        heading = title(board.study)
        html = join(tag("p", tag("b", heading)), table(scores))
        return Still(html, f"{heading}\n{scores.round(4).to_string()}")
