"""Calls that can be both run and printed, so that a script repeats what the intake did."""

import textwrap
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.headers import subject
from mlwidgets.data.notes import Fix, Note
from mlwidgets.data.parsing.cleaning import as_text


class Step:
    """A function of ``cleaning`` or pandas, or a pandas method's name, with its arguments."""

    def __init__(self, action: Callable[..., Any] | str, *args: Any, **keywords: Any) -> None:
        self.action, self.args, self.keywords = action, args, keywords

    def __call__(self, value: Any) -> Any:
        if isinstance(self.action, str):
            return attrgetter(self.action)(value)(*self.args, **self.keywords)
        return self.action(value, *self.args, **self.keywords)

    def source(self, value: str) -> str:
        """The expression that applies this step to the expression ``value``."""
        arguments = [literal(argument) for argument in self.args]
        arguments += [f"{key}={literal(argument)}" for key, argument in self.keywords.items()]
        if isinstance(self.action, str):
            return f"{value}.{self.action}({', '.join(arguments)})"
        name = "pd." * (not self.is_helper) + self.action.__name__
        return f"{name}({', '.join([value, *arguments])})"

    @property
    def is_helper(self) -> bool:
        """Whether a script must define its function."""
        return callable(self.action) and not self.action.__module__.startswith("pandas")


def run(steps: Iterable[Step], value: Any) -> Any:
    """Apply the steps in order."""
    for step in steps:
        value = step(value)
    return value


@dataclass(frozen=True, eq=False)
class Reading:
    """A column part of the way, or all the way, to being clean, and how it got there."""

    name: Hashable
    values: pd.Series
    kind: str = "number"
    steps: tuple[Step, ...] = ()
    notes: tuple[Note, ...] = ()
    left_out: str | None = None
    gaps: tuple[str, ...] = ()  #: Texts that were read as gaps.
    decimal: str | None = None
    format: str | None = None  #: Of dates that were text.
    target: bool = False
    declared: bool = False  #: It came as a pandas categorical.
    order: tuple[Any, ...] = ()  #: Of ordered levels.
    merges: bool = False  #: Spellings that differ in case are one level.
    coded: bool = False  #: Some of its gaps were a code such as -999.
    wild: tuple[float, ...] = ()  #: Lone values far from the rest, which became gaps.
    cycles: tuple[str, ...] = ()  #: Those that its dates span.
    daily: bool = False  #: Its dates have no time of day.
    pattern: str = ""  #: What counts as a word of its text.

    @cached_property
    def tally(self) -> tuple[pd.Series, np.ndarray]:
        """The distinct texts in order of appearance, and how many rows hold each."""
        codes, values = pd.factorize(as_text(self.values))
        return pd.Series(values), np.bincount(codes + 1, minlength=len(values) + 1)[1:]

    def step(self, action: Callable[..., Any]) -> Step | None:
        """The step that called this function, if one did."""
        return next((step for step in self.steps if step.action is action), None)

    def then(self, *steps: Step, **changes: Any) -> "Reading":
        return replace(self, values=run(steps, self.values), steps=self.steps + steps, **changes)

    def noting(
        self,
        kind: str,
        text: str,
        *,
        warning: bool = False,
        undo: tuple[str, str, Any] | None = None,
    ) -> "Reading":
        """``undo`` is a button's label, an option, and this column's entry in that option."""
        fix = Fix(undo[0], {undo[1]: {self.name: undo[2]}}) if undo else None
        note = Note(kind, f"{subject(self.name)} {text}.", self.name, fix, warning)
        return replace(self, notes=(*self.notes, note))

    def cast(self, dtype: str) -> "Reading":
        return self if self.values.dtype == dtype else self.then(Step("astype", dtype))

    def as_text(self) -> "Reading":
        """With no step for text as pandas itself reads it, which a script can use as it is."""
        if self.values.dtype == "str":
            return self
        text = self.then(Step(as_text))
        return replace(text, steps=self.steps) if _is_plain_text(self.values) else text


def _is_plain_text(values: pd.Series) -> bool:
    if values.dtype != pd.Series([""]).dtype or infer_dtype(values) != "string":
        return False
    return all(isinstance(gap, float) for gap in values[values.isna()])


def chained(steps: Iterable[Step], value: str) -> str:
    """The expression that applies the steps in order."""
    for step in steps:
        value = step.source(value)
    return value


def wrapped(start: str, values: Iterable[Any], end: str) -> tuple[str, ...]:
    """Lines holding a list of values between ``start`` and ``end``, broken only between values."""
    items = [literal(value) for value in values]
    line = f"{start}[{', '.join(items)}]{end}"
    if len(line) <= 100:
        return (line,)
    # A literal never holds a raw NUL, so it can stand in for the spaces that must not break.
    text = " ".join(item.replace(" ", "\0") + "," for item in items)
    lines = textwrap.wrap(text, 96, break_long_words=False, break_on_hyphens=False)
    return (f"{start}[", *("    " + part.replace("\0", " ") for part in lines), f"]{end}")


def column_code(steps: Mapping[Hashable, tuple[Step, ...]]) -> Code:
    """Lines that clean columns of ``data``. Columns that are cleaned alike share a loop."""
    alike: dict[str, list[Hashable]] = {}
    for name, its_steps in steps.items():
        if its_steps:
            alike.setdefault(chained(its_steps, "data[name]"), []).append(name)
    script = Code()
    for expression, names in alike.items():
        its_steps = steps[names[0]]
        if len(names) == 1:
            column = f"data[{literal(names[0])}]"
            script += code(f"{column} = {chained(its_steps, column)}")
        else:
            script += code(*wrapped("for name in ", names, ":"), f"    data[name] = {expression}")
        script += Code(
            helpers=tuple(s.action for s in its_steps if callable(s.action) and s.is_helper)
        )
    return script
