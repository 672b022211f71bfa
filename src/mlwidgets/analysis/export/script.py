"""The scikit-learn script that rebuilds a fit."""

import numpy as np

from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.export.printing import Printer
from mlwidgets.analysis.export.source import Source
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.splitting.split import identifying_columns
from mlwidgets.analysis.splitting.splitter import runs
from mlwidgets.analysis.study import Study
from mlwidgets.data.code import Code, code, literal


def script(fit: Fit, source: Source) -> str:
    printer = Printer()
    model = printer.source(fit.recipe.pipeline(fit.study.problem), lead=len("model = "))
    built = code("", f"model = {model}", imports=tuple(printer.imports))
    return source.filled(str(_rows(fit.study) + _split(fit.study) + built + _fitting(fit)))


def _rows(study: Study) -> Code:
    table, options = study.table, study.options
    supervised = study.task != "clustering"
    target = literal(table.target)
    columns = [*study.features, *([table.target] if supervised else [])]
    identifying = identifying_columns(table, options.features) if options.drop_duplicates else []
    lines = []
    if edits := [
        (row, name, value)
        for row, cells in options.moved.items()
        for name, value in cells.items()
        if name in study.features
        or (name == table.target and study.task == "regression" and study.target.known[row])
    ]:
        kinds = literal(dict.fromkeys((name for _, name, _ in edits), "float64"))
        lines += ["", "# What-if: values moved by hand.", f"data = data.astype({kinds})"]
        lines += [
            f"data.iloc[{row}, data.columns.get_loc({literal(name)})] = {literal(value)}"
            for row, name, value in edits
        ]
    if study.split.duplicates:
        lines.insert(0, f"repeated = data[{literal(identifying)}].duplicated().to_numpy()")
        lines.append("data = data[~repeated]")
    if not study.target.known.all():
        lines.append(f"data = data[data[{target}].notna()]  # rows with no target cannot be used")

    lines += ["", f"X = data[{Printer().source(list(study.features), lead=9)}]"]
    if supervised:
        classes = study.problem.classes
        kind = classes.dtype if len(classes) else np.dtype(float)
        held = table.data[table.target].dtype
        plain = held == kind or held == "str" or (not len(classes) and isinstance(held, np.dtype))
        lines.append(f"y = data[{target}]" + ("" if plain else f'.astype("{kind.name}")'))
    return table.code("TABLE", dict.fromkeys(columns + identifying), "LABELS") + code(*lines)


def _excluded(study: Study) -> np.ndarray:
    """Positions within ``X`` of the rows that were excluded by hand."""
    return np.flatnonzero(np.isin(study.split.usable, study.options.excluded))


def _split(study: Study) -> Code:
    held_out, excluded = study.split.held_out_code, _excluded(study)
    if held_out is None and not len(excluded):
        return Code()
    script = code("", "rows = np.arange(len(X))")
    if held_out:
        script += held_out + code("test = np.isin(rows, held_out)", "train = ~test")
    if len(excluded):
        script += code(
            "# What-if: rows excluded by hand.",
            f"kept = ~np.isin(rows, {runs(excluded)})",
            "train, test = train & kept, test & kept" if held_out else "train = kept",
        )
    return script


def _fitting(fit: Fit) -> Code:
    study = fit.study
    rows = "[train]" if study.split.held_out_code or len(_excluded(study)) else ""
    if study.task == "clustering":
        can_predict = hasattr(fit.recipe.pipeline(study.problem), "predict")
        lines = [f"labels = pd.Series(model.fit_predict(X{rows}), index=X{rows}.index)"]
        if rows and can_predict:
            lines = ["model.fit(X[train])", "labels = pd.Series(model.predict(X), index=X.index)"]
        if names := cluster_names(fit):
            lines.append(f"names = {literal(names)}")
            lines.append("clusters = labels.map(lambda number: names.get(number, str(number)))")
        return code(*lines)
    lines = [f"model.fit(X{rows}, y{rows})"]
    if not len(study.problem.test):
        return code(*lines)
    metric = "accuracy" if study.task == "classification" else "R²"
    most = fit.algorithm.scored_rows(study.problem)
    if most is not None and most < len(study.problem.test):
        seed = study.problem.random_state
        lines += [
            "# Scoring every test row would take minutes, so score a sample of them.",
            f"sample = np.random.default_rng({seed}).choice(test.sum(), {most}, replace=False)",
            "test = np.isin(rows, rows[test][sample])",
        ]
    scorer = "accuracy_score" if study.task == "classification" else "r2_score"
    lines.append(f"test_score = {scorer}(y[test], model.predict(X[test]))")
    lines.append(f'print(f"Test {metric}: {{test_score:.3f}}")')
    return code(*lines, imports=(f"sklearn.metrics.{scorer}",))
