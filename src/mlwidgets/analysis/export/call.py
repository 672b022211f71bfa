"""The call that opens an explorer with a fit's settings."""

from os import PathLike, fspath
from typing import Any

import numpy as np

from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.export.source import Source, names_in
from mlwidgets.analysis.settings import given_values
from mlwidgets.core.fit import Fit
from mlwidgets.core.printing import Printer
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.core.splitting.splitter import mask_source
from mlwidgets.data.code import code, literal
from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.auto.average import Average
from mlwidgets.models.auto.stand_in import AUTO, StandIn
from mlwidgets.models.auto.stored import stored
from mlwidgets.models.catalogue import BUILT_IN, is_named
from mlwidgets.models.scorer import ScorerName, scorer_code

_CLASSES = {
    BUILT_IN["knn"]: "KNNExplorer",
    BUILT_IN["least_squares"]: "LeastSquaresExplorer",
    BUILT_IN["ridge"]: "RidgeExplorer",
    BUILT_IN["svr"]: "SVRExplorer",
    BUILT_IN["kmeans"]: "KMeansExplorer",
}


def call(fit: Fit, source: Source, *, imports: bool = False, names: bool = True) -> str:
    """Write the given values as a call. Without ``names`` it waits for no clustering."""
    printer, table, algorithm = Printer(), fit.study.table, fit.algorithm
    arguments, settings = [source.table], given_values(fit)
    del settings["model"]
    if names and (named := cluster_names(fit)):
        settings["names"] = named
    if table.target is not None:
        apart = table.target_is_apart
        arguments.append(f"target={source.labels if apart else literal(table.target)}")
    sample = fit.study.findings.table.source.sample
    if sample and (argument := sample.argument(settings.get("groups"))):
        arguments.append(f"sample={literal(argument)}")
    opener = _CLASSES.get(algorithm, "Explorer")
    if _search_gives(fit):
        opener, settings = "explore", {"model": AUTO} | settings
    elif isinstance(algorithm, Average):
        winner = {"task": str(algorithm.task), **(stored(algorithm) or {})}
        opener, settings = "explore", {"model": winner} | settings
    elif isinstance(algorithm, EstimatorAlgorithm):
        settings = algorithm.arguments | settings
    elif algorithm not in _CLASSES and is_named(algorithm):
        opener, settings = "explore", {"model": algorithm.name} | settings
    elif algorithm not in _CLASSES:
        settings = {"estimator": algorithm} | settings
    for name, value in settings.items():
        text = _rows_source(name, value, source)
        if isinstance(value, ScorerName):
            text = (scorer := scorer_code(value)).lines[0]
            printer.imports |= scorer.imports
        arguments.append(f"{name}={text or printer.source(value, lead=len(name))}")
    line = f"mlw.{opener}({', '.join(arguments)})"
    if not imports:
        return line
    lines = str(code(line, imports=tuple(printer.imports))).rstrip().split("\n")
    own = dict.fromkeys(["import mlwidgets as mlw", *source.imports])
    remarks = source.remarks(names_in(line))
    return "\n".join([*remarks, *(each for each in own if each not in lines), *lines])


def _search_gives(fit: Fit) -> bool:
    if isinstance(fit.algorithm, Average):
        return fit.algorithm.found_on is fit.study.key and not fit.given
    return isinstance(fit.algorithm, StandIn)


def _rows_source(name: str, value: Any, source: Source) -> str | None:
    """Write one of the settings that can hold something for every row."""
    value = value.given if isinstance(value, SecondTable) else value
    if name in ("groups", "sample_weight") and isinstance(value, np.ndarray):
        return source.groups if name == "groups" else source.weights
    if name != "test" or isinstance(value, int | float):
        return None
    if isinstance(value, str | PathLike):
        return literal(fspath(value))
    return mask_source(value) if len(value.shape) == 1 else source.test
