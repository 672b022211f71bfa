"""Several models on the same folds, as a leaderboard."""

from dataclasses import replace
from typing import Any

import pandas as pd

from mlwidgets.analysis import settings
from mlwidgets.analysis.compare.lineup import Effort
from mlwidgets.analysis.compare.results import Result, baseline_result, ranked, score_frame
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.options import OPTION_NAMES, Options
from mlwidgets.analysis.study import TABLE_OPTIONS, Study
from mlwidgets.data.naming import counted, suggestion
from mlwidgets.data.table import intake
from mlwidgets.ipython.variables import source_of
from mlwidgets.runtime.dask_executor import runner_for
from mlwidgets.runtime.executor import Watcher, checkpoint, watching
from mlwidgets.runtime.quiet import quietly
from mlwidgets.views.compare.leaderboard import leaderboard, title
from mlwidgets.views.drawers import table
from mlwidgets.views.status import Status, explained
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.widgets.compare.entrants import Entrant, entrants, listed_models, shared_task
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.host import Host
from mlwidgets.widgets.worker import Lane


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
    known = [*OPTION_NAMES, *TABLE_OPTIONS]
    if unknown := [name for name in options if name not in known]:
        raise TypeError(
            f"compare has no option {unknown[0]!r}. {suggestion(unknown[0], ['models', *known])}"
        )
    if target is None:
        raise ValueError("compare needs a target to score models on. Pass a column's name.")
    listed = listed_models(models)
    read = intake(data, target, **{name: options.pop(name, None) for name in TABLE_OPTIONS})
    study = Study.of(read, shared_task(read, listed), Options().changed(read, options))
    if study.options.balanced and study.task != "classification":
        raise ValueError("balanced weighs classes, and this target is a number. Leave it out.")
    return Comparison(study, entrants(study, listed), source_of(data), client)


