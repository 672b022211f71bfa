"""An algorithm with its values: what is fitted, on a fold or on all training rows."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from mlwidgets.core.predictions import Predictions, ask, has_rule, scores_freely, scoring_method
from mlwidgets.core.printing import fingerprint
from mlwidgets.data.code import literal
from mlwidgets.models.algorithm import Algorithm, Values
from mlwidgets.models.any_estimator.libraries import plain_errors
from mlwidgets.models.metric import SQUARED
from mlwidgets.models.problem import Encoded, Problem
from mlwidgets.models.turns import in_turn
from mlwidgets.models.wrapper import Wrapper
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.cores import threads_for
from mlwidgets.runtime.isolation import isolated
from mlwidgets.runtime.quiet import quietly

INNER_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Trained:
    """A fitted model, and its predictions for the rows that were held back from it."""

    pipeline: Pipeline
    test: Predictions
    labels: np.ndarray | None  #: For clustering, the cluster of each training row.
    warnings: tuple[Warning, ...]
    wrapper: Wrapper

    @property
    def estimator(self) -> Any:
        return self.pipeline[-1]

    @property
    def regressor(self) -> Any:
        """The estimator, from inside any logarithm, floor and smearing factor."""
        return self.wrapper.regressor(self.estimator)

    def adjusted(self, threshold: float | None, smearing: float) -> "Trained":
        """Return the same fitted model with a threshold or smearing factor. It had neither."""
        if threshold is None and smearing == 1:
            return self
        factor = None if smearing == 1 else smearing
        wrapper = replace(self.wrapper, threshold=threshold, smearing=factor)
        pipeline = Pipeline(
            [*self.pipeline.steps[:-1], ("model", wrapper.adjusted(self.estimator))]
        )
        test = self.test.with_threshold(threshold).with_smearing(smearing)
        return replace(self, pipeline=pipeline, test=test, wrapper=wrapper)


@dataclass(frozen=True, eq=False)
class Recipe:
    """Every model is fitted here. ``values`` are meant for all the training rows."""

    algorithm: Algorithm
    values: Values
    threshold: float | None = None
    smearing: float = 1

    @cached_property
    def key(self) -> Hashable:
        values = tuple((name, fingerprint(value)) for name, value in self.values.items())
        return self.algorithm, values, self.threshold, self.smearing

    def values_on(self, problem: Problem) -> Values:
        """Return the values that stand for ``values`` on the problem, which may be a sample."""
        if problem.share == 1:
            return self.values
        return self.algorithm.for_sample(problem, self.values)

    def trying(self, name: str, value: Any) -> "Recipe":
        return replace(self, values=self.algorithm.varied(self.values, name, value))

    def pipeline(self, problem: Problem) -> Pipeline:
        """Return the unfitted model, from which the script is printed."""
        steps = problem.steps(self.algorithm.encoding(problem, self.values))
        learnt = self.algorithm.learnt(problem, None, self.values_on(problem), fitted=False)
        return Pipeline([*steps, ("model", self._wrapped(problem, learnt))])

    def wrapper(self, problem: Problem) -> Wrapper:
        """Return the steps between the algorithm's estimator and a prediction."""
        return replace(
            problem.wrapper,
            floor=problem.wrapper.floor and self.algorithm.floored,
            smearing=self.smearing if self.seeks_smearing(problem) else None,
            threshold=self.threshold,
        )

    def _wrapped(self, problem: Problem, estimator: BaseEstimator) -> BaseEstimator:
        n_splits = calibration_folds(problem) if problem.calibration else INNER_FOLDS
        return self.wrapper(problem).wrap(estimator, n_splits, problem.random_state)

    def _without_threshold(self, problem: Problem) -> BaseEstimator:
        estimator = self.algorithm.estimator(problem, self.values_on(problem))
        return replace(self, threshold=None)._wrapped(problem, estimator)

    def _to_fit(self, problem: Problem, fold: int | None) -> BaseEstimator:
        """Return the last step. Calibration fits it on inner folds, so it cannot come fitted."""
        values, fitted = self.values_on(problem), not problem.calibration
        estimator = self.algorithm.learnt(problem, fold, values, fitted)
        return replace(self, threshold=None)._wrapped(problem, estimator)

    def seeks_smearing(self, problem: Problem) -> bool:
        """Return whether the folds are to choose a factor that makes it predict the mean."""
        logged = bool(problem.logarithm) or self.algorithm.logs_target
        return logged and problem.metric.name in SQUARED

    def scoring(self, problem: Problem) -> str | None:
        """Return the method that gives a classifier's scores, if it has one."""
        return scoring_method(self._without_threshold(problem)) if len(problem.classes) else None

    def has_own_threshold(self, problem: Problem) -> bool:
        return len(problem.classes) == 2 and has_rule(self._without_threshold(problem))

    def seeks_threshold(self, problem: Problem) -> bool:
        """Return whether a threshold is left for the folds to choose."""
        wanted = problem.seeks_threshold and self.threshold is None
        return wanted and bool(self.scoring(problem)) and not self.has_own_threshold(problem)

    def encoded(self, problem: Problem, fold: int | None = None) -> Encoded:
        encoding = self.algorithm.encoding(problem, self.values)
        return problem.encoded(encoding, fold, self.algorithm.scored_rows(problem))

    def on_fold(self, problem: Problem, fold: int, scored: bool = False) -> Predictions:
        """Fit one fold, and predict the rows that it holds back.

        Two classes always come with their scores, and more do if ``scored``.
        """
        if predictions := self._cached_predictions(problem, fold):
            return _require_finite(predictions).with_threshold(self.threshold)
        encoded = self.encoded(problem, fold)
        train = problem.rows[encoded.fit_rows]
        labelled = problem.task.has_classes and not self.algorithm.label_blind
        estimator = self._to_fit(problem, fold)
        scored = scored or scores_freely(problem, estimator)
        # The algorithm has checked these values, and checking again slows a small fit.
        with config_context(skip_parameter_validation=True):
            try:
                with _fitting(estimator, problem, encoded.X_fit):
                    train.fit(estimator, encoded.X_fit, problem.classes if labelled else ())
                X, rows = encoded.X_check, encoded.check_rows
                predictions = ask(problem, estimator, X, rows, scored, indices=not labelled)
            except ValueError as error:
                if not problem.task.has_classes or np.ptp(train.y):
                    raise
                raise ValueError(
                    f"Fold {fold + 1} of cv has only one class to train on. "
                    "Use a smaller cv, or shuffle=True."
                ) from error
        return _require_finite(predictions).with_threshold(self.threshold)

    def _cached_predictions(self, problem: Problem, fold: int) -> Predictions | None:
        if problem.calibration:
            return None
        outputs = self.algorithm.fold_outputs(problem.as_fitted, fold, self.values_on(problem))
        if outputs is None:
            return None
        return self.predictions(problem, problem.folds[fold][1], outputs)

    def predictions(self, problem: Problem, rows: np.ndarray, outputs: np.ndarray) -> Predictions:
        """Turn the bare estimator's numbers or probabilities into predictions."""
        if len(problem.classes):
            return Predictions(rows, outputs.argmax(axis=1), outputs, problem.positive)
        exposure = None if problem.rows.exposure is None else problem.rows.exposure[rows]
        return Predictions(rows, self.wrapper(problem).restore(outputs, exposure))

    def train(
        self, problem: Problem, fold: int | None = None, test: Predictions | None = None
    ) -> Trained:
        """Fit every training row, or those of one fold. ``test`` spares it its predictions."""
        with isolated(), quietly() as caught:
            encoded, estimator = self.encoded(problem, fold), self._to_fit(problem, fold)
            train, labels = problem.rows[encoded.fit_rows], None
            with _fitting(estimator, problem, encoded.X_fit):
                if problem.task.supervised:
                    train.fit(estimator, encoded.X_fit, problem.classes)
                else:
                    labels = np.asarray(train.fit(estimator, encoded.X_fit, method="fit_predict"))
        if test is None and not len(encoded.check_rows):
            test = Predictions(encoded.check_rows, np.empty(0, dtype=problem.y.dtype))
        elif test is None:
            with isolated():
                scored = scores_freely(problem, estimator)
                test = _require_finite(
                    ask(problem, estimator, encoded.X_check, encoded.check_rows, scored)
                )
        pipeline = Pipeline([*encoded.preprocessor.steps, ("model", estimator)])
        trained = Trained(pipeline, test, labels, tuple(caught), self.wrapper(problem))
        return trained.adjusted(self.threshold, 1)


