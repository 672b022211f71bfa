"""What has been chosen in the launcher, and its actions."""

import base64
import itertools
import tempfile
from collections.abc import Hashable
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import mlwidgets
from mlwidgets import datasets
from mlwidgets.analysis.launcher.command import Command, quoted, variable_name, written
from mlwidgets.analysis.launcher.target_guess import likely_targets
from mlwidgets.analysis.target import possible_tasks
from mlwidgets.data.code import literal
from mlwidgets.data.files.reader import File, load
from mlwidgets.data.table import Table, intake
from mlwidgets.models.catalogue import OFFERED, USUAL
from mlwidgets.models.problem import Task
from mlwidgets.runtime.scheduler import BaseState
from mlwidgets.views.toolkit.inputs import picked
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.explorers.explore import explored
from mlwidgets.widgets.notebook.origin import Expression, Origin
from mlwidgets.widgets.notebook.variables import user_tables
from mlwidgets.widgets.shell.actions import Reply, action

#: Base64 adds a third, and Jupyter drops the connection on a message above 10 MiB.
MOST_UPLOAD_BYTES = 7_000_000
#: The kernel does not know where an upload came from, and a file of its name may be another.
UPLOAD_FOLDER = "folder_of_your_upload"
SAMPLES = {f"mlw.datasets.{name}()": name for name in datasets.SAMPLES}
NO_TARGET = "(no target)"


@dataclass(frozen=True, eq=False, kw_only=True)
class Choices(BaseState):
    namespace: dict[str, Any]
    out: str | None
    variable: str
    tables: tuple[str, ...] = ()  #: The notebook's.
    source: str = ""  #: The table, as it would be typed after ``%mlw``.
    table: Any = None  #: A ``Table``, with its target.
    likely: tuple[Hashable, ...] = ()
    model: str = ""
    upload: File | None = None
    explorer: BaseExplorer | None = None

    @property
    def tasks(self) -> list[Task]:
        return possible_tasks(self.table)

    @property
    def upload_source(self) -> str | None:
        return quoted(self.upload.path.name, always=True) if self.upload else None

    @property
    def line(self) -> str:
        target = None if self.table.target is None else str(self.table.target)
        return written(Command(self.source, target, self.model, out=self.variable))

    def data(self, source: str) -> Any:
        if source in SAMPLES:
            return datasets.SAMPLES[SAMPLES[source]][0]()
        if source == self.upload_source:
            return self.upload
        if source not in (tables := user_tables()):
            raise ValueError(f"{source} is no longer a DataFrame. Choose another table.")
        return tables[source]

    def aimed(self, table: Table, target: Hashable | None) -> "Choices":
        state = replace(self, table=replace(table, target=target))
        task = state.tasks[0]
        return state if state.model in OFFERED[task] else replace(state, model=USUAL[task])


def free_name(namespace: dict[str, Any]) -> str:
    names = (f"w{number}" if number > 1 else "w" for number in itertools.count(1))
    return next(name for name in names if name not in namespace)


@action
def on_table(state: Choices, _: Any, source: str) -> Choices:
    table = intake(state.data(source))
    likely = likely_targets(table)
    target = likely[0] if likely and len(table.columns) > 1 else None
    if source in SAMPLES:
        target = datasets.SAMPLES[SAMPLES[source]][1]
        likely = list(dict.fromkeys([target, *likely] if target else likely))
    return replace(state, source=source, likely=tuple(likely), model="").aimed(table, target)


@action
def on_target(state: Choices, _: Any, name: str) -> Choices:
    return state.aimed(
        state.table, None if name == NO_TARGET else picked(name, state.table.columns)
    )


@action
def on_model(state: Choices, _: Any, name: str) -> Choices:
    return replace(state, model=name)


@action
def on_variable(state: Choices, _: Any, name: str) -> Choices:
    return replace(state, variable=name.strip())


@action
def on_upload(state: Choices, _: Any, sent: dict[str, Any]) -> Choices:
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
        file = replace(load(path), path=Path(UPLOAD_FOLDER, name))
    return on_table(replace(state, upload=file), None, source)


@action
def on_open(state: Choices, *_: Any) -> Choices:
    name, namespace = variable_name(state.variable), state.namespace
    if name != state.out and namespace.get(name, state.explorer) is not state.explorer:
        raise ValueError(
            f"The variable {name} is in use. Keep the explorer under another name, such as "
            f"{free_name(namespace)}."
        )
    data = state.data(state.source)
    text = literal(data.path.as_posix()) if isinstance(data, File) else state.source
    origin = Origin(Expression.of(text, {"mlw": mlwidgets, **user_tables()}))
    return replace(state, explorer=explored(data, state.table.target, origin, state.model))


@action
def on_copy(state: Choices, *_: Any) -> Reply:
    return Reply(state.line)
