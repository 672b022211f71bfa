"""Every notebook in examples/ runs, with no error and nothing on stderr."""

from pathlib import Path

import nbformat
import pytest

from kernels import open_kernel

NOTEBOOKS = sorted((Path(__file__).parent.parent / "examples").glob("*.ipynb"))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with open_kernel(tmp_path_factory.mktemp("ipython")) as run:
        yield run


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_it_runs_and_is_saved_without_outputs(path, run, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    assert not any(cell.get("outputs") for cell in notebook.cells)
    run(notebook.cells, tmp_path)
