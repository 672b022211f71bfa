"""The options that every explorer shares, and their checks."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from numbers import Integral, Real
from os import PathLike
from typing import Any, Literal

import numpy as np
import pandas as pd

from mlwidgets.core import objective
from mlwidgets.core.splitting.keys import Time, group_numbers, is_index, time_values
from mlwidgets.core.splitting.second_table import SecondTable, second_table
from mlwidgets.data.code import literal
from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.kinds.category import MANY_LEVELS
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.table import Table
from mlwidgets.models.interactions import MOST_PRODUCTS, can_cross, crossed_width
from mlwidgets.models.param import Choice, Number, switch
from mlwidgets.models.preprocess import Pair

SCALE = Choice(
    name="scale",
    label="Scaling",
    options=((None, "none"), ("minmax", "min-max"), ("standard", "z-score")),
)
TEST = Number(name="test", label="Test rows", low=0, high=0.5, least=0)
MOST_FOLDS = 10_000
CV = Number(name="cv", label="Folds", low=2, high=10, integer=True, least=2)
SHUFFLE = Choice(
    name="shuffle", label="Row order", options=((True, "shuffle"), (False, "in order"))
)
SEED = Number(
    name="random_state", label="Random seed", low=0, high=20, integer=True, least=0, most=2**32 - 1
)
DROP_DUPLICATES = switch("drop_duplicates", "Drop duplicate rows", False)
HORIZON = Number(name="horizon", label="Horizon", low=1, high=12, integer=True, least=1)
_SIMPLE = {param.name: param for param in (SCALE, SEED, DROP_DUPLICATES)}
_CELL = Number(name="moved", low=0, high=1)


@dataclass(frozen=True, eq=False)
class Options:
    """Checked options. ``None`` means that the data decides, except for ``scale``."""

    features: tuple[Hashable, ...] | None = None
    known: tuple[Hashable, ...] = ()  #: Columns that the user says are known before the outcome.
    interactions: tuple[Pair, ...] = ()
    sample_weight: Any = None  #: A name, an array, or False for none.
    monotone: Mapping[Hashable, int] = field(default_factory=dict)
    exposure: Hashable = None
    scale: str | None = "standard"
    test: float | np.ndarray | SecondTable | None = None
    cv: Any = 5
    groups: Any = None  #: A name, an array, or False for none.
    time: Time | Literal[False] | None = None
    horizon: int | None = None
    series: tuple[Hashable, ...] | None = None
    shuffle: bool | None = None
    random_state: int = 0
    balanced: bool | None = None
    metric: str | None = None
    costs: Mapping[str, float] | None = None
    log_target: bool = False
    calibrate: str | None = None
    refit: bool | None = None
    positive: Any = None
    drop_duplicates: bool = False
    excluded: tuple[int, ...] = ()
    moved: Mapping[int, Mapping[Hashable, float]] = field(default_factory=dict)

    def changed(self, table: Table, changes: Mapping[str, Any]) -> "Options":
        checked = {
            name: _SIMPLE[name].check(value) if name in _SIMPLE else _CHECKS[name](table, value)
            for name, value in changes.items()
        }
        if checked.get("time"):  # of these two, the later word stands
            checked["shuffle"] = None
        elif checked.get("shuffle") and self.time:
            checked.setdefault("time", None)
        return replace(self, **(objective.superseded(self, checked) | checked))


OPTION_NAMES = tuple(option.name for option in fields(Options))


def _features(table: Table, value: Any) -> tuple[Hashable, ...] | None:
    if value is None:
        return None
    if isinstance(value, str | set) or not isinstance(value, Iterable):
        raise TypeError(f'features must be a list of columns, like ["a"]; got {literal(value)}.')
    names = tuple(table.resolve(name, "feature") for name in value)
    if not names:
        raise ValueError("features is empty. Keep at least one column.")
    if table.target in names:
        raise ValueError(f"features holds the target, {literal(table.target)}. Leave it out.")
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise ValueError(f"features names {literal(twice)} twice. List each column once.")
    return names


def _known(table: Table, value: Any) -> tuple[Hashable, ...]:
    if isinstance(value, str | set) or not isinstance(value, Iterable):
        raise TypeError(f'known must be a list of columns, like ["a"]; got {literal(value)}.')
    return tuple(dict.fromkeys(table.resolve(name, "known:") for name in value))


def _interactions(table: Table, value: Any) -> tuple[Pair, ...]:
    given = [] if value is None else value
    if not isinstance(given, list | tuple) or not all(
        isinstance(pair, list | tuple) and len(pair) == 2 for pair in given
    ):
        raise TypeError(
            f'interactions must be a list of pairs, like [("age", "sex")]; got {literal(value)}.'
        )
    pairs: dict[frozenset[Hashable], Pair] = {}
    for names in given:
        one, other = (table.columns[table.resolve(name, "interactions:")] for name in names)
        pair = one.name, other.name
        if table.target in pair:
            raise ValueError(f"interactions holds the target, {literal(table.target)}.")
        if one is other:
            raise ValueError(f"interactions crosses {literal(one.name)} with itself. Use degree=2.")
        if unfit := [column.name for column in (one, other) if not crossed_width(column)]:
            raise ValueError(
                f"interactions cannot cross {listed(unfit)}. It takes numbers, dates and "
                f"categories of at most {MANY_LEVELS} levels."
            )
        if not can_cross(one, other):
            raise ValueError(f"Crossing {listed(pair)} would make over {MOST_PRODUCTS} terms.")
        pairs.setdefault(frozenset(pair), pair)
    return tuple(pairs.values())


def _monotone(table: Table, value: Any) -> dict[Hashable, int]:
    if not isinstance(given := {} if value is None else value, Mapping):
        raise TypeError(f'monotone must be a dict, like {{"area": 1}}; got {literal(value)}.')
    directions = {table.resolve(name, "monotone:"): sign for name, sign in given.items()}
    for name, sign in directions.items():
        if not isinstance(sign, Real) or sign not in (1, -1, 0):
            raise ValueError(
                f"monotone takes 1 (only rises) or -1 (only falls); {literal(name)} has "
                f"{literal(sign)}."
            )
        if name == table.target:
            raise ValueError(f"monotone holds the target, {literal(name)}. Name features.")
        if not has_direction(table.columns[name]):
            raise ValueError(
                f"monotone cannot constrain {literal(name)}, whose values have no order. It takes "
                "numbers, dates, ordered categories and those of two levels."
            )
    return {name: int(sign) for name, sign in directions.items() if sign}


def has_direction(column: Column) -> bool:
    is_flag = len(column.levels) == 2 and not column.n_missing
    return KINDS[column.kind].numeric or bool(column.order) or is_flag


def _test(table: Table, value: Any) -> float | np.ndarray | SecondTable | None:
    if value is None or isinstance(value, SecondTable):
        return value
    if isinstance(value, str | PathLike) or len(getattr(value, "shape", ())) == 2:
        return second_table(value)
    if np.ndim(value) == 0:
        if (share := TEST.check(value)) >= 1:
            raise ValueError(f"test must be a share below 1, such as 0.25, or a mask; got {value}.")
        return share
    index = table.data.index
    mask = _by_row(table, value)
    if mask.dtype != bool or mask.shape != (len(index),):
        raise ValueError(
            f"test must be a share, or one True or False for each of the {len(index):,} rows; "
            f"got {counted(mask.size, 'value')} of type {mask.dtype}."
        )
    mask.flags.writeable = False
    return mask


def _by_row(table: Table, value: Any) -> np.ndarray:
    index = table.data.index
    if isinstance(value, pd.Series) and not value.index.equals(index):
        same_rows = value.index.is_unique and index.is_unique and index.isin(value.index).all()
        value = value.loc[index] if same_rows else value
    return np.array(value)


def _key(table: Table, option: str, value: Any) -> Hashable:
    """Return the column or level of the index that an option names."""
    if value is True:
        raise TypeError(f"{option} must name a column, or be False for none; got True.")
    name = value if is_index(table, value) else table.resolve(value, f"{option}:")
    if name == table.target:
        raise ValueError(f"{option} is the target, {literal(name)}. Name another column.")
    return name


def _groups(table: Table, value: Any) -> Any:
    if value is None or value is False:
        return value
    if np.ndim(value) == 0 or (isinstance(value, tuple) and len(value) != len(table.data)):
        return _key(table, "groups", value)
    labels = _by_row(table, value)
    if labels.shape != (len(table.data),):
        raise ValueError(
            f"groups must be a column, or one label for each of the {len(table.data):,} rows; "
            f"got {counted(labels.size, 'value')}."
        )
    labels = group_numbers(labels) if pd.isna(labels).any() else labels
    labels.flags.writeable = False
    return labels


def _sample_weight(table: Table, value: Any) -> Any:
    if value is None or value is False:
        return value
    if np.ndim(value) == 0:
        if (name := _key(table, "sample_weight", value)) not in table.columns:
            raise ValueError(f"sample_weight is the index, {literal(name)}. Make it a column.")
        if table.columns[name].kind == "date":
            raise ValueError(f"sample_weight needs numbers, and {literal(name)} holds dates.")
        return name
    weights = _by_row(table, value)
    if weights.shape != (len(table.data),):
        raise ValueError(
            f"sample_weight must be a column, or one number for each of the {len(table.data):,} "
            f"rows; got {counted(weights.size, 'value')}."
        )
    weights = pd.to_numeric(pd.Series(weights), errors="coerce").to_numpy(float, na_value=np.nan)
    weights.flags.writeable = False
    return weights


def _exposure(table: Table, value: Any) -> Hashable:
    if value is None:
        return None
    if (name := table.resolve(value, "exposure:")) == table.target:
        raise ValueError(f"exposure is the target, {literal(name)}. Name another column.")
    return name


def _time(table: Table, value: Any) -> Time | Literal[False] | None:
    if value is None or value is False:
        return value
    parts = value if isinstance(value, list) else [value]
    if not parts or not all(isinstance(part, Hashable) for part in parts):
        raise TypeError(
            'time must be a column, or a list of them such as ["year", "month"]; '
            f"got {type(value).__name__}."
        )
    time = tuple(_key(table, "time", part) for part in parts)
    if not np.isfinite(time_values(table, time)).any():
        raise ValueError(
            f"time needs dates or numbers, and {literal(value)} holds none. Convert it with "
            "pd.to_datetime, or name another column."
        )
    return time


def _series(table: Table, value: Any) -> tuple[Hashable, ...] | None:
    names = value if isinstance(value, list) else [] if value is False else [value]
    if not all(isinstance(name, Hashable) for name in names):
        raise TypeError(f"series must be a column, or a list of them; got {type(value).__name__}.")
    return None if value is None else tuple(dict.fromkeys(_key(table, "series", n) for n in names))


def _cv(table: Table, value: Any) -> Any:
    if isinstance(value, Integral):
        return CV.check(value)
    if hasattr(value, "get_n_splits") and not isinstance(value, type):
        folds = getattr(value, "cvargs", vars(value)).get("n_splits", 1)
        if folds * getattr(value, "n_repeats", 1) > MOST_FOLDS:
            raise ValueError(f"cv asks for over {MOST_FOLDS:,} folds. Use fewer folds or repeats.")
        return value
    raise TypeError(
        f"cv must be a number of folds or a splitter such as KFold(5); got {literal(value)}."
    )


def _position(table: Table, name: str, value: Any) -> int:
    why = "since rows are given by their position in the table"
    most = len(table.data) - 1
    row = Number(name=name, low=0, high=most, integer=True, least=0, most=most, why_most=why)
    return row.check(value)


def _excluded(table: Table, value: Any) -> tuple[int, ...]:
    if isinstance(value, str) or not isinstance(value, Iterable):
        raise TypeError(f"excluded must be a list of row positions; got {literal(value)}.")
    rows = np.unique(np.asarray(list(value))).tolist()
    for row in rows[:1] + rows[-1:]:
        _position(table, "excluded", row)
    return tuple(rows)


def _moved(table: Table, value: Any) -> dict[int, dict[Hashable, float]]:
    if not isinstance(value, Mapping) or not all(isinstance(v, Mapping) for v in value.values()):
        raise TypeError(f'moved must look like {{3: {{"area": 120}}}}; got {literal(value)}.')
    moved = {
        _position(table, "moved", row): {
            table.resolve(name): _CELL.check(cell) for name, cell in cells.items()
        }
        for row, cells in value.items()
    }
    for name in {name for cells in moved.values() for name in cells}:
        if table.columns[name].kind not in ("number", "date"):
            raise ValueError(f"moved can change only numbers, and {literal(name)} holds none.")
    return moved


_CHECKS: dict[str, Callable[[Table, Any], Any]] = {
    "features": _features,
    "known": _known,
    "interactions": _interactions,
    "monotone": _monotone,
    "sample_weight": _sample_weight,
    "exposure": _exposure,
    "test": _test,
    "cv": _cv,
    "horizon": lambda _, value: None if value is None else HORIZON.check(value),
    "series": _series,
    "excluded": _excluded,
    "moved": _moved,
}
_CHECKS |= {"groups": _groups, "time": _time, **objective.CHECKS}
_CHECKS["shuffle"] = lambda _, value: None if value is None else SHUFFLE.check(value)
