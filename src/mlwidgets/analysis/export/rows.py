"""The lines of a script that choose and split the rows."""

import numpy as np
from sklearn.pipeline import Pipeline

from mlwidgets.core.printing import Printer
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.core.splitting.splitter import runs
from mlwidgets.core.splitting.strategy import identifying_columns
from mlwidgets.core.study import Study
from mlwidgets.core.weights import with_wild_values
from mlwidgets.data.code import Code, code, literal
from mlwidgets.data.table import MOST_EMBEDDED_LABELS
from mlwidgets.models.fitting import fit_pipeline, has_inner_folds


def rows_code(study: Study, private: bool = False) -> Code:
    table, options = with_wild_values(study.table, study.row_columns), study.options
    supervised = study.task.supervised
    target = literal(table.target)
    columns = [*study.features, *study.row_columns, *([table.target] if supervised else [])]
    identifying = identifying_columns(table, options.features) if options.drop_duplicates else []
    lines = []
    if study.split.duplicates:
        lines.append(f"repeated = data[{literal(identifying)}].duplicated().to_numpy()")
        lines.append("data = data[~repeated]")
    if not study.target.known.all():
        lines.append(f"data = data[data[{target}].notna()]  # rows with no target cannot be used")

    lines += ["", f"X = data[{Printer().source(list(study.features), lead=9)}]"]
    if supervised:
        classes = study.problem.classes
        wanted = classes.dtype if len(classes) else np.dtype(float)
        dtype = table.data[table.target].dtype
        plain = dtype == wanted or table.is_text(table.target)
        plain |= not len(classes) and isinstance(dtype, np.dtype)
        lines.append(f"y = data[{target}]" + ("" if plain else f'.astype("{wanted.name}")'))
    lines += _moved_lines(study) + _weight_lines(study, private)
    if study.exposure is not None:
        lines.append(f"exposure = data[{literal(study.exposure)}].to_numpy(dtype=float)")
    needed = dict.fromkeys(columns + identifying + study.split.strategy.columns(table))
    if isinstance(options.test, SecondTable):
        return options.test.code(study.findings.table) + table.code("data", needed) + code(*lines)
    return table.code("TABLE", needed, "LABELS", embed=not private) + code(*lines)


def _moved_lines(study: Study) -> list[str]:
    """Return the edits of ``X`` and ``y``. Rows are split by ``data``, which stays as it was."""
    lines, kinds = [], {}
    for row, cells in study.options.moved.items():
        for place in np.flatnonzero(study.split.usable == row):
            for name, value in cells.items():
                if name in study.features:
                    kinds[name], column = "float64", f"X.columns.get_loc({literal(name)})"
                    lines.append(f"X.iloc[{place}, {column}] = {literal(value)}")
                elif name == study.table.target and study.task.has_amounts:
                    lines.append(f"y.iloc[{place}] = {literal(value)}")
    casts = [f"X = X.astype({literal(kinds)})"] * bool(kinds)
    casts += ["y = y.astype(float).copy()"] * any(line.startswith("y") for line in lines)
    return ["", "# What-if: values moved by hand.", *casts, *lines] if lines else []


def _weight_lines(study: Study, private: bool) -> list[str]:
    """Return the lines that leave ``weights``, if any are in force."""
    if (weights := study.problem.rows.weight) is None:
        return []
    if (name := study.weight_column) is not None:
        return [f"weights = data[{literal(name)}].to_numpy(dtype=float)"]
    if len(study.split.usable) <= MOST_EMBEDDED_LABELS and not private:
        return [f"weights = {literal(weights[study.split.usable])}"]
    unused = np.setdiff1d(np.arange(len(weights)), study.split.usable)
    given = "np.asarray(WEIGHTS, dtype=float)"
    given = f"np.delete({given}, {runs(unused)})" if len(unused) else given
    return [f"weights = {given}  # one for each row of the table"]


def excluded_places(study: Study) -> np.ndarray:
    """Return the positions within ``X`` of the rows that were excluded by hand."""
    return np.flatnonzero(np.isin(study.split.usable, study.options.excluded))


def fit_call(study: Study, pipeline: Pipeline, rows: str) -> Code:
    """Return the lines that fit ``model`` to the rows at a subscript, such as ``[train]``."""
    known, script, by_row = study.problem.rows, Code(), []
    if has_inner_folds(pipeline) and (known.group is not None or known.time is not None):
        if not _splits_by_share(study):
            script += study.split.strategy.code(study.table, study.split.usable)
        if known.group is None and not study.split.strategy.time:
            script += code("times = np.arange(len(X))")
        by_row.append(f"times=times{rows}" if known.group is None else f"groups=groups{rows}")
    factors = ["weights"] * (known.weight is not None) + ["exposure"] * (known.exposure is not None)
    if factors:
        by_row.append(f"sample_weight={' * '.join(name + rows for name in factors)}")
    if not by_row:
        return code(f"model.fit(X{rows}, y{rows})")
    y = f"y{rows}" if study.task.supervised else "None"
    y += f" / exposure{rows}" * (known.exposure is not None)
    call = f"fit_pipeline(model, X{rows}, {y}, {', '.join(by_row)})"
    return script + Code((call,), helpers=(fit_pipeline,))


def _splits_by_share(study: Study) -> bool:
    return bool(study.split.held_out_code) and isinstance(study.split.test_option, float)


def split_code(study: Study) -> Code:
    held_out, excluded = study.split.held_out_code, excluded_places(study)
    if held_out is None and not len(excluded):
        return Code()
    script = code("", "rows = np.arange(len(X))")
    if held_out:
        if _splits_by_share(study):
            script += study.split.strategy.code(study.table, study.split.usable)
        script += held_out
    if len(excluded):
        script += code(
            "# What-if: rows excluded by hand.",
            f"kept = ~np.isin(rows, {runs(excluded)})",
            "train, test = train & kept, test & kept" if held_out else "train = kept",
        )
    return script
