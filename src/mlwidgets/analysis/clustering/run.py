"""One start of k-means, half a round at a time."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlwidgets.core.fit import Fit
from mlwidgets.models.kmeans.clusterer import decode_centres, encode_centres
from mlwidgets.models.kmeans.lloyd import HalfStep, first_step, next_step, start_centres
from mlwidgets.models.problem import Encoded

WORSE = 1e-3  #: Inertias that differ by less than this share are as good as each other.


@dataclass(frozen=True, eq=False)
class Run:
    """``steps`` are those computed so far. ``how`` is None for centres that were placed."""

    fit: Fit
    data: Encoded
    how: str | None
    seed: int
    steps: tuple[HalfStep, ...]
    position: int = 0

    @classmethod
    def begun(cls, fit: Fit, init: Any, seed: int) -> "Run":
        """Begin a run from ``init``, as the explorer takes it."""
        problem, init = fit.study.problem, fit.params["init"].check(init)
        data = fit.cache.get("encoded", lambda: fit.recipe.encoded(problem))
        fit.algorithm.check(problem, fit.values | {"init": init})
        weights = problem.rows[data.fit_rows].weight
        if isinstance(init, str):
            centres = start_centres(data.X_fit, fit.values["n_clusters"], init, seed, weights)
        else:
            centres = encode_centres(problem, data, init)
        how = init if isinstance(init, str) else None
        return cls(fit, data, how, seed, (first_step(data.X_fit, centres, weights),))

    @property
    def step(self) -> HalfStep:
        return self.steps[self.position]

    @property
    def taken(self) -> tuple[HalfStep, ...]:
        return self.steps[: self.position + 1]

    def forward(self) -> "Run":
        if self.step.stop:
            return self
        steps, values = self.steps, self.fit.values
        if self.position + 1 == len(steps):
            steps += (next_step(self.data.X_fit, self.step, values["tol"], values["max_iter"]),)
        return replace(self, steps=steps, position=self.position + 1)

    def at(self, position: int) -> "Run":
        """Go back to an earlier half-step."""
        return replace(self, position=max(position, 0))

    def placed(self, centres: np.ndarray) -> "Run":
        """Start again from encoded centres."""
        weights = self.fit.study.problem.rows[self.data.fit_rows].weight
        start = first_step(self.data.X_fit, centres, weights)
        return replace(self, how=None, steps=(start,), position=0)

    def under(self, fit: Fit) -> "Run":
        """Start in the same way under other settings. Placed centres stay if they still can."""
        old, init, seed = self.fit, self.how, self.seed
        if old.key == fit.key:
            return self
        if fit.study.problem.random_state != old.study.problem.random_state:
            seed = fit.study.problem.random_state
        if fit.values["init"] != old.values["init"]:
            return Run.begun(fit, fit.values["init"], seed)
        same_shape = fit.values["n_clusters"] == len(self.step.centres)
        if init is None and same_shape and fit.study.numbers == old.study.numbers != ():
            return Run.begun(fit, self.decoded(self.steps[0].centres), seed)
        return Run.begun(fit, init or fit.values["init"], seed)

    def decoded(self, centres: np.ndarray) -> np.ndarray:
        return decode_centres(self.fit.study.problem, self.data.preprocessor, centres)

    def as_settings(self) -> dict[str, Any]:
        """Return the plainest settings under which the model starts as this did."""
        problem, start = self.fit.study.problem, self.steps[0].centres
        numbers = self.decoded(start)
        if not problem.categories or (numbers.size and self._starts_from(numbers)):
            return {"init": numbers}
        if self.how and (self.seed == problem.random_state or not len(problem.test)):
            return {"init": self.how, "n_init": 1, "random_state": self.seed}
        return {"init": np.hstack([numbers, start[:, numbers.shape[1] :]])}

    @property
    def is_adopted(self) -> bool:
        """Whether the model has this start and no other, and so ends where this ends."""
        init, problem = self.fit.values["init"], self.fit.study.problem
        if not isinstance(init, str):
            return self._starts_from(init)
        return (self.how, self.seed, 1) == (init, problem.random_state, self.fit.values["n_init"])

    def _starts_from(self, init: Any) -> bool:
        centres = encode_centres(self.fit.study.problem, self.data, init)
        return np.allclose(centres, self.steps[0].centres)

    def excess(self, inertia: float) -> float:
        """Return the share by which this inertia exceeds another; 0 if they are as good."""
        floor = 1e-12 * self.steps[min(1, self.position)].inertia
        gap = self.step.inertia - inertia
        return gap / (inertia or np.nan) if abs(gap) > max(WORSE * inertia, floor, 1e-20) else 0.0
