"""What belongs to each row apart from its features."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mlwidgets.models.fitting import fit_with


@dataclass(frozen=True, eq=False)
class Rows:
    """The target, weight, exposure, group and time of some rows. Indexing slices them together.

    ``y`` holds floats for regression, and for classification indices into the classes (-1 where
    there is no label).
    """

    y: np.ndarray
    weight: np.ndarray | None = None  #: How many rows each counts as.
    exposure: np.ndarray | None = None  #: Over which ``y`` arose. Estimators fit the rate.
    group: np.ndarray | None = None  #: Rows with equal numbers stay on one side of every fold.
    time: np.ndarray | None = None

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, part: Any) -> "Rows":
        return Rows(**{name: each[part] for name, each in vars(self).items() if each is not None})

    @property
    def weights(self) -> np.ndarray:
        """``weight``, or ones."""
        return np.ones(len(self)) if self.weight is None else self.weight

    @property
    def exposures(self) -> np.ndarray:
        """``exposure``, or ones."""
        return np.ones(len(self)) if self.exposure is None else self.exposure

    @property
    def total(self) -> float:
        """How many rows they count as."""
        return len(self) if self.weight is None else float(self.weight.sum())

    @property
    def counts(self) -> np.ndarray:
        """The weights as numbers of rows to show: scaled up if they average less than one."""
        return self.weights * max(1, len(self) / (self.total or np.inf))

    @property
    def rates(self) -> "Rows":
        """The target per unit of exposure, with each row weighed by its exposure too."""
        if self.exposure is None:
            return self
        weight = self.weights * self.exposure
        return replace(self, y=self.y / self.exposure, weight=weight, exposure=None)

    def mean(self, values: np.ndarray | None = None) -> Any:
        """Return the weighted mean of the target, or of other values along their last axis."""
        values = self.y if values is None else values
        total = values.sum(axis=-1) if self.weight is None else values @ self.weight
        return total / (self.total or np.nan)

    def variance(self) -> float:
        """Return the weighted variance of the target."""
        return float(self.mean((self.y - self.mean()) ** 2))

    def class_sizes(self, n_classes: int = 0) -> np.ndarray:
        """Return the rows of each class, or their total weight."""
        return np.bincount(self.y, self.weight, n_classes)

    def fit(self, model: Any, X: Any, classes: Any = (), method: str = "fit") -> Any:
        """Call ``fit`` or a method like it on these rows, with ``classes`` as their labels."""
        rows = self.rates
        y = classes[rows.y] if len(classes) else rows.y
        if rows.weight is None and rows.group is None and rows.time is None:
            return getattr(model, method)(X, y)
        return fit_with(model, X, y, rows.weight, rows.group, rows.time, method)
