"""The report: words first, then the live explorer, then a folded appendix."""

from typing import Any

from mlwidgets.analysis.diagnostics.notes import notes
from mlwidgets.analysis.export.redacting import shared_code, shared_notes
from mlwidgets.analysis.scores import score_table
from mlwidgets.analysis.settings import public_name
from mlwidgets.views.backends.static import STYLE
from mlwidgets.views.drawers import notes_drawer, table
from mlwidgets.views.report.live import live_explorer
from mlwidgets.views.report.summary import summary
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, join, tag

#: The browser itself then holds the file to fetching nothing.
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"


def report(state: State) -> str:
    """Write a whole HTML file."""
    state, best = state.looking(private=True), state.look.best
    if not best and (name := state.fit.auto_param):
        state = state.set(**{public_name(name): state.fit.fixed[name]})
    fit, lesson = state.fit, state.controls is not None or not best
    shown = shared_notes(fit, notes(fit)) if best else []
    page, explorer = live_explorer(state)
    scores = score_table(fit).dropna(axis=1, how="all").rename_axis("metric")
    body = join(
        not lesson and summary(fit, shown),
        explorer,
        _folded("All scores", table(scores)),
        best and _folded("Notes", notes_drawer(shown)),
        _folded("Code", (tag("pre.code", code) for code in shared_code(fit, state.source))),
    )
    head = join(
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=POLICY),
        tag("meta", name="viewport", content="width=device-width"),
        tag("link", rel="icon", href="data:,"),
        tag("title", page.header.title),
        tag("style", Html(STYLE)),
    )
    content = tag("body", tag("main", body, **{"class": "mlw mlw-report"}))
    return f"<!doctype html>{tag('html', tag('head', head), content, lang='en')}"


def _folded(heading: str, *body: Any) -> Html:
    return tag("details.part.appendix", tag("summary", heading), body)
