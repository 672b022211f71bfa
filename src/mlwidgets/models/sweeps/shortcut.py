"""What a shortcut is given, and what it declares."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from mlwidgets.models.turns import in_turn


@dataclass(frozen=True, eq=False)
class FoldData:
    """One fold, as it reaches the model."""

    X: np.ndarray
    y: np.ndarray
    X_check: np.ndarray
    weight: np.ndarray | None = None

    def fit(self, model: Any) -> Any:
        """Fit the model, with the weights if there are any."""
        weights = {} if self.weight is None else {"sample_weight": self.weight}
        with in_turn(model, self.X):
            return model.fit(self.X, self.y, **weights)


@dataclass(frozen=True)
class Shortcut:
    """``path(model, rows, grid)`` gives the ``output`` at each value of ``param``.

    Its grid is ascending and positive, and its model is its own to change. It returns None where
    the model's other settings would make it unfaithful.
    """

    #: Not their subclasses, which may fit in another way. Other libraries' are named in full.
    kinds: tuple[type | str, ...]
    param: str
    path: Callable[[Any, FoldData, Sequence[Any]], Iterable[np.ndarray] | None]
    integer: bool = False

    def serves(self, model: Any, param: str, grid: Sequence[Any]) -> bool:
        number = Integral if self.integer else Real
        name = f"{type(model).__module__}.{type(model).__name__}"
        return (
            (type(model) in self.kinds or name in self.kinds)
            and param == self.param
            and all(isinstance(value, number) and 0 < float(value) < np.inf for value in grid)
        )


def with_every_class(outputs: np.ndarray, fitted: np.ndarray, classes: int) -> np.ndarray:
    """Probabilities with a column of zeros for each class that was not among those ``fitted``."""
    if not classes or outputs.shape[-1] == classes:
        return outputs
    every, seen = np.zeros((*outputs.shape[:-1], classes)), np.unique(fitted)
    every[..., seen] = outputs[..., : len(seen)]
    return every


def output(model: Any, X: np.ndarray, **options: Any) -> np.ndarray:
    """A classifier's probabilities, or a regressor's numbers."""
    return (
        model.predict_proba(X, **options) if is_classifier(model) else model.predict(X, **options)
    )
