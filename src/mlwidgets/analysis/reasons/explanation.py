"""What each feature adds to a prediction, for any classifier or regressor."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.analysis.geometry.probe import Probe, probe_rows
from mlwidgets.analysis.reasons.cautions import shown_value
from mlwidgets.analysis.reasons.linear import additive
from mlwidgets.analysis.reasons.outputs import outputs
from mlwidgets.analysis.reasons.shapley import block_rows, shapley, walks
from mlwidgets.core.fit import Fit
from mlwidgets.data.headers import unused
from mlwidgets.data.naming import column_name
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.isolation import isolated
from mlwidgets.runtime.progress import checkpoint

TOP_REASONS = 3
LINEAR_CELLS = 500_000  #: Rows times terms that a linear model explains at a time.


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

    return _explained(fit, kept)[0]


def explain(fit: Fit, X: pd.DataFrame) -> pd.DataFrame:
    """Explain rows of clean features, with a column for each feature and one for ``base``."""
    features = list(fit.study.features)
    model, found = additive(fit), np.empty((len(X), len(features) + 1))
    size = 1 + LINEAR_CELLS // sum(len(s.weights) for s in model.sums) if model else block_rows(fit)
    for start in range(0, len(X), size):
        checkpoint()
        block = X.iloc[start : start + size]
        with isolated():
            each = _explained(fit, lambda _, compute, rows=block: compute(rows))
        found[start : start + size, :-1] = [one.shares for one in each]
        found[start : start + size, -1] = [one.base for one in each]
    return pd.DataFrame(found, X.index, [*features, unused("base", set(map(str, features)))])


def top_reasons(fit: Fit, X: pd.DataFrame) -> dict[str, list[str]]:
    """Return columns of words such as ``area = 170 (+6,487)``, the largest share first."""
    study, shares = fit.study, np.nan_to_num(explain(fit, X).to_numpy()[:, :-1])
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


def _explained(fit: Fit, of_rows: Callable[..., Any]) -> list[Explanation]:
    """Explain some rows. ``of_rows(name, compute)`` gives what ``compute`` makes of them."""
    if (model := additive(fit)) is None:
        found, base, shares = shapley(fit, of_rows("walks", lambda rows: walks(fit, rows)))
    else:
        terms = model.sums[0].terms
        found = outputs(fit, of_rows("encoded rows", terms.encode), encoded=True)
        base, shares = model.shares(of_rows("centred rows", terms.centred_values), found.columns)
    rows = zip(found.chosen.tolist(), base.tolist(), shares, found.columns.tolist(), strict=True)
    return [Explanation(*row[:3], found.quantity, row[3]) for row in rows]
