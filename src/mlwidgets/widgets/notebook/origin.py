"""How the user wrote their table, for as long as those words still give that table."""

import ast
import builtins
import inspect
import os
import re
import weakref
from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from types import FrameType
from typing import Any

import executing
import numpy as np
import pandas as pd
from IPython.core.getipython import get_ipython

from mlwidgets.analysis.export.source import WORKING_NAMES, Source, names_in, operand
from mlwidgets.data.code import literal
from mlwidgets.data.headers import unused
from mlwidgets.widgets.notebook.variables import is_frame, user_tables, variable_of

COMPARED_CELLS = 200_000  #: Of a larger table, evenly spaced rows show whether it has changed.
_BY_CHANCE = re.compile(r"\brandom\.|\b(sample|shuffle|permutation|make_\w+|next|pop)\(")
_SEEDED = re.compile(r"\b(random_state|seed) ?=")
#: Gives the columns that a value has gained, or None if it has changed in another way.
Test = Callable[[Any], list[Any] | None]


@dataclass(frozen=True)
class Expression:
    text: str
    imports: tuple[str, ...]
    reads: Mapping[str, Test]  #: Whether each of its variables is as it was.

    @classmethod
    def of(cls, text: str, scope: Mapping[str, Any]) -> "Expression | None":
        """Record an expression; None if running it again could give other rows."""
        names = names_in(text) | set(re.findall(r"@(\w+)", text)) & scope.keys()  # as in a query
        values = {n: scope.get(n) for n in sorted(names) if n in scope or not hasattr(builtins, n)}
        spent = (np.random.Generator, np.random.RandomState)
        if (_BY_CHANCE.search(text) and not _SEEDED.search(text)) or any(
            isinstance(value, spent) or hasattr(value, "__next__") for value in values.values()
        ):
            return None
        modules = {
            name: value.__name__ for name, value in values.items() if inspect.ismodule(value)
        }
        imports = (f"import {m}" + f" as {name}" * (name != m) for name, m in modules.items())
        reads = {name: _unchanged(value) for name, value in values.items() if name not in modules}
        return cls(operand(text), tuple(imports), reads)

    def updated(self, variables: Mapping[str, Any]) -> "Expression | None":
        """Return the words that now give the same rows: less any added columns. None if none do."""
        text = self.text
        for name, test in self.reads.items():
            if name not in variables or (added := test(variables[name])) is None:
                return None
            if added:
                text = _replaced(text, name, f"{name}.drop(columns={literal(added)})")
        return replace(self, text=text)


def _replaced(line: str, variable: str, expression: str) -> str:
    names = (node for node in ast.walk(ast.parse(line)) if isinstance(node, ast.Name))
    text = line.encode()
    for at in sorted((node.col_offset for node in names if node.id == variable), reverse=True):
        text = text[:at] + expression.encode() + text[at + len(variable.encode()) :]
    return text.decode()


def _unchanged(then: Any) -> Test:
    if not (is_frame(then) or isinstance(then, pd.Series | np.ndarray)):
        kept = copy(then) if isinstance(then, list | dict | set) else then
        plain = isinstance(then, str | int | float | list | dict | set | tuple)

        def test_value(now: Any) -> list[Any] | None:
            is_same = type(now) is type(kept) and (
                repr(now) == repr(kept) if plain else now is kept
            )
            return [] if is_same else None

        return test_value
    step, kind, shape = 1 + int(np.prod(then.shape)) // COMPARED_CELLS, type(then), then.shape
    same = weakref.ref(then)

    def some(table: Any) -> Any:
        if isinstance(table, np.ndarray):
            return pd.Series(table[::step].tobytes())
        return table.iloc[::step].copy() if hasattr(table, "iloc") else table[::step]

    def test_table(now: Any) -> list[Any] | None:
        if not (now is same() or (step == 1 and type(now) is kind)):
            return None
        if isinstance(now, pd.DataFrame) and len(now) == shape[0]:
            added = [name for name in now.columns.unique() if name not in rows.columns]
            return added if rows.equals(some(now).drop(columns=added)) else None
        return [] if now.shape == shape and rows.equals(some(now)) else None

    rows = some(then)
    return test_table


