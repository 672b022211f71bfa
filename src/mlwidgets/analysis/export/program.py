"""The ``predict.py`` of an export: the script's cleaning, around a model that is already fitted."""

from collections.abc import Hashable
from typing import Any

import pandas as pd
from pandas.api.types import infer_dtype

from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.export import scoring
from mlwidgets.analysis.export.predictions import add_columns
from mlwidgets.analysis.reasons.cautions import caution_texts, limits, noting_negatives
from mlwidgets.analysis.reasons.outputs import outputs
from mlwidgets.analysis.regression.intervals import calibration, interval_ends
from mlwidgets.core.fit import Fit
from mlwidgets.core.printing import Printer
from mlwidgets.core.study import Study
from mlwidgets.data.code import Code, code, function, literal
from mlwidgets.data.files.reader import File
from mlwidgets.data.parsing.cleaning import (
    TEXT,
    as_text,
    to_date,
    to_flag,
    to_text,
    to_years,
    without,
)
from mlwidgets.data.parsing.levels import level_rules, to_levels
from mlwidgets.data.parsing.steps import Step, column_code

MODEL_FILE = "model.pkl"
FIRST_LINE = '"""Score new rows with the fitted model: python predict.py new.csv out.csv"""'
_NUMBERS = ("integer", "floating", "mixed-integer-float", "decimal")
_DATES = ("datetime64", "datetime", "date")
_LAYOUT = ("sep", "engine", "skipinitialspace", "skiprows", "header", "names", "quoting")


def program(fit: Fit) -> str:
    study, table = fit.study, fit.study.table
    file, features = study.findings.table.source.file, study.inputs
    is_level = {name: table.is_text(name) for name in features}
    constants = {
        "FEATURES": list(features),
        "LEVELS": {
            name: level_rules(table.readings[name], table.columns[name].levels)
            for name in features
            if is_level[name]
        },
        "GAPS_BY_COLUMN": {name: _gaps(study, name) for name in features if not is_level[name]},
        "LIMITS": limits(study),
        "LAYOUTS": _layouts(file, table.target),
    }
    if study.task.has_amounts:
        constants["INTERVAL"] = calibration(fit)
    lines = [f"{name} = {Printer().source(v, lead=len(name))}" for name, v in constants.items()]
    load = f'model = pickle.loads(Path(__file__).with_name("{MODEL_FILE}").read_bytes())'
    encoding = file.reader.keywords.get("encoding") if file else None
    encoding = "cp1252" if encoding in (None, "utf-8", "utf-8-sig") else encoding
    body = code(
        '"""Return raw rows with their predictions added."""',
        "rows = pd.DataFrame([rows] if is_one_row(rows) else rows)",
        "raw = needed_columns(rows, FEATURES)",
        "data = raw.copy()",
    )
    whole = code(*lines, load, imports=("pathlib.Path", "pickle"))
    whole += function("predict(rows)", body + _cleaning(study) + _predicting(fit))
    whole += code("", "", 'if __name__ == "__main__":')
    whole += code(f"    score_file(predict, FEATURES, LAYOUTS, {literal(encoding)})")
    helpers = scoring.is_one_row, scoring.needed_columns, scoring.score_file
    return f"{FIRST_LINE}\n\n{whole + Code(helpers=helpers)}"


def _cleaning(study: Study) -> Code:
    """Give a file's text the table's dtypes, clean it as the script does, and check the result."""
    table, features = study.table, study.inputs
    script = column_code({name: _typing(study, name) for name in features})
    script += table.new_rows_code(features, study.findings.table.source)
    for name in (name for name in features if table.readings[name].step(to_years)):
        column, iso = f"data[{literal(name)}]", f"to_date(raw[{literal(name)}], 'ISO8601')"
        lines = f"if {column}.hasnans:", f"    {column} = {column}.fillna(to_years({iso}))"
        script += Code(lines, helpers=(to_date, to_years))
    lines = (
        "for name, rules in LEVELS.items():",
        "    data[name] = to_levels(data[name], **rules)",
    )
    script += Code(lines, helpers=(to_levels,))
    check = "refuse_unread(raw, data, GAPS_BY_COLUMN)"
    return script + Code((check,), helpers=(scoring.refuse_unread,))


