"""Code and notes for others to read, with no path of the author and no cell of the table."""

import ast
import io
import os
import re
import tokenize
from dataclasses import replace
from pathlib import PurePath

import numpy as np

from mlwidgets.analysis import settings
from mlwidgets.analysis.export.call import call
from mlwidgets.analysis.export.script import script
from mlwidgets.analysis.export.source import Source
from mlwidgets.core.fit import Fit
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Note
from mlwidgets.models.kmeans.clusterer import KMeansClustering, decode_centres

WITHHELD = "[withheld]"
_QUOTED = re.compile(r"""(?<!\w)(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")
#: By kind of note, where it names numbers or rows of the table.
_NUMBERS = {
    "wild": r"(?<=decided by ).*(?=: the )|(?<= has ).*(?=, wildly)",
    "gaps": r"(?<= has ).*(?= in [\d,]+ rows?, counted)",
}


def shared_notes(fit: Fit, notes: list[Note]) -> list[Note]:
    """Return the notes without the cells that they quote. Those on the file are left out."""
    names = {*map(literal, fit.study.table.columns), *map(literal, fit.study.problem.classes)}
    repeats = re.compile("{0}(?:(?:, | and ){0})+".format(re.escape(WITHHELD)))

    def shared(note: Note) -> Note:
        text = _QUOTED.sub(lambda m: m[0] if m[0] in names else WITHHELD, note.text)
        if note.kind in _NUMBERS:
            text = re.sub(_NUMBERS[note.kind], WITHHELD, text)
        return replace(note, text=repeats.sub(WITHHELD, text))

    return [shared(note) for note in notes if note.kind != "file"]


def shared_code(fit: Fit, source: Source) -> tuple[str, str]:
    """Return the call and the script. A table written out in the cell gets a plain name."""
    paths = set(map(str, fit.study.paths))
    plain = {
        name: getattr(Source(), name)
        for name in ("table", "labels", "test", "groups")
        if not _is_reference(getattr(source, name))
    }
    fit, source = _without_starting_rows(fit), replace(source, **plain, private=True)
    program = _without_wild_values(fit, script(fit, source))
    return _unplaced(call(fit, source), paths), _unplaced(program, paths)


def _without_wild_values(fit: Fit, code: str) -> str:
    """Blank wild values by round bounds, where the script would list them."""
    table, columns = fit.study.table, dict[tuple, list]()
    for name, values in table.wild_values(table.source, fit.study.features).items():
        columns.setdefault(tuple(values.dropna().unique()), []).append(name)
    for values, names in columns.items():
        low, high = float(table.data[names].min().min()), float(table.data[names].max().max())
        step = 10 ** np.floor(np.log10(high - low or 1))
        ends = np.floor(low / step - 1) * step, np.ceil(high / step + 1) * step
        bounded = r"\1.where(lambda x: x.between({:.12g}, {:.12g}))".format(*ends)
        listed = ", ".join(
            rf"{re.escape(repr(float(v)).removesuffix('.0'))}(?:\.0)?" for v in values
        )
        code = re.sub(rf"without\((.*), \({listed},?\)\)", bounded, code)
    return code


def _without_starting_rows(fit: Fit) -> Fit:
    """Replace given centres, which are mostly rows of the table, by those that they end at."""
    if not isinstance(fit.algorithm, KMeansClustering) or isinstance(fit.values["init"], str):
        return fit
    centres = fit.trained.estimator.cluster_centers_
    numbers = decode_centres(fit.study.problem, fit.trained.pipeline[:-1], centres)
    return settings.changed(fit, {"init": np.hstack([numbers, centres[:, numbers.shape[1] :]])})


def _is_reference(expression: str) -> bool:
    """Return whether it only names things, as ``sales[["a", "b"]]`` and ``"sales.csv"`` do."""
    tree = ast.parse(expression, mode="eval").body
    keys = {
        id(node)
        for each in ast.walk(tree)
        if isinstance(each, ast.Subscript)
        for node in ast.walk(each.slice)
    }
    constants = (node for node in ast.walk(tree) if isinstance(node, ast.Constant))
    return all(node is tree or id(node) in keys for node in constants)


def _unplaced(code: str, paths: set[str]) -> str:
    """Cut each path down to the name of its file."""
    for token in tokenize.generate_tokens(io.StringIO(code).readline):
        if token.type == tokenize.STRING and token.string[0] in "'\"":
            text = ast.literal_eval(token.string)
            name = PurePath(text).name
            if name and (text in paths or os.path.exists(os.path.expanduser(text))):
                code = code.replace(token.string, literal(name))
    return code
