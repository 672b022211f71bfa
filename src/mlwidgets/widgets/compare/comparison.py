"""Several models on the same folds, as a leaderboard."""

import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import Any, Self

import pandas as pd

from mlwidgets.analysis.compare.entrants import Listed, entrants, shared_task
from mlwidgets.analysis.compare.results import Result, baseline_result, score_frame
from mlwidgets.analysis.settings import same
from mlwidgets.core.options import OPTION_NAMES, Options
from mlwidgets.core.study import TABLE_OPTIONS, Study
from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted, suggestion
from mlwidgets.runtime.dask_executor import executor_for
from mlwidgets.runtime.scheduler import Job
from mlwidgets.tasks import REGRESSION
from mlwidgets.views.compare.leaderboard import title
from mlwidgets.widgets.compare.board import Board, BoardScreen
from mlwidgets.widgets.explorers.base import BaseExplorer, read
from mlwidgets.widgets.notebook.origin import Origin
from mlwidgets.widgets.notebook.variables import variable_of
from mlwidgets.widgets.shell.setting import Setting
from mlwidgets.widgets.shell.shell import Shell

_TRAITS = ("metric", "costs", "log_target")


def compare(
    data: Any, target: Any, *, models: Any = None, client: Any = None, **options: Any
) -> "Comparison":
    """Tune and score several models on the same folds. Test rows play no part.

    Parameters
    ----------
    data : DataFrame, 2-D array or path
    target : column name or 1-D array
    models : list or dict, optional
        Names as `explore` takes them, estimators and explorers; a dict's keys name the rows. An
        estimator's main parameter is tuned unless you set it. An explorer takes part with its
        present parameters, scaling and features. Default: the usual models, less any that would
        take many minutes.
    client : dask.distributed.Client, optional
        Where to fit the folds. Default: this machine's cores.
    **options
        The options that explorers share, such as ``features``, ``test`` and ``cv``.

    Examples
    --------
    >>> board = mlw.compare(mlw.datasets.houses(), "price", models=["ridge", "svr"])
    >>> board.scores
    """
    known = [*OPTION_NAMES, *TABLE_OPTIONS, "sample"]
    if unknown := [name for name in options if name not in known]:
        raise TypeError(
            f"compare has no option {unknown[0]!r}. {suggestion(unknown[0], ['models', *known])}"
        )
    if target is None:
        raise ValueError("compare needs a target to score models on. Pass a column's name.")
    listed, table = _listed(models), read(data, target, options)
    of_amounts = any(options.get(name) is not None for name in ("exposure", "horizon"))
    task = REGRESSION if of_amounts else shared_task(table, listed)
    study = Study.of(table, task, Options().changed(table, options))
    if study.options.balanced and not study.task.has_classes:
        raise ValueError("balanced weighs classes, and this target is a number. Leave it out.")
    board = Board(
        study=study,
        entrants=entrants(study, listed),
        floor=baseline_result(study),  # raises here if the folds cannot be made
        executor=executor_for(client),
        origin=Origin.of_call(compare, data, target),
    )
    return Comparison(board, "mlw-host")


def _listed(models: Any) -> Listed | None:
    if models is None:
        return None
    if isinstance(models, str | set) or hasattr(models, "fit") or not isinstance(models, Iterable):
        got = literal(models) if isinstance(models, str) else type(models).__name__
        raise TypeError(f'models must be a list, such as ["ridge", "forest"]; got {got}.')
    named = models.items() if isinstance(models, Mapping) else (("", m) for m in models)
    pairs = [(str(name), model) for name, model in named]
    if not pairs:
        raise ValueError("models is empty. Name at least one, or leave it out for the usual ones.")
    return [
        (name or variable_of(model), model._fit)
        if isinstance(model, BaseExplorer)
        else (name, model)
        for name, model in pairs
    ]


def _setting(board: Board, name: str) -> Any:
    study = board.study
    if name == "metric":
        return study.options.metric or study.problem.metric.name
    return copy(getattr(study.options, name))


def _pass_options(board: Board, name: str) -> None:
    with suppress(ValueError):  # The model cannot be scored like that, and its row says so.
        board.explorers[name].set_params(**board.changes)


