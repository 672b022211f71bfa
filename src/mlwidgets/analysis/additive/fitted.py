"""The additive model behind a fit."""

from mlwidgets.core.fit import Fit
from mlwidgets.models.additive.algorithm import Additive, additive_model
from mlwidgets.models.additive.model import AdditiveModel


def is_additive(fit: Fit) -> bool:
    return isinstance(fit.algorithm, Additive)


def additive_of(fit: Fit) -> AdditiveModel:
    """Return the tables of the model that predicts, inside its wrapper."""
    problem = fit.study.final
    return additive_model(problem.as_fitted, None, fit.values)
