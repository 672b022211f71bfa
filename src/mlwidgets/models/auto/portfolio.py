"""The candidates of a search, sized from the table alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn import ensemble
from sklearn.base import clone
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.pipeline import Pipeline

from mlwidgets.models.additive.algorithm import ADDITIVE, Additive
from mlwidgets.models.any_estimator.inspection import core_of
from mlwidgets.models.auto.member import AdditiveMember, EstimatorMember, Member
from mlwidgets.models.metric import RELATIVE
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Problem
from mlwidgets.models.wrapper import LOG, LOG_OF_ONE_MORE, Wrapper
from mlwidgets.tasks import Task

FOREST_ROWS = 30_000  #: On more training rows a forest is slow, large and seldom the best.
KERNEL_ROWS = 30_000
ADDITIVE_WIDTH = 100
LANDMARKS = 300  #: Rows that stand for all the others in a kernel.
WIDE = 30  #: With more features, boosting uses fewer bins.
SHALLOWEST, SHALLOW, DEEPEST = 3, 8, 90  #: Leaves of a boosted tree.
TREES = (10, 15, 20, 30, 40, 50, 60, 80, 100, 120, 150, 200, 250, 300, 400, 500)
FEWEST_TREES = 50
WORK_ROWS = 10_000  #: The work allowed to a fit grows with the rows, up to this many.
_ESTIMATORS = {
    "linear": (Ridge, LogisticRegression),
    "forest": (ensemble.ExtraTreesRegressor, ensemble.ExtraTreesClassifier),
    "boosting": (ensemble.HistGradientBoostingRegressor, ensemble.HistGradientBoostingClassifier),
}


def default_estimator(task: Task, family: str) -> Any:
    """Return a family's estimator, at scikit-learn's defaults."""
    if family == "kernel":
        return Pipeline([("kernel", Nystroem()), ("linear", default_estimator(task, "linear"))])
    return _ESTIMATORS[family][task.has_classes]()


@dataclass(frozen=True, eq=False)
class Candidate:
    """An estimator, and the values of one parameter that cost little more than one fit."""

    family: str
    title: str
    core: Any
    param: str
    grid: tuple[Any, ...]
    logarithm: Any = None

    @property
    def estimator(self) -> Any:
        return Wrapper(self.logarithm).wrap(clone(self.core))

    @property
    def swept(self) -> str:
        return core_of(self.estimator)[0] + self.param

    def member(self, value: Any) -> Member:
        title = self.title + ", log target" * bool(self.logarithm)
        return EstimatorMember(self.estimator.set_params(**{self.swept: value}), self.family, title)


class AdditiveCandidate(Candidate):
    """It learns its own smoothness and link, so it has one value, and ``core`` is its task."""

    def member(self, value: Any) -> Member:
        return AdditiveMember(self.core)


@dataclass(frozen=True, eq=False)
class Portfolio:
    """The candidates for a whole problem, whichever sample of it they are tried on."""

    problem: Problem

    def first(self) -> list[Candidate]:
        """Return the quick and likely candidates. A skewed target is tried on both scales."""
        plain, logarithm = [self._linear(), self._boosting(SHALLOW)], self._logarithm
        logged = [replace(each, logarithm=logarithm) for each in plain if logarithm]
        return logged if logged and self.problem.metric.name in RELATIVE else plain + logged

    def second(self, linear: Candidate, boosting: Candidate, deeper: bool) -> Iterator[Candidate]:
        """Yield further families, each on the scale that suited the nearer of the first."""
        if deeper:
            leaves = 16 if self._rows < 2_000 else 31
            yield replace(self._boosting(leaves), logarithm=boosting.logarithm)
        if not self.weighs_classes and self.problem.row_cost <= ADDITIVE_WIDTH:
            yield AdditiveCandidate(ADDITIVE, Additive.title, self.problem.task, "", (None,))
        if self._rows <= FOREST_ROWS:
            yield replace(self._forest(), logarithm=boosting.logarithm)
        if self._rows <= KERNEL_ROWS:
            for gamma_factor in (0.2, 1):
                yield replace(self._kernel(gamma_factor), logarithm=linear.logarithm)

    def third(self, boosting: Candidate) -> Iterator[Candidate]:
        """Yield one more step in boosting's direction, and boosting on the metric's own loss."""
        deep = boosting.core.max_leaf_nodes > SHALLOW
        if len(self.problem.classes) <= 5 and (not deep or self._rows >= 50 * DEEPEST):
            further = self._boosting(DEEPEST if deep else SHALLOWEST)
            yield replace(further, logarithm=boosting.logarithm)
        if self.problem.metric.name in ("mae", "mape"):
            yield replace(boosting, core=clone(boosting.core).set_params(loss="absolute_error"))

    @property
    def weighs_classes(self) -> bool:
        """Whether classes are weighted, as no threshold can make up for rare ones."""
        problem = self.problem
        return problem.metric.name == "balanced_accuracy" and not problem.seeks_threshold

    @property
    def logs_target(self) -> bool:
        """Whether some of the candidates fit a logarithm."""
        return bool(self.problem.logarithm or self._logarithm)

    @property
    def _rows(self) -> int:
        return len(self.problem.train)

    @property
    def _weighting(self) -> dict[str, str]:
        return {"class_weight": "balanced"} if self.weighs_classes else {}

    @property
    def _logarithm(self) -> Any:
        problem = self.problem
        if not problem.may_suit_logarithm:
            return None
        positive = problem.y[problem.train].all()
        return LOG if positive and problem.metric.name != "rmsle" else LOG_OF_ONE_MORE

    def _linear(self) -> Candidate:
        if self.problem.task.has_amounts:
            alphas = (0.001, 0.1, 1.0, 3.0, 10.0, 30.0, 100.0, 300.0, 1000.0, 10_000.0)
            return Candidate("linear", "Ridge regression", Ridge(), "alpha", alphas)
        model = LogisticRegression(max_iter=1000, **self._weighting)
        costs = (0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 10.0)
        return Candidate("linear", "Logistic regression", model, "C", costs)

    def _kernel(self, gamma_factor: float) -> Candidate:
        gamma, linear = float(f"{gamma_factor / self.problem.X.shape[1]:.2g}"), self._linear()
        landmarks = min(LANDMARKS, self.problem.smallest_fold)
        steps = [("kernel", Nystroem(gamma=gamma, n_components=landmarks)), ("linear", linear.core)]
        if self.problem.task.has_amounts:
            title, grid = "Kernel ridge", (1e-5, 1e-4, 0.001, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0)
        else:
            title, grid = "Kernel logistic regression", (0.5, 3.0, 30.0)  # type: ignore[assignment]
        return Candidate("kernel", title, Pipeline(steps), linear.param, grid)

    def _forest(self) -> Candidate:
        trees = 100 if self._rows <= 2_000 else 60 if self._rows <= 8_000 else 40
        share = 0.6 if self.problem.X.shape[1] <= WIDE else 0.2
        if self.problem.task.has_amounts:
            model = ensemble.ExtraTreesRegressor(min_samples_leaf=2, max_features=share)
        else:
            model = ensemble.ExtraTreesClassifier(
                min_samples_split=5, max_features=share / 2, **self._weighting
            )
        return Candidate("forest", "Extra trees", model, "n_estimators", (trees,))

    def _boosting(self, leaves: int) -> Candidate:
        """Return a boosting candidate, which learns the faster the fewer trees it can afford."""
        columns, most = self.problem.width(Encoding(native=True)), self._affordable_trees(leaves)
        model = default_estimator(self.problem.task, "boosting").set_params(
            learning_rate=0.2 if most < 80 or leaves < SHALLOW else 0.15 if most < 150 else 0.1,
            max_leaf_nodes=leaves,
            min_samples_leaf=int(np.clip(self._rows // 100, 4, 20 if leaves <= SHALLOW else 10)),
            l2_regularization=1.0,
            max_features=1.0 if columns < 4 else 0.5 if columns <= WIDE else 0.25,
            max_bins=255 if columns <= WIDE else 63,
            early_stopping=False,
            **self._weighting,
        )
        trees = tuple(count for count in TREES if count <= most)
        return Candidate("boosting", f"Boosting, {leaves} leaves", model, "max_iter", trees)

    def _affordable_trees(self, leaves: int) -> float:
        """Return the trees allowed. Work is counted in histograms of one column in one leaf."""
        rows, columns = min(self._rows, WORK_ROWS), self.problem.width(Encoding(native=True))
        classes = len(self.problem.classes)
        tree = leaves * (25 + columns) + rows * columns / 600
        allowed = (40_000 + 30 * rows) * (1 + min(columns, 100) / 50)
        return max(allowed / tree / max(classes / 2, 1), FEWEST_TREES)