class Comparison(Shell[Board]):
    """The leaderboard that `compare` returns. It fills in as models finish, in the background."""

    _kind, _screen_type = "comparison", BoardScreen

    metric = Setting("The score that models are tuned and ranked by. A change fits them again.")
    costs = Setting("With two classes, what each outcome costs.")
    log_target = Setting("Whether to fit the logarithm of a number.")

    def set_params(self, **changes: Any) -> Self:
        """Change ``metric``, ``costs`` or ``log_target``, and compare the models again."""
        if unknown := [name for name in changes if name not in _TRAITS]:
            raise TypeError(
                f"There is no setting {unknown[0]!r}. {suggestion(unknown[0], _TRAITS)}"
            )
        if not all(same(self._setting(name), value) for name, value in changes.items()):
            self._change(lambda board: board.with_options(changes))
        return self

    @property
    def scores(self) -> pd.DataFrame:
        """One row per model, and one for the baseline, best first. Waits for every model.

        The metrics are means over the folds. ``std`` is the deviation between folds of the one
        that ranks, `metric`. ``tied`` marks the best and whatever it does not clearly
        beat. ``note`` says why a model failed or was skipped.
        """
        return score_frame(self._finished(), self._state.study.problem)

    @property
    def best(self) -> BaseExplorer:
        """The explorer of the best model. Waits for every model."""
        results = self._finished()
        if best := next((result for result in results if result.fit), None):
            return self.explorer(best.name)
        raise ValueError(f"No model could be fitted. {results[1].name}: {results[1].note}")

    def explorer(self, name: str) -> BaseExplorer:
        """Return the explorer of a row of `scores`, the same one that a click opens."""
        if name not in (names := [entrant.name for entrant in self._state.entrants]):
            raise ValueError(f"There is no model {name!r}. {suggestion(name, names)}")
        if self._state.result(name) is None:
            self._finished()
        self._update_explorers()
        return self._change(lambda board: board.exploring(name)).explorers[name]

    def close(self) -> None:
        """Stop the work, and free every widget that the comparison made. Scores can be read."""
        super().close()
        for explorer in self._state.made:
            explorer.close()
        self._state.executor.close()

    def __repr__(self) -> str:
        return f"<{title(self._state.study)}: {counted(len(self._state.entrants), 'model')}>"

    @property
    def _inner(self) -> BaseExplorer | None:
        return self._state.explorer

    def _display_(self) -> pd.DataFrame:
        return self.scores

    def _setting_names(self) -> list[str]:
        return list(_TRAITS)

    def _setting(self, name: str) -> Any:
        return _setting(self._state, name)

    def _news(self, old: Board, new: Board) -> Iterator[tuple[str, Any, Any]]:
        for name in _TRAITS if new.study is not old.study else ():
            if not same(was := _setting(old, name), now := _setting(new, name)):
                yield name, was, now

    def _needs(self, state: Board) -> Iterator[Job]:
        for entrant in state.runnable:
            work = partial(entrant.run, state.study, state.executor)
            yield Job(entrant.name, entrant, work, "fitting")

    def _effects(self, old: Board, new: Board) -> None:
        if new.explorer is not None:
            new.explorer._outer = weakref.ref(self)
        for name in new.explorers.keys() - new.outdated if new.study is not old.study else ():
            _pass_options(new, name)
        self._update_explorers()

    def _update_explorers(self) -> None:
        """Give each outdated explorer its row's new fit, once that is scored."""
        board = self._state
        for name in board.outdated.keys() & board.results.keys():
            explorer, fit = board.explorers[name], board.scored_fit(name)
            if fit and not board.is_retuned(name):
                fit = replace(fit, executor=explorer._state.fit.executor)
                explorer._change(methodcaller("fitting", fit))
            else:
                _pass_options(board, name)
            self._scheduler.update(methodcaller("updated", name, board.study))

    def _inner_changed(self, inner: BaseExplorer, painted: bool) -> None:
        def change(board: Board) -> Board:
            is_news = board.explorer is inner and board.inner is not inner._state.fit
            return replace(board, inner=inner._state.fit) if is_news else board

        if not painted:
            self._scheduler.update(change)

    def _finished(self) -> list[Result]:
        if self._state.stopped:
            self._change(partial(replace, stopped=False))
        self._scheduler.wait(lambda: not self._state.waiting)
        self._update_explorers()
        return self._state.ranked("Stopped before its score.")
