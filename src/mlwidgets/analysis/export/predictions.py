"""Predictions in the user's own labels, on the user's own rows."""

from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.forecasting.future import forecast, forecast_after, predict_periods
from mlwidgets.analysis.reasons.cautions import cautions, warn_of_cautions
from mlwidgets.analysis.reasons.explanation import top_reasons
from mlwidgets.analysis.reasons.outputs import outputs
from mlwidgets.analysis.regression.intervals import interval
from mlwidgets.core.exposure import split_exposure
from mlwidgets.core.fit import Fit
from mlwidgets.data.conforming import open_rows
from mlwidgets.data.headers import unused
from mlwidgets.data.sharing import lent
from mlwidgets.runtime.cache import cached


def labelled(fit: Fit, predicted: np.ndarray, index: pd.Index, named: bool = False) -> pd.Series:
    """Turn output in the form of ``problem.y`` into a Series. ``named`` applies cluster names."""
    problem = fit.study.problem
    if problem.task.has_classes:
        predicted = problem.classes[predicted]
    if problem.task.supervised:
        return pd.Series(predicted, index=index, name="predicted")
    clusters = pd.Series(predicted, index=index, name="cluster")
    if named and (names := cluster_names(fit)):
        plain = {n: str(n) for n in clusters.unique().tolist() if n not in names}
        if set(plain.values()) & set(names.values()):  # A name such as "2" must not merge two.
            plain = {n: unused(f"cluster {n}", names.values()) for n in plain}
        return clusters.map(plain | names)
    return clusters


def predict_rows(fit: Fit, rows: Any) -> pd.Series:
    if fit.study.task.forecasts:
        return predict_periods(fit, rows)
    source = open_rows(rows)
    data = fit.study.table.conform(source, fit.study.inputs)
    X, exposure = split_exposure(data, fit.study.exposure)
    predicted = labelled(fit, fit.predict(X) * exposure, X.index)
    warn_of_cautions(fit.study, X, source, predicted, stacklevel=3)
    return predicted


@cached
def predict_table(fit: Fit) -> np.ndarray:
    """Predict every row of the table. Rows that a clusterer cannot label get -1."""

    problem, trained = fit.study.problem, fit.trained
    if trained.labels is None:
        return fit.predict(fit.study.table.data[list(fit.study.features)])
    labels = np.full(len(problem.X), -1)
    labels[problem.train] = trained.labels
    others = np.ones(len(labels), dtype=bool)
    others[problem.train] = False
    if hasattr(trained.pipeline, "predict"):
        labels[others] = fit.predict(problem.X.iloc[others])
    return labels


def result_frame(fit: Fit, rows: Any = None, reasons: bool = False) -> pd.DataFrame:
    """Return the table or new rows, with predictions beside the target and remarks last."""
    if fit.study.task.forecasts:
        return forecast(fit) if rows is None else forecast_after(fit, rows)
    study, table = fit.study, fit.study.table
    supervised, own = study.task.supervised, rows is None
    if reasons and not supervised:
        raise ValueError("A clustering has no reasons to give. Its profile describes each cluster.")
    source = table.source if own else open_rows(rows)
    data = table.data[study.inputs] if own else table.conform(source, study.inputs)
    X, exposure = split_exposure(data, study.exposure)
    frame = lent(source.frame)
    if supervised:
        predicted, beside = _with_doubt(fit, X, exposure)
    else:
        predicted, beside = predict_table(fit) if own else fit.predict(X), {}
    named = labelled(fit, predicted, frame.index, named=True)
    beside, last = {str(named.name): named.array, **beside}, dict[str, Any]()
    if own and supervised:
        beside["held_out"] = _held_out(fit, predicted)
    if reasons:
        last |= top_reasons(fit, X, exposure)
    if supervised or not own:
        last["caution"] = cautions(study, X, source, predicted)
    if own:
        last["split"] = study.roles()
    names, target = table.columns if own else frame.columns, table.target if supervised else None
    return add_columns(frame, names, target, beside, last)


def add_columns(
    frame: pd.DataFrame, names: Any, target: Any, beside: dict, last: dict
) -> pd.DataFrame:
    """Insert columns after the target, if it is among ``names``, and others at the end."""
    names, place = list(names), frame.shape[1]
    if target is not None and target in names:
        place = min(place, names.index(target) + 1)
    for offset, (name, values) in enumerate(beside.items()):
        frame.insert(place + offset, unused(name, frame.columns), values)
    for name, values in last.items():
        frame[unused(name, frame.columns)] = values
    return frame


def _with_doubt(fit: Fit, X: pd.DataFrame, exposure: Any) -> tuple[np.ndarray, dict[str, Any]]:
    """Return predictions, and the columns that say how sure they are."""
    output = outputs(fit, X)
    if output.quantity == "predicted":
        low, high = interval(fit, predicted := output.predicted * exposure)
        return predicted, {"low": low, "high": high}
    return output.predicted, {} if output.quantity == "vote" else {output.quantity: output.chosen}


def _held_out(fit: Fit, predicted: np.ndarray) -> Any:
    """Return held-out predictions. A training row that no fold held back has a gap."""
    values, known = predicted.copy(), np.ones(len(predicted), dtype=bool)
    known[fit.study.problem.train] = False
    if fit.is_refitted:
        values[known] = fit.ask(np.flatnonzero(known)).predicted
    values[fit.unseen.rows], known[fit.unseen.rows] = fit.unseen.predicted, True
    column = labelled(fit, values, pd.RangeIndex(len(values)))
    if column.dtype.kind in "biu" and not known.all():
        column = column.convert_dtypes()
    return column.where(known).array
