"""What an explorer hands back."""

import copy
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
from sklearn.pipeline import Pipeline

from mlwidgets.analysis import settings
from mlwidgets.analysis.advice.offers import offers
from mlwidgets.analysis.advice.survey import survey, survey_key
from mlwidgets.analysis.auto.search import is_pending, settled
from mlwidgets.analysis.clustering.profile import centre_frame, label_series, profile_frame
from mlwidgets.analysis.diagnostics.importance import importance
from mlwidgets.analysis.diagnostics.learning_curve import learning_curve
from mlwidgets.analysis.diagnostics.notes import notes
from mlwidgets.analysis.export.lazy import score_lazily
from mlwidgets.analysis.export.predictions import predict_rows, result_frame
from mlwidgets.analysis.forecasting.future import forecast
from mlwidgets.analysis.forecasting.results import fitted_pipeline, step_errors
from mlwidgets.analysis.monitoring.drift import drift_frame, warn_of_drift
from mlwidgets.analysis.monitoring.outcomes import new_scores
from mlwidgets.analysis.pins import Pin, pin_table
from mlwidgets.analysis.reasons.explanation import explain
from mlwidgets.analysis.regression import coefficients
from mlwidgets.analysis.regression.summary import summary
from mlwidgets.analysis.scores import score_table
from mlwidgets.analysis.weak_spots.groups import group_scores
from mlwidgets.analysis.weak_spots.spots import spot_frame
from mlwidgets.core.exposure import split_exposure
from mlwidgets.core.fit import Fit
from mlwidgets.data.conforming import open_rows
from mlwidgets.data.notes import Note
from mlwidgets.data.partitioned import as_partitioned
from mlwidgets.data.sharing import lent
from mlwidgets.views.clustering.picture import is_steppable
from mlwidgets.views.state import State
from mlwidgets.widgets.actions.clustering import restarted
from mlwidgets.widgets.actions.picture import on_view
from mlwidgets.widgets.explorers.steps import Steps
from mlwidgets.widgets.shell.shell import Shell


