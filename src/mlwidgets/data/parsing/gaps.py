"""Values that stand for a gap: those that the user names, codes such as -999, and wild slips."""

import re
from dataclasses import replace
from datetime import timedelta
from typing import Any

import numpy as np
import pandas as pd

from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.parsing.cleaning import TEXT, as_text, to_number, without
from mlwidgets.data.parsing.quantities import quantity_step
from mlwidgets.data.parsing.spelling import is_gap, parse_years
from mlwidgets.data.parsing.steps import Reading, Step, Undo

SAMPLED_ROWS = 5_000
FEWEST_REPEATS = 3
GAP = 10  #: A code lies this many times further from the values than they do from each other.
FEWEST_ROWS = 30  #: With fewer, no value can be called wild.
WILD = 5  #: A wild value lies this many times further from the middle than any other.
CHANCE = 1e-3  #: How seldom the column's own tail may reach that far.
#: In standard deviations: where a tail that the target does not follow is cut, and the miss of
#: one row that wrecks a line in a table of any size.
FAR, WRECKING = 10, 30
FOLLOWED = 4  #: A target follows a far row if it goes one part in so many of the way.
MOST_CLASSES = 20  #: A target with no more values may be classes, which no far row can wreck.
_TAIL = 20
_CODE = re.compile(r"-1|-9|-?99+(\.9+)?|-?999+[78]|-[1-9]00+|-(7777*|8888*)")


def mask_missing(reading: Reading, missing: list[Any]) -> Reading:
    """Apply ``missing``, whose values may be spelt as in the user's table or as cleaned."""
    before = reading.values.count()
    given = pd.Series(missing, dtype=object)
    if reading.values.dtype == TEXT:
        levels, texts = reading.values.dropna().unique().tolist(), set(map(str, missing))
        keys = {text.strip().lower() for text in texts.difference(levels)}
        na_values = tuple(level for level in levels if level in texts or level.lower() in keys)
    elif reading.kind == "date":
        na_values = tuple(parse_years(given, reading).fillna(to_number(given)).dropna())
    else:
        numbers = given.map(_as_number)
        clean = to_number(numbers, reading.decimal or ".")
        if step := quantity_step(reading):
            clean = clean.fillna(step(given))
        na_values = tuple(map(_plain, clean.dropna()))
    if reading.values.dtype == bool:
        reading = reading.cast("object")
    reading = reading.then(Step(without, na_values))
    rows = counted(before - reading.values.count(), "row")
    return reading.noting("gaps", f"has {listed(missing, 4)} in {rows}, counted as missing")


def _as_number(value: Any) -> Any:
    if isinstance(value, timedelta):
        return value.total_seconds()
    return int(value) if isinstance(value, bool) else value


def mask_outliers(reading: Reading) -> Reading:
    """Turn codes for a gap into gaps, and note whether a feature may hold wild values."""
    values = reading.values.to_numpy(dtype=float, na_value=np.nan)
    undo: Undo = "Keep as numbers", "missing", []
    ends = _ends(values)
    codes = _gap_codes(values, *ends)
    if reading.target:  # Its high code may be a cap, and among few labels -1 is a class.
        codes = [code for code in codes if code != -1 and len(pd.unique(values)) > 20]
        if high := [code for code in codes if code > 0]:
            text = f"has {listed(high)} far above its other values, which may stand for a gap"
            fix = "Treat as missing", "missing", codes
            reading = reading.noting("target_code", text, warning=True, undo=fix)
        codes = [code for code in codes if code < 0]
    if codes:
        coded = np.isin(values, codes)
        rows, values = counted(int(coded.sum()), "row"), np.where(coded, np.nan, values)
        ends = _ends(values)
        text = f"has {listed(codes)} in {rows}, far from its other values and taken for a gap"
        text += " that the model is told about" * (not reading.target)
        reading = replace(reading.then(Step(without, tuple(codes))), coded=True)
        reading = reading.noting("sentinel", text, undo=undo)
    return replace(reading, far=not reading.target and _reaches_far(values, *ends))


def mask_wild(reading: Reading, target: Reading | None) -> Reading:
    """Turn a feature's lone wild values into gaps, and the end of a tail that would wreck a line.

    Neither is done where the target follows, as for a city that is far larger in every respect.
    """
    if not reading.far:
        return reading
    values = reading.values.to_numpy(dtype=float, na_value=np.nan)
    places = _wild_rows(values)
    if target is not None and target.kind == "number":
        y = target.values.to_numpy(dtype=float, na_value=np.nan)
        places = _unfollowed(values, y, places)
    if not len(places):
        return reading
    places = places[np.argsort(-abs(values[places]), kind="stable")]
    wild = tuple(dict.fromkeys(map(_plain, values[places])))
    rows = f"row{'s' * (len(places) > 1)} {listed(reading.values.index[places].tolist(), 5)}"
    text = f"has {listed(wild, 5)} in {rows}, wildly far from the rest and counted as missing"
    reading = reading.then(Step(without, wild), wild=wild)
    return reading.noting("wild", text, undo=("Keep as numbers", "missing", []))


