"""An export scores raw files as the explorer does, with no mlwidgets."""

import io
import json
import subprocess
import sys
import venv
import warnings
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from packaging.requirements import Requirement
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import mlwidgets as mlw
from messy import MAKERS
from mlwidgets.analysis.export.spreadsheet import safe_csv
from mlwidgets.widgets.actions.drawers import on_save

ROWS = 150
RIDGE = {"model": "ridge", "alpha": 1.0}
MORE = {
    "coded": lambda r, n: np.where(r.random(n) < 0.5, 999, r.integers(0, 20, n)),
    "wild": lambda r, n: np.r_[r.normal(170, 9, n - 1).round(), 17345],
    "compact": lambda r, n: 20200101 + r.integers(0, 28, n),
    "zip": lambda r, n: r.choice(["007", "012", "345"], n),
    "power": lambda r, n: [" bhp", *(f"{v} bhp" for v in r.integers(50, 150, n - 1))],
    "lap": lambda r, n: [f"{v // 60}:{v % 60:02}" for v in r.integers(60, 900, n)],
    "answers": lambda r, n: [";".join(r.permutation([*"abcd"])[:2]) for _ in range(n)],
    "quarter": lambda r, n: [f"{2000 + v // 4} Q{v % 4 + 1}" for v in r.integers(0, 60, n)],
    "town": lambda r, n: [f"town {v}" for v in r.integers(0, 70, n)],
}
#: Runs each export in one process, which could not import the package if it tried.
RUNNER = """
import json, runpy, sys
sys.modules["mlwidgets"] = None
for folder in json.loads(sys.argv[1]):
    sys.argv = [f"{folder}/predict.py", f"{folder}/new.csv", f"{folder}/out.csv"]
    runpy.run_path(sys.argv[0], run_name="__main__")
"""


def every_kind(seed):
    rng = np.random.default_rng(seed)
    makers = {name: make for name, make in MAKERS.items() if name != "empty"} | MORE
    df = pd.DataFrame({name: make(rng, ROWS) for name, make in makers.items()})
    return df.assign(signal=rng.normal(size=ROWS), y=lambda d: 9 + d["signal"] + d["flag"])


def simple(seed):
    rng = np.random.default_rng(seed)
    df = pd.DataFrame(
        {"x": rng.normal(9, 2, ROWS).round(3), "shop": rng.choice(["Nörd", "Süd"], ROWS)}
    )
    return df.assign(y=df["x"] + 3 * (df["shop"] == "Süd") + rng.random(ROWS))


