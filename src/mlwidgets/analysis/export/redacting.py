"""Code for others to read: with none of the author's paths, and none of the table's rows."""

import ast
import io
import os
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
from mlwidgets.models.kmeans.clusterer import KMeansClustering, decode_centres


def shared_code(fit: Fit, source: Source) -> tuple[str, str]:
    """Return the call and the script. A table written out in the cell gets a plain name."""
    paths = set(map(str, fit.study.paths))
    plain = {
        name: getattr(Source(), name)
        for name in ("table", "labels", "test", "groups")
        if not _is_reference(getattr(source, name))
    }
    fit, source = _without_starting_rows(fit), replace(source, **plain, private=True)
    return _unplaced(call(fit, source), paths), _unplaced(script(fit, source), paths)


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