def _unfollowed(x: np.ndarray, y: np.ndarray, lone: np.ndarray) -> np.ndarray:
    """Return the wild rows, going by what a line through the others expects of the furthest."""
    rows = np.flatnonzero(np.isfinite(x + y))
    if len(rows) < FEWEST_ROWS or len(pd.unique(y[rows[:SAMPLED_ROWS]])) <= MOST_CLASSES:
        return lone
    order = rows[np.argsort(-abs(x[rows] - np.median(x[rows])))]
    worst, core = order[0], order[_most_wild(len(rows)) :]
    if not (x[core].std() and y[core].std()):
        return lone
    x, y = ((each - each[core].mean()) / each[core].std() for each in (x, y))
    expected, actual = np.mean(x[core] * y[core]) * x[worst], y[worst]
    if abs(actual) > FAR / 2 and 0 < expected / actual < FOLLOWED:
        return lone[:0]
    if abs(expected) < max(min(np.sqrt(len(rows)) / 2, WRECKING), FOLLOWED * abs(actual)):
        return lone
    reach = max(min(FAR, abs(x[worst]) / 2), abs(x[core]).max())
    return np.union1d(lone, np.flatnonzero(abs(x) > reach))


def _ends(values: np.ndarray) -> tuple[float, float]:
    return np.fmin.reduce(values), np.fmax.reduce(values)


def _gap_codes(values: np.ndarray, least: float, greatest: float) -> list[float]:
    """Return the least and greatest values, where they look like codes, repeat and lie far out."""
    codes = []
    for end, sign in ((least, 1), (greatest, -1)):
        if not (end * sign < 0 and _CODE.fullmatch(f"{end:.10g}")):
            continue
        others = sign * values[(values != end) & ~np.isnan(values)]
        rest = np.unique(others)
        if len(rest) < 2 or np.count_nonzero(values == end) < FEWEST_REPEATS:
            continue
        gap, spacing = rest[0] - sign * end, np.median(np.diff(rest[:10]))
        low, high = np.percentile(others, [25, 75])
        other_side = rest[0] >= 0  # a negative code in a column that is never negative
        if gap > GAP * spacing and (other_side or gap > high - low):
            codes.append(_plain(end))
    return codes


def _reaches_far(values: np.ndarray, least: float, greatest: float) -> bool:
    """Tell from a sample whether any value may be wild."""
    sample = values[:: len(values) // SAMPLED_ROWS + 1]
    if len(sample := np.sort(sample[~np.isnan(sample)])) < FEWEST_ROWS:
        return False
    middle, trim = sample[len(sample) // 2], min(3 + len(sample) // 500, len(sample) // 20)
    usual = max(middle - sample[trim], sample[-1 - trim] - middle)
    return max(greatest - middle, middle - least) > WILD * usual


def _most_wild(rows: int) -> int:
    return min(3 + rows // 500, rows // 20)


def _wild_rows(values: np.ndarray) -> np.ndarray:
    """Find the few rows that lie further out than the tail of the others could plausibly reach."""
    distance, most = np.nan_to_num(abs(values - np.nanmedian(values))), _most_wild(len(values))
    size = min(most + _TAIL + 1, len(distance) // 2)
    far = np.sort(np.partition(distance, -size)[-size:])[::-1]
    for count in np.flatnonzero(far[:most] > WILD * far[1 : most + 1])[::-1] + 1:
        tail = far[count : count + _TAIL + 1]
        if tail[-1] > 0:
            heaviness = np.log(tail[:-1] / tail[-1]).mean()  # Hill's estimate
            if np.log(far[count - 1] / tail[0]) > -np.log(CHANCE) * heaviness:
                return np.flatnonzero(distance > tail[0])
    return np.empty(0, dtype=int)


def _plain(value: float) -> float:
    return int(value) if value.is_integer() and abs(value) < 2**53 else float(value)


def refuse_lost(values: pd.Series, clean: pd.Series, reading: Reading, expected: str) -> None:
    """Refuse new text that was lost in cleaning, unless it is a known way to write a gap."""
    lost = as_text(values[clean.isna().to_numpy()].dropna()).drop_duplicates()
    is_known = lost.str.strip().isin([text.strip() for text in reading.na_texts])
    strays = lost[~is_gap(lost) & ~is_known]
    if len(strays):
        raise ValueError(
            f"Column {literal(reading.name)} must hold {expected}, but the new rows have "
            f"{listed(strays, 3)} there. Correct that, or leave it empty."
        )
