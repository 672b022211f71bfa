"""The one intake: whatever the user brings becomes a typed table."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.columns import Column, describe, left_out_note
from mlwidgets.data.conforming import conform_column, for_new_rows, open_rows, pick
from mlwidgets.data.dated_index import DatedIndex
from mlwidgets.data.headers import resolve, unused, usable_names
from mlwidgets.data.kinds.catalogue import KINDS, read_column
from mlwidgets.data.kinds.number import conformed_numbers
from mlwidgets.data.kinds.serial_dates import as_serial_dates
from mlwidgets.data.naming import counted, listed, suggestion
from mlwidgets.data.notes import Fix, Note
from mlwidgets.data.parsing.cleaning import TEXT, from_serial
from mlwidgets.data.parsing.dtypes import whole_labels
from mlwidgets.data.parsing.gaps import mask_wild
from mlwidgets.data.parsing.steps import AS_NUMBER, Reading, column_code, list_lines
from mlwidgets.data.relevance import weighed, with_index_weighed
from mlwidgets.data.sources import Labels, Source, open_labels, open_source
from mlwidgets.runtime.quiet import quietly

MOST_EMBEDDED_LABELS = 2000  #: A longer target that came as an array is not written into scripts.


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """The user's table, as given and as understood."""

    data: pd.DataFrame  #: Typed, with every row, on the user's index.
    columns: dict[Hashable, Column]
    target: Hashable | None
    notes: tuple[Note, ...]
    types: dict[Hashable, str]
    missing: dict[Hashable, list[Any]]
    source: Source
    _labels: Labels | None
    readings: dict[Hashable, Reading] = field(default_factory=dict)
    _alone: dict[Hashable, Column] = field(default_factory=dict)  #: As each looks by itself.
    dated: DatedIndex | None = None  #: Its dates are a column too, after the user's own.
    sketched: bool = False  #: Its rows are drawn by hand, so its axes must stay plain.

    @property
    def original(self) -> pd.DataFrame:
        """The user's table as it was given or read."""
        return self.source.frame.copy(deep=False)

    @cached_property
    def arrays(self) -> dict[Hashable, Any]:
        """The values of each column of ``data``, without the cost of making a Series."""
        return {name: values.array for name, values in self.data.items()}

    @property
    def path(self) -> Path | None:
        """The file that the table was read from."""
        return self.source.file.path if self.source.file else None

    @property
    def target_is_apart(self) -> bool:
        """Whether it was passed as an array."""
        return self._labels is not None

    def given(self, name: Hashable) -> pd.Series:
        """Return a column of ``data`` as it was given or read, before any cleaning."""
        return self._pick(self.source, [name])[0]

    def resolve(self, name: Any, what: str = "column") -> Hashable:
        """Return the name in ``data`` of the column that the user calls ``name``."""
        if type(name) is str and name in self.columns:
            return name
        return resolve(name, list(self.columns), self.source.frame.columns.tolist(), what)

    def retyped(self, types: Any = None, missing: Any = None) -> "Table":
        """Return the same table with these ``types`` and ``missing`` in place of its own."""
        return _build(self.source, self._labels, self.dated, self.target, types, missing, self)

    def aimed(self, target: Hashable | None) -> "Table":
        """Return the same table with another of its columns as the target."""
        dated = _dated(self.source, target)
        return _build(self.source, self._labels, dated, target, self.types, self.missing, self)

    def conform(self, rows: Any, features: Iterable[Hashable]) -> pd.DataFrame:
        """Clean the ``features`` of new rows as the table's were, on the rows' own index."""
        wanted = list(features)
        with quietly():
            parts = [
                conform_column(values, self.readings[name], self.columns[name])
                for name, values in zip(wanted, self._pick(rows, wanted), strict=True)
            ]
        return _join_columns(parts, wanted)

    def wild_values(self, rows: Any, features: Iterable[Hashable]) -> dict[Hashable, pd.Series]:
        """Return, by feature, the values that `conform` blanks as wild; elsewhere gaps."""
        wanted, wild = list(features), dict[Hashable, pd.Series]()
        if not any(self.readings[name].wild for name in wanted):
            return wild
        for name, values in zip(wanted, self._pick(rows, wanted), strict=True):
            if (reading := self.readings[name]).wild:
                with quietly():
                    numbers = conformed_numbers(values, reading)
                wild[name] = numbers.where(numbers.isin(reading.wild))
        return wild

    def _can_reuse(self, name: Hashable, options: tuple[Any, ...]) -> bool:
        """Tell whether a column was read with these options, and with no regard to the target."""
        own = self.types.get(name), self.missing.get(name), name == self.target
        reading = self.readings.get(name)
        return own == options and bool(reading and not (reading.wild or reading.step(from_serial)))

    def _pick(self, rows: Any, features: list[Hashable]) -> list[pd.Series]:
        names, rows = list(self.columns), open_rows(rows)
        wanted = self.dated and self.dated.name in features and self.dated.name not in rows.frame
        if self.dated and wanted and (theirs := DatedIndex.of(rows.frame)):
            frame = rows.frame.assign(**{self.dated.name: theirs.values(rows.frame).array})
            rows = replace(rows, frame=frame)
        return pick(rows, features, [[name for name in names if name != self.target], names])

    def code(
        self, source: str, columns: Iterable[Hashable], labels: str = "y", embed: bool = True
    ) -> Code:
        """Return lines that make ``data``, with ``columns`` clean, of the variable ``source``.

        ``labels`` gives a target that was passed apart, unless it is short enough to ``embed``.
        """
        wanted = list(columns)
        given = self.source.frame.columns.tolist()
        names = list(self.columns)[: len(given)]
        apart = self._labels is not None and self.target in wanted
        script = Code()
        if _renamed(given, names):
            script += code(*list_lines("data.columns = ", names, ""))
        if self.dated and self.dated.name in wanted:
            script += self.dated.code()
        if apart:
            script += self._target_code(labels, embed)
        own = [name for name in wanted if not (apart and name == self.target)]
        script += column_code({name: self.readings[name].steps for name in own})
        edited = self.source.form == "pandas" and script.lines
        return self.source.code(f"{source}.copy()" if edited else source, wanted) + script

    def naming_code(self, features: Iterable[Hashable], origin: Source) -> Code:
        """Return lines that give new rows, laid out as ``origin``, columns named ``features``."""
        wanted = list(features)
        given, script = self.source.frame.columns, origin.view_code
        names = list(self.columns)[: len(given)]
        if _renamed(given.tolist(), names):
            if given.is_unique:
                old = [old for old, name in zip(given, names, strict=True) if name in wanted]
                script += code(*list_lines("data = data[", old, "]"))
                names = [name for name in names if name in wanted]
            script += code(*list_lines("data.columns = ", names, ""))
        if self.dated and self.dated.name in wanted:
            script += self.dated.code(optional=True)
        return script

    def is_text(self, name: Hashable) -> bool:
        """Return whether a clean column holds text, which in pandas 2 its dtype does not tell."""
        return self.readings[name].values.dtype == TEXT

    def new_rows_code(self, features: Iterable[Hashable], origin: Source) -> Code:
        """Return lines that clean the ``features`` of new rows, read as ``origin`` was."""
        file = origin.file
        first = {name: reading.steps for name, reading in file.readings.items()} if file else {}
        steps = {
            name: for_new_rows(first.get(name, ()), self.readings[name], self.columns[name])
            for name in features
        }
        return column_code(steps)

    def _target_code(self, labels: str, embed: bool) -> Code:
        assert self._labels is not None
        reading, column = self.readings[self.target], f"data[{literal(self.target)}]"
        values = reading.values
        if embed and len(values) <= MOST_EMBEDDED_LABELS:
            plain = values.astype(object).where(values.notna(), None).tolist()
            dtype = f", dtype={literal(str(values.dtype))}" * (not self.is_text(self.target))
            end = f", index=data.index{dtype})"
            return code(*list_lines(f"{column} = pd.Series(", plain, end))
        return code(
            f"y = {labels}  # the target, as it was passed to the explorer",
            f"{column} = {self._labels.source}",
        ) + column_code({self.target: reading.steps})


