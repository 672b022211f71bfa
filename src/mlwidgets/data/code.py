"""Pieces of an exported script."""

import ast
import inspect
import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np


@dataclass(frozen=True)
class Code:
    """Lines of Python, with the imports and helper functions that they need.

    A helper is printed from its own source, so the script runs the very code that the widget ran.
    The functions, constants and imports that it uses come with it.
    """

    lines: tuple[str, ...] = ()
    imports: frozenset[str] = frozenset()
    helpers: tuple[Callable[..., Any], ...] = ()

    def __add__(self, other: "Code") -> "Code":
        helpers = tuple(dict.fromkeys(self.helpers + other.helpers))
        return Code(self.lines + other.lines, self.imports | other.imports, helpers)

    def __str__(self) -> str:
        needed = [each for f in self.helpers for each in _definitions(f.__module__, f.__name__)]
        parts = [part for part in dict.fromkeys(needed) if part.lines]
        body = "\n".join([*(line for part in parts for line in part.lines), *self.lines])
        aliases = [
            f"import {module} as {alias}"
            for module, alias in (("numpy", "np"), ("pandas", "pd"))
            if f"{alias}." in body
        ]
        names: dict[str, list[str]] = {}
        for dotted in sorted(self.imports.union(*(part.imports for part in needed))):
            module, _, name = dotted.rpartition(".")
            names.setdefault(module, []).append(name)
        modules = [f"import {module}" for module in names.pop("", ())]
        imports = [f"from {module} import {', '.join(own)}" for module, own in names.items()]
        return "\n".join([*modules, *aliases, *imports, "", body, ""])


@cache
def _definitions(module: str, name: str) -> tuple[Code, ...]:
    """Return what defines a top-level name of a module, after what that uses in turn."""
    if (found := _statements(module).get(name)) is None or name in ("np", "pd"):
        return ()
    node, text = found
    if isinstance(node, ast.Import):
        (module,) = (each.name for each in node.names if (each.asname or each.name) == name)
        return (code(imports=(name if module == name else f"{module} as {name}",)),)
    if isinstance(node, ast.ImportFrom):
        home = str(node.module)
        is_own = home.partition(".")[0] == module.partition(".")[0]
        return _definitions(home, name) if is_own else (code(imports=(f"{home}.{name}",)),)
    used = (
        each for other in sorted(free_names(node) - {name}) for each in _definitions(module, other)
    )
    own = code(f"\n{text}\n" if isinstance(node, ast.FunctionDef | ast.ClassDef) else text)
    return (*dict.fromkeys(used), own)


@cache
def _statements(module: str) -> dict[str, tuple[ast.stmt, str]]:
    """Return each top-level statement of a module and its text, by the names that it binds."""
    source = inspect.getsource(sys.modules[module])
    lines = source.split("\n")
    return {
        name: (node, "\n".join(lines[first.lineno - 1 : node.end_lineno]))
        for node in ast.parse(source).body
        for first in [*getattr(node, "decorator_list", ()), node][:1]
        for name in _bound_names(node)
    }


def _bound_names(node: ast.stmt) -> Iterator[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        yield node.name
    elif isinstance(node, ast.Import | ast.ImportFrom):
        yield from (alias.asname or alias.name for alias in node.names)
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        yield from (n.id for each in targets for n in ast.walk(each) if isinstance(n, ast.Name))


def free_names(tree: ast.AST) -> set[str]:
    """Return the variables that some code reads and does not itself bind."""
    nodes = list(ast.walk(tree))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    own = {node.arg for node in nodes if isinstance(node, ast.arg)}
    own |= {name.id for name in names if not isinstance(name.ctx, ast.Load)}
    return {name.id for name in names} - own


def function(signature: str, body: Code) -> Code:
    """Return the definition of a function with this body."""
    lines = "", "", f"def {signature}:", *(f"    {line}" for line in body.lines)
    return replace(body, lines=lines)


#: The function and keywords that made an object, for as long as it lives.
CALLS: WeakKeyDictionary[Any, tuple[Callable[..., Any], dict[str, Any]]] = WeakKeyDictionary()


def made_by(helper: Callable[..., Any], **keywords: Any) -> Any:
    """Return what a helper makes. A script shows it as that call, and holds the helper."""
    CALLS[made := helper(**keywords)] = helper, keywords
    return made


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
