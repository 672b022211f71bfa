"""A forecast as a script, and as the ``predict.py`` of an export."""

from dataclasses import replace

from pandas.api.types import infer_dtype

from mlwidgets.analysis.forecasting.future import lacking
from mlwidgets.analysis.forecasting.results import back_tests, history
from mlwidgets.core.fit import Fit
from mlwidgets.core.printing import Printer
from mlwidgets.core.splitting.keys import key_source
from mlwidgets.data.code import Code, code, function, literal
from mlwidgets.models.forecasting import backtest, panel


def script_code(fit: Fit, private: bool) -> Code:
    """Return lines that leave ``model``, ``test_score``, ``predict`` and ``forecast``."""
    past, table, tests, printer = history(fit), fit.study.table, back_tests(fit), Printer()
    names, metric = list(past.rows), past.metric
    script = table.code("TABLE", [n for n in names if n in table.columns], "LABELS", not private)
    levels = {name: key_source(table, name) for name in names if name not in table.columns}
    script += code(
        "",
        f"history = data[{literal([n for n in names if n not in levels])}].reset_index(drop=True)",
        *(f"history[{literal(name)}] = {source}" for name, source in levels.items()),
    )
    n_tested = int(tests.testing.any(axis=(1, 2)).sum())
    lag = "  # the lag of a naive forecast" * isinstance(tests.model, int)
    score = metric.code.format(y="actual[scored]", output="tested[scored]")
    lines = (
        f"model = {printer.source(tests.model, lead=len('model = '))}{lag}",
        "panel = to_panel(history, LAYOUT, HORIZON)",
        f"training = training_rows(panel, seed={fit.study.options.random_state})",
        "",
        "# Back-test from each of these periods, counted from the first.",
        f"ORIGINS = {literal(past.origins)}",
        "(tested,), spread = back_test(panel, model, ORIGINS, training)",
        "actual = outcomes_after(panel, ORIGINS)",
        "widths = interval_widths(tested - actual, spread)",
        "scored = np.isfinite(tested - actual)",
        f"scored[:-{n_tested}] = False",
        f"test_score = {score}",
        f'print(f"Test {metric.label}: {{test_score:.3f}}")',
        "",
        "model = fit_until(model, *training, panel.y.shape[1])",
    )
    helpers = backtest.training_rows, backtest.back_test, backtest.outcomes_after
    imports = printer.imports | {f"sklearn.metrics.{score.partition('(')[0]}"}
    script += _layout_code(fit)
    script += Code(
        lines, frozenset(imports), (*helpers, backtest.interval_widths, *printer.helpers)
    )
    last = "# Call predict(rows) with the values that are known ahead." if lacking(fit) else ""
    return script + _predict_code(fit) + code("", "", last or "forecast = predict()")


def program_code(fit: Fit, model_file: str) -> Code:
    """Return the lines of a program that forecasts by the pickled model, history and widths."""
    texts = [name for name, values in history(fit).rows.items() if infer_dtype(values) == "string"]
    load = f'pickle.loads(Path(__file__).with_name("{model_file}").read_bytes())'
    script = _layout_code(fit) + code(f"model, history, widths = {load}")
    main = code(
        "",
        "",
        'if __name__ == "__main__":',
        "    if len(sys.argv) not in (2, 3) or len(set(sys.argv)) < len(sys.argv):",
        '        sys.exit("Usage: python predict.py [new.csv] out.csv")',
        f"    texts = dict.fromkeys({literal(texts)}, str)",
        "    new = pd.read_csv(sys.argv[1], dtype=texts) if len(sys.argv) == 3 else None",
        "    predict(new).to_csv(sys.argv[-1], index=False)",
        imports=("pathlib.Path", "pickle", "sys"),
    )
    return script + _predict_code(fit) + main


def _layout_code(fit: Fit) -> Code:
    layout = history(fit).panel.layout
    given = [f"    {name}={literal(value)}," for name, value in vars(layout).items() if value]
    given += [] if layout.target else [f"    target={literal(layout.target)},"]
    lines = "LAYOUT = Layout(", *given, ")", f"HORIZON = {fit.study.options.horizon}"
    return Code(lines, helpers=(panel.Layout,))


def _predict_code(fit: Fit) -> Code:
    table, past = fit.study.table, history(fit)
    body = code(
        '"""Forecast the next periods. Rows may add outcomes, and values known ahead."""',
        "data = history[:0] if rows is None else pd.DataFrame(rows).reset_index()",
    )
    for name in (name for name in past.rows if name in table.columns):
        if (cleaning := table.new_rows_code([name], table.source)).lines:
            head = f"if len(data) and {literal(name)} in data:"
            body += replace(cleaning, lines=(head, *(f"    {line}" for line in cleaning.lines)))
    lines = (
        "panel = to_panel(with_rows(history, data, LAYOUT), LAYOUT, HORIZON)",
        "return forecast_table(panel, *next_periods(panel, model), widths)",
    )
    helpers = panel.to_panel, panel.with_rows, backtest.next_periods, backtest.forecast_table
    return function("predict(rows=None)", body + Code(lines, helpers=helpers))