def intake(data: Any, target: Any = None, *, types: Any = None, missing: Any = None) -> Table:
    """Type and clean a table.

    Parameters
    ----------
    data : DataFrame, 2-D array, list of rows or path
        It is never modified.
    target : column name or 1-D array, optional
        An array becomes a new column.
    types : dict, optional
        The name of one of ``KINDS`` by column, to overrule its kind.
    missing : dict, optional
        Values that stand for a gap, by column, such as ``{"CO": [-200]}``. No others are looked
        for in a column that is named, so ``[]`` keeps every value.
    """
    source = open_source(data)
    frame = source.frame
    if frame.empty:
        raise ValueError(
            f"data is empty: it has {len(frame):,} rows and {frame.shape[1]:,} columns. "
            "Pass a table with at least one of each."
        )
    names, given = usable_names(frame.columns), frame.columns.tolist()
    labels = None
    if isinstance(target, tuple) and len(target) == len(frame) and target not in given:
        target = list(target)
    if is_list_like(target) and not isinstance(target, tuple):
        labels = open_labels(target, source)
        name = labels.values.name
        if name in given and frame.iloc[:, given.index(name)].equals(labels.values):
            # Kept as a feature, the target's own column would give it away.
            labels, target = None, names[given.index(name)]
        else:
            target = unused("target" if name in (None, "") else str(name), set(map(str, names)))
            labels = replace(labels, values=labels.values.rename(target))
    elif target is not None:
        target = resolve(target, names, given, "target")
    return _build(source, labels, _dated(source, target), target, types, missing)


