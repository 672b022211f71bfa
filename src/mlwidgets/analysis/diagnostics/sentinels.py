"""Numbers such as -200 or 999 that stand for a gap."""

import re
from collections.abc import Hashable, Iterator

import numpy as np

from mlwidgets.analysis.diagnostics.wording import amount, share
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted
from mlwidgets.data.notes import Fix, Note
from mlwidgets.runtime.progress import checkpoint

SAMPLED_ROWS = 20_000
FEWEST_REPEATS = 3
GAP = 10  #: A sentinel lies this many times further from the values than they do from each other.
_CODE = re.compile(r"-1|-9|-?99+(\.9+)?|-[1-9]00+")


def sentinel_notes(fit: Fit) -> Iterator[Note]:
    """One note for every column, since they usually share a code."""
    yield from fit.cache.get("sentinels", lambda: list(_notes(fit.study)))


def _notes(study: Study) -> Iterator[Note]:
    table, rows = study.table, study.problem.sample(study.problem.train, SAMPLED_ROWS)
    names = [*([table.target] if study.task == "regression" else []), *study.numbers]
    columns: dict[Hashable, np.ndarray] = {}
    for name in names:
        checkpoint()
        values = table.data[name].iloc[rows].to_numpy(dtype=float, na_value=np.nan)
        if table.columns[name].kind == "number" and len(values := values[~np.isnan(values)]):
            columns[name] = values

    ends = {name: _detached_codes(values) for name, values in columns.items()}
    repeated = {
        code
        for name, codes in ends.items()
        for code in codes
        if np.count_nonzero(columns[name] == code) >= FEWEST_REPEATS
    }
    found = {name: both for name in ends if (both := [c for c in ends[name] if c in repeated])}
    if not found:
        return
    name = next(iter(found))
    values, code, others = columns[name], found[name][0], len(found) - 1
    filled, about = values == code, "about " * (len(rows) < len(study.problem.train))
    mates = sum(code in codes for codes in found.values()) - 1
    likewise = "as it does" if mates == others else "as such codes do"
    text = (
        f"{code} seems to stand for a gap in {literal(name)}"
        + f", {likewise} in {counted(others, 'other column')}" * (others > 0)
        + f": it fills {about}{share(filled.mean())} of the training rows and drags the mean "
        f"from {amount(values[~filled].mean())} to {amount(values.mean())}."
    )
    missing = {name: [*table.missing.get(name, []), *codes] for name, codes in found.items()}
    fix = Fix("Treat as missing", {"missing": table.missing | missing})
    yield Note("sentinel", text, name, fix, warning=True)


def _detached_codes(values: np.ndarray) -> list[float]:
    """The least and greatest values, where they look like codes and lie far from the rest."""
    codes = []
    for end, sign in ((float(values.min()), 1), (float(values.max()), -1)):
        if end * sign >= 0 or not _CODE.fullmatch(f"{end:.10g}"):
            continue
        rest = np.unique(sign * values)[1:]
        if len(rest) < 2:
            continue
        gap, spacing = rest[0] - sign * end, np.median(np.diff(rest[:10]))
        low, high = np.percentile(sign * values[values != end], [25, 75])
        other_side = rest[0] >= 0  # a negative code in a column that is never negative
        if gap > GAP * spacing and (other_side or gap > high - low):
            codes.append(int(end) if end.is_integer() else end)
    return codes
