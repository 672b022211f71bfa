"""The scikit-learn script that rebuilds a fit."""

import re
from dataclasses import replace

from sklearn.pipeline import Pipeline

from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.export.rows import excluded_places, fit_call, rows_code, split_code
from mlwidgets.analysis.export.source import Source
from mlwidgets.analysis.forecasting.script import script_code
from mlwidgets.core.fit import Fit
from mlwidgets.core.printing import Printer
from mlwidgets.core.study import Study
from mlwidgets.data.code import Code, code, literal
from mlwidgets.models.metric import Metric


def script(fit: Fit, source: Source) -> str:
    if fit.study.task.forecasts:
        return source.filled(str(script_code(fit, source.private)))
    pipeline = fit.recipe.pipeline(fit.study.problem)
    whole = rows_code(fit.study, source.private) + split_code(fit.study) + code("")
    whole += _model_code(pipeline) + _fit_code(fit, pipeline)
    if fit.is_refitted:
        whole += _refit_code(fit, pipeline)
    if hasattr(pipeline, "predict"):
        whole += _predict_code(fit.study)
    return source.filled(str(whole))


def _model_code(pipeline: Pipeline) -> Code:
    printer = Printer()
    model = printer.source(pipeline, lead=len("model = "))
    return Code((f"model = {model}",), frozenset(printer.imports), tuple(printer.helpers))


def _refit_code(fit: Fit, tested: Pipeline) -> Code:
    study, final = fit.study, fit.recipe.pipeline(fit.study.final)
    script = code("", "# Now that it is tested, fit it again on all rows.")
    if (built := _model_code(final)) != _model_code(tested):
        script += built
    call = fit_call(study, final, "[kept]" if len(excluded_places(study)) else "")
    return script + replace(call, lines=call.lines[-1:])


def _predict_code(study: Study) -> Code:
    asked = study.inputs, study.findings.table.source
    cleaning = study.table.naming_code(*asked) + study.table.new_rows_code(*asked)
    name, predicted = study.task.output, "model.predict(data[X.columns])"
    if study.exposure is not None:
        predicted += f" * data[{literal(study.exposure)}].to_numpy(dtype=float)"
    body = (
        '"""Clean raw rows, read as the table was, and predict them."""',
        "data = pd.DataFrame(rows).copy()",
        *cleaning.lines,
        f'return pd.Series({predicted}, index=data.index, name="{name}")',
    )
    return replace(
        cleaning, lines=("", "", "def predict(rows):", *(f"    {line}" for line in body))
    )


def _fit_code(fit: Fit, pipeline: Pipeline) -> Code:
    study = fit.study
    rows = "[train]" if study.split.held_out_code or len(excluded_places(study)) else ""
    if not study.task.supervised:
        fitted = Code()
        lines = [f"labels = pd.Series(model.fit_predict(X{rows}), index=X{rows}.index)"]
        if rows and hasattr(pipeline, "predict"):
            lines = ["model.fit(X[train])", "labels = pd.Series(model.predict(X), index=X.index)"]
        if study.weights is not None:
            fitted = fit_call(study, pipeline, rows)
            lines = [f"labels = pd.Series(model[-1].labels_, index=X{rows}.index)"]
            if hasattr(pipeline, "predict"):
                lines = ["labels = pd.Series(model.predict(X), index=X.index)"]
        if names := cluster_names(fit):
            lines.append(f"names = {literal(names)}")
            lines.append("clusters = labels.map(lambda number: names.get(number, str(number)))")
        return fitted + code(*lines)
    fitted, lines = fit_call(study, pipeline, rows), []
    if not len(study.problem.test):
        return fitted
    most = fit.algorithm.scored_rows(study.problem)
    if most is not None and most < len(study.problem.test):
        seed = study.problem.random_state
        lines += [
            "# Scoring every test row would take minutes, so score a sample of them.",
            f"sample = np.random.default_rng({seed}).choice(test.sum(), {most}, replace=False)",
            "test = np.isin(rows, rows[test][sample])",
        ]
    problem, options = study.problem, study.options
    asked = options.metric or options.costs
    scored = {"test_score": problem.metric if asked else problem.metrics[0]}
    if problem.metric != scored["test_score"]:
        scored[f"test_{problem.metric.name}"] = problem.metric
    return sum((_score_code(fit, *item) for item in scored.items()), fitted + code(*lines))


def _score_code(fit: Fit, variable: str, metric: Metric) -> Code:
    if metric.scorer:
        weights = ", sample_weight=weights[test]" * (fit.study.weights is not None)
        value = f"{variable} = scorer(model, X[test], y[test]{weights})"
        built = f"scorer = {metric.scorer.lines[0]}"
        built += "  # Define your own scorer first." * (not metric.scorer.imports)
        shown = f'print(f"Test {metric.label}: {{{variable}:.3f}}")'
        return replace(metric.scorer, lines=(built, value, shown))
    many, lines = len(fit.study.problem.classes) > 2, []
    formula = metric.many_code if many and metric.many_code else metric.code
    output = f"model.{fit.scoring if metric.needs_scores else 'predict'}(X[test])"
    if fit.study.exposure is not None:
        output = f"({output} * exposure[test])"
    if metric.reads == "ranks" and many:
        lines += [
            "table = np.asarray(y[test])[:, None] == model.classes_",
            "present = table.any(axis=0)",
        ]
        output += "[:, present]"
    elif metric.reads == "ranks" and fit.scoring == "predict_proba":
        output += f"[:, {metric.positive}]"
    elif metric.reads == "ranks" and not metric.positive:
        output = f"-{output}"
    value = formula.format(
        y="y[test]",
        output=output,
        table="table[:, present]",
        positive=literal(fit.study.problem.pos_label),
    )
    if fit.study.weights is not None:
        value = re.sub(r"\)(?=$|\.ravel)", ", sample_weight=weights[test])", value, count=1)
    shown = "-" * metric.is_gain + variable
    lines += [f"{variable} = {value}", f'print(f"Test {metric.label}: {{{shown}:.3f}}")']
    return code(*lines, imports=(f"sklearn.metrics.{formula.partition('(')[0]}",))