class Origin:
    """Called, it gives the ``Source`` that is true now."""

    def __init__(self, table: Expression | None, labels: Expression | None = None) -> None:
        self._expressions = table, labels

    @classmethod
    def of_call(cls, entry: Any, data: Any, target: Any) -> "Origin":
        """Find the origin in the running call of ``entry``, whose first arguments these are."""
        frame = inspect.currentframe()
        while (
            frame and frame.f_back and frame.f_globals.get("__name__", "").startswith("mlwidgets.")
        ):
            frame = frame.f_back
        assert frame is not None
        scope = {**frame.f_globals, **frame.f_locals}
        return cls.of(data, target, _arguments(frame, entry, scope), scope)

    @classmethod
    def of(
        cls, data: Any, target: Any, written: Mapping[str, str], scope: Mapping[str, Any]
    ) -> "Origin":
        is_array = np.iterable(target) and not isinstance(target, str)
        labels = _found(target, "y", written.get("target"), scope) if is_array else None
        return cls(_found(data, "df", written.get("data"), scope), labels)

    def __call__(self) -> Source:
        shell = get_ipython()
        table, labels = (
            each.updated(shell.user_ns) if each and shell is not None else each
            for each in self._expressions
        )
        taken = () if shell is None else shell.user_ns
        imports = {line for each in (table, labels) if each for line in each.imports}
        source = Source(
            table.text if table else unused("your_table", taken),
            labels.text if labels else unused("your_target", taken),
            tuple(sorted(imports)),
            WORKING_NAMES.intersection(user_tables()) - {"X"},  # A script is meant to leave an X.
        )
        known = {each.text for each in (table, labels) if each}
        every = {source.table, source.labels, source.test, source.groups}
        return replace(source, placeholders=frozenset(every - known))


def _found(value: Any, usual: str, text: str | None, scope: Mapping[str, Any]) -> Expression | None:
    if isinstance(value, str | os.PathLike):
        return Expression(literal(os.fspath(value)), (), {})
    written, shell = Expression.of(text, scope) if text else None, get_ipython()
    if shell is not None:
        if written and written.updated(shell.user_ns):
            return written
        return Expression.of(name, shell.user_ns) if (name := variable_of(value)) else None
    # A program's script runs elsewhere, so its own name for the table would mean nothing there.
    if (not text or text.isidentifier()) and scope.get(usual, value) is value:
        return Expression(usual, (), {})
    return written


def _arguments(frame: FrameType, entry: Any, scope: Mapping[str, Any]) -> dict[str, str]:
    call = executing.Source.executing(frame).node
    if not isinstance(call, ast.Call) or _looked_up(call.func, scope) is not entry:
        return {}
    nodes = dict(zip(("data", "target"), call.args, strict=False))
    if any(isinstance(node, ast.Starred | ast.NamedExpr) for node in nodes.values()):
        return {}
    nodes |= {each.arg: each.value for each in call.keywords if each.arg in ("data", "target")}
    cell = executing.Source.for_frame(frame).text
    return {name: _typed(cell, node) for name, node in nodes.items()}


def _typed(cell: str, node: ast.expr) -> str:
    """Return an argument's text on one line. Looking it up takes a slow pass over the cell."""
    text = None if isinstance(node, ast.Name | ast.Constant) else ast.get_source_segment(cell, node)
    return text if text and "\n" not in text else ast.unparse(node)


def _looked_up(node: ast.expr, scope: Mapping[str, Any]) -> Any:
    if isinstance(node, ast.Attribute):
        owner = _looked_up(node.value, scope)
        return getattr(owner, node.attr, None) if inspect.ismodule(owner) else None
    return scope.get(node.id) if isinstance(node, ast.Name) else None
