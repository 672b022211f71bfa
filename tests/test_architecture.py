"""The shape of the source."""

from graphlib import TopologicalSorter
from pathlib import Path

import grimp

import mlwidgets


def test_there_is_no_import_cycle():
    graph = grimp.build_graph("mlwidgets", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)


def test_no_folder_is_a_heap():
    for package in Path(mlwidgets.__file__).parent.rglob("__init__.py"):
        assert len(list(package.parent.glob("[a-z]*.py"))) <= 16, package.parent