def _dated(source: Source, target: Hashable | None) -> DatedIndex | None:
    """Find dates in the index, unless there is no target or the columns are only numbered."""
    if target is None or not (dated := DatedIndex.of(source.frame)):
        return None
    names = usable_names(source.frame.columns)
    return dated if isinstance(names[0], str) and dated.name not in (*names, target) else None


def _build(
    source: Source,
    labels: Labels | None,
    dated: DatedIndex | None,
    target: Hashable | None,
    types: Any,
    missing: Any,
    previous: Table | None = None,
) -> Table:
    frame, given = source.frame, source.frame.columns.tolist()
    added: dict[Hashable, pd.Series] = {dated.name: dated.values(frame)} if dated else {}
    added |= {labels.values.name: labels.values} if labels else {}
    names = [*usable_names(frame.columns), *added]
    types = {
        name: _kind(name, kind)
        for name, kind in _by_column(types, "types", '"category"', names, given).items()
    }
    missing = {
        name: [v.item() if isinstance(v, np.number | np.bool_) else v for v in values]
        for name, value in _by_column(missing, "missing", "[-200]", names, given).items()
        for values in [list(value) if is_list_like(value) else [value]]
    }
    raw = [values for _, values in frame.items()] + list(added.values())
    readings: dict[Hashable, Reading] = {}
    columns: dict[Hashable, Column] = {}
    with quietly():
        for name, values in zip(names, raw, strict=True):
            options = types.get(name), missing.get(name), name == target
            if previous and previous._can_reuse(name, options):
                readings[name], columns[name] = previous.readings[name], previous._alone[name]
            else:
                readings[name] = _read(source, name, values, *options)
                columns[name] = describe(readings[name], overruled=name in types)
        for name, reading in readings.items():
            if (masked := mask_wild(reading, readings.get(target))) is not reading:
                readings[name], columns[name] = masked, describe(masked, overruled=name in types)
        for name in [name for name in names if name not in types]:
            if dates := as_serial_dates(readings[name], readings.get(target)):
                readings[name], columns[name] = dates, describe(dates, overruled=False)

        if any(reading.steps for reading in readings.values()) or added:
            data = _join_columns([reading.values for reading in readings.values()], names)
        else:
            data = _with_names(frame, names)
        alone, columns = columns, weighed(data, columns, target, set(types))
        if dated and dated.name not in types:
            columns = with_index_weighed(data, columns, dated.name, target)
    notes = [*(source.file.notes if source.file else ()), *(labels.notes if labels else ())]
    if changed := _renamed(given, names):
        text = f"Column names must be unique text, so some became {listed(changed, 4)}."
        notes.append(Note("renamed", text, changed[0]))
    for name, column in columns.items():
        notes += readings[name].notes
        if column.kind != alone[name].kind:
            text = "numbers things in no order, and was read as a category"
            notes.append(readings[name].note("codes", text, undo=AS_NUMBER))
        if column.left_out:
            notes.append(left_out_note(column))
    in_force = {"types": types, "missing": missing}
    notes = [_extend_fix(note, in_force) for note in _merge_sentinel_notes(notes)]
    return Table(
        data, columns, target, tuple(notes), types, missing, source, labels, readings, alone, dated
    )


