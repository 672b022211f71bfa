"""The one number that a model gives for a row: a prediction, a probability or a score."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.core.fit import BLOCK_ROWS, Fit
from mlwidgets.core.predictions import ask
from mlwidgets.runtime.isolation import isolated
from mlwidgets.runtime.progress import checkpoint


@dataclass(frozen=True, eq=False)
class Outputs:
    predicted: np.ndarray  #: In the form of ``problem.y``.
    values: np.ndarray  #: By row and class. A regression has one column.
    #: ``predicted``, ``probability`` or ``score``; or ``vote``, which is 1 for the predicted class.
    quantity: str

    @property
    def columns(self) -> np.ndarray:
        """The one that each row is about: the second of two classes, else the predicted one."""
        count = self.values.shape[1]
        return self.predicted if count > 2 else np.full(len(self.predicted), count - 1)

    @property
    def chosen(self) -> np.ndarray:
        return self.values[np.arange(len(self.values)), self.columns]


def outputs(fit: Fit, X: Any, encoded: bool = False) -> Outputs:
    """Return the model's outputs for rows of the features, or for rows already ``encoded``."""
    problem, model = fit.study.problem, fit.trained.estimator if encoded else fit.trained.pipeline
    classes, rows = len(problem.classes), np.arange(len(X))
    quantity = "probability" if fit.scoring == "predict_proba" else "score"
    quantity = quantity if classes else "predicted"
    predicted, values = np.empty(len(X), problem.y.dtype), np.empty((len(X), classes or 1))
    for start in range(0, len(X), BLOCK_ROWS):
        checkpoint()
        part = slice(start, start + BLOCK_ROWS)
        block = X.iloc[part] if isinstance(X, pd.DataFrame | pd.Series) else X[part]
        with isolated():
            found = ask(problem, model, block, rows[part], scored=bool(classes))
        predicted[part] = found.predicted
        if not classes:
            values[part, 0] = found.predicted
        elif found.scores is None:
            values[part], quantity = found.predicted[:, None] == np.arange(classes), "vote"
        else:
            values[part] = found.scores
    return Outputs(predicted, values, quantity)