class Results(Shell[State]):
    """They follow the model in use. One that it does not have raises ``AttributeError``."""

    _steps: Steps | None = None

    @property
    def data(self) -> pd.DataFrame:
        """The table as understood: typed, with every row, on the user's index."""
        return lent(self._fit.study.table.data)

    @property
    def target(self) -> Any:
        """The name of the target column in `data`, or None."""
        return self._fit.study.table.target

    @property
    def model(self) -> Pipeline:
        """The fitted scikit-learn pipeline. It predicts from ``w.data[w.features]``.

        On raw rows it gives the explorer's answer, or raises. `export` cleans every kind of column.
        Under an `exposure` it predicts the rate.
        """
        fit = self._fit
        return copy.deepcopy(fitted_pipeline(fit)) if fit.study.task.forecasts else fit.model

    @model.setter
    def model(self, _: Any) -> None:
        raise AttributeError("model is the fitted pipeline. To switch, call set_params(model=…).")

    @property
    def scores(self) -> pd.DataFrame:
        """Metrics by ``train``, ``cv``, ``test`` and ``baseline``; NaN where undefined."""
        return score_table(self._fit)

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
            By value: the cross-validated ``error`` (the metric, or 1 minus it) and its ``std``
            over folds; for clustering, ``inertia`` and ``silhouette``. A forecast gives its
            ``error`` and the ``baseline``'s by step ahead.
        """
        if self._fit.study.task.forecasts and values is None and param is None:
            return step_errors(self._fit).copy()
        names = {settings.public_name(name): name for name in self._by_row("sweep").params}
        return self._fit.curve(values, names.get(str(param), param)).to_frame()

    def predict(self, rows: Any) -> pd.Series:
        """Predict ``rows``, on their own index. They are read and cleaned as the table was.

        A Dask DataFrame or a folder of Parquet files gives a lazy Dask Series.
        """
        if (table := as_partitioned(rows)) is not None:
            return score_lazily(predict_rows, self._by_row("lazy scoring"), table)
        return predict_rows(self._fit, rows)

    def to_frame(self, rows: Any = None, *, reasons: bool = False) -> pd.DataFrame:
        """Return a copy of the user's table, or of new ``rows``, with the predictions.

        Parameters
        ----------
        rows : DataFrame, dict, array or path, optional
            Read and cleaned as the table was. It warns if they have drifted. A Dask DataFrame or
            a folder of Parquet files gives a lazy Dask DataFrame.
        reasons : bool, default False
            Add each row's three largest shares in `explain`, in words.

        Returns
        -------
        DataFrame
            With ``predicted`` (or ``cluster``); ``probability``, or ``low`` and ``high`` of a 90%
            interval; and ``caution``. The user's table also gets ``held_out`` and ``split``.
        """
        if (table := as_partitioned(rows)) is not None:
            return score_lazily(result_frame, self._by_row("lazy scoring"), table, reasons)
        fit, source = self._fit, None if rows is None else open_rows(rows)
        frame = result_frame(fit, source, reasons)
        if source is not None and not fit.study.task.forecasts:
            warn_of_drift(fit, source, stacklevel=2)
        return frame

    def forecast(self, future: Any = None, *, total: bool = False) -> pd.DataFrame:
        """Return the next `horizon` periods of every series that has not ended.

        Parameters
        ----------
        future : DataFrame, dict or path, optional
            The time of those periods, and the columns that are known ahead, such as holidays or
            planned prices. With no column for the series, a row holds for them all.
        total : bool, default False
            Return the sum of the series, with an interval from the back-tests' totals.

        Returns
        -------
        DataFrame
            The series and time under the table's own names, ``predicted``, and ``low`` and ``high``
            of a 90% interval.
        """
        if not (fit := self._fit).study.task.forecasts:
            raise ValueError("Say how many periods to forecast first, as in w.horizon = 4.")
        return forecast(fit, future, total)

    def evaluate(self, rows: Any) -> pd.DataFrame:
        """Return `scores` with a column ``new``, for rows with outcomes. Nothing is refitted."""
        fit = self._supervised("evaluate")
        return score_table(fit).assign(new=pd.Series(new_scores(fit, open_rows(rows))[0]))

    def drift(self, rows: Any) -> pd.DataFrame:
        """Compare new rows with those that the model was fitted on.

        Returns
        -------
        DataFrame
            By feature, the most harmful first: ``shift``, its population stability index;
            ``drifted``, where that is beyond chance and moves the predictions; and its mean, or the
            share of a level, ``before`` and ``now``.
        """
        return drift_frame(self._by_row("drift"), open_rows(rows))

    def scores_by(self, column: Any) -> pd.DataFrame:
        """Return the held-out scores of each level or band of a column, used or not.

        Returns
        -------
        DataFrame
            ``rows``; the metric, with its 95% interval from ``low`` to ``high``; and the mean
            ``actual`` and ``predicted``. Two classes also get the shares of rows ``selected``, of
            positive rows ``found``, and of the others that are ``false_alarms``.
        """
        fit = self._supervised("scores_by")
        return group_scores(fit, fit.study.table.resolve(column)).copy()

    def explain(self, rows: Any) -> pd.DataFrame:
        """Return what each feature adds to each row's prediction.

        Returns
        -------
        DataFrame
            A column for each of `features`, and ``base``. Each row adds up to ``predicted`` or
            ``probability`` in `to_frame`; for a classifier with no probabilities, to ``score``.
        """
        fit = self._supervised("explain")
        data = fit.study.table.conform(rows, fit.study.inputs)
        return explain(fit, *split_exposure(data, fit.study.exposure))

    def importance(self) -> pd.DataFrame:
        """Return how much the held-out error grows when each feature is shuffled."""
        return importance(self._by_row("importance")).copy()

    def weak_spots(self) -> pd.DataFrame:
        """Return the segments whose held-out error stands out from chance, worst first.

        Each has its ``segment`` in words, a ``query`` for ``w.data.query``, the number of ``rows``,
        their ``error``, and that of the ``rest``. For classes these are shares missed, within one
        true class.
        """
        return spot_frame(self._by_row("weak_spots"))

    def learning_curve(self) -> pd.DataFrame:
        """Return training and cross-validated error against the number of training rows."""
        return learning_curve(self._by_row("learning_curve")).copy()

    @property
    def notes(self) -> list[Note]:
        """What was done to the data, and what looks wrong."""
        return self._in_full([*self._state.not_restored, *notes(self._fit)])

    @property
    def advice(self) -> list[Note]:
        """Changes that are measured to improve the model, best first. It waits for them all.

        ``set_params(**note.fix.changes)`` gives the cross-validated metric ``note.fix.score``.
        """
        fit, last = self._fit, self._state.surveyed
        if fit.study.task.forecasts:
            return []
        ideas = last if last and last.key == survey_key(fit) else survey(fit)
        return self._in_full([offer.note for offer in offers(ideas, fit)])

    @property
    def selection(self) -> pd.DataFrame:
        """The rows selected in the picture. ``observe(f, "selection")`` reports changes."""
        state = self._state
        return state.fit.study.table.data.iloc[state.selection.rows(state.fit)]

    @property
    def pinned(self) -> pd.DataFrame:
        """Each pin and the current settings: their scores, and the settings that differ."""
        return pin_table([*self._state.pins, Pin.of(self._fit)])

    @property
    def coefficients(self) -> pd.Series:
        """Of a linear model: by term, in the user's units, with levels against the first.

        A classifier's favour `positive`; more than two classes get a column each.
        """
        return coefficients.coefficients(self._by_row("coefficients"))

    @property
    def odds_ratios(self) -> pd.Series:
        """Of logistic regression: what one unit multiplies the odds of `positive` by.

        The odds of more classes are against the first.
        """
        return coefficients.odds_ratios(self._by_row("odds_ratios"))

    @property
    def intercept(self) -> float:
        """The prediction where every number is zero and every category at its reference level."""
        return coefficients.intercept(self._by_row("intercept"))

    def summary(self, errors: str | None = None) -> pd.DataFrame:
        """Return the coefficients of least squares, logistic or Poisson regression, with errors.

        They are those of the fit with no penalty on the same terms, by statsmodels.

        Parameters
        ----------
        errors : "classical", "robust", "clustered" or "serial", optional
            Default: clustered under `groups`, serial under `time`, robust under weights, and
            otherwise classical.

        Returns
        -------
        DataFrame
            By term, or by class and term: ``coefficient``, ``std_error``, the 95% interval from
            ``low`` to ``high``, and ``p_value``. They are NaN where the rows do not determine
            them. ``attrs`` holds the number of ``rows``, the kind of ``errors``, and ``notes``.
        """
        return summary(self._by_row("summary"), errors).to_frame()

    @property
    def centers(self) -> pd.DataFrame:
        """Each cluster's centre in original units. A category gives its commonest level."""
        return centre_frame(self._clustering("centers"))

    @property
    def labels(self) -> pd.Series:
        """Each row's cluster number, on the user's index. Noise is -1."""
        return label_series(self._clustering("labels"))

    @property
    def profile(self) -> pd.DataFrame:
        """By cluster: name, size, silhouette, stability, centre, unused columns, description."""
        return profile_frame(self._clustering("profile"))

    def steps(self, init: Any = None, *, random_state: int | None = None) -> Steps:
        """Go through one start of k-means by hand. The picture follows, if there is one.

        An explorer has one run, which its page shares. With no arguments it is returned as it
        stands; with any, it begins again.

        Parameters
        ----------
        init : "k-means++", "random" or centres in original units, optional
        random_state : int, optional
            The seed of the start. Both default to the explorer's own.
        """
        self._only("k-means", "steps", is_steppable(self._fit))

        def change(state: State) -> State:
            if init is not None or random_state is not None:
                state = restarted(state, init, random_state)
            return state if state.look.view == "steps" else on_view(state, "steps", None)

        self._change(change)
        self._steps = self._steps or Steps(self)
        return self._steps

    @property
    def _fit(self) -> Fit:
        """The fit, once any search has ended. ``_state.fit`` does not wait."""
        while is_pending(fit := self._state.fit):
            self._scheduler.update(partial(State.won, pending=fit, winner=settled(fit)))
            self._observers.tell()
        return fit

    def _in_full(self, listed: list[Note]) -> list[Note]:
        return [replace(note, fix=note.fix and self._state.in_full(note.fix)) for note in listed]

    def _supervised(self, name: str) -> Fit:
        return self._only("a classifier or a regressor", name, self._fit.study.task.explains)

    def _by_row(self, name: str) -> Fit:
        return self._only("a model of rows", name, not self._fit.study.task.forecasts)

    def _clustering(self, name: str) -> Fit:
        return self._only("a clustering", name, not self._fit.study.task.supervised)

    def _only(self, kind: str, name: str, suits: bool) -> Fit:
        if not suits:
            what = "a forecast" if self._fit.study.task.forecasts else self._fit.algorithm.title
            raise AttributeError(f"Only {kind} has {name}; this is {what}.")
        return self._fit
