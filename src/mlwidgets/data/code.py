"""Pieces of an exported script."""

import inspect
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Code:
    """Lines of Python, with the imports and helper functions that they need.

    A helper is printed from its own source, so the script runs the very code that the widget ran.
    It may use only ``pd``, ``np``, built-ins, the names in ``imports`` and functions of its module.
    """

    lines: tuple[str, ...] = ()
    imports: frozenset[str] = frozenset()
    helpers: tuple[Callable[..., Any], ...] = ()

    def __add__(self, other: "Code") -> "Code":
        helpers = tuple(dict.fromkeys(self.helpers + other.helpers))
        return Code(self.lines + other.lines, self.imports | other.imports, helpers)

    def __str__(self) -> str:
        helpers = [f"\n{inspect.getsource(helper)}\n" for helper in _with_callees(self.helpers)]
        body = "\n".join([*helpers, *self.lines])
        aliases = [
            f"import {module} as {alias}"
            for module, alias in (("numpy", "np"), ("pandas", "pd"))
            if f"{alias}." in body
        ]
        names: dict[str, list[str]] = {}
        for dotted in sorted(self.imports):
            module, _, name = dotted.rpartition(".")
            names.setdefault(module, []).append(name)
        imports = [f"from {module} import {', '.join(own)}" for module, own in names.items()]
        return "\n".join([*aliases, *imports, "", body, ""])


def _with_callees(helpers: Iterable[Callable[..., Any]]) -> list[Callable[..., Any]]:
    """Return each helper once, after the functions of its own module that it calls."""
    ordered = []
    for helper in helpers:
        used = (helper.__globals__.get(name) for name in helper.__code__.co_names)
        own = [f for f in used if inspect.isfunction(f) and f.__module__ == helper.__module__]
        ordered += [*_with_callees(f for f in own if f is not helper), helper]
    return list(dict.fromkeys(ordered))


def code(*lines: str, imports: tuple[str, ...] = ()) -> Code:
    """Return lines that need the given dotted names, such as ``"sklearn.svm.SVC"``."""
    return Code(lines, frozenset(imports))


def literal(value: Any) -> str:
    """Return the source of a plain value. Users' text goes through here, never in a comment."""
    if isinstance(value, np.ndarray):
        return f"np.array({literal(value.tolist())})"
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return "np.nan" if math.isnan(value) else f"{'-' * (value < 0)}np.inf"
    if isinstance(value, str):
        text = repr(str(value))
        return text if '"' in value or "'" in value else f'"{text[1:-1]}"'
    if isinstance(value, list):
        return f"[{', '.join(map(literal, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{literal(k)}: {literal(v)}" for k, v in value.items()) + "}"
    return repr(value)
