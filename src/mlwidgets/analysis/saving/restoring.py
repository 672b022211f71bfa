"""A record on the present table: what still applies, and a note on each thing that does not."""

import os
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mlwidgets.analysis import settings
from mlwidgets.analysis.clustering.grouping import labels_at, members
from mlwidgets.analysis.clustering.names import SAME_GROUP, named
from mlwidgets.analysis.pins import Pin, values_in_force
from mlwidgets.analysis.saving.fingerprint import Fingerprint
from mlwidgets.analysis.saving.record import Record, part_names
from mlwidgets.analysis.saving.values import BY_ROW, decoded, encoded_option, kind_of
from mlwidgets.analysis.settings import Settings
from mlwidgets.core.fit import Fit
from mlwidgets.core.options import Options
from mlwidgets.core.sampling import open_table
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.core.study import TABLE_OPTIONS
from mlwidgets.core.target import read_target
from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.notes import Note
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.auto.stored import rebuilt, stored
from mlwidgets.models.catalogue import NAMES, OFFERED, algorithm_for
from mlwidgets.tasks import CLASSIFICATION, TASKS

#: Parameters such as a pipeline's ``memory``, from which pickles would be loaded.
_PLACES = re.compile(r"(^|_)(memory|dir|file(name)?|path)$")
_REFUSED = (
    ValueError,
    TypeError,
    ArithmeticError,
    LookupError,
    AttributeError,
    OSError,
    RecursionError,
)


@dataclass(frozen=True, eq=False)
class Restored:
    fit: Fit
    pins: tuple[Pin, ...]
    other_models: dict[Algorithm, Settings]
    notes: tuple[Note, ...]


def restored(record: Record, fit: Fit, models: Sequence[Algorithm] = ()) -> Restored:
    """Apply a record to a fit's table. ``models`` are the user's own that it may mean."""
    restorer, lost = _Restorer(record, fit, models), list[str]()
    target, now = record["table"]["target"], restorer.fingerprint.summary["target"]
    if target != now:
        lost.append(f"The target was {literal(target)}, and is now {literal(now)}.")
    new = restorer.fit(record, lost)
    new = restorer.named(replace(new, namings=restorer.hidden_names(lost)), record, lost)
    saved = {pin["number"]: pin for pin in record["pins"]}.values()
    pins = tuple(filter(None, (restorer.pin(pin, lost) for pin in saved)))
    notes = tuple(Note("not_restored", text, warning=True) for text in lost)
    return Restored(new, pins, dict(restorer.other_models()), notes)


def on_saved_sample(record: Record, fit: Fit) -> Fit:
    """Return the fit on the sample that a record was made on, if its table can be drawn again."""
    table, saved = fit.study.findings.table, record.get("sample")
    if table.source.sample is None or saved in (None, table.source.sample.given):
        return fit
    given = {
        name: value
        for name, value in settings.given_values(fit).items()
        if name not in ("model", *settings.NO_EDITS) and not isinstance(value, np.ndarray)
    }
    with suppress(*_REFUSED):  # The record is then one of another table, and is restored as such.
        table = open_table(table.source.sample.table, table.target, saved)
        return replace(settings.start(table, fit.algorithm, given), executor=fit.executor)
    return fit


def _why(error: Exception) -> str:
    """Say why a value was refused. Python's own errors, which are no sentences, show damage."""
    return str(error) if str(error).endswith((".", "?")) else "Its value in the file is damaged."


