"""What every widget is: a state, a table of actions on it, and a screen while it is shown."""

import sys
import weakref
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar, Generic

import ipywidgets
from IPython.core.getipython import get_ipython
from IPython.display import display
from traitlets import Bunch, observe

from mlwidgets.data.naming import suggestion
from mlwidgets.runtime.progress import explained
from mlwidgets.runtime.scheduler import CLOSING_SECONDS, Job, S, Scheduler
from mlwidgets.views.toolkit.inputs import OutdatedChoiceError
from mlwidgets.widgets.notebook import cells
from mlwidgets.widgets.notebook.snapshot import Snapshot
from mlwidgets.widgets.shell.actions import ACTIONS, SILENT, Reply, Request, replies
from mlwidgets.widgets.shell.observers import Observers

VIEW = "application/vnd.jupyter.widget-view+json"
PATIENCE = 2.0  #: Seconds that a cell waits for its first picture.


class Shell(ipywidgets.Box, Generic[S]):
    """ipywidgets keeps a widget alive while its comm is open, so this one opens only to be shown.

    One that is neither shown nor referenced is then freed.
    """

    _kind: ClassVar[str]  #: What messages call it.
    _instead = "Pickle its explorer's model, or keep the tuning with the explorer's save(path)."
    _screen_type: ClassVar[type[Any]]  #: A Screen that is made from the shell alone.
    _screen: Any = None
    _started = _closed = False
    _embedded = False  #: Whether another widget refers to it, and so to its comm.
    _lent = False  #: Whether its parts may be in the user's own layout.
    _outer: Callable[[], "Shell[Any] | None"] = staticmethod(lambda: None)  #: That which holds it.
    children: Any

    def __init__(self, state: S, *classes: str) -> None:
        self._observers, self._snapshot = Observers(self), Snapshot()
        needs, settled = _weakly(self._needs), _weakly(self._tell_in_background)
        self._scheduler = Scheduler(state, lambda s: needs(s) or (), self._observers.note, settled)
        # Counting views tells a widget inside someone else's layout that it is on show.
        super().__init__(_dom_classes=("mlw", *classes), _view_count=0)
        self._started = True
        self._scheduler.wake()

    def open(self) -> None:
        """Open the comm to the front end. Showing the widget does that."""
        if self._started and not self._closed:
            embedded = self._embedded
            self.layout.open()
            super().open()
            self._embedded = embedded

    @property
    def model_id(self) -> str:
        """The id by which a box refers to it."""
        if self.comm is None:
            self._refuse_if_closed()
            self.open()
        self._embedded = True
        return self.comm.comm_id

    def close(self) -> None:
        """Stop the work, and free every child widget and thread. Results can still be read."""
        if (outer := self._outer()) and (screen := outer._screen):
            screen.drop(self)
        self._close(CLOSING_SECONDS)

    def __del__(self, exiting: Callable[[], bool] = sys.is_finalizing) -> None:
        if not exiting():
            self._close(0)

    def __reduce_ex__(self, protocol: Any) -> Any:
        raise TypeError(f"A live {self._kind} cannot be pickled. {self._instead}")

    def __setattr__(self, name: str, value: Any) -> None:
        is_plain = name.startswith("_") or hasattr(type(self), name) or name in vars(self)
        if is_plain or not self._started or not (known := self._setting_names()):
            super().__setattr__(name, value)
        elif name in known:
            self.set_params(**{name: value})
        else:
            raise AttributeError(f"There is no setting {name!r}. {suggestion(name, known)}")

    def _setting_names(self) -> list[str]:
        return []

    def _needs(self, state: S) -> Iterable[Job]:
        """List a state's background work, most urgent first. It must not refer to the widget."""
        return ()

    def _news(self, old: S, new: S) -> Iterable[tuple[str, Any, Any]]:
        """List the name, old value and new value of whatever observers should hear of."""
        return ()

    def _recorded(self, old: S, new: S, request: Request | None) -> S:
        """Return the state after a change by the user: on the page, or else in Python."""
        return new

    def _effects(self, old: S, new: S) -> None:
        """Bring what lies outside the state in line with a change."""

    def _prepare(self) -> None:
        """Ready the state for a new screen."""

    def _refresh(self) -> None:
        """Look again at the notebook's variables, as a cell has run."""

    def _hidden(self, state: S) -> S:
        return state

    def _inner_changed(self, inner: Any, painted: bool) -> None:
        """Hear that an explorer which this widget holds has a new state, or has painted one."""

    @property
    def _state(self) -> S:
        return self._scheduler.state

    @property
    def _inner(self) -> Any:
        """The explorer that is shown inside this widget."""
        return None

    def _change(self, change: Callable[[S], S]) -> S:
        """Make a change from Python. The page's come through ``_act``."""

        def recorded(now: S) -> S:
            new = change(now)
            return now if new is now else replace(self._recorded(now, new, None), error="")

        old = self._state
        state = self._scheduler.update(recorded)
        if state is not old and (screen := self._screen):
            screen.report()
            screen.announce()
        self._observers.tell()
        return state

    def _act(self, request: Request) -> Reply | None:
        """Do what the page asks. One that was meant for an earlier page is passed over."""
        name, reply = request.action, None

        def perform(state: S) -> Any:
            return ACTIONS[type(state), name](state, request.arg, request.value)

        def change(state: S) -> S:
            return answered(self._recorded(state, perform(state), request))

        def answered(state: S, error: str = "") -> S:
            return replace(state, error=error, answered=max(state.answered, request.stamp))

        try:
            if (outer := self._outer()) and (type(outer._state), f"inner_{name}") in ACTIONS:
                outer._act(Request(f"inner_{name}", request.arg, request.value))
            if name in SILENT:
                self._scheduler.update(perform, visible=False)
            elif replies(ACTIONS[type(self._state), name]):
                reply = self._scheduler.follow("preparing", partial(perform, self._state))
                changes = reply.changes
                self._scheduler.update(lambda now: answered(replace(now, **changes)))
            else:
                self._scheduler.update(change)
            self._observers.tell()
        except OutdatedChoiceError:
            self._scheduler.update(answered)
        except Exception as error:
            self._scheduler.update(partial(answered, error=explained(error)))
        return reply

    def _consequences(self, old: S, new: S) -> Iterator[Callable[[], Any]]:
        yield partial(self._effects, old, new)
        if outer := self._outer():
            yield partial(outer._inner_changed, self, False)
        for news in self._news(old, new):
            yield partial(self._notify, *news)

    def _notify(self, name: str, old: Any, new: Any) -> None:
        self.notify_change(Bunch(name=name, old=old, new=new, owner=self, type="change"))

    def _tell_in_background(self) -> None:
        try:
            self._observers.tell()
        except Exception as error:
            self._scheduler.update(partial(replace, error=explained(error)))

    def _refuse_if_closed(self) -> None:
        if self._closed:
            raise ValueError(f"This {self._kind} is closed. Make a new one to see it again.")

    def _show(self, meanwhile: Callable[[], Any] = lambda: None) -> Any:
        """Build the screen, on first need. ``meanwhile`` runs before the wait for its picture."""
        self._refuse_if_closed()
        if self._screen is not None:
            meanwhile()
            return self._screen
        self.open()
        self._prepare()
        self._refresh()
        self._screen = screen = self._screen_type(self)
        cells.follow(self)
        try:
            self._scheduler.show(screen)
            meanwhile()
            self._scheduler.wait_for_paint(PATIENCE)
        finally:
            if screen.state is None:  # The cell has waited long enough for the first picture.
                screen.report()
        return screen

    def _hide(self) -> None:
        screen, self._screen = self._screen, None
        if screen is not None:
            self._scheduler.show(None)
            screen.close()
            self._scheduler.update(self._hidden)
            cells.forget(self)
            if inner := self._inner:
                inner._release(cleared=True)
            if not self._embedded:
                self._disconnect()

    def _disconnect(self) -> None:
        """Close the comm, so that ipywidgets lets go. It can be opened again."""
        if self.comm is not None:
            super().close()
            self.layout.close()
            for name in ("_repr_mimebundle_", "_ipython_display_"):  # ipywidgets 8 and 7 hide one
                self.__dict__.pop(name, None)
            self._embedded, self._view_count = False, 0

    def _release(self, cleared: bool = False) -> None:
        """Give up the screen if nothing shows it. ``cleared`` views may not have said so yet."""
        outer = self._outer()
        is_inside = outer and outer._screen and outer._inner is self
        held = self._lent or cells.is_displayed(self) or is_inside
        viewed = self._view_count and (not cleared or (self._embedded and not outer))
        if not (held or viewed):
            self._hide()

    def _close(self, seconds: float) -> None:
        if not self._started or self._closed:
            return
        self._closed = True
        self._scheduler.close(seconds)
        screen, self._screen = self._screen, None
        if screen is not None:
            screen.close()
        self._disconnect()

    def _wait(self) -> None:
        """Return once the work in the background is done, and the page shows it."""
        for widget in filter(None, (self, self._inner) * 2 + (self,)):
            widget._scheduler.wait()

    @observe("_view_count")
    def _viewed(self, change: Bunch) -> None:
        if self._started and self.comm is not None:
            self._show() if change.new else self._release()

    def _repr_mimebundle_(self, **kwargs: Any) -> dict[str, Any]:
        self._show()
        return {VIEW: self.get_view_spec(), "text/plain": repr(self)}

    def _display_(self) -> Any:
        """Return what marimo shows, since it cannot show ipywidgets."""
        return self._inner._display_() if self._inner else repr(self)

    def _ipython_display_(self) -> None:
        if self._closed or not hasattr(get_ipython(), "kernel"):
            display({"text/plain": repr(self)}, raw=True)
            return
        cells.displayed(self)
        # This output is never updated, so it leaves it to the snapshot to give the settings.
        words = f"An mlwidgets {self._kind}, which is live only while its kernel runs."
        # The browser builds its views while the first picture is computed.
        self._show(lambda: display({VIEW: self.get_view_spec(), "text/plain": words}, raw=True))
        self._snapshot.display(self._screen.saved())
        if not self._scheduler.status.busy:
            self._screen.rest()


def _weakly(method: Callable[..., Any]) -> Callable[..., Any]:
    reference = weakref.WeakMethod(method)
    return lambda *arguments: (bound := reference()) and bound(*arguments)
