"""One unscaled feature that drowns out the others."""

from collections.abc import Hashable, Iterator

import numpy as np
from sklearn.pipeline import Pipeline

from mlwidgets.analysis.diagnostics.trial import SAMPLED_ROWS, trial
from mlwidgets.analysis.diagnostics.wording import error, error_name, share
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.study import Study
from mlwidgets.data.headers import subject
from mlwidgets.data.notes import Fix, Note
from mlwidgets.runtime.cache import cached

DOMINANT = 0.6  #: The share of the distance at which scaling is tried.
OVERWHELMING = 0.95  #: With no target to measure harm by, the share that is reported.
GAIN = 0.15  #: The share of the error that scaling must remove.
LEAST_POINTS = 0.02


def scale_notes(fit: Fit) -> Iterator[Note]:
    study = fit.study
    if study.problem.scale or len(study.features) < 2 or not study.numbers:
        return
    name, part = _widest(study)
    if not part >= DOMINANT:
        return
    text = f"{subject(name)} dominates the distance between rows ({share(part)} of it)"
    if study.task == "clustering":
        may_scale_itself = isinstance(fit.recipe.estimator(study.problem), Pipeline)
        if part < OVERWHELMING or may_scale_itself:
            return
        text += ", so the other columns hardly shape the clusters."
    else:
        now, scaled = trial(fit), trial(fit, scale="standard")
        least = LEAST_POINTS if study.task == "classification" else 0.01 * _spread(study)
        if not now.error - scaled.error > max(GAIN * now.error, least):
            return
        text += (
            f": scaling takes the {error_name(study)} from {error(study, now.error, True)} to "
            f"{error(study, scaled.error)}."
        )
    yield Note("scale", text, name, Fix("Scale the columns", {"scale": "standard"}), warning=True)


def _spread(study: Study) -> float:
    return float(study.problem.y[study.problem.sample(study.problem.train, SAMPLED_ROWS)].std())


@cached
def _widest(study: Study) -> tuple[Hashable, float]:
    """The number that varies most, and its share of the squared distance between rows."""
    X = study.problem.X.iloc[study.problem.sample(study.problem.train, SAMPLED_ROWS)]
    variances = X[list(study.numbers)].astype(float).var().fillna(0).to_numpy()
    levels = (
        X[name].value_counts(normalize=True, dropna=False) for name in study.problem.categories
    )
    total = variances.sum() + sum(1 - shares @ shares for shares in levels)
    return study.numbers[int(np.argmax(variances))], float(variances.max() / (total or 1))