def _read(
    source: Source, name: Hashable, values: pd.Series, kind: str | None, missing: Any, target: bool
) -> Reading:
    """Clean a column, with what the reading of its file has shown."""
    if source.sample and name == source.sample.weight:
        return read_column(name, values, None, []).then(left_out="sampling weight")
    first = source.file.readings.get(name) if source.file else None
    if missing is None and first and first.na_codes:
        missing = list(first.na_codes)
    reading = read_column(name, values, kind, missing, target=target)
    if target and source.form not in ("pandas", "array") and reading.values.dtype == float:
        reading = whole_labels(reading)
    if not first:
        return reading
    return reading.then(
        na_texts=first.na_texts + reading.na_texts,
        decimal=first.decimal or reading.decimal,
        new_row_steps=first.new_row_steps + reading.new_row_steps,
    )


def _merge_sentinel_notes(notes: list[Note]) -> list[Note]:
    """Merge the notes on codes for a gap, since the columns usually share the code."""
    coded = [note for note in notes if note.kind == "sentinel"]
    if len(coded) < 2:
        return notes
    others = [note.column for note in coded[1:]]
    text = f"{coded[0].text} Such codes are gaps in {counted(len(others), 'other column')} too: "
    fix = Fix("Keep as numbers", {"missing": {note.column: [] for note in coded}})
    one = replace(coded[0], text=f"{text}{listed(others, 3)}.", fix=fix)
    return [one, *(note for note in notes if note.kind != "sentinel")]


def _extend_fix(note: Note, options: dict[str, dict[Hashable, Any]]) -> Note:
    """Make a note's fix leave the entries of other columns as they are."""
    if note.fix is None:
        return note
    changes = {n: options[n] | v if n in options else v for n, v in note.fix.changes.items()}
    return replace(note, fix=replace(note.fix, changes=changes))


def _renamed(given: list[Hashable], names: list[Hashable]) -> list[Hashable]:
    """Return the names that are not as the user gave them."""
    pairs = zip(given, names, strict=False)
    return [name for old, name in pairs if type(old) is not type(name) or old != name]


def _join_columns(parts: list[pd.Series], names: list[Hashable]) -> pd.DataFrame:
    return _with_names(pd.DataFrame(dict(enumerate(parts)), copy=False), names)


def _with_names(frame: pd.DataFrame, names: list[Hashable]) -> pd.DataFrame:
    """Return the same memory under other names."""
    frame = frame.copy(deep=False)
    frame.columns = pd.Index(names)
    return frame


def _by_column(
    option: Any, what: str, example: str, names: list[Hashable], given: list[Hashable]
) -> dict[Hashable, Any]:
    if option is None:
        return {}
    if not isinstance(option, Mapping):
        raise TypeError(
            f"{what} must be a dict by column, such as {{{literal(names[0])}: {example}}}, "
            f"not {type(option).__name__}."
        )
    return {resolve(name, names, given, f"{what}:"): value for name, value in option.items()}


def _kind(name: Hashable, kind: Any) -> str:
    if not isinstance(kind, str) or kind not in KINDS:
        raise ValueError(
            f"types: {kind!r} for column {literal(name)} is not a kind. {suggestion(kind, KINDS)}"
        )
    return kind
