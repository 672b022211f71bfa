"""Calls that can be both run and printed, so that a script repeats what the intake did."""

import textwrap
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.headers import subject
from mlwidgets.data.notes import Fix, Note
from mlwidgets.data.parsing.cleaning import TEXT, as_text

Undo = tuple[str, str, Any]  #: A button's label, an option, and a column's entry in that option.
AS_NUMBER: Undo = "Read as a number", "types", "number"
AS_CATEGORY: Undo = "Read as a category", "types", "category"


class Step:
    """A function of ``cleaning`` or pandas, or a pandas method's name, with its arguments."""

    def __init__(self, action: Callable[..., Any] | str, *args: Any, **keywords: Any) -> None:
        self.action, self.args, self.keywords = action, args, keywords

    def __call__(self, value: Any) -> Any:
        if isinstance(self.action, str):
            return attrgetter(self.action)(value)(*self.args, **self.keywords)
        return self.action(value, *self.args, **self.keywords)

    def source(self, value: str) -> str:
        """Return the expression that applies this step to the expression ``value``."""
        arguments = [literal(argument) for argument in self.args]
        arguments += [f"{key}={literal(argument)}" for key, argument in self.keywords.items()]
        if isinstance(self.action, str):
            return f"{value}.{self.action}({', '.join(arguments)})"
        name = "pd." * (not self.helpers) + self.action.__name__
        return f"{name}({', '.join([value, *arguments])})"

    @property
    def helpers(self) -> tuple[Callable[..., Any], ...]:
        """The function that a script must define, if any."""
        if isinstance(self.action, str) or self.action.__module__.startswith("pandas"):
            return ()
        return (self.action,)


def run(steps: Iterable[Step], value: Any) -> Any:
    return reduce(lambda inner, step: step(inner), steps, value)


@dataclass(frozen=True, eq=False)
class Reading:
    """A column part of the way, or all the way, to being clean, and how it got there."""

    name: Hashable
    values: pd.Series
    kind: str = "number"
    steps: tuple[Step, ...] = ()
    notes: tuple[Note, ...] = ()
    left_out: str | None = None
    na_texts: tuple[str, ...] = ()  #: Texts that were read as gaps.
    na_codes: tuple[float, ...] = ()  #: Numbers far from the rest, which its file gives a label.
    decimal: str | None = None
    format: str | None = None  #: Of dates that were text.
    date_steps: tuple[Step, ...] = ()  #: Those of ``steps`` that made dates of text or numbers.
    new_row_steps: tuple[Step, ...] = ()  #: What only new rows need, before all other steps.
    target: bool = False
    declared: tuple[Any, ...] = ()  #: Its categories, if it came as a pandas categorical.
    order: tuple[Any, ...] = ()  #: Of ordered levels.
    merges: bool = False  #: Spellings that differ in case are one level.
    coded: bool = False  #: Some of its gaps were a code such as -999.
    wild: tuple[float, ...] = ()  #: Lone values far from the rest, which became gaps.
    far: bool = False  #: Its tail is long enough to hold wild values.
    cycles: tuple[str, ...] = ()  #: Those that its dates span.
    daily: bool = False  #: Its dates have no time of day.
    pattern: str = ""  #: What counts as a word of its text.

    @cached_property
    def tally(self) -> tuple[pd.Series, np.ndarray]:
        """The distinct texts in order of appearance, and how many rows hold each."""
        codes, values = pd.factorize(as_text(self.values))
        return pd.Series(values), np.bincount(codes + 1, minlength=len(values) + 1)[1:]

    def step(self, action: Callable[..., Any]) -> Step | None:
        """Return the step that called this function, if one did."""
        return next((step for step in self.steps if step.action is action), None)

    def then(self, *steps: Step, **changes: Any) -> "Reading":
        return replace(self, values=run(steps, self.values), steps=self.steps + steps, **changes)

    def note(self, kind: str, text: str, warning: bool = False, undo: Undo | None = None) -> Note:
        fix = Fix(undo[0], {undo[1]: {self.name: undo[2]}}) if undo else None
        return Note(kind, f"{subject(self.name)} {text}.", self.name, fix, warning)

    def noting(self, kind: str, text: str, **options: Any) -> "Reading":
        return replace(self, notes=(*self.notes, self.note(kind, text, **options)))

    def cast(self, dtype: str) -> "Reading":
        return self if self.values.dtype == dtype else self.then(Step("astype", dtype))

    def as_text(self) -> "Reading":
        """Convert to text, with no step for text as pandas itself reads it."""
        if self.values.dtype == TEXT:
            return self
        text = self.then(Step(as_text))
        return replace(text, steps=self.steps) if _is_plain_text(self.values) else text


def _is_plain_text(values: pd.Series) -> bool:
    if values.dtype != pd.Series([""]).dtype or infer_dtype(values) != "string":
        return False
    return all(isinstance(gap, float) for gap in values[values.isna()])


def _expression(steps: Iterable[Step], value: str) -> str:
    return reduce(lambda inner, step: step.source(inner), steps, value)


def list_lines(start: str, values: Iterable[Any], end: str) -> tuple[str, ...]:
    """Write a list of values between ``start`` and ``end``, in lines broken between values."""
    items = [literal(value) for value in values]
    line = f"{start}[{', '.join(items)}]{end}"
    if len(line) <= 100:
        return (line,)
    # A literal never holds a raw NUL, so it can stand in for the spaces that must not break.
    text = " ".join(item.replace(" ", "\0") + "," for item in items)
    lines = textwrap.wrap(text, 96, break_long_words=False, break_on_hyphens=False)
    return (f"{start}[", *("    " + part.replace("\0", " ") for part in lines), f"]{end}")


def column_code(steps: Mapping[Hashable, tuple[Step, ...]]) -> Code:
    """Return lines that clean columns of ``data``. Columns cleaned alike share a loop."""
    alike: dict[str, list[Hashable]] = {}
    for name, own in steps.items():
        if own:
            alike.setdefault(_expression(own, "data[name]"), []).append(name)
    script = Code()
    for expression, names in alike.items():
        own = steps[names[0]]
        if len(names) == 1:
            column = f"data[{literal(names[0])}]"
            script += code(f"{column} = {_expression(own, column)}")
        else:
            loop = list_lines("for name in ", names, ":")
            script += code(*loop, f"    data[name] = {expression}")
        script += Code(helpers=tuple(helper for step in own for helper in step.helpers))
    return script
