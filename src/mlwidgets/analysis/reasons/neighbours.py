"""The training rows that a nearest-neighbour model consults."""

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from mlwidgets.analysis.classification.surface import encoded_probe
from mlwidgets.analysis.geometry.probe import Probe
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import without_rule
from mlwidgets.runtime.cache import cached


@cached
def neighbours(fit: Fit, probe: Probe) -> tuple[np.ndarray, np.ndarray] | None:
    """Return the neighbours' positions and distances, nearest first; None for other models."""
    model = without_rule(fit.trained.estimator)
    model = getattr(model, "regressor_", model)
    if not isinstance(model, KNeighborsClassifier | KNeighborsRegressor):
        return None
    distances, places = model.kneighbors(encoded_probe(fit, probe))
    return fit.study.problem.train[places[0]], distances[0]
