import json
import shutil
import tomllib
import zipfile
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import mlwidgets as mlw
from installing import PROJECT, build_wheel, install, run
from needs import lacking

USE = """
import json, mlwidgets as mlw
w = mlw.explore(n_neighbors=9)
w.to_html("report.html")
print(json.dumps([mlw.__file__, w.scores.loc["accuracy", "test"]]))
w.close()
"""


def assert_works(folder, python):
    file, score = json.loads(run(folder, python, "-c", USE))
    assert Path(file).is_relative_to(folder)
    here = mlw.explore(n_neighbors=9)
    assert score == here.scores.loc["accuracy", "test"]
    here.close()
    assert "--mlw-paper" in (folder / "report.html").read_text(encoding="utf-8")


def test_the_wheel_holds_the_whole_package_and_works(tmp_path):
    wheel, source = build_wheel(tmp_path), PROJECT / "src"
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    files = (path for path in source.rglob("*.*") if path.suffix != ".pyc")
    assert packed == {path.relative_to(source).as_posix() for path in files}
    assert {"mlwidgets/static/widget.js", "mlwidgets/static/style.css"} <= packed
    assert_works(tmp_path, install(tmp_path, wheel))


def test_colab_keeps_every_package_that_it_has():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text("utf-8"))["project"]
    _, *pins = (PROJECT / "scripts/colab.txt").read_text("utf-8").splitlines()
    colab = {canonicalize_name(name): version for name, version in (p.split("==") for p in pins)}
    needed = {canonicalize_name(r.name): r for r in map(Requirement, project["dependencies"])}
    assert len(shared := needed.keys() & colab) > 10
    assert [name for name in shared if colab[name] not in needed[name].specifier] == []


def test_an_install_from_git_works(tmp_path):
    if not (shutil.which("git") and (PROJECT / ".git").exists()):
        lacking("git, and a checkout to install from")
    assert_works(tmp_path, install(tmp_path, f"git+{PROJECT.as_uri()}"))
