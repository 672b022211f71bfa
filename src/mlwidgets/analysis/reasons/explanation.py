"""What each feature adds to a prediction, for any classifier or regressor."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.probe import Probe, probe_rows
from mlwidgets.analysis.reasons.cautions import shown_value
from mlwidgets.analysis.reasons.linear import CELLS, linear_shares, sums_of
from mlwidgets.analysis.reasons.neighbours import (
    has_neighbour_shares,
    neighbour_model,
    neighbour_shares,
)
from mlwidgets.analysis.reasons.outputs import AVERAGED_ROWS, averaged_rows, encoded_rows, outputs
from mlwidgets.analysis.reasons.shapley import block_rows, shapley, walks
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import USUAL_THRESHOLDS
from mlwidgets.data.headers import unused
from mlwidgets.data.naming import column_name
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.isolation import isolated
from mlwidgets.runtime.progress import tracked

TOP_REASONS = 3
NEIGHBOUR_BLOCK, NEIGHBOUR_AVERAGED = 256, 500  #: Rows, for a model that is slow to predict.


@dataclass(frozen=True, eq=False)
class Explanation:
    """Of one row. ``base`` and the ``shares``, by feature, add up to ``value``."""

    value: float
    base: float
    shares: np.ndarray
    quantity: str  #: As in ``Outputs``.
    column: int  #: The class that it is about.


@cached
def explain_probe(fit: Fit, probe: Probe) -> Explanation:
    """Explain the probe. The rows that this takes are encoded once for all of a slider's values."""
    key = fit.algorithm.encoding(fit.study.problem, fit.values), *probe.items()

    def kept(name: str, compute: Callable[[pd.DataFrame], Any]) -> Any:
        return fit.cache.get((name, key), lambda: compute(probe_rows(fit.study, probe)))

    rate, exposure = _explained(fit, kept)[0], probe.get(fit.study.exposure, 1)
    return replace(rate, **{n: getattr(rate, n) * exposure for n in ("value", "base", "shares")})


def explain(fit: Fit, X: pd.DataFrame, exposure: Any = 1) -> pd.DataFrame:
    """Explain rows of clean features, with a column for each feature and one for ``base``."""
    features = list(fit.study.features)
    table, size = np.empty((len(X), len(features) + 1)), _block_rows(fit)
    for start in tracked(range(0, len(X), size), "Working out reasons"):
        block = X.iloc[start : start + size]
        with isolated():
            each = _explained(fit, lambda _, compute, rows=block: compute(rows))
        table[start : start + size, :-1] = [one.shares for one in each]
        table[start : start + size, -1] = [one.base for one in each]
    table *= np.reshape(exposure, (-1, 1))
    return pd.DataFrame(table, X.index, [*features, unused("base", set(map(str, features)))])


def top_reasons(fit: Fit, X: pd.DataFrame, exposure: Any = 1) -> dict[str, list[str]]:
    """Return columns of words such as ``area = 170 (+6,487)``, the largest share first.

    A row that is called positive, or is above the average, has only reasons that raise it.
    """
    study, table = fit.study, np.nan_to_num(explain(fit, X, exposure).to_numpy())
    shares, n_classes = table[:, :-1], len(study.problem.classes)
    if n_classes:
        usual = USUAL_THRESHOLDS.get(str(fit.scoring), 0.5)
        called = table.sum(axis=1) >= (usual if fit.threshold is None else fit.threshold)
        raised = (n_classes > 2) | called | (shares.sum(axis=1) > 0)
        shares = np.where((shares > 0) == raised[:, None], shares, 0)
    order = np.argsort(-abs(shares), axis=1, kind="stable")[:, :TOP_REASONS]
    cells = {place: X.iloc[:, place].tolist() for place in np.unique(order).tolist()}

    def words(row: int, place: int) -> str:
        name: Hashable = study.features[place]
        if not (share := shares[row, place]):
            return ""
        amount = f"{share:+,.0f}" if abs(share) >= 100 else f"{share:+.3g}"
        return f"{column_name(name)} = {shown_value(study, name, cells[place][row])} ({amount})"

    return {
        f"reason_{rank}": [words(*cell) for cell in enumerate(places)]
        for rank, places in enumerate(order.T.tolist(), 1)
    }


def is_quick(fit: Fit) -> bool:
    """Tell whether reasons are read from the model, without asking it about many rows for each."""
    return sums_of(fit) is not None or has_neighbour_shares(fit)


def _block_rows(fit: Fit) -> int:
    if model := sums_of(fit):
        return 1 + CELLS // model.width
    return NEIGHBOUR_BLOCK if has_neighbour_shares(fit) else block_rows(fit)


def _explained(fit: Fit, of_rows: Callable[..., Any]) -> list[Explanation]:
    """Explain some rows. ``of_rows(name, compute)`` gives what ``compute`` makes of them."""
    if model := sums_of(fit):
        output = outputs(fit, of_rows("encoded rows", model.encode), encoded=True)
        centred = of_rows("centred rows", model.values)
        base, shares = linear_shares(fit, model, centred, output.columns)
    else:
        if has_neighbour_shares(fit):
            X = of_rows("encoded rows", fit.trained.pipeline[:-1].transform)
            output = outputs(fit, X, encoded=True)
            shares = neighbour_shares(fit, X, output.columns)
        else:
            output, shares = shapley(fit, of_rows("walks", lambda rows: walks(fit, rows)))
        base = _average_output(fit)[output.columns]
    shares = _adding_up(shares, output.chosen - base)
    rows = zip(output.chosen.tolist(), base.tolist(), shares, output.columns.tolist(), strict=True)
    return [Explanation(*row[:3], output.quantity, row[3]) for row in rows]


@cached
def _average_output(fit: Fit) -> np.ndarray:
    rows = averaged_rows(fit.study, NEIGHBOUR_AVERAGED if neighbour_model(fit) else AVERAGED_ROWS)
    return outputs(fit, encoded_rows(fit, rows), encoded=True).values.mean(axis=0)


def _adding_up(shares: np.ndarray, totals: np.ndarray) -> np.ndarray:
    """Make estimates add up to their totals. No share changes sign unless one has to."""
    left, sizes = (totals - shares.sum(axis=1))[:, None], abs(shares)
    short = sizes * (shares * left > 0)
    # All give way in proportion; where much is missing, those that point that way make it up.
    is_much = abs(left) > sizes.sum(axis=1, keepdims=True) / 2
    weights = np.where(is_much & short.any(axis=1, keepdims=True), short, sizes)
    weights = weights + ~weights.any(axis=1, keepdims=True)
    return shares + left * weights / weights.sum(axis=1, keepdims=True)
