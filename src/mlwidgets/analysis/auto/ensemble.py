"""How a search tells better outputs from worse, and weighs them into an average."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mlwidgets.models.metric import METRICS, SQUARED
from mlwidgets.models.problem import Problem

STEPS = 20  #: Weights are whole numbers of such parts.
MIN_GAIN = 0.003  #: The share of the loss that a model must save to stay in an average.
CHANCE_GAIN = 3  #: A useless one seldom saves more than this, divided by the rows.
MIN_PROBABILITY = 1e-6


@dataclass(frozen=True, eq=False)
class EnsembleSelector:
    problem: Problem
    rows: np.ndarray
    weighs_classes: bool
    logs_target: bool  #: Whether any of the models fits a logarithm.

    def loss(self, outputs: np.ndarray) -> np.ndarray:
        """Return a positive loss, for any number of models along leading axes.

        Classes are few and coarse, so that a metric of them would follow noise by itself: it is
        joined by the log loss. Where a threshold is chosen afterwards, the ranking is what counts.
        """
        problem, metric, rows = self.problem, self.problem.metric, self.problem.rows[self.rows]
        if problem.task.has_amounts:
            predicted = problem.wrapper.restore(outputs, rows.exposure)
            if self.logs_target and metric.name in SQUARED:  # as its smearing factor will
                means = rows.mean(np.minimum(predicted, rows.y.max()))[..., None]
                predicted = predicted * rows.mean() / np.where(means > 0, means, np.nan)
            errors = np.nan_to_num(metric.errors(rows, predicted), nan=np.inf)
            return np.sqrt(errors) if metric.name == "r2" else errors
        log_losses = -np.log(outputs[..., np.arange(len(rows)), rows.y].clip(MIN_PROBABILITY))
        weights = rows.weights
        if self.weighs_classes:
            sizes = rows.class_sizes()
            weights = weights / np.where(sizes, sizes, 1)[rows.y]
        smooth = np.average(log_losses, axis=-1, weights=weights).clip(0)
        metric = METRICS["roc_auc"] if problem.seeks_threshold else metric
        errors = metric.errors(rows, outputs if metric.needs_scores else outputs.argmax(axis=-1))
        return np.sqrt(smooth * (np.nan_to_num(errors).clip(0) + 1 / len(rows)))

    def weights(self, outputs: Sequence[np.ndarray]) -> np.ndarray:
        """Return weights that add up to one, with none for a model that gains too little."""
        stack, min_gain = np.array(outputs), max(MIN_GAIN, CHANCE_GAIN / len(self.rows))
        weights, loss = self._greedy(stack, np.arange(len(stack)))
        for place in np.argsort(weights, kind="stable"):
            others = np.setdiff1d(np.flatnonzero(weights), place)
            if weights[place] and len(others):
                fewer, worse = self._greedy(stack, others)
                weights = fewer if worse <= loss * (1 + min_gain) else weights
        return weights

    def _greedy(self, stack: np.ndarray, allowed: np.ndarray) -> tuple[np.ndarray, float]:
        """Add whichever model helps most, again and again, as in Caruana's ensemble selection."""
        counts, choices, total = np.zeros(len(stack)), stack[allowed], np.zeros(stack.shape[1:])
        for step in range(1, STEPS + 1):
            losses = self.loss((total + choices) / step)
            best = int(losses.argmin())
            total += choices[best]
            counts[allowed[best]] += 1
        return counts / STEPS, float(losses[best])
