"""Jupyter restores no widget at all while a box holds one that is closed."""

import pytest

import mlwidgets as mlw
from explorers import act


def descendants(widget):
    for child in getattr(widget, "children", ()):
        yield child
        yield from descendants(child)


def board():
    outer = mlw.compare(mlw.datasets.iris(), "species", models=["tree"])
    outer._wait()
    act(outer, "open", "tree")
    return outer


@pytest.mark.parametrize("make", [board, mlw.Sandbox])
def test_a_closed_explorer_leaves_the_widget_that_held_it(make):
    outer = make()
    outer._show()
    outer._wait()
    inner = outer._inner
    assert inner in descendants(outer)
    inner.close()
    assert all(widget.comm for widget in descendants(outer))
    outer.close()
