"""Python source that rebuilds an estimator, or any other setting."""

import inspect
import sys
from collections.abc import Callable
from functools import partial
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.preprocessing import Normalizer

from mlwidgets.data.code import CALLS, literal

WIDTH = 88


class Printer:
    """Prints values, and collects the dotted names that they need imported."""

    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.helpers: dict[Callable[..., Any], None] = {}  #: In order.
        self._named: dict[str, Any] = {}

    def source(self, value: Any, indent: int = 0, lead: int = 0) -> str:
        """Return source for the value, on a line that has ``lead`` characters after its indent."""
        if isinstance(value, list):
            return self._group("[", [("", item) for item in value], "]", indent, lead)
        if isinstance(value, tuple) and len(value) > 1:
            return self._group("(", [("", item) for item in value], ")", indent, lead)
        if isinstance(value, dict):
            items = [(f"{literal(key)}: ", item) for key, item in value.items()]
            return self._group("{", items, "}", indent, lead)
        if isinstance(value, methodcaller) and (call := value.__reduce__())[0] is methodcaller:
            self.imports.add("operator.methodcaller")
            return self._group("methodcaller(", [("", item) for item in call[1]], ")", indent, lead)
        if isinstance(value, BaseEstimator) and value in CALLS:
            helper, keywords = CALLS[value]
            self.helpers[helper] = None
            items = [(f"{name}=", item) for name, item in keywords.items()]
            return self._group(f"{helper.__name__}(", items, ")", indent, lead)
        if isinstance(value, slice):
            return f"slice({value.start}, {value.stop})"
        if isinstance(value, partial):
            items = [("", item) for item in (value.func, *value.args)]
            items += [(f"{name}=", item) for name, item in value.keywords.items()]
            return self._group(f"{self._name(partial)}(", items, ")", indent, lead)
        if isinstance(value, pd.CategoricalDtype) and value.categories is not None:
            items = [("", value.categories.tolist()), ("ordered=", value.ordered)]
            return self._group("pd.CategoricalDtype(", items, ")", indent, lead)
        if isinstance(value, np.ndarray) and _counts_down_a_column(value):
            return f"np.arange({len(value)})[:, None]"
        if isinstance(value, pd.DataFrame | pd.Series):
            return literal(value.to_numpy())
        if value is None or isinstance(
            value, str | int | float | tuple | range | np.ndarray | np.generic
        ):
            return literal(value)
        if inspect.isclass(value) or inspect.isroutine(value) or isinstance(value, np.ufunc):
            return self._name(value)
        if isinstance(value, np.random.RandomState | np.random.Generator):
            return self._random(value, indent)
        text = self._group(f"{self._name(type(value))}(", _arguments(value), ")", indent, lead)
        container = _output_container(value)
        return text + (f".set_output(transform={literal(container)})" if container else "")

    def _random(self, value: np.random.RandomState | np.random.Generator, indent: int) -> str:
        """Print a generator by its seed if it is unused, and otherwise by its whole state."""
        state: Any
        if isinstance(value, np.random.RandomState):
            state = value.get_state(legacy=False)
            seed = int(state["state"].get("key", [0])[0])
            if _plain(np.random.RandomState(seed).get_state(legacy=False)) == _plain(state):
                return f"np.random.RandomState({seed})"
            constructor = f"np.random.RandomState(np.random.{state['bit_generator']}())"
            setting = "rng.set_state("
        else:
            state = value.bit_generator.state
            constructor = f"np.random.Generator(np.random.{state['bit_generator']}())"
            setting = 'setattr(rng.bit_generator, "state", '
        return f"(rng := {constructor}, {setting}{self.source(_plain(state), indent)}))[0]"

    def _group(
        self, start: str, items: list[tuple[str, Any]], end: str, indent: int, lead: int
    ) -> str:
        inner = indent + 4
        parts = [key + self.source(item, inner, len(key)) for key, item in items]
        line = f"{start}{', '.join(parts)}{end}"
        if "\n" not in line and indent + lead + len(line) < WIDTH:
            return line
        if start.endswith("(") and len(start) > 1 and len(items) == 1 and parts[0][0] == "[":
            return f"{start}{self.source(items[0][1], indent, lead + len(start))}{end}"
        lines: list[str] = []
        flat = all(isinstance(item, str | int | float) and not key for key, item in items)
        for part in parts:
            if flat and lines and len(lines[-1]) + len(part) + 2 < WIDTH:
                lines[-1] += f" {part},"
            else:
                lines.append(f"{' ' * inner}{part},")
        return "\n".join([start, *lines, " " * indent + end])

    def _name(self, value: Any) -> str:
        """Return the name, and import it from the shortest module that offers it."""
        name = value.__name__
        origin = "numpy" if isinstance(value, np.ufunc) else value.__module__
        if not name.isidentifier():
            raise ValueError("A lambda cannot be written into a script. Use a named function.")
        parts = origin.split(".")
        for length in range(1, len(parts) + 1):
            module = ".".join(parts[:length])
            if vars(sys.modules.get(module, sys)).get(name) is value:
                if module in ("builtins", "__main__"):
                    break
                if self._named.setdefault(name, value) is value:
                    self.imports.add(f"{module}.{name}")
                    break
                alias = parts[0].title() + name  # as two libraries share the name
                self.imports.add(f"{module}.{name} as {alias}")
                return alias
        return name


def fingerprint(value: Any) -> str:
    """Return text that tells values apart, as a ``repr`` may round, shorten or omit."""
    if type(value) in (int, float):
        return repr(value)
    try:
        return literal(value) + Printer().source(value)
    except ValueError:
        return literal(value)


def _output_container(value: Any) -> str | None:
    """Return what ``set_output`` was given. It has no getter, so compare with a blank's state."""
    for container in ("default", "pandas", "polars"):
        state = vars(Normalizer().set_output(transform=container))
        added = state.keys() - vars(Normalizer()).keys()
        if all(getattr(value, name, None) == state[name] for name in added):
            return container
    return None


def _counts_down_a_column(array: np.ndarray) -> bool:
    return array.dtype == int and np.array_equal(array, np.arange(array.size)[:, None])


def _plain(state: Any) -> Any:
    if isinstance(state, dict):
        return {key: _plain(value) for key, value in state.items()}
    return state.tolist() if isinstance(state, np.ndarray) else state


def _arguments(value: Any) -> list[tuple[str, Any]]:
    """Return the constructor's arguments that differ from their defaults."""
    params = value.get_params(deep=False) if hasattr(value, "get_params") else {}
    params = getattr(value, "cvargs", {}) | params
    declared = inspect.signature(type(value).__init__).parameters
    arguments: list[tuple[str, Any]] = []
    for position, (name, parameter) in enumerate(list(declared.items())[1:]):
        if parameter.kind in (parameter.VAR_KEYWORD, parameter.VAR_POSITIONAL):
            continue
        item = params[name] if name in params else getattr(value, name, parameter.default)
        if item is parameter.empty:
            raise ValueError(f"A {type(value).__name__} cannot be written into a script.")
        required = parameter.default is parameter.empty
        if required or literal(item) != literal(parameter.default):
            bare = required and position == len(arguments) == 0
            bare = bare and parameter.kind is not parameter.KEYWORD_ONLY
            arguments.append(("" if bare else f"{name}=", item))
    if hasattr(value, "get_params"):  # an estimator that takes **kwargs reports them here
        extra = {n: item for n, item in params.items() if n not in declared and item is not None}
        arguments += [(f"{name}=", item) for name, item in extra.items()]
    return arguments
