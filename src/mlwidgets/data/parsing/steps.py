"""Calls that can be both run and printed, so that a script repeats what the intake did."""

import textwrap
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any

import pandas as pd

from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.headers import subject
from mlwidgets.data.notes import Note


class Step:
    """A function of ``cleaning``, or the name of a pandas method, with its other arguments."""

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
        return f"{self.action.__name__}({', '.join([value, *arguments])})"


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

    def then(self, *steps: Step, **changes: Any) -> "Reading":
        return replace(self, values=run(steps, self.values), steps=self.steps + steps, **changes)

    def noting(self, kind: str, text: str, *, warning: bool = False) -> "Reading":
        note = Note(kind, f"{subject(self.name)} {text}.", self.name, warning=warning)
        return replace(self, notes=(*self.notes, note))

    def cast(self, dtype: str) -> "Reading":
        return self if self.values.dtype == dtype else self.then(Step("astype", dtype))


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
        script += Code(helpers=tuple(step.action for step in its_steps if callable(step.action)))
    return script
