"""The scores of a model as it stands, on new rows whose outcomes are known."""

from dataclasses import replace

import numpy as np
import pandas as pd

from mlwidgets.analysis.metrics import measure
from mlwidgets.analysis.reasons.outputs import outputs
from mlwidgets.core.exposure import split_exposure
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import Predictions
from mlwidgets.core.weights import as_weights
from mlwidgets.data.code import literal
from mlwidgets.data.headers import usable_names
from mlwidgets.data.naming import listed
from mlwidgets.data.sources import Source
from mlwidgets.models.rows import Rows


def has_outcomes(fit: Fit, source: Source) -> bool:
    """Tell whether new rows have the target's column, with something in it."""
    names = list(map(str, usable_names(source.frame.columns)))
    if not fit.study.task.supervised or (target := str(fit.study.table.target)) not in names:
        return False
    return bool(source.frame.iloc[:, names.index(target)].notna().any())


def new_scores(fit: Fit, source: Source) -> tuple[dict[str, float], int]:
    """Return the rows of ``scores`` for new rows, and how many of those have an outcome."""
    study, table, problem = fit.study, fit.study.table, fit.study.problem
    lacking = ValueError(
        f"The new rows have no outcomes to score against. Add the column {literal(table.target)}, "
        "with what really happened."
    )
    if source.form != "array" and not has_outcomes(fit, source):
        raise lacking
    name = fit.study.weight_column
    weighted = [name] * (name is not None and str(name) in map(str, source.frame.columns))
    data = table.conform(source, dict.fromkeys([*study.inputs, *weighted, table.target]))
    data = data.dropna(subset=[table.target, *study.inputs[len(study.features) :]])
    if data.empty:
        raise lacking
    X, exposure = split_exposure(data[study.inputs], study.exposure)
    y, output = _coded(fit, data[table.target]), outputs(fit, X)
    scores = None
    if output.quantity in ("probability", "score"):
        least = 0 if output.quantity == "probability" else output.values.min()
        extra = max(0, y.max() + 1 - len(problem.classes))
        scores = np.pad(output.values, [(0, 0), (0, extra)], constant_values=least)
    predictions = Predictions(np.arange(len(y)), output.predicted * exposure, scores)
    weight = as_weights(data[name], predictions.rows) if weighted else None
    return measure(replace(problem, rows=Rows(y, weight)), predictions), len(y)


def _coded(fit: Fit, values: pd.Series) -> np.ndarray:
    """Return outcomes as in ``problem.y``. Among many classes, a new one counts as missed."""
    classes = fit.study.problem.classes.tolist()
    if not classes:
        return values.to_numpy(dtype=float)
    codes, labels = pd.factorize(values)
    unknown = [label for label in labels.tolist() if label not in classes]
    if unknown and (len(classes) == 2 or len(unknown) == len(labels)):
        raise ValueError(
            f"The new rows have {listed(unknown, 3)} in {literal(values.name)}, and the model "
            f"knows only {listed(classes)}. Correct those, or leave their cells empty."
        )
    return np.array([[*classes, *unknown].index(label) for label in labels.tolist()])[codes]