def cases(folder):
    """Yield a name, an explorer, new rows, and the keywords with which they are written."""
    df, new = every_kind(0), every_kind(0).iloc[::-1].drop(columns="y")
    new = new.assign(spelt=" yES", rare="unheard of", signal=new["signal"] * 3)
    every = {"features": list(new), "time": False, "groups": False}
    yield "kinds", mlw.explore(df, "y", **every, **RIDGE), new, {}
    df.to_csv(path := folder / "kinds.csv", index=False)
    yield "file", mlw.explore(path, "y", **every, model="boosting", max_iter=5), new, {}
    df, new = simple(0), simple(1).assign(note=["=1+1", "NA", "-2"] * (ROWS // 3))
    rare, three = np.where(df["y"] > 13, "fraud", "legit"), pd.qcut(df["y"], 3, labels=False)
    yield "log", mlw.explore(df, "y", log_target=True, **RIDGE), new, {"sep": "\t"}
    yield "two", mlw.explore(df.assign(y=rare), "y", model="logistic", threshold=0.3), new, {}
    yield "score", mlw.explore(df.assign(y=rare), "y", model=SVC()), new, {}
    yield "three", mlw.explore(df.assign(y=three), "y", n_neighbors=5), new, {}
    clusters = mlw.explore(df.drop(columns="y"), n_clusters=3, model="kmeans", names={1: "=big"})
    yield "clusters", clusters, new, {}
    german = {"sep": ";", "decimal": ",", "encoding": "cp1252"}
    df.to_csv(path := folder / "german.csv", index=False, **german)
    yield "german", mlw.explore(path, "y", **RIDGE), new, german
    df.to_csv(path := folder / "bare.csv", index=False, header=False)
    yield "bare", mlw.explore(path, 2, **RIDGE), new[["x", "shop"]], {"header": False}
    days = pd.date_range("2024", periods=ROWS, name="day")
    dated = df.assign(y=df["y"] + np.arange(ROWS)).set_axis(days)
    yield "dated", mlw.explore(dated, "y", **RIDGE), new.set_axis(days).reset_index(), {}


def environment(folder, requirements):
    """Make a Python that has only these packages and those that they require, by linking them."""
    venv.create(folder, symlinks=True)
    [packages], wanted = folder.glob("lib/*/site-packages"), list(map(Requirement, requirements))
    while wanted:
        requirement = wanted.pop()
        package = distribution(requirement.name)
        assert package.version in requirement.specifier
        tops = {file.parts[0] for file in package.files} - {"..", "__pycache__"}
        if new := [top for top in tops if not (packages / top).exists()]:
            needs = map(Requirement, package.requires or ())
            wanted += [n for n in needs if not n.marker or n.marker.evaluate({"extra": ""})]
        for top in new:
            (packages / top).symlink_to(package.locate_file(top))
    return folder / "bin/python"


def test_every_kind_of_column_and_task_in_an_environment_of_its_requirements(tmp_path):
    expected = {}
    for name, w, new, written in cases(tmp_path):
        w.export(folder := tmp_path / name)
        new.to_csv(folder / "new.csv", index=False, **written)
        with warnings.catch_warnings(action="ignore"):
            frame = w.to_frame(folder / "new.csv")
        expected[folder] = pd.read_csv(io.StringIO(safe_csv(frame))), list(map(str, new))
    python = environment(tmp_path / "env", (folder / "requirements.txt").read_text().split())
    command = [python, "-I", "-c", RUNNER, json.dumps(list(map(str, expected)))]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    for folder, (frame, given) in expected.items():
        scored = pd.read_csv(folder / "out.csv")
        assert list(scored) == list(frame)
        added = [name for name in frame if name not in given and not name.isdigit()]
        pd.testing.assert_frame_equal(scored[added], frame[added], obj=folder.name)
    notes = pd.read_csv(tmp_path / "log/out.csv", keep_default_na=False)["note"]
    assert notes[:3].tolist() == ["'=1+1", "NA", "-2"]


def loaded(folder):
    """Return the variables of an export's program. It must not mention mlwidgets."""
    text = (folder / "predict.py").read_text("utf-8")
    assert "mlwidgets" not in text
    exec(text, variables := {"__file__": str(folder / "predict.py"), "__name__": "predict"})
    return variables


def test_its_predict_takes_frames_and_cleans_with_the_lines_of_the_script(tmp_path):
    df = every_kind(0)
    w = mlw.explore(df, "y", features=list(df)[:-1], time=False, groups=False, **RIDGE)
    w.export(tmp_path)
    predict, new = loaded(tmp_path)["predict"], df[-9:].set_axis([*"aabcdefgh"])
    pd.testing.assert_frame_equal(predict(new), w.to_frame(new))
    assert predict(df.iloc[0])["predicted"][0] == pytest.approx(w.predict(df[:1])[0])
    cleaning = w.to_code().partition("pd.DataFrame(rows).copy()")[2].rpartition("return")[0]
    assert len(cleaning.splitlines()) > 20
    assert cleaning in (tmp_path / "predict.py").read_text("utf-8")
    with pytest.raises(ValueError, match='Column "money" has "soon", which cannot be read'):
        predict(new.assign(money="soon"))
    with pytest.raises(ValueError, match='lack "zip"'):
        predict(new.drop(columns="zip"))


def test_a_file_is_scored_in_parts_and_a_failure_leaves_nothing(tmp_path, monkeypatch):
    w = mlw.explore(df := simple(0), "y", **RIDGE)
    w.export(tmp_path)
    program, sizes = loaded(tmp_path), []
    program["CHUNK_ROWS"] = 40

    def run(source, target="out.csv"):
        monkeypatch.setattr(sys, "argv", ["predict.py", source, target])
        program["score_file"](counting, program["FEATURES"], program["LAYOUTS"], "cp1252")

    def counting(rows):
        sizes.append(len(rows))
        return program["predict"](rows)

    monkeypatch.chdir(tmp_path)
    df.to_csv("new.csv.gz", index=False)
    df.to_parquet("new.parquet")
    for name in ("new.csv.gz", "new.parquet"):
        run(name)
        np.testing.assert_allclose(pd.read_csv("out.csv")["predicted"], w.predict(df))
    assert sizes == [40, 40, 40, 30] * 2
    df.assign(x=[*df["x"][:-1], "many"]).to_csv("bad.csv", index=False)
    before = set(Path().iterdir())
    with pytest.raises(SystemExit, match=r'Cannot score bad\.csv: Column "x" has "many"'):
        run("bad.csv", "other.csv")
    with pytest.raises(SystemExit, match="is the file to be read"):
        run("bad.csv", "bad.csv")
    assert set(Path().iterdir()) == before


def test_the_zip_holds_the_folder_and_no_other_file_is_replaced(tmp_path):
    w = mlw.explore(simple(0), "y", **RIDGE)
    w.export(folder := tmp_path / "new" / "model")
    w.export(folder)
    reply = on_save(w._state, "zip", None)
    with ZipFile(io.BytesIO(reply.content)) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == {
            file.name: file.read_bytes() for file in folder.iterdir()
        }
    (tmp_path / "README.md").write_text("Mine")
    with pytest.raises(FileExistsError, match=r"README\.md"):
        w.export(tmp_path)
    assert (tmp_path / "README.md").read_text() == "Mine"


def test_requirements_follow_the_model_and_what_cannot_leave_is_refused(tmp_path):
    lightgbm, df = pytest.importorskip("lightgbm"), simple(0)
    mlw.explore(df, "y", model=lightgbm.LGBMRegressor(n_estimators=3)).export(tmp_path)
    assert f"lightgbm=={lightgbm.__version__}" in (tmp_path / "requirements.txt").read_text()
    own = make_pipeline(FunctionTransformer(lambda X: X), Ridge())
    with pytest.raises(ValueError, match="cannot be pickled"):
        mlw.explore(df, "y", model=own, features=["x"]).export(tmp_path)
    with pytest.raises(ValueError, match="cannot predict others"):
        mlw.explore(df[["x", "y"]], model="dbscan").export(tmp_path)
