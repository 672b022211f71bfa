"""The launcher and the names of models, with no browser."""

import base64
import tempfile

import pandas as pd
import polars as pl
import pytest

import explorers
import mlwidgets as mlw
from mlwidgets.analysis.launcher.target_guess import likely_targets
from mlwidgets.data.table import intake
from mlwidgets.models.catalogue import NAMES
from mlwidgets.widgets.launcher.launcher import Launcher
from mlwidgets.widgets.notebook import variables as tables


@pytest.fixture
def notebook(monkeypatch):
    variables = {"flowers": mlw.datasets.iris(), "w": 3}
    monkeypatch.setattr(tables, "user_variables", lambda: variables)
    return variables


@pytest.fixture
def launcher(notebook):
    launcher = Launcher(notebook)
    yield launcher
    launcher.close()


def act(launcher, action, value=None):
    explorers.act(launcher, action, None, value)
    return explorers.error_shown(launcher)


def upload(launcher, name, content):
    data = "data:text/csv;base64," + base64.b64encode(content).decode()
    return act(launcher, "upload", {"name": name, "size": len(content), "data": data})


def test_it_opens_under_a_free_name_and_frees_the_last(launcher, notebook):
    assert (
        "%mlw flowers --target species --model knn --out w2" in explorers.drawn(launcher).panel.html
    )
    assert not act(launcher, "open")
    first = notebook["w2"]
    assert first is launcher.explorer
    assert repr(first).startswith('mlw.KNNExplorer(flowers, target="species"')
    act(launcher, "model", "tree")
    assert not act(launcher, "open")
    assert (first._screen, notebook["w2"].max_depth, notebook["w"]) == (None, 5, 3)


def test_it_never_overwrites_a_variable(launcher, notebook):
    act(launcher, "variable", "flowers")
    assert "flowers is in use" in act(launcher, "open")
    assert isinstance(notebook["flowers"], pd.DataFrame)
    assert launcher.explorer is None


def test_the_model_follows_the_target(launcher, notebook):
    notebook["polar"] = pl.from_pandas(mlw.datasets.houses())
    act(launcher, "table", "polar")
    assert "%mlw polar --target price --model ridge" in explorers.drawn(launcher).panel.html
    act(launcher, "target", "(no target)")
    assert "%mlw polar --model kmeans" in explorers.drawn(launcher).panel.html
    del notebook["polar"]
    assert "no longer a DataFrame" in act(launcher, "open")


def test_an_empty_table_does_not_stop_it(notebook):
    notebook["empty"] = pd.DataFrame()
    launcher = Launcher(notebook)
    assert "%mlw flowers" in explorers.drawn(launcher).panel.html
    assert "empty" in act(launcher, "table", "empty")
    launcher.close()


def test_an_upload_leaves_no_file_and_a_script_that_runs(launcher, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    content = mlw.datasets.iris().to_csv(index=False, sep=";", decimal=",").encode()
    assert "empty" in upload(launcher, "nothing.csv", b"")
    assert not upload(launcher, "my <irises>.csv", content)
    assert not act(launcher, "open")
    assert not list(tmp_path.iterdir())
    assert "<irises>" not in explorers.drawn(launcher).panel.html
    script = launcher.explorer.to_code()
    assert str(tmp_path) not in script + repr(launcher.explorer)
    (tmp_path / "my <irises>.csv").write_text("another,file\n1,2")
    monkeypatch.chdir(tmp_path)
    with pytest.raises(FileNotFoundError, match="folder_of_your_upload"):
        exec(script, {})
    (tmp_path / "my <irises>.csv").write_bytes(content)
    exec(script.replace("folder_of_your_upload", "."), found := {})
    assert found["test_score"] == launcher.explorer.scores.test.accuracy


def test_a_large_upload_is_refused(launcher):
    assert "limit for an upload is 7 MB" in act(launcher, "upload", {"name": "a.csv", "size": 9e6})


def test_likely_targets():
    frame = mlw.datasets.houses().rename(columns={"price": "SalePrice"}).iloc[:, ::-1]
    assert likely_targets(intake(frame.assign(id=range(600))))[0] == "SalePrice"


@pytest.mark.parametrize(
    ("task", "name"), [(task, name) for task, names in NAMES.items() for name in names]
)
def test_every_name_opens_an_explorer_for_its_task(task, name):
    flowers = mlw.datasets.iris()
    target = {"classification": "species", "regression": flowers.columns[0]}.get(task)
    explorer = mlw.explore(flowers, target, model=name)
    assert explorer._fit.study.task == task
    explorer.close()
