"""The IPython extension. The libraries behind it are imported on first use."""

import os
import re
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from inspect import getdoc, ismodule
from typing import Any

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_magic, magics_class, needs_local_scope, no_var_expand
from IPython.display import display

import mlwidgets
from mlwidgets.analysis.launcher.command import Command, is_quoted, parse, span, unquoted, words
from mlwidgets.ipython.completion import MATCHERS

#: What the magic has opened, oldest first. It outlives a reload.
_opened: list[weakref.ref[Any]] = []


def load(shell: Any) -> None:
    shell.register_magics(ExplorerMagics)
    matchers = shell.Completer.custom_matchers
    matchers += [each for each in MATCHERS if each not in matchers]


def unload(shell: Any) -> None:
    """Remove the magics and their completion. Widgets that are on show stay alive."""
    manager = shell.magics_manager
    if magics := manager.registry.pop(ExplorerMagics.__name__, None):
        for name in magics.magics["line"]:
            manager.magics["line"].pop(name, None)
    shell.configurables[:] = [c for c in shell.configurables if not isinstance(c, ExplorerMagics)]
    matchers = shell.Completer.custom_matchers
    matchers[:] = [each for each in matchers if each not in MATCHERS]


@magics_class
class ExplorerMagics(Magics):
    shell: Any

    @line_magic
    @no_var_expand
    @needs_local_scope
    def mlw(self, line: str, local_ns: dict[str, Any] | None = None) -> Any:
        """Open an explorer, or with no table a launcher that needs no code.

        %mlw [DATA] [--target COLUMN] [--model NAME] [--features COLUMN ...] [--out VARIABLE]
             [SETTING=VALUE ...]

        DATA is a variable, an expression or a quoted path. Quote a name that holds spaces.

            --target    The column to predict. With none, rows are clustered.
            --model     Such as knn, ridge, forest or kmeans; Tab lists them. Or an estimator.
            --features  The columns to use. Default: every usable one.
            --out       A variable to keep the explorer in.
            SETTING     Any option or parameter of the explorer, such as test=0.2.

            %mlw df --target price --model ridge --out w alpha=10
            %mlw df[df.year > 2000] --target "sale price" --features area rooms
            %mlw "penguins.csv" --target species
        """
        if _asks_for_help(line):
            return print(getdoc(ExplorerMagics.mlw))
        with _one_line_errors():
            command = parse(line)
            if command.data:
                widget = _explorer(command, self._names(local_ns))
                if command.out:
                    self.shell.user_ns[command.out] = widget
            elif command == Command(out=command.out):
                from mlwidgets.widgets.launcher.launcher import Launcher

                widget = Launcher(self.shell.user_ns, command.out)
            else:
                raise ValueError("Name the table first, as in: %mlw df --target price")
        run = getattr(self.shell.displayhook.exec_result, "info", None)
        _opened[:] = [*(old for old in _opened if old() is not None), weakref.ref(widget)]
        if run is None or not _stands_alone(line, run.raw_cell):
            return widget
        display(widget)
        return None

    @line_magic
    @no_var_expand
    @needs_local_scope
    def mlw_code(self, line: str, local_ns: dict[str, Any] | None = None) -> None:
        """Put an explorer's scikit-learn script in a new cell below.

        %mlw_code [EXPLORER]

        Left out, it is the last explorer that %mlw opened, or else the notebook's only one. A
        comparison gives its best model.
        """
        if _asks_for_help(line):
            return print(getdoc(ExplorerMagics.mlw_code))
        from mlwidgets.widgets.compare.comparison import Comparison
        from mlwidgets.widgets.explorers.base import BaseExplorer
        from mlwidgets.widgets.notebook.variables import user_variables

        with _one_line_errors():
            kinds = BaseExplorer | Comparison
            known = {n: v for n, v in user_variables().items() if isinstance(v, kinds)}
            text = span(line, list(words(line)))
            widget = _evaluated(text, self._names(local_ns), list(known)) if text else _last(known)
            explorer = widget.best if isinstance(widget, Comparison) else _inside(widget)
            if not isinstance(explorer, BaseExplorer):
                raise TypeError(
                    f"{text} is a {type(widget).__name__}, not an explorer. "
                    "Keep one in a variable with: %mlw df --out w"
                )
            script = explorer.to_code()
        self.shell.set_next_input(script.rstrip(), replace=False)

    def _names(self, local_ns: dict[str, Any] | None) -> dict[str, Any]:
        """Return what an expression may use: the user's names, and ``mlw`` even if not imported."""
        return {"mlw": mlwidgets, **self.shell.user_ns, **(local_ns or {})}