class _Restorer:
    """Each method adds to ``lost`` a sentence on whatever it has to leave out."""

    def __init__(self, record: Record, now: Fit, models: Sequence[Algorithm]) -> None:
        self.record, self.now, self.models = record, now, [now.algorithm, *models]
        self.table = whole = now.study.findings.table
        self.fingerprint = Fingerprint(whole)
        with suppress(*_REFUSED):  # Rows of a second table, of test rows, can have been edited too.
            test = self._value("test", _stated(record)["test"], [])
            if isinstance(second := Options().changed(whole, {"test": test}).test, SecondTable):
                self.fingerprint = Fingerprint(second.under(whole))
        self.rows = self.fingerprint.positions(record["table"], record["rows"])

    def fit(self, tuning: Record, lost: list[str]) -> Fit:
        algorithm, title = self._algorithm(tuning["model"]), tuning["model"]["title"]
        why = "A file cannot hold your own model; open the explorer with it."
        if algorithm is not None:
            try:
                said: list[str] = []
                fit = self._tuned(algorithm, tuning, said)
                lost += said
                return fit
            except _REFUSED as error:
                why = _why(error)
        lost.append(f"The model, {title}, and its parameters were not restored. {why}")
        common = {n: v for n, v in _stated(tuning).items() if n in settings.STUDY_NAMES}
        own = {settings.public_name(name): value for name, value in self.now.given.items()}
        fit = self._started(self.now.algorithm, self._values(common, lost) | own, lost)
        return _released(fit, common.keys() - tuning["settings"].keys())

    def pin(self, saved: Record, lost: list[str]) -> Pin | None:
        """Restore a pin. Its scores are kept only if they are of this table and these settings."""
        said, number = list[str](), saved["number"]
        try:
            if (algorithm := self._algorithm(saved["model"])) is None:
                raise ValueError(f"Its model, {saved['model']['title']}, is not at hand.")
            fit = self._tuned(algorithm, saved, said)
            if news := [text for text in said if text not in lost]:
                lost.append(f"Pin {number}: {news[0]}")
            metric, scores = fit.study.problem.metric, [saved["score"], saved["test"]]
            test, usual = _stated(saved).get("test"), _stated(self.record).get("test")
            other = isinstance(fit.study.options.test, SecondTable) and test != usual
            alike = self.fingerprint.is_of(self.record["table"]) and not other
            if said or metric.name != saved["metric"] or not alike:
                if not fit.study.is_large:
                    return Pin.of(fit, number)
                lost.append(f"Pin {number} has lost its scores, which were of another table.")
                scores = [None, None]
            chosen = {n: decoded(saved["chosen"].get(n)) for n in settings.chosen_names(fit)}
            values = settings.given_values(fit), values_in_force(fit, chosen)
            return Pin(number, *values, metric, *np.array(scores, float).tolist())
        except _REFUSED as error:
            lost.append(f"Pin {number} was not restored. {_why(error)}")
            return None

    def other_models(self) -> Iterator[tuple[Algorithm, Settings]]:
        """Yield what other models were given. It is checked on a return to one."""
        for saved in self.record["other_models"]:
            with suppress(*_REFUSED):
                if algorithm := self._algorithm(saved["model"]):
                    yield algorithm, {"model": algorithm} | self._values(saved["settings"], [])

    def hidden_names(self, lost: list[str]) -> tuple[Any, ...]:
        """Return the namings of other clusterings, whose groups may come back."""
        fits = (self.named(self.fit(t, []), t, lost) for t in self.record["other_clusterings"])
        return tuple(naming for fit in fits for naming in fit.namings)

    def named(self, fit: Fit, saved: Record, lost: list[str]) -> Fit:
        """Give each name to the cluster that has most of its rows, and is about as large."""
        table, names = self.record["table"], dict[int, str]()
        used = set(table["columns"])
        with suppress(*_REFUSED):
            used = set(map(str, decoded(_stated(saved)["features"])))
        columns = {name: digest for name, digest in table["columns"].items() if name in used}
        here = self.rows | self.fingerprint.positions({"columns": columns}, saved["marks"])
        for cluster in saved["clusters"]:
            rows = np.array([here[row] for row in cluster["rows"] if row in here])
            if len(rows) and not fit.study.task.supervised:
                labels, votes = np.unique(labels_at(fit, rows), return_counts=True)
                number, kept = int(labels[votes.argmax()]), votes.max() / len(rows)
                both, share = kept * cluster["share"], np.mean(members(fit)[1] == number)
                if both >= SAME_GROUP * (cluster["share"] + share - both) and number >= 0:
                    names.setdefault(number, cluster["name"])
        if gone := [c["name"] for c in saved["clusters"] if c["name"] not in names.values()]:
            lost.append(f"No cluster is known to be the one that was named {listed(gone)}.")
        return named(fit, names) if names else fit

    def _algorithm(self, saved: Record) -> Algorithm | None:
        if (task := TASKS.get(saved["task"])) is None:
            return None
        if "found" in saved:
            same = (each for each in self.models if stored(each) == saved["found"])
            if winner := next(same, None) or rebuilt(task, saved["found"]):
                self.models.append(winner)  # so that a pin of it is of the same model
            return winner
        if saved.get("name") in OFFERED[task]:
            return algorithm_for(saved["name"], task)
        known = (*self.models, *(algorithm_for(name, task) for name in NAMES[task]))
        return next(
            (a for a in known if (a.task, part_names(a)) == (task, saved.get("parts"))), None
        )

    def _tuned(self, algorithm: Algorithm, saved: Record, lost: list[str]) -> Fit:
        fit = self._started(algorithm, self._values(_stated(saved), lost), lost)
        return _released(fit, saved["defaults"].keys() - saved["settings"].keys())

    def _started(self, algorithm: Algorithm, values: dict[str, Any], lost: list[str]) -> Fit:
        """Start with all the values, or else as many as will go. Some may need one another."""
        kept: dict[str, Any] = {name: {} for name in TABLE_OPTIONS}
        fit, errors = None, dict[str, Exception]()

        def tried(more: Settings) -> Fit:
            given = {"model": algorithm, **kept, **more}
            return replace(settings.reopened(self.now, given), namings=())

        try:
            return tried(values)
        except _REFUSED:
            waiting = dict(values)
        while errors.keys() != waiting.keys():
            errors = {}
            for name in list(waiting):
                try:
                    fit = tried({name: waiting[name]})
                    kept[name] = waiting.pop(name)
                    errors = {}
                except _REFUSED as error:
                    errors[name] = error
        fit = fit or tried({})
        lost += [f"{name} was not restored. {_why(error)}" for name, error in errors.items()]
        return fit

    def _values(self, saved: Record, lost: list[str]) -> dict[str, Any]:
        values = {}
        for name, value in saved.items():
            try:
                values[name] = self._value(name, value, lost)
            except _REFUSED as error:
                lost.append(f"{name} was not restored. {_why(error)}")
                if name in settings.STUDY_NAMES and kind_of(encoded_option(name, self._own(name))):
                    values[name] = self._own(name)
        return values

    def _own(self, name: str) -> Any:
        """Return the explorer's present value, which can be one that no file holds."""
        known = name in set(settings.setting_names(self.now)) - settings.chosen_names(self.now)
        return settings.setting(self.now, name) if known else None

    def _value(self, name: str, saved: Any, lost: list[str]) -> Any:
        kind = kind_of(saved)
        if kind in BY_ROW and not self.fingerprint.has_rows_of(self.record["table"]):
            raise ValueError("It has a value for each row, and the rows have changed.")
        if kind in (*BY_ROW, "left out") and encoded_option(name, self._own(name)) == saved:
            return self._own(name)
        if kind == "second class":
            classes = read_target(self.table, CLASSIFICATION).classes.tolist()
            return classes[1] if len(classes) == 2 else None
        if kind == "centres":
            return tuple(self._centres(saved))
        value = decoded(saved)
        if name == "test" and isinstance(value, str) and not self._may_open(value):
            raise ValueError(f"It names a file in another folder; pass test={literal(value)}.")
        if isinstance(value, str) and _PLACES.search(name) and value != self._own(name):
            raise ValueError("It would name a file or folder for the model to use.")
        if name in ("features", "known", *TABLE_OPTIONS):
            return self._by_column(name, value, lost)
        if name not in settings.NO_EDITS:
            return value
        if gone := [row for row in value if row not in self.rows]:
            lost.append(
                f"{counted(len(gone), f'{name} row')} could not be found in this table, so "
                f"{'that edit is' if len(gone) == 1 else 'those edits are'} left out."
            )
        here = {row: self.rows[row] for row in value if row in self.rows}
        if name == "excluded":
            return list(here.values())
        return {now: self._by_column(name, value[then], lost) for then, now in here.items()}

    def _by_column(self, name: str, value: Any, lost: list[str]) -> Any:
        def usable(column: Any) -> bool:
            is_target = name == "features" and column == self.table.target
            return column in self.table.columns and not is_target

        if gone := [column for column in value if not usable(column)]:
            text = f"Left out of {name}, as this table does not offer it: {listed(gone)}."
            lost += [text] * (text not in lost)
        kept = [column for column in value if usable(column)]
        return {column: value[column] for column in kept} if isinstance(value, dict) else kept

    def _centres(self, saved: Record) -> Iterator[tuple[float, ...]]:
        columns, data = decoded(saved["columns"]), self.fingerprint.table.data
        for item in saved["items"]:
            if isinstance(item, int):
                if item not in self.rows or not set(columns) <= set(data):
                    raise ValueError("Its centres were rows that are not in this table.")
                item = data[columns].iloc[self.rows[item]]
            yield tuple(map(float, item))

    def _may_open(self, path: str) -> bool:
        """Return whether a path may be read. Somebody else's file must not choose that freely."""
        near = [Path.cwd(), *([self.table.path.parent] if self.table.path else [])]
        place = Path(os.path.abspath(os.path.expanduser(path)))
        inside = any(place.is_relative_to(os.path.abspath(folder)) for folder in near)
        return inside or encoded_option("test", self._own("test")) == path


def _stated(saved: Record) -> Record:
    return saved["defaults"] | saved["settings"]


def _released(fit: Fit, defaults: Set[str]) -> Fit:
    """Leave out again those of the ``defaults`` that the explorer would choose by itself."""
    usual = {settings.public_name(n): settings.unset_value(fit, n) for n in fit.params}
    given = {
        name: value
        for name, value in settings.given_values(fit).items()
        if not (name in defaults and name in usual and settings.same(value, usual[name]))
    }
    fit = settings.reopened(fit, given)
    for name in (
        n
        for n in ("features", "test", "shuffle", "refit", "positive")
        if n in defaults and n in given
    ):
        with suppress(ValueError):
            plain = settings.reopened(fit, {n: v for n, v in given.items() if n != name})
            if settings.same(settings.setting(plain, name), settings.setting(fit, name)):
                fit, given = plain, settings.given_values(plain)
    return fit
