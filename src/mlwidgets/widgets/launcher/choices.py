"""What has been chosen in the launcher, and its actions."""

import itertools
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import mlwidgets
from mlwidgets import datasets
from mlwidgets.analysis.launcher.command import Command, quoted, variable_name, written
from mlwidgets.analysis.launcher.target_guess import likely_targets
from mlwidgets.core.target import possible_tasks
from mlwidgets.data.code import literal
from mlwidgets.data.files.reader import File
from mlwidgets.data.table import Table, intake
from mlwidgets.models.catalogue import OFFERED
from mlwidgets.runtime.scheduler import BaseState
from mlwidgets.tasks import Task
from mlwidgets.views.toolkit.inputs import picked, uploaded
from mlwidgets.widgets.explorers.base import BaseExplorer
from mlwidgets.widgets.explorers.explore import explored
from mlwidgets.widgets.launcher.upload import Upload
from mlwidgets.widgets.notebook.origin import Expression, Origin
from mlwidgets.widgets.notebook.variables import user_tables
from mlwidgets.widgets.shell.actions import Reply, action

SAMPLES = {f"mlw.datasets.{name}()": name for name in datasets.SAMPLES}
NO_TARGET = "(no target)"
AUTOMATIC = "(automatic)"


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
    upload: Upload | None = None
    explorer: BaseExplorer | None = None

    @property
    def tasks(self) -> list[Task]:
        return possible_tasks(self.table)

    @property
    def upload_source(self) -> str | None:
        return self.upload.source if self.upload and self.upload.file else None

    @property
    def line(self) -> str:
        target = None if self.table.target is None else str(self.table.target)
        source = self.source
        if self.upload and source == self.upload_source and self.upload.overrides:
            source = self.upload.expression(literal(self.upload.name))
        return written(Command(source, target, self.model, out=self.variable))

    def data(self, source: str) -> Any:
        if source in SAMPLES:
            return datasets.SAMPLES[SAMPLES[source]][0]()
        if self.upload and source == self.upload_source:
            return self.upload.file
        if source not in (tables := user_tables()):
            raise ValueError(f"{source} is no longer a DataFrame. Choose another table.")
        return tables[source]

    def aimed(self, table: Table, target: Hashable | None) -> "Choices":
        state = replace(self, table=table.aimed(target))
        task = state.tasks[0]
        return state if state.model in OFFERED[task] else replace(state, model=task.default_model)


def free_name(namespace: dict[str, Any]) -> str:
    names = (f"w{number}" if number > 1 else "w" for number in itertools.count(1))
    return next(name for name in names if name not in namespace)


@action
def on_table(state: Choices, _: Any, source: str) -> Choices:
    table = intake(state.data(source))
    if state.upload and not state.upload.file:  # The user has given it up.
        state = replace(state, upload=None)
    likely = likely_targets(table)
    target = likely[0] if likely and len(table.columns) > 1 else None
    if source in SAMPLES:
        target = datasets.SAMPLES[SAMPLES[source]][1]
        likely = list(dict.fromkeys([target, *likely] if target else likely))
    return replace(state, source=source, likely=tuple(likely), model="").aimed(table, target)


@action
def on_target(state: Choices, _: Any, name: str) -> Choices:
    target = None if name == NO_TARGET else picked(name, state.table.columns)
    return state.aimed(state.table, target)


@action
def on_model(state: Choices, _: Any, name: str) -> Choices:
    return replace(state, model=name)


@action
def on_variable(state: Choices, _: Any, name: str) -> Choices:
    return replace(state, variable=name.strip())


@action
def on_upload(state: Choices, _: Any, sent: dict[str, Any]) -> Choices:
    instead = f"Put it beside the notebook and run: %mlw {quoted(sent['name'], always=True)}"
    return _uploaded(state, Upload(*uploaded(sent, instead)).read({}))


@action
def on_reading(state: Choices, keyword: str, text: str) -> Choices:
    if state.upload is None:
        return state
    options = state.upload.options
    overrides = {name: value for name, value in state.upload.overrides.items() if name != keyword}
    if text != AUTOMATIC:
        overrides[keyword] = picked(text, options[picked(keyword, options)])
    changed = _uploaded(state, state.upload.read(overrides))
    if state.source == changed.source and state.table.target in changed.table.columns:
        return replace(changed, model=state.model).aimed(changed.table, state.table.target)
    return changed


def _uploaded(state: Choices, upload: Upload) -> Choices:
    """Take an upload. One that cannot be read is kept, so that the user can say how."""
    was_chosen, state = state.source == state.upload_source, replace(state, upload=upload)
    if upload.file:
        return on_table(state, None, upload.source)
    if was_chosen:
        state = on_table(state, None, next(iter(SAMPLES)))
    return replace(state, upload=upload)


@action
def on_open(state: Choices, *_: Any) -> Choices:
    name, namespace = variable_name(state.variable), state.namespace
    if name != state.out and namespace.get(name, state.explorer) is not state.explorer:
        raise ValueError(
            f"The variable {name} is in use. Keep the explorer under another name, such as "
            f"{free_name(namespace)}."
        )
    data = state.data(state.source)
    text = state.source
    if state.upload and isinstance(data, File):
        text = state.upload.expression(literal(data.path.as_posix()))
    origin = Origin(Expression.of(text, {"mlw": mlwidgets, **user_tables()}))
    return replace(state, explorer=explored(data, state.table.target, origin, state.model))


@action
def on_copy(state: Choices, *_: Any) -> Reply:
    return Reply(state.line)
