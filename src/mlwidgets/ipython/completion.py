"""Tab completion for the magics."""

import re
from collections.abc import Iterable
from typing import Any

from IPython.core import completer

from mlwidgets.analysis.launcher.command import OPTIONS, groups, quoted, span, words

_MAGIC = re.compile(r"\s*(?:\w+\s*=\s*)?%(mlw|mlw_code)\s(.*)")


def complete(context: "completer.CompletionContext") -> "completer.SimpleMatcherResult":
    """Return the completions at the cursor. With none, as in a path, IPython offers its own."""
    if not (match := _MAGIC.fullmatch(context.text_until_cursor)):
        return {"completions": []}
    magic, line = match.groups()
    last = next((w for w in words(line) if w.start + len(w.text) == len(line)), None)
    typing = last.text if last else ""
    if last and last.key in OPTIONS and last.attached:
        typing = last.attached.text
    before = line[: len(line) - len(typing)]
    kind, names = ("variable", _explorers()) if magic == "mlw_code" else _offers(before, typing)
    opened = typing[:1] in ("'", '"')
    if opened and kind != "column":
        return {"completions": []}
    start = typing[1:] if opened else typing
    texts = [str(name) for name in names if str(name).startswith(start)]
    if opened:  # Editors type the closing quote with the opening one.
        closed = context.line_with_cursor[context.cursor_position :].startswith(typing[0])
        texts = [typing[0] + text + typing[0] * (not closed) for text in texts]
    elif kind == "column":
        texts = [quoted(text) for text in texts]
    return {
        "completions": [completer.SimpleCompletion(text, type=kind) for text in texts],
        "matched_fragment": typing,
        "suppress": True,
        "ordered": True,
    }


#: IPython 7, which Colab has, gives a matcher only the word and not the line.
MATCHERS = (
    [completer.context_matcher(priority=100, identifier="mlwidgets")(complete)]
    if hasattr(completer, "context_matcher")
    else []
)


def _offers(before: str, typing: str) -> tuple[str, Iterable[Any]]:
    """Return the kind of word that comes after ``before``, and the choices."""
    from mlwidgets.widgets.notebook.variables import is_frame, user_tables, user_variables

    given = groups(before.removesuffix("="))
    key, run = given[-1]
    if not typing.startswith("-"):
        if not key and not run:
            return "variable", user_tables()
        if key == "--model" and not run:
            from mlwidgets.models.catalogue import ALL_NAMES

            return "model", ALL_NAMES
        if key == "--features" or (key == "--target" and not run):
            # Only a leading variable is looked up: pressing Tab must not run the user's code.
            variable = re.match(r"\w*", span(before, given[0][1]))
            table: Any = user_variables().get(variable.group() if variable else "")
            columns = table.columns if is_frame(table) else []
            used = {w.text for k, named in given if k in ("--target", "--features") for w in named}
            return "column", [name for name in columns if quoted(name) not in used]
        if not run:
            return "variable", []
    return "option", [option for option in OPTIONS if option not in dict(given)]


def _explorers() -> list[str]:
    from mlwidgets.widgets.notebook.variables import user_variables

    return [name for name, value in user_variables().items() if hasattr(type(value), "to_code")]
