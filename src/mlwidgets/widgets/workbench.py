"""The sandbox on screen: its bar, over its easel."""

import threading
from functools import cache
from typing import Any

from mlwidgets.analysis.sandbox.generators import Formula
from mlwidgets.analysis.sandbox.refit import still_eased
from mlwidgets.analysis.sandbox.sketch import History
from mlwidgets.models.problem import Task
from mlwidgets.views.backends.bqplot_figure import close_widget
from mlwidgets.views.sandbox import toolbar as views
from mlwidgets.views.status import explained
from mlwidgets.views.toolkit.html import join, tag
from mlwidgets.widgets.dials import Change, Dials
from mlwidgets.widgets.easel import Easel, Edit
from mlwidgets.widgets.explorers.classes import NAMES, algorithm_of, explorer_for
from mlwidgets.widgets.follower import Follower, task_for
from mlwidgets.widgets.shell.panel import StyledPanel
from mlwidgets.widgets.shell.snapshot import Snapshot
from mlwidgets.widgets.worker import Lane

OWN = "own"  #: Stands in the menu for the user's estimator.


@cache
def _title(name: str, task: Task) -> str:
    return algorithm_of(*explorer_for(name, task)).title


class Workbench:
    """Actions only change the sketch. The lane fits the newest one, and shows it."""

    def __init__(
        self, history: History, follower: Follower, change: Change, edit: Edit, snapshot: Snapshot
    ) -> None:
        self._history, self._follower, self._change, self._edit = history, follower, change, edit
        self._error = ""
        self._own: tuple[Any, str] | None = None  #: The user's estimator, and its title.
        self._painting = threading.Lock()
        self.lane = Lane(self._catch_up, self._failed)
        self.bar = StyledPanel("sandbar", self._act, self.lane.request)
        self.easel = Easel(history, follower, edit, self.lane.request, snapshot)
        follower.prepare = self.easel.arrange
        self._actors = (self, Dials(history, change))

    def open(self) -> None:
        """Paint the first picture before returning."""
        self._catch_up()

    def close(self) -> None:
        self.lane.stop()
        self.lane.join()
        close_widget(self.bar)
        self.easel.close()

    def on_tool(self, tool: views.Tool, _: Any) -> None:
        put_down = tool == self.easel.tool and self._follower.live is not None
        self.easel.pick(None if put_down else tool)

    def on_model(self, _: Any, name: str) -> None:
        self._change({"model": self._own[0] if name == OWN and self._own else name}, None)

    def on_undo(self, *_: Any) -> None:
        self._edit(History.undo)

    def on_clear(self, *_: Any) -> None:
        self.easel.lock()
        self._edit(History.clear)

    def _act(self, action: str, arg: Any, value: Any) -> None:
        name, self._error = f"on_{action}", ""
        try:
            next(getattr(a, name) for a in self._actors if hasattr(a, name))(arg, value)
        except Exception as error:
            self._error = explained(error)
        self._show_bar()

    def _failed(self, error: Exception) -> None:
        self._error = explained(error)
        self._show_bar(self.bar.received)
        self.easel.page_panel.seen = self.easel.page_panel.received

    def _catch_up(self) -> None:
        seen, drawn = self.bar.received, self.easel.page_panel.received
        if (name := self._follower.converted()) is not None:
            self._change({"model": name}, None)
        self._follower.follow()
        self.easel.prepare()
        self._show_bar()
        self.easel.reveal()
        self._show_bar(seen)
        self.easel.page_panel.seen = drawn

    def _menu(self, formula: Formula) -> dict[str, dict[str, str]]:
        """Titles by name, under each task."""
        groups: dict[str, dict[str, str]] = {
            task: {name: _title(name, task) for name in names if task_for(name, formula) == task}
            for task, names in NAMES.items()
        }
        return groups | ({"your estimator": {OWN: self._own[1]}} if self._own else {})

    def _show_bar(self, seen: float | None = None) -> None:
        with self._painting:
            follower, sketch, tool = self._follower, self._history.sketch, self.easel.tool
            chosen, algorithm = follower.in_use.model, follower.in_use.algorithm
            if not isinstance(chosen, str):
                self._own, chosen = (chosen, algorithm.title), OWN
            explorer, refit = follower.live, follower.refit
            eased = still_eased(refit, explorer._fit) if explorer and refit else {}
            caution = self.easel.caution or views.eased_words(eased)
            top = tag(
                "div.bar-top",
                views.choosers(sketch.formula, self._menu(sketch.formula), chosen),
                views.advice(algorithm.task, tool, caution, self._error),
                views.tools(sketch, algorithm.task, tool, self._history.can_undo),
            )
            self.bar.show(join(top, views.dials(sketch.formula), self.easel.snapshot.hider), seen)
