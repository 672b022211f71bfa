"""The manual's code runs, a page at a time, and its reference is complete."""

import re
from pathlib import Path

import pytest
from nbformat.v4 import new_code_cell

import mlwidgets as mlw
from kernels import open_kernel

ROOT = Path(__file__).parent.parent
BLOCK = re.compile(r"^```i?python\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = {
    path.name: blocks
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if (blocks := BLOCK.findall(path.read_text(encoding="utf-8")))
}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    with open_kernel(tmp_path_factory.mktemp("ipython")) as run:
        yield run


@pytest.mark.parametrize("page", PAGES)
def test_its_code_runs(page, run, tmp_path):
    run([new_code_cell(block) for block in PAGES[page]], tmp_path)


@pytest.mark.parametrize(
    ("code", "failure"),
    [("1 / 0", "ZeroDivisionError"), ("import warnings; warnings.warn('mind')", "mind")],
)
def test_an_error_or_a_warning_would_be_noticed(code, failure, run, tmp_path):
    with pytest.raises(Exception, match=failure):
        run([new_code_cell(code)], tmp_path)


def test_the_reference_has_every_public_name():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert set(mlw.__all__) <= set(re.findall(r"^::: \S+\.(\w+)$", text, re.MULTILINE))


def test_the_readme_links_to_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    linked = set(re.findall(r"\]\((docs/[\w-]+\.md)", readme))
    assert linked == {f"docs/{path.name}" for path in ROOT.glob("docs/*.md")}
