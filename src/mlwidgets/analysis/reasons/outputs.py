"""The one number that a model gives for a row: a prediction, a probability or a score."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.core.fit import BLOCK_ROWS, Fit
from mlwidgets.core.predictions import ask
from mlwidgets.core.study import Study
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.isolation import isolated
from mlwidgets.runtime.progress import checkpoint

AVERAGED_ROWS = 5_000  #: Those whose mean prediction is the base of reasons.


@dataclass(frozen=True, eq=False)
class Outputs:
    predicted: np.ndarray  #: In the form of ``problem.y``.
    values: np.ndarray  #: By row and class. A regression has one column.
    #: ``predicted``, ``probability`` or ``score``; or ``vote``, which is 1 for the predicted class.
    quantity: str
    positive: int = 1  #: As in ``Problem``.

    @property
    def columns(self) -> np.ndarray:
        """The one that each row is about: the positive of two classes, else the predicted one."""
        count = self.values.shape[1]
        return (
            self.predicted
            if count > 2
            else np.full(len(self.predicted), self.positive * (count == 2))
        )

    @property
    def chosen(self) -> np.ndarray:
        return self.values[np.arange(len(self.values)), self.columns]


def encoded_rows(fit: Fit, rows: np.ndarray) -> Any:
    """Encode rows of the table as the estimator takes them, once for all the values of a slider."""
    problem = fit.study.final
    key = "encoded", fit.algorithm.encoding(problem, fit.values), rows.tobytes()
    with isolated():
        return problem.cache.get(
            key, lambda: fit.trained.pipeline[:-1].transform(problem.X.iloc[rows])
        )


@cached
def averaged_rows(study: Study, most: int) -> np.ndarray:
    """Return the training and test rows, or at most so many, spread evenly over the target."""
    problem = study.problem
    rows = problem.representative(np.r_[problem.train, problem.test], 20 * most)
    rows, count = np.random.default_rng(0).permutation(rows), min(most, len(rows))
    middles = ((np.arange(count) + 0.5) * len(rows) / count).astype(int)
    return rows[np.argsort(problem.y[rows], kind="stable")[middles]]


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
            answer = ask(problem, model, block, rows[part], scored=bool(classes), rates=True)
        predicted[part] = answer.predicted
        if not classes:
            values[part, 0] = answer.predicted
        elif answer.scores is None:
            values[part], quantity = answer.predicted[:, None] == np.arange(classes), "vote"
        else:
            values[part] = answer.scores
    return Outputs(predicted, values, quantity, problem.positive)
