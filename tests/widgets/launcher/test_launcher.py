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
        "%mlw flowers --target species --model knn --out w2" in explorers.drawn(launcher).root.html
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
    assert "%mlw polar --target price --model ridge" in explorers.drawn(launcher).root.html
    act(launcher, "target", "(no target)")
    assert "%mlw polar --model kmeans" in explorers.drawn(launcher).root.html
    del notebook["polar"]
    assert "no longer a DataFrame" in act(launcher, "open")


def test_an_empty_table_does_not_stop_it(notebook):
    notebook["empty"] = pd.DataFrame()
    launcher = Launcher(notebook)
    assert "%mlw flowers" in explorers.drawn(launcher).root.html
    assert "empty" in act(launcher, "table", "empty")
    launcher.close()


def test_an_upload_leaves_no_file_and_a_script_that_runs(launcher, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    content = mlw.datasets.iris().to_csv(index=False, sep=";", decimal=",").encode()
    assert "empty" in upload(launcher, "nothing.csv", b"")
    assert not upload(launcher, "my <irises>.csv", content)
    assert not act(launcher, "open")
    assert not list(tmp_path.iterdir())
    assert "<irises>" not in explorers.drawn(launcher).root.html
    script = launcher.explorer.to_code()
    assert str(tmp_path) not in script + repr(launcher.explorer)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "my <irises>.csv").write_bytes(content)
    exec(script, found := {})
    assert found["test_score"] == launcher.explorer.scores.test.accuracy
    assert not upload(launcher, "my <irises>.csv", content.replace(b"5,1", b"5,2"))
    assert not act(launcher, "open")
    other = launcher.explorer.to_code()
    assert 'put in its path.\ndata = pd.read_csv("folder_of_your_upload/my' in other


def overrule(launcher, keyword, value):
    explorers.act(launcher, "reading", keyword, value)
    return explorers.error_shown(launcher)


def test_how_an_upload_is_read_can_be_overruled(launcher, tmp_path, monkeypatch):
    rows = "".join(f"{n % 9 + 1},{n * 7 + 100};{n * n % 31 + 0.5:.0f}\n" for n in range(60))
    (tmp_path / "t.csv").write_text(f"size;y\n{rows}")
    assert "is read" not in explorers.drawn(launcher).root.html
    assert not upload(launcher, "t.csv", (tmp_path / "t.csv").read_bytes())
    assert "could have a decimal mark" in explorers.drawn(launcher).root.html
    for mark, first in (",", 1.1), (".", 1100):
        assert not overrule(launcher, "decimal", mark)
        assert launcher._state.table.data["size"][0] == first
    assert "auto: semicolon" in explorers.drawn(launcher).root.html
    assert not act(launcher, "open")
    assert launcher._state.line.startswith('%mlw mlw.read_table("t.csv", decimal=".") --target')
    assert 't.csv", decimal=".")' in repr(launcher.explorer)
    monkeypatch.chdir(tmp_path)
    exec(launcher.explorer.to_code(), found := {})
    assert found["data"]["size"][0] == 1100
    assert not overrule(launcher, "header", "False")
    assert list(launcher._state.table.columns) == [0, 1]
    assert not overrule(launcher, "header", "(automatic)")
    assert "header" not in launcher._state.line


def test_a_bad_encoding_is_refused_and_another_is_obeyed(launcher):
    rows = "".join(f"{'Łódź' if n % 2 else 'Kraków'},{n * n % 17}\n" for n in range(40))
    assert not upload(launcher, "towns.csv", f"town,y\n{rows}".encode("cp1250"))
    assert "utf-8" in overrule(launcher, "encoding", "utf-8")
    assert not overrule(launcher, "encoding", "cp1250")
    assert set(launcher._state.table.data["town"]) == {"Łódź", "Kraków"}


def test_a_file_that_cannot_be_read_unfolds_the_form(launcher):
    upload(launcher, "odd.csv", b"a;b\n1,100;0\n2,107;2\n3,114;4\n")
    assert "Separator" in explorers.drawn(launcher).root.html
    assert not act(launcher, "table", "flowers")
    assert "Separator" not in explorers.drawn(launcher).root.html


def test_another_sheet_can_be_chosen(launcher, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        mlw.datasets.iris().to_excel(book, sheet_name="irises", index=False)
        mlw.datasets.wine().to_excel(book, sheet_name="wines", index=False)
    assert not upload(launcher, "book.xlsx", (tmp_path / "book.xlsx").read_bytes())
    assert "Separator" not in explorers.drawn(launcher).root.html
    assert not overrule(launcher, "sheet", "wines")
    assert 'sheet="wines") --target cultivar' in launcher._state.line


def test_a_large_upload_is_refused(launcher):
    assert "limit for an upload is 25 MB" in act(launcher, "upload", {"name": "a.csv", "size": 9e7})


def test_likely_targets():
    frame = mlw.datasets.houses().rename(columns={"price": "SalePrice"}).iloc[:, ::-1]
    assert likely_targets(intake(frame.assign(id=range(600))))[0] == "SalePrice"


@pytest.mark.parametrize(
    ("task", "name"), [(task, name) for task, names in NAMES.items() for name in names]
)
def test_every_name_opens_an_explorer_for_its_task(task, name):
    flowers = mlw.datasets.iris()
    target = {"classification": "species", "regression": flowers.columns[0]}.get(task)
    if task.forecasts:
        explorer = mlw.explore(mlw.datasets.sales()[:400], "units", model=name, horizon=2)
    else:
        explorer = mlw.explore(flowers, target, model=name)
    assert explorer._fit.study.task == task
    explorer.close()
