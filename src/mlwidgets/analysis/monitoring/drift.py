"""Which features of new rows have moved, and what that does to the predictions."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chi2_contingency

from mlwidgets.analysis.monitoring.bins import Bins, amounts
from mlwidgets.analysis.reasons.outputs import outputs
from mlwidgets.analysis.weak_spots.conditions import level_words
from mlwidgets.core.fit import Fit
from mlwidgets.core.splitting.keys import time_values
from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.naming import column_name
from mlwidgets.data.sources import Source
from mlwidgets.runtime.progress import checkpoint

ALPHA = 0.001  #: The chance that any feature of rows from the same source passes the test.
#: Pairs of the least shift and the least harm, of which a drifted feature reaches one.
DRIFTED = ((0.05, 0.2), (0.1, 0.05), (0.25, 0.02), (4, 0))
BATCHES, BATCH_MARGIN = 20, 1.5
FEWEST_ROWS = 10  #: Fewer get their cautions, and no warning of drift.
COMPARED_ROWS, COMPARED_CELLS = 20_000, 1_000_000
PREDICTED_ROWS = 300
MOST_NAMED = 3


@dataclass(frozen=True, eq=False)
class Drift:
    """One feature, in the rows that the model was fitted on and in new rows."""

    column: Column
    old: pd.Series
    new: pd.Series
    shift: float
    #: How far predictions move when its old distribution is put back, in their own deviations.
    harm: float = 0
    drifted: bool = False

    @property
    def summaries(self) -> tuple[Any, Any]:
        """What it was and is: the mean, or else the share of whatever has changed most."""
        gaps = self.old.isna().mean(), self.new.isna().mean()
        old, new = (amounts(self.column, values.dropna()) for values in (self.old, self.new))
        if old is None or new is None:
            shares = self.level_shares.iloc[0]
            return tuple(f"{share:.0%} {shares.name}" for share in shares)  # type: ignore[return-value]
        if abs(gaps[1] - gaps[0]) > 0.1 or not (len(old) and len(new)):
            return f"{gaps[0]:.0%} missing", f"{gaps[1]:.0%} missing"
        if self.column.pattern:
            return f"{old.mean():.1f} words", f"{new.mean():.1f} words"
        before, now = (self._shown(float(values.mean())) for values in (old, new))
        return before, now

    @property
    def level_shares(self) -> pd.DataFrame:
        """The old and new share of each level, from the one that has changed most."""
        sides = (
            v.astype(object).map(level_words, na_action="ignore") for v in (self.old, self.new)
        )
        shares = pd.concat(
            [v.fillna("missing").value_counts(normalize=True) for v in sides], axis=1
        )
        shares = shares.fillna(0).set_axis(["before", "now"], axis=1)
        gain = shares["now"] - shares["before"]
        return shares.iloc[np.lexsort([-gain, -gain.abs().round(9)])]

    def _shown(self, value: float) -> Any:
        kind = KINDS[self.column.kind]
        return kind.shown(kind.rounded(value, self.column)) or value

    def __str__(self) -> str:
        before, now = (v if isinstance(v, str) else _figure(v) for v in self.summaries)
        return f"{column_name(self.column.name)} was {before} and is now {now}"


def drifts(fit: Fit, source: Source) -> list[Drift]:
    """Compare each feature of new rows with the rows that the model knows, most harmful first."""
    study, problem = fit.study, fit.study.final
    if not len(source.frame):
        raise ValueError("There are no rows to compare. Pass a table with some.")
    most = min(COMPARED_ROWS, max(1000, COMPARED_CELLS // len(study.features)))
    some = source.frame.iloc[problem.sample(np.arange(len(source.frame)), most)]
    new = study.table.conform(replace(source, frame=some), study.features)
    rows = problem.sample(problem.train, most)
    old, time = problem.X.iloc[rows], study.split.strategy.time or ()
    batches = _batches(fit, rows, len(source.frame) / len(problem.train))
    results = []
    for name in study.features:
        checkpoint()
        bins = Bins.of(problem.columns[name], old[name], new[name], name in time)
        drift = Drift(problem.columns[name], old[name], new[name], bins.shift)
        if drift.shift >= DRIFTED[0][0] and _stands_out(bins, batches, len(study.features)):
            harm = _harm(fit, old, new, name, bins)
            drifted = any(drift.shift >= shift and harm >= least for shift, least in DRIFTED)
            drift = replace(drift, harm=harm, drifted=drifted)
        results.append(drift)
    return sorted(results, key=lambda each: (each.drifted, each.harm, each.shift), reverse=True)


def drift_frame(fit: Fit, source: Source) -> pd.DataFrame:
    shifts = drifts(fit, source)
    return pd.DataFrame(
        [(each.shift, each.drifted, *each.summaries) for each in shifts],
        index=pd.Index([each.column.name for each in shifts], name="feature"),
        columns=["shift", "drifted", "before", "now"],
    )


def warn_of_drift(fit: Fit, source: Source, stacklevel: int) -> None:
    """Give one warning, which names the first few features that have drifted."""
    if len(source.frame) < FEWEST_ROWS:
        return
    if moved := [str(each) for each in drifts(fit, source) if each.drifted]:
        more = "; and more" * (len(moved) > MOST_NAMED)
        warnings.warn(
            "These rows have drifted from those that the model was fitted on: "
            f"{'; '.join(moved[:MOST_NAMED])}{more}. See drift(rows).",
            stacklevel=stacklevel + 1,
        )


def _batches(fit: Fit, rows: np.ndarray, share: float) -> list[np.ndarray]:
    """Return masks of old rows that came together, as a period or as groups, like the new ones."""
    table, strategy = fit.study.table, fit.study.split.strategy
    if strategy.time:
        keys = time_values(table, strategy.time, rows)
    elif strategy.groups is not None and (groups := strategy.group_numbers(table)) is not None:
        keys = np.random.default_rng(0).permutation(groups.max() + 1)[groups[rows]]
    elif not strategy.shuffle:
        keys = rows
    else:
        return []
    places = np.argsort(np.argsort(keys, kind="stable"))
    size = max(1, int(len(rows) * min(share, 0.25)))
    starts = np.linspace(0, len(rows) - size, BATCHES).round()
    return [(places >= start) & (places < start + size) for start in starts if size < len(rows)]


def _stands_out(bins: Bins, batches: list[np.ndarray], n_tests: int) -> bool:
    """Tell whether a shift is more than chance gives, and more than old batches have shown."""
    test = chi2_contingency(bins.counts, lambda_="log-likelihood")
    usual = (Bins(bins.old[~batch], bins.old[batch]).shift for batch in batches)
    return test.pvalue < ALPHA / n_tests and bins.shift > BATCH_MARGIN * max(usual, default=0)


def _harm(fit: Fit, old: pd.DataFrame, new: pd.DataFrame, name: Hashable, bins: Bins) -> float:
    """Give new rows the old value of the same rank, and measure how far their predictions move."""
    if not hasattr(fit.trained.pipeline, "predict"):
        return 1
    rng = np.random.default_rng(0)
    picks = []
    for frame, codes in ((old, bins.old), (new, bins.new)):
        values = amounts(fit.study.problem.columns[name], frame[name])
        keys = [rng.random(len(codes)), *([] if values is None else [values]), codes]
        places = (np.arange(PREDICTED_ROWS) + 0.5) / PREDICTED_ROWS * len(codes)
        picks.append(frame.iloc[np.lexsort(keys)[places.astype(int)]].reset_index(drop=True))
    before, now = picks
    restored = now.copy()
    restored[name] = before[name]
    if not fit.study.task.supervised:
        return float(np.mean(fit.predict(now) != fit.predict(restored)))
    usual, given, mended = (outputs(fit, X).values for X in (before, now, restored))
    return float(np.abs(given - mended).mean() / (usual.std(axis=0).mean() or 1))


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
