"""Rows as the page shows them, in the Rows drawer and on a card."""

from collections.abc import Hashable, Sequence

import numpy as np
import pandas as pd

from mlwidgets.analysis.export.predictions import labelled, predict_table
from mlwidgets.core.fit import Fit
from mlwidgets.data.headers import unused
from mlwidgets.data.kinds.catalogue import KINDS


def described_rows(
    fit: Fit,
    rows: np.ndarray,
    most_columns: int,
    first: Sequence[Hashable] = (),
    held_out: bool = False,
    in_sample: bool = True,
) -> pd.DataFrame:
    """Return rows of the table as understood, with their predictions and roles, for reading.

    ``held_out`` adds those predictions. Without ``in_sample`` they take the place of the model's.
    """
    study, table = fit.study, fit.study.table
    names = dict.fromkeys([*first, *table.columns])
    others = [name for name in names if name != table.target][:most_columns]
    frame = table.data.iloc[rows][[*others, *([] if table.target is None else [table.target])]]
    for place in np.flatnonzero(np.isin(rows, list(study.options.moved))):
        for name, value in study.options.moved[int(rows[place])].items():
            if name in frame.columns:
                frame[name] = frame[name].astype(float).mask(np.arange(len(rows)) == place, value)
    for name in others:
        if table.columns[name].kind == "date":
            frame[name] = frame[name].map(KINDS["date"].shown)
    if not study.task.supervised and not study.is_preview:
        predicted = labelled(fit, predict_table(fit)[rows], frame.index, named=True)
    elif hasattr(fit.trained.pipeline, "predict"):
        predicted = labelled(fit, _as_scored(fit, rows), frame.index, named=True)
    else:
        return frame
    frame[answer := unused(str(predicted.name), frame.columns)] = predicted.array
    if held_out and study.task.supervised and not shows_folds(fit):
        unseen = labelled(fit, fit.unseen.predicted, pd.Index(fit.unseen.rows))
        unseen = unseen.astype(float if study.task.has_amounts else object).reindex(rows)
        frame[unused("held_out", frame.columns)] = unseen.array
        if not in_sample and unseen.notna().all():
            del frame[answer]
        if study.task.has_amounts:
            frame[unused("error", frame.columns)] = (study.problem.y[rows] - unseen).array
    frame[unused("split", frame.columns)] = study.roles(rows)
    return frame


def _as_scored(fit: Fit, rows: np.ndarray) -> np.ndarray:
    """Predict rows as they were scored: before any refit, or by a classifier's folds."""
    predicted = fit.predict(fit.study.problem.X.iloc[rows])
    if (exposure := fit.study.problem.rows.exposure) is not None:
        return predicted * exposure[rows]
    if shows_folds(fit) or fit.is_refitted:
        held = fit.held_out
        places = np.minimum(np.searchsorted(held.rows, rows), len(held.rows) - 1)
        predicted = np.where(held.rows[places] == rows, held.predicted[places], predicted)
    return predicted


def shows_folds(fit: Fit) -> bool:
    return fit.study.task.has_classes and not len(fit.study.problem.test)