@cached
def calibration_folds(problem: Problem) -> int:
    """Return how many folds calibration can cut, with every class in each."""
    fitted = (problem.train, *(rows for rows, _ in problem.folds))
    sizes = np.array([np.bincount(problem.y[r], minlength=len(problem.classes)) for r in fitted])
    fewest = np.where(sizes > 0, sizes, len(problem.y)).min(axis=0)
    if fewest.min() < 2:
        raise ValueError(
            "calibrate needs two rows of each class to fit on, and a fold has only one of "
            f"{literal(problem.classes[fewest.argmin()])}. Leave calibrate out."
        )
    return min(int(fewest.min()), INNER_FOLDS)


@contextmanager
def _fitting(estimator: BaseEstimator, problem: Problem, X: Any) -> Iterator[None]:
    """Set up a fit. A bulky table is encoded for each, so the estimator need not copy it again."""
    model = getattr(estimator, "regressor", estimator)
    copying = [n for n in ("copy_x", "copy_X") if problem.is_bulky and getattr(model, n, False)]
    if copying:
        model.set_params(**dict.fromkeys(copying, False))
    with in_turn(estimator, X), plain_errors(), threads_for(estimator, len(problem.train)):
        yield
    for each in (model, getattr(estimator, "regressor_", model)) if copying else ():
        each.set_params(**dict.fromkeys(copying, True))


def _require_finite(predictions: Predictions) -> Predictions:
    predicted = predictions.predicted
    if n_missing := np.count_nonzero(~np.isfinite(predicted)):
        raise ValueError(
            f"The model predicts no number for {n_missing:,} of {len(predicted):,} held-out rows. "
            "Change its settings, such as a radius that leaves rows with no neighbours."
        )
    return predictions
