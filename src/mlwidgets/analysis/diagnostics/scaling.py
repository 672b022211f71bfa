"""One unscaled feature that drowns out the others."""

from collections.abc import Hashable, Iterator

import numpy as np
from sklearn.pipeline import Pipeline

from mlwidgets.analysis.diagnostics.wording import error, error_name, share
from mlwidgets.analysis.evaluation import QUICK_ROWS, quick_error, retuned
from mlwidgets.analysis.metrics import baseline
from mlwidgets.analysis.scores import cv_error
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.headers import subject
from mlwidgets.data.notes import Fix, Note
from mlwidgets.runtime.cache import cached

DOMINANT = 0.6  #: The share of the distance at which scaling is tried.
OVERWHELMING = 0.95  #: With no target to measure harm by, the share that is reported.
GAIN = 0.15  #: The share of the error that scaling must remove.
LEAST_POINTS = 0.02
LABEL = "Scale the columns"


def scale_notes(fit: Fit) -> Iterator[Note]:
    study = fit.study
    if study.problem.scale or len(study.features) < 2 or not study.numbers:
        return
    name, part = _widest(study)
    if not part >= DOMINANT:
        return
    text = f"{subject(name)} dominates the distance between rows ({share(part)} of it)"
    scaled = {"scale": "standard"}
    if not study.task.supervised:
        may_scale_itself = isinstance(fit.algorithm.estimator(study.problem, fit.fixed), Pipeline)
        if part >= OVERWHELMING and not may_scale_itself:
            text += ", so the other columns hardly shape the clusters."
            yield Note("scale", text, name, Fix(LABEL, scaled), warning=True)
        return
    # The harm is judged with the slider at its best, and the promise where the click leads.
    now = quick_error(fit)
    if not now - quick_error(fit, **scaled) > max(GAIN * abs(now), _least(study)):
        return
    remedy, before = retuned(fit, scaled), cv_error(fit)
    if not remedy.error < before:
        return
    chosen = "".join(
        f", with {setting}={literal(value)}"
        for setting, value in remedy.changes.items()
        if setting != "scale"
    )
    text += (
        f": scaling takes the {error_name(study)} from {error(study, before)} to "
        f"{error(study, remedy.error)}{chosen}."
    )
    yield Note("scale", text, name, remedy.fix(LABEL), warning=True)


def _least(study: Study) -> float:
    """The least gain that matters."""
    problem = study.problem
    if problem.task.has_classes:
        return LEAST_POINTS
    return 0.01 * baseline(problem, problem.sample(problem.train, QUICK_ROWS)).error(problem)


@cached
def _widest(study: Study) -> tuple[Hashable, float]:
    """The number that varies most, and its share of the squared distance between rows."""
    X = study.problem.X.iloc[study.problem.sample(study.problem.train, QUICK_ROWS)]
    variances = X[list(study.numbers)].astype(float).var().fillna(0).to_numpy()
    levels = (
        X[name].value_counts(normalize=True, dropna=False) for name in study.problem.categories
    )
    total = variances.sum() + sum(1 - shares @ shares for shares in levels)
    return study.numbers[int(np.argmax(variances))], float(variances.max() / (total or 1))
