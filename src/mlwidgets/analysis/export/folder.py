"""An export: a program that scores files, its fitted model, and what it needs."""

import io
import pickle
import platform
import sys
from importlib.metadata import packages_distributions, version
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from mlwidgets.analysis.export.program import FIRST_LINE, MODEL_FILE, program
from mlwidgets.analysis.forecasting.results import back_tests, fitted_model, history
from mlwidgets.analysis.forecasting.script import program_code
from mlwidgets.analysis.geometry.timeline import until
from mlwidgets.analysis.scores import headline
from mlwidgets.core.fit import Fit
from mlwidgets.data.code import literal
from mlwidgets.data.naming import listed
from mlwidgets.runtime.atomic import write_atomically

_ALWAYS = {"numpy": "numpy", "pandas": "pandas", "pyarrow": "pyarrow", "scipy": "scipy"}
_ALWAYS |= {"sklearn": "scikit-learn"}


def export_files(fit: Fit) -> dict[str, bytes]:
    """Return the content of each file, by its name."""
    if forecasts := fit.study.task.forecasts:
        fitted = fitted_model(fit), history(fit).rows, back_tests(fit).widths
        source = f"{FIRST_LINE}\n\n{program_code(fit, MODEL_FILE)}"
    else:
        fit.predict(fit.study.problem.X.iloc[:1])  # It raises for a clusterer that cannot.
        fitted, source = fit.model, program(fit)
    pickler = _Pickler(model := io.BytesIO())
    try:
        pickler.dump(fitted)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        raise ValueError(
            f"The model cannot be pickled ({error}). Build it from classes and named functions "
            "that a module defines."
        ) from None
    packages, own = _requirements(fit, pickler.modules)
    return {
        "predict.py": source.encode(),
        MODEL_FILE: model.getvalue(),
        "requirements.txt": "".join(f"{name}=={version(name)}\n" for name in packages).encode(),
        "README.md": (_forecast_readme(fit) if forecasts else _readme(fit, own)).encode(),
    }


def write_export(fit: Fit, folder: Path) -> None:
    """Write the files. They replace those of an earlier export, and no others."""
    files, earlier = export_files(fit), folder / "predict.py"
    is_export = earlier.is_file() and earlier.read_bytes().startswith(FIRST_LINE.encode())
    if not is_export and (taken := [name for name in files if (folder / name).exists()]):
        raise FileExistsError(
            f"{folder} already has {listed(taken)}, and is not an export. Choose another folder."
        )
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        write_atomically(folder / name, content)


def export_zip(fit: Fit) -> bytes:
    with ZipFile(packed := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in export_files(fit).items():
            archive.writestr(name, content)
    return packed.getvalue()


class _Pickler(pickle.Pickler):
    """Notes the top-level modules that loading the pickle will import."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if hasattr(value, "__qualname__") and (module := getattr(value, "__module__", None)):
            if module == "__main__":
                raise ValueError(
                    f"{value.__qualname__} is defined in this notebook or program, where "
                    "predict.py could not find it. Move it to a module, and import it from there."
                )
            self.modules.add(module.partition(".")[0])
        return NotImplemented


def _requirements(fit: Fit, modules: set[str]) -> tuple[list[str], list[str]]:
    """Return the packages that it needs, and the modules that no package provides."""
    others = modules - _ALWAYS.keys() - sys.stdlib_module_names
    providers = packages_distributions() if others else {}
    packages = {*_ALWAYS.values(), *(providers[name][0] for name in others if name in providers)}
    if any(path.suffix.lower() in (".xlsx", ".xlsm") for path in fit.study.paths):
        packages.add("openpyxl")
    return sorted(packages), sorted(others - providers.keys())


def _readme(fit: Fit, own_modules: list[str]) -> str:
    study, problem = fit.study, fit.study.problem
    facts = [
        f"model       {fit.algorithm.title}",
        f"fitted on   {len(study.final.train):,} rows{until(study)}",
    ]
    added = ["`cluster`: the row's cluster."]
    if study.task.supervised:
        metric, top = problem.metric, headline(fit)
        scores = {"cross-validated": top.cv} | (
            {"on test rows": top.test} if len(problem.test) else {}
        )
        figures = ", ".join(f"{each[metric.name]:.4g} {rows}" for rows, each in scores.items())
        facts += [f"target      {literal(study.table.target)}", f"{metric.name:<11} {figures}"]
        added = ["`predicted`: the prediction."]
    if study.task.has_amounts:
        added.append("`low`, `high`: its 90% interval.")
    elif fit.scoring:
        name = "probability" if fit.scoring == "predict_proba" else "score"
        is_binary = len(problem.classes) == 2
        added.append(f"`{name}`: that of the {'positive' if is_binary else 'predicted'} class.")
        facts += [f"positive    {literal(problem.pos_label)}"] * is_binary
    if (threshold := fit.threshold) is not None:
        facts.append(f"threshold   {threshold:g}")
    columns = (f"{study.table.columns[name].kind:<11} {literal(name)}" for name in study.inputs)
    python = ".".join(platform.python_version_tuple()[:2])
    lines = [
        "# A fitted model",
        "",
        *(f"    {fact}" for fact in facts),
        "",
        f"Score a CSV or Parquet file of any size, with Python {python}:",
        "",
        "    pip install -r requirements.txt",
        "    python predict.py new.csv out.csv",
        "",
        "In Python, `from predict import predict`, and call it with a DataFrame.",
        *(f"The model also imports your own module `{name}`." for name in own_modules),
        "",
        "The rows need these columns, written as in the table. Others are passed through.",
        "",
        *(f"    {column}" for column in columns),
        "",
        "These are added:",
        "",
        *(f"- {line}" for line in added),
        "- `caution`: any value that is unlike those that the model was fitted on.",
        "",
        f"Loading `{MODEL_FILE}` runs code, so take it only from someone you trust. Some models, "
        "such as nearest neighbours, hold the rows that they were fitted on.",
    ]
    return "\n".join(lines) + "\n"


def _forecast_readme(fit: Fit) -> str:
    past, top, name = history(fit), headline(fit), history(fit).metric.name
    layout, last = past.panel.layout, past.panel.periods[past.panel.y.shape[1] - 1]
    return f"""# A fitted forecast

    model       {back_tests(fit).title}
    target      {literal(layout.target)}
    history     until {past.series.when(last)}, by {listed([*layout.series, *layout.time])}
    horizon     {past.series.span(len(past.panel.steps))}
    {name:<11} {top.test[name]:.4g}, against {top.baseline[name]:.4g} for {top.baseline_name}
    known ahead {listed(layout.known, 99) or "nothing"}

Forecast with Python {".".join(platform.python_version_tuple()[:2])}:

    pip install -r requirements.txt
    python predict.py new.csv out.csv

`new.csv` has the table's columns. Its rows give newer outcomes, after which the forecast starts,
and the values that are known ahead. With none, leave it out. In Python, call `predict(rows)` from
`predict`. The result has `predicted` and its 90% interval, `low` to `high`.

`{MODEL_FILE}` holds the history. Loading it runs code, so take it only from someone you trust.
"""