def _asks_for_help(line: str) -> bool:
    return any(word.text in ("--help", "-h") for word in words(line))


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, OSError) as error:
        raise UsageError(re.sub(r"\s*\n\s*", " ", str(error))) from None


#: In these, a column comes before a variable of the same name.
_BY_COLUMN = ("sample_weight", "exposure", "groups", "time")


def _explorer(command: Command, names: dict[str, Any]) -> Any:
    from mlwidgets.models.catalogue import ALL_NAMES
    from mlwidgets.widgets.explorers.explore import explored
    from mlwidgets.widgets.notebook.origin import Origin

    data = _table(command.data, names)
    by_column = dict.fromkeys(_BY_COLUMN, tuple(getattr(data, "columns", ())))
    options = {n: _value(text, names, by_column.get(n, ())) for n, text in command.settings.items()}
    given = {"target": command.target, "features": command.features}
    if command.model:
        given["model"] = _value(command.model, names, prefer=ALL_NAMES)
    options |= {name: value for name, value in given.items() if value is not None}
    target = options.pop("target", None)
    written = {"data": command.data, "target": command.settings.get("target", "")}
    return explored(data, target, Origin.of(data, target, written, names), **options)


def _table(text: str, names: dict[str, Any]) -> Any:
    from mlwidgets.widgets.notebook.variables import user_tables

    if is_quoted(text):
        return unquoted(text)
    try:
        data = _evaluated(text, names, list(user_tables()))
    except ValueError:
        if os.path.exists(os.path.expanduser(text)):
            return text
        raise
    if data is None:
        raise TypeError(f"{text} is None, not a table.")
    return data


def _value(text: str, names: dict[str, Any], prefer: Any = ()) -> Any:
    """Evaluate a setting. A plain word that names no variable, such as ``distance``, is text."""
    if is_quoted(text) or text in prefer:
        return unquoted(text)
    if text.isidentifier() and text not in ("True", "False", "None"):
        return text if ismodule(value := names.get(text, text)) else value
    try:
        return _evaluated(text, names, [name for name in names if not name.startswith("_")])
    except ValueError:
        if re.fullmatch(r"[A-Za-z][\w+-]*", text):  # k-means++
            return text
        raise


def _evaluated(text: str, names: dict[str, Any], known: list[str]) -> Any:
    """Evaluate an expression. ``known`` are the variables to offer for a misspelt one."""
    from mlwidgets.data.naming import suggestion

    try:
        return eval(text, names)
    except NameError as error:
        hint = suggestion(error.name, known) if known else "Define it first."
        raise ValueError(f"There is no variable {error.name!r}. {hint}") from error
    except SyntaxError as error:
        raise ValueError(
            f"{text} is not a Python expression. Put a path or any other text in quotes."
        ) from error
    except Exception as error:  # The user's expression may raise anything.
        raise ValueError(f"{text} raised {type(error).__name__}: {error}") from error


def _stands_alone(line: str, cell: str) -> bool:
    """Return whether the magic has a line to itself, unlike in ``w = %mlw df``."""
    typed = (
        text.strip().removeprefix("%").split() for text in cell.replace("\\\n", " ").split("\n")
    )
    return ["mlw", *line.split()] in typed


def _inside(widget: Any) -> Any:
    """Return the explorer that a launcher opened, if any. Anything else stands for itself."""
    from mlwidgets.widgets.launcher.launcher import Launcher

    return widget.explorer if isinstance(widget, Launcher) else widget


def _last(variables: dict[str, Any]) -> Any:
    """Return the explorer that ``%mlw_code`` means when none is named."""
    opened = (_inside(reference()) for reference in _opened)
    if live := [widget for widget in opened if widget is not None and not widget._closed]:
        return live[-1]
    if not variables:
        raise ValueError("There is no explorer yet. Open one with: %mlw df --target price")
    if len(set(map(id, variables.values()))) > 1:
        raise ValueError(f"Name the explorer, one of: {', '.join(variables)}")
    return next(iter(variables.values()))
