"""The shape of the source."""

from graphlib import TopologicalSorter

import grimp


def test_there_is_no_import_cycle():
    graph = grimp.build_graph("mlwidgets", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports)