def _typing(study: Study, name: Hashable) -> tuple[Step, ...]:
    """Return the steps that make a column of text what it was when its cleaning began."""
    table, file = study.table, study.findings.table.source.file
    reading, first = table.readings[name], file.readings.get(name) if file else None
    if reading.values.dtype == TEXT:
        return () if reading.step(to_text) else (Step(as_text),)
    given = table.given(name)
    kind = infer_dtype(getattr(given.dtype, "categories", given))
    if first and first.steps and not first.step(pd.to_numeric):
        kind = "string"
    if kind == "boolean":
        return (Step(to_flag),)
    if kind in _DATES and not reading.date_steps:
        return (*reading.new_row_steps, Step(to_date, "ISO8601"))
    if kind not in _NUMBERS and not reading.step(pd.to_numeric):
        return (Step(scoring.without_gaps),)
    comma = (reading.decimal or (file and file.settings.decimal)) == ","
    number = Step(scoring.as_number, *[","] * comma)
    return (number, Step("convert_dtypes")) if reading.step(to_years) else (number,)


def _gaps(study: Study, name: Hashable) -> list[Any]:
    """Return the texts and numbers that became gaps in the table."""
    table, reading = study.table, study.table.readings[name]
    texts = as_text(table.given(name)[table.data[name].isna().to_numpy()].dropna()).unique()
    numbers = [value for step in reading.steps if step.action is without for value in step.args[0]]
    return [*sorted({*texts, *reading.na_texts}), *numbers, float("inf"), float("-inf")]


def _layouts(file: File | None, target: Hashable) -> list[dict[str, Any]]:
    """Return ways to read a text file: the usual ones, then that of the table's own file."""
    layouts: list[dict[str, Any]] = [{"sep": sep} for sep in ",;\t|"]
    if file is None or file.settings.sep is None:
        return layouts
    own = {key: value for key, value in file.reader.keywords.items() if key in _LAYOUT}
    if file.settings.header:
        bare = {key: own[key] for key in own.keys() - {"skiprows", "header", "names"}}
        return [*layouts, dict(sorted(bare.items())), own]
    names = file.frame.columns.tolist()
    without_target = [name for name in names if name != target]
    return [own | {"names": names}, own | {"names": without_target}, *layouts]


def _predicting(fit: Fit) -> Code:
    study, problem = fit.study, fit.study.problem
    exposure = study.exposure is not None
    script = code(
        *["exposure = data.pop(FEATURES[-1]).to_numpy(dtype=float)"] * exposure,
        "encoded = model[:-1].transform(data)",
        "predicted = np.ravel(model[-1].predict(encoded))" + " * exposure" * exposure,
        f'added = {{"{study.task.output}": predicted}}',
    )
    if study.task.has_amounts:
        line = 'added["low"], added["high"] = interval_ends(predicted, **INTERVAL)'
        script += Code((line,), helpers=(interval_ends,))
    elif not study.task.supervised:
        if names := cluster_names(fit):
            named = f"[{literal(names)}.get(n, str(n)) for n in predicted.tolist()]"
            script += code(f'added["{study.task.output}"] = {named}')
    elif (quantity := outputs(fit, problem.X.iloc[:1]).quantity) != "vote":
        many = len(problem.classes) > 2
        labels = "predicted" if many else f"[{literal(problem.pos_label)}] * len(data)"
        line = f'added["{quantity}"] = class_scores(model[-1], "{fit.scoring}", encoded, {labels})'
        script += Code((line,), helpers=(scoring.class_scores,))
    script += code("wild = {}")
    for name in study.features:
        if values := study.table.readings[name].wild:
            lines = (
                f"numbers = as_number(raw[{literal(name)}])",
                f"wild[{literal(name)}] = numbers.where(numbers.isin({literal(values)}))",
            )
            script += Code(lines, helpers=(scoring.as_number,))
    target = study.table.target if study.task.supervised else None
    texts = "caution_texts(data, LIMITS, wild)"
    if study.problem.wrapper.floor and not fit.algorithm.floored:
        texts = f'noting_negatives({texts}, added["predicted"])'
        script += Code(helpers=(noting_negatives,))
    last = f'{{"caution": {texts}}}'
    line = f"return add_columns(rows.copy(), rows.columns, {literal(target)}, added, {last})"
    return script + Code((line,), helpers=(caution_texts, add_columns))
