"""The form that ``%mlw`` opens: an explorer with no code."""

import base64
import itertools
import tempfile
from collections.abc import Hashable
from dataclasses import replace
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any

from mlwidgets import datasets
from mlwidgets.analysis.launcher.target_guess import likely_targets
from mlwidgets.data.code import literal
from mlwidgets.data.files.reader import File, load
from mlwidgets.data.naming import column_name, counted
from mlwidgets.data.table import Table, intake
from mlwidgets.ipython.command import Command, quoted, variable_name, written
from mlwidgets.models.problem import Task
from mlwidgets.views.launcher.form import Menu, form
from mlwidgets.views.toolkit.html import Html
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.explorers.classes import (
    NAMES,
    USUAL,
    algorithm_of,
    explorer_for,
    possible_tasks,
)
from mlwidgets.widgets.explorers.explore import explore
from mlwidgets.widgets.host import Host
from mlwidgets.widgets.shell.panel import Reply
from mlwidgets.widgets.tables import user_tables

#: Base64 adds a third, and Jupyter drops the connection on a message above 10 MiB.
MOST_UPLOAD_BYTES = 7_000_000
_SAMPLES = {f"mlw.datasets.{name}()": name for name in datasets.SAMPLES}
_PURPOSE = {"classification": "For classes", "regression": "For a number", "clustering": "Clusters"}


class Launcher(Host):
    """Opens an explorer below itself, and keeps it in a variable of ``namespace``.

    Only the variable ``out``, or one that the launcher itself made, is ever overwritten.
    """

    def __init__(self, namespace: dict[str, Any], out: str | None = None) -> None:
        super().__init__("launcher")
        self._namespace, self._out = namespace, out
        self._explorer: BaseExplorer | None = None
        self._upload: tuple[str, File] | None = None
        self._variable = out or self._free_name()
        for source in [*reversed(user_tables()), *_SAMPLES]:  # the newest that can be used
            try:
                self._on_table(None, source)
                break
            except (ValueError, TypeError):
                continue
        self._paint()

    @property
    def explorer(self) -> BaseExplorer | None:
        """The explorer that was opened last."""
        return self._explorer

    def close(self) -> None:
        """Free the form and its explorer."""
        if self._explorer is not None:
            self._explorer.close()
        super().close()

    def __repr__(self) -> str:
        return "<mlwidgets launcher>"

    def _saved(self) -> Html:
        return Html() if self._explorer is None else self._explorer._saved()

    def _on_table(self, _: Any, source: str) -> None:
        """``source`` is the table as it would be typed after ``%mlw``."""
        data = self._data(source)
        table = intake(data)
        likely = likely_targets(table)
        target = likely[0] if likely and len(table.columns) > 1 else None
        if source in _SAMPLES:
            target = datasets.SAMPLES[_SAMPLES[source]][1]
            likely = list(dict.fromkeys([target, *likely] if target else likely))
        self._source, self._table, self._likely, self._model = source, table, likely, ""
        self._aim(target)

    def _on_target(self, _: Any, position: str) -> None:
        self._aim(list(self._table.columns)[int(position)] if position else None)

    def _on_model(self, _: Any, name: str) -> None:
        self._model = name

    def _on_variable(self, _: Any, name: str) -> None:
        self._variable = name.strip()

    def _on_upload(self, _: Any, sent: dict[str, Any]) -> None:
        name = PureWindowsPath(sent["name"]).name
        source = quoted(name, always=True)
        if "data" not in sent:
            raise ValueError(
                f"{source} is {sent['size'] / 1e6:,.1f} MB, and the limit for an upload is "
                f"{MOST_UPLOAD_BYTES / 1e6:g} MB. Put it beside the notebook and run: %mlw {source}"
            )
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            path.write_bytes(base64.b64decode(sent["data"].partition(",")[2]))
            self._upload = source, replace(load(path), path=Path(name))
        self._on_table(None, source)

    def _on_open(self, *_: Any) -> None:
        name, old = variable_name(self._variable), self._explorer
        taken = name in self._namespace and (old is None or self._namespace[name] is not old)
        if taken and name != self._out:
            raise ValueError(
                f"The variable {name} is in use. Keep the explorer under another name, such as "
                f"{self._free_name()}."
            )
        data = self._data(self._source)
        explorer = explore(data, self._target, model=self._model)
        explorer._session.source = (
            literal(str(data.path)) if isinstance(data, File) else self._source
        )
        self._explorer = self._namespace[name] = explorer
        explorer._snapshot = self._snapshot
        self._below(explorer)
        if old is not None:
            old.close()

    def _on_copy(self, *_: Any) -> Reply:
        return Reply(self._line())

    def _data(self, source: str) -> Any:
        if source in _SAMPLES:
            return datasets.SAMPLES[_SAMPLES[source]][0]()
        if self._upload and source == self._upload[0]:
            return self._upload[1]
        if source not in (tables := user_tables()):
            raise ValueError(f"{source} is no longer a DataFrame. Choose another table.")
        return tables[source]

    def _aim(self, target: Hashable | None) -> None:
        self._target = target
        self._tasks = possible_tasks(replace(self._table, target=target))
        if self._model not in NAMES[self._tasks[0]]:
            self._model = USUAL[self._tasks[0]]

    def _free_name(self) -> str:
        names = (f"w{number}" if number > 1 else "w" for number in itertools.count(1))
        return next(name for name in names if name not in self._namespace)

    def _line(self) -> str:
        target = None if self._target is None else str(self._target)
        return written(Command(self._source, target, self._model, out=self._variable))

    def _markup(self) -> Html:
        uploaded = self._upload is not None and self._source == self._upload[0]
        caption = "With the file beside the notebook, this" if uploaded else "This"
        return form(
            [
                self._tables_menu(),
                _targets_menu(self._table, self._likely, self._target),
                self._models_menu(),
            ],
            self._variable,
            self._line(),
            f"{caption} line opens it again:",
            self._error,
            MOST_UPLOAD_BYTES,
        )

    def _tables_menu(self) -> Menu:
        groups = {
            "In this notebook": {name: name for name in user_tables()},
            "Uploaded": {self._upload[0]: self._upload[1].path.name} if self._upload else {},
            "Samples": {source: name.replace("_", " ") for source, name in _SAMPLES.items()},
        }
        rows, columns = self._table.data.shape
        return Menu(groups, self._source, f"{counted(rows, 'row')} · {counted(columns, 'column')}")

    def _models_menu(self) -> Menu:
        groups: dict[str, dict[str, str]] = {}
        for task in self._tasks:  # a name that serves both tasks gets the likelier
            new = [n for n in NAMES[task] if not any(n in group for group in groups.values())]
            groups[_PURPOSE[task]] = {name: _title(name, task) for name in new}
        task = next(task for task in self._tasks if self._model in NAMES[task])
        return Menu(groups, self._model, task)


def _targets_menu(table: Table, likely: list[Hashable], target: Hashable | None) -> Menu:
    keys = {name: str(position) for position, name in enumerate(table.columns)}
    groups = {
        "Likely targets": {keys[name]: column_name(name) for name in likely},
        "No target": {"": "nothing: find clusters"},
        "Other columns": {key: column_name(n) for n, key in keys.items() if n not in likely},
    }
    if target is None:
        return Menu(groups, "", "groups similar rows")
    column = table.columns[target]
    classes = column.kind == "category"
    hint = counted(column.distinct, "class", "classes") if classes else f"a {column.kind} column"
    return Menu(groups, keys[target], hint)


@cache
def _title(name: str, task: Task) -> str:
    return algorithm_of(*explorer_for(name, task)).title
