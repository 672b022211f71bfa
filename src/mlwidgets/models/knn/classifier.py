"""k-nearest neighbours."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from mlwidgets.models.algorithm import Algorithm, Outputs, Values, fewer_rows
from mlwidgets.models.knn.every_k import predictions, probabilities
from mlwidgets.models.knn.search import BLOCK_CELLS, rows_searched
from mlwidgets.models.param import Choice, Number, Param
from mlwidgets.models.problem import Problem
from mlwidgets.tasks import CLASSIFICATION

MOST_K = 200  #: The end of the slider and of the default sweep.
PATIENCE = 30  #: Seconds that scoring every row may take, on a laptop, before a sample is used.
MOST_COMPARED = 20_000  #: With more rows to search for each one scored, the cost soon runs away.
SAMPLED_ROWS = 2000

_POWER = Number(name="p", low=1, high=2, least=1)


class _Distance(Choice):
    """Two named distances for the control; Python may pass any Minkowski power."""

    def check(self, value: Any) -> Any:
        return super().check(_POWER.check(value))


class NearestNeighbours(Algorithm):
    """``KNeighborsClassifier``, with one search per fold for the whole curve."""

    name = "knn"
    title = "k-nearest neighbours"
    task = CLASSIFICATION
    sweeps_weighted = True  # It takes no weights, and its errors are weighted.
    swept = "n_neighbors"
    label_blind = True
    quick_cells = 150_000

    def params(self, problem: Problem) -> Sequence[Param]:
        high = min(MOST_K, problem.smallest_fold)
        return (
            Number(
                name="n_neighbors",
                label="Neighbours (k)",
                default=min(5, high),
                low=1,
                high=high,
                integer=True,
                log=True,
                least=1,
                most=problem.smallest_fold,
                why_most="the number of rows in the smallest training fold "
                "(choose a smaller k, or train on more rows)",
                values=tuple(range(1, high + 1)),
            ),
            Choice(
                name="weights",
                label="Votes",
                default="uniform",
                options=(("uniform", "equal"), ("distance", "by distance")),
            ),
            _Distance(
                name="p",
                label="Distance",
                default=2,
                options=((2, "Euclidean"), (1, "Manhattan")),
                strict=False,
            ),
        )

    def estimator(self, problem: Problem, values: Values) -> KNeighborsClassifier:
        return KNeighborsClassifier(values["n_neighbors"], weights=values["weights"], p=values["p"])

    def for_sample(self, problem: Problem, values: Values) -> Values:
        return {**values, "n_neighbors": fewer_rows(values["n_neighbors"], problem)}

    def scored_rows(self, problem: Problem) -> int | None:
        columns = problem.X.shape[1] + 3 * len(problem.categories)  # About as wide as once encoded.
        compared = rows_searched(problem.smallest_fold, columns, MOST_K)
        seconds = len(problem.train) * (1e-5 + compared * (3e-9 + 3e-11 * columns))
        return SAMPLED_ROWS if seconds > PATIENCE or compared > MOST_COMPARED else None

    def outputs(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[Any]
    ) -> Outputs | None:
        if name != "n_neighbors":
            return None
        data = problem.encoded(self.encoding(problem, values), fold, self.scored_rows(problem))
        y, n_classes = problem.y[data.fit_rows], len(problem.classes)
        weights, p = values["weights"], values["p"]
        rising = probabilities(data.X_fit, y, n_classes, data.X_check, grid, weights, p)
        if list(grid) == sorted(set(grid)):  # They need not all be held at once.
            return data.check_rows, (shares for _, shares in rising)
        return data.check_rows, map(dict(rising).__getitem__, grid)

    def sweep_fold(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[Any]
    ) -> np.ndarray | None:
        if name != "n_neighbors" or problem.metric.needs_scores:
            return super().sweep_fold(problem, fold, values, name, grid)
        data = problem.encoded(self.encoding(problem, values), fold, self.scored_rows(problem))
        y = problem.y[data.fit_rows]
        predicted = predictions(data.X_fit, y, data.X_check, grid, values["weights"], values["p"])
        blocks = np.array_split(predicted, min(len(grid), 1 + predicted.size // BLOCK_CELLS))
        return np.concatenate([problem.errors(data.check_rows, block) for block in blocks])