class Comparison(Host):
    """The leaderboard that `compare` returns. It fills in as models finish, in the background."""

    def __init__(self, study: Study, field: list[Entrant], source: str, client: Any) -> None:
        with quietly():
            floor = baseline_result(study.problem)  # raises here if the folds cannot be made
        self._runner = runner_for(client)
        super().__init__("board")
        self._study, self._source, self._client = study, source, client
        self._entrants = {entrant.name: entrant for entrant in field}
        self._results = {floor.name: floor} | {entrant.name: entrant.unscored for entrant in field}
        self._waiting = [entrant for entrant in field if entrant.effort is not Effort.SKIP]
        self._total, self._share, self._stopped = len(self._waiting), 0.0, False
        self._explorers: dict[str, tuple[BaseExplorer, Fit]] = {}  #: Each with its first fit.
        self._retired: list[BaseExplorer] = []  #: Replaced, but the user may still hold them.
        self._open: str | None = None
        self._lane = Lane(self._work, self._failed)
        self._paint()
        self._lane.request()

    @property
    def scores(self) -> pd.DataFrame:
        """One row per model, and one for the baseline, best first. Waits for every model.

        The metrics are means over the folds. ``std`` is the deviation between folds of the one
        that ranks: accuracy or RMSE. ``tied`` marks the best and whatever it does not clearly
        beat. ``note`` says why a model failed or was skipped.
        """
        return score_frame(self._finished(), self._study.problem)

    @property
    def best(self) -> BaseExplorer:
        """The explorer of the best model. Waits for every model."""
        results = self._finished()
        if best := next((result for result in results if result.fit), None):
            return self._explorer(best)
        raise ValueError(f"No model could be fitted. {results[1].name}: {results[1].note}")

    def explorer(self, name: str) -> BaseExplorer:
        """The explorer of a row of `scores`, the same one that a click opens."""
        if name not in self._entrants:
            raise ValueError(f"There is no model {name!r}. {suggestion(name, self._entrants)}")
        if self._results[name].fit is None:
            self._finished()
        if (result := self._results[name]).fit is None:
            raise ValueError(f"{name} has no explorer. {result.note}")
        return self._explorer(result)

    def close(self) -> None:
        """Stop the work, and free every widget that the comparison made. Scores can be read."""
        if self.comm is None:
            return
        self._lane.stop()
        self._lane.join()
        super().close()
        for explorer in [*self._retired, *(pair[0] for pair in self._explorers.values())]:
            explorer.close()
        self._runner.close()

    def __repr__(self) -> str:
        return f"<{title(self._study)}: {counted(len(self._entrants), 'model')}>"

    def _finished(self) -> list[Result]:
        if self._stopped:
            self._on_resume()
            self._paint()
        self._wait()
        with self._lock:
            results = dict(self._results)
            for entrant in self._waiting:
                results[entrant.name] = replace(entrant.unscored, note="Stopped before its score.")
        return ranked(results.values(), self._study.problem)

    def _wait(self) -> None:
        while self._lane.busy and not self._lane.closed:
            self._lane.join()

    def _saved(self) -> Html:
        problem = self._study.problem
        scores = score_frame(ranked(self._results.values(), problem), problem)
        return join(tag("p", tag("b", title(self._study))), table(scores))

    def _work(self) -> None:
        def wanted() -> bool:
            return not (self._stopped or self._lane.closed)

        def progress(share: float) -> None:
            if share >= self._share + 0.1:  # a model's later steps count from 0 again
                self._share = share
                self._paint()

        while self._waiting:
            entrant, self._share = self._waiting[0], 0.0
            try:
                with watching(Watcher(wanted, progress)), quietly():
                    checkpoint()
                    result = entrant.run(self._study, self._runner)
            except Exception as error:  # The user's estimator may raise anything.
                result = replace(entrant.unscored, note=explained(error), failed=True)
            with self._lock:
                self._results[entrant.name], self._share = result, 0.0
                del self._waiting[0]
                self._paint()
                self._snapshot.refresh(self._saved)

    def _failed(self, error: Exception) -> None:
        self._error, self._stopped = explained(error), True
        self._paint()

    def _explorer(self, result: Result) -> BaseExplorer:
        with self._lock:
            made = self._explorers.get(result.name)
            if made is None or (made[0].comm is None and self.comm is not None):
                made = self._explorers[result.name] = self._new_explorer(result)
            return made[0]

    def _new_explorer(self, result: Result) -> tuple[BaseExplorer, Fit]:
        """It starts from the very fit that was scored, so nothing is computed twice."""
        entrant, fit = self._entrants[result.name], result.fit
        assert fit is not None
        options = settings.departures(fit, wait=True) | {"client": self._client}
        explorer = entrant.kind(fit.study.table, **entrant.arguments, **options)
        session = explorer._session
        session.source = self._source
        session.adopt(replace(fit, runner=session.fit.runner))
        session.listeners.append(lambda *_: self._paint())
        return explorer, session.fit

    def _on_open(self, name: str, _: Any) -> None:
        name_open = None if name == self._open else name
        self._below(self.explorer(name) if name_open else None)
        self._open = name_open

    def _on_restore(self, *_: Any) -> None:
        assert self._open is not None
        self._retired.append(self._explorers.pop(self._open)[0])
        self._below(self.explorer(self._open))

    def _on_stop(self, *_: Any) -> None:
        self._stopped = True

    def _on_resume(self, *_: Any) -> None:
        self._stopped = False
        self._lane.request()

    def _markup(self) -> Html:
        status, done = Status(error=self._error), self._total - len(self._waiting)
        if self._waiting:
            doing = f"model {done + 1} of {self._total}"
            share = (done + self._share) / self._total
            status = Status(not self._stopped, doing, share, True, self._stopped, self._error)
        running = self._waiting[0].name if self._waiting and not self._stopped else None
        explorer, first = self._explorers.get(self._open or "", (None, None))
        return leaderboard(
            self._study,
            ranked(self._results.values(), self._study.problem),
            status,
            running=running,
            opened=self._open,
            altered=explorer is not None and explorer._fit is not first,
        )
