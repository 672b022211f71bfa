"""The steps between an estimator and a prediction."""

import copy
from dataclasses import dataclass, replace
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import TransformedTargetRegressor
from sklearn.model_selection import FixedThresholdClassifier, StratifiedKFold
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from mlwidgets.models.rows import Rows

Logarithm = tuple[np.ufunc, np.ufunc]  #: There and back.
LOG: Logarithm = np.log, np.exp
LOG_OF_ONE_MORE: Logarithm = np.log1p, np.expm1  #: For a target with zeros.


@dataclass(frozen=True)
class Wrapper:
    """The steps in the order that an estimator's output passes through them.

    ``wrap`` builds them from scikit-learn's own parts, and ``restore`` does the same to arrays.
    An exposure comes last, and is no part of the model: ``Rows.fit`` fits it to the rate.
    """

    logarithm: Logarithm | None = None  #: Through which the estimator sees a number.
    floor: bool = False  #: Whether predictions stop at zero.
    smearing: float | None = None  #: The factor that makes them stand for the mean.
    calibration: str | None = None  #: The method by which probabilities are corrected.
    threshold: float | None = None
    pos_label: Any = None  #: The class whose score the threshold cuts, if it is not the second.

    @property
    def changes_numbers(self) -> bool:
        return bool(self.logarithm or self.floor or self.smearing)

    def as_fitted(self, rows: Rows) -> Rows:
        """Return the rows as the estimator sees them."""
        rows = rows.rates
        return replace(rows, y=self.logarithm[0](rows.y)) if self.logarithm else rows

    def restore(self, output: np.ndarray, exposure: np.ndarray | None = None) -> np.ndarray:
        """Turn the estimator's numbers into predictions."""
        if self.logarithm:
            with np.errstate(over="ignore"):
                output = self.logarithm[1](output)
        if self.floor:
            output = np.maximum(output, 0)
        if self.smearing:
            output = output * self.smearing
        return output if exposure is None else output * exposure

    def wrap(self, estimator: Any, n_splits: int = 5, random_state: int = 0) -> Any:
        """Return the unfitted model. The last two arguments are for calibration's folds."""
        if self.floor or self.smearing:
            transformer = self._transformer()
            return TransformedTargetRegressor(
                estimator, transformer=transformer, check_inverse=False
            )
        if self.logarithm:
            func, inverse_func = self.logarithm
            return TransformedTargetRegressor(
                estimator, func=func, inverse_func=inverse_func, check_inverse=False
            )
        if self.calibration:
            cv = StratifiedKFold(n_splits, shuffle=True, random_state=random_state)
            method = self.calibration
            estimator = CalibratedClassifierCV(estimator, method=method, cv=cv, ensemble=False)
        if self.threshold is None:
            return estimator
        return FixedThresholdClassifier(
            estimator, threshold=self.threshold, pos_label=self.pos_label
        )

    def adjusted(self, fitted: Any) -> Any:
        """Give a fitted model this smearing factor or threshold, neither of which needs a refit."""
        if self.smearing:
            model = copy.copy(fitted).set_params(transformer=self._transformer())
            model.transformer_ = self._transformer().fit(np.ones((1, 1)))
            return model
        if self.threshold is None:
            return fitted
        model = FixedThresholdClassifier(
            clone(fitted), threshold=self.threshold, pos_label=self.pos_label
        )
        model.estimator_ = fitted
        if hasattr(fitted, "n_features_in_"):
            model.n_features_in_ = fitted.n_features_in_
        return model

    def regressor(self, fitted: Any) -> Any:
        """Return the fitted estimator from inside the steps that change numbers."""
        return fitted.regressor_ if self.changes_numbers else fitted

    def _transformer(self) -> Any:
        """Return the target's transformer, whose steps a prediction passes from last to first."""
        on_output = partial(FunctionTransformer, check_inverse=False)
        steps = []
        if self.smearing:
            steps.append(("mean", on_output(inverse_func=partial(np.multiply, self.smearing))))
        if self.floor:
            steps.append(("floor", on_output(inverse_func=methodcaller("clip", 0))))
        if self.logarithm:
            steps.append(("log", on_output(*self.logarithm)))
        return Pipeline(steps) if len(steps) > 1 else steps[0][1]
