"""The launcher's choices as its form."""

from mlwidgets.data.code import literal
from mlwidgets.data.naming import column_name, counted
from mlwidgets.models.catalogue import OFFERED, algorithm_for
from mlwidgets.views.launcher.form import Menu, form, reading_form
from mlwidgets.views.toolkit.html import Html
from mlwidgets.widgets.launcher import choices
from mlwidgets.widgets.launcher.choices import Choices
from mlwidgets.widgets.shell.screen import CardScreen


class LauncherScreen(CardScreen):
    name = "launcher"

    def markup(self) -> Html:
        state: Choices = self.state
        uploaded = state.source == state.upload_source
        caption = "With the file beside the notebook, this" if uploaded else "This"
        return form(
            [_tables(state), _targets(state), _models(state)],
            state.variable,
            state.line,
            f"{caption} line opens it again:",
            state.error or (state.upload.problem if state.upload else ""),
            _reading(state),
        )


def _reading(state: Choices) -> Html | None:
    upload = state.upload
    if not upload or not upload.options or (upload.file and state.source != upload.source):
        return None
    menus = {}
    for keyword, options in upload.options.items():
        used = None if keyword in upload.overrides else upload.found(keyword)
        guess = "" if used is None else f"auto: {options.get(used) or literal(used)}"
        chosen = upload.overrides.get(keyword, choices.AUTOMATIC)
        menus[keyword] = Menu({choices.AUTOMATIC: guess or "auto", **options}, chosen)
    return reading_form(upload.name, menus, unfolded=not upload.file)


def _tables(state: Choices) -> Menu:
    upload = state.upload
    groups = {
        "In this notebook": {name: name for name in state.tables},
        "Uploaded": {upload.source: upload.name} if upload and upload.file else {},
        "Samples": {source: name.replace("_", " ") for source, name in choices.SAMPLES.items()},
    }
    rows, columns = state.table.data.shape
    return Menu(groups, state.source, f"{counted(rows, 'row')} · {counted(columns, 'column')}")


def _targets(state: Choices) -> Menu:
    table, likely = state.table, state.likely
    groups = {
        "Likely targets": {name: column_name(name) for name in likely},
        "No target": {choices.NO_TARGET: "nothing: find clusters"},
        "Other columns": {name: column_name(name) for name in table.columns if name not in likely},
    }
    if table.target is None:
        return Menu(groups, choices.NO_TARGET, "groups similar rows")
    column = table.columns[table.target]
    classes = column.kind == "category"
    hint = counted(column.distinct, "class", "classes") if classes else f"a {column.kind} column"
    return Menu(groups, table.target, hint)


def _models(state: Choices) -> Menu:
    groups: dict[str, dict[str, str]] = {}
    for task in state.tasks:  # a name that serves both tasks gets the likelier
        new = [n for n in OFFERED[task] if not any(n in group for group in groups.values())]
        groups[task.heading] = {name: algorithm_for(name, task).title for name in new}
    return Menu(groups, state.model, next(t for t in state.tasks if state.model in OFFERED[t]))
