"""The scikit-learn steps of an additive model. Scripts print these functions from their source.

A term is a weighted sum of fixed shapes, whose scales set how far a ridge penalty lets them move.
"""

from functools import partial, reduce
from typing import Any

import numpy as np
from scipy.interpolate import RegularGridInterpolator
from sklearn.preprocessing import FunctionTransformer


def blocks(knots: Any = (), steps: Any = (), trend: bool = False, **_: Any) -> list[np.ndarray]:
    """Return blocks of shapes, by their heights at the knots and then at each list of steps.

    Knots get a line, wide bends and a ramp for each interval. A trend's outer knots lie far beyond
    the rows, and only its line goes on to them.
    """
    sizes = [len(knots), *map(len, steps)]
    curve, *flags = np.split(np.eye(sum(sizes)), np.cumsum(sizes)[:-1], axis=1)
    if not len(knots):
        return flags
    x, last = np.array(knots)[:, None], len(knots) - 1 - 2 * trend
    rank = (np.arange(len(x))[:, None] - trend).clip(0, last)
    line = (x - knots[trend]) / (knots[-1 - trend] - knots[trend])
    bends = np.tanh(4 * (rank / last - np.linspace(0, 1, 5))) / 2
    return [curve @ line, curve @ bends, curve @ (rank > np.arange(last)), *flags]


def shapes(scales: Any, shares: Any = (), unused: Any = (), **axis: Any) -> np.ndarray:
    """Return an axis's shapes at their scales, centred if the ``shares`` of the rows are given.

    The ``unused`` shapes would have turned a monotone curve back.
    """
    scaled = [block * scale for block, scale in zip(blocks(**axis), scales, strict=True) if scale]
    kept = np.delete(np.hstack(scaled), list(unused), axis=1)
    return kept - np.dot(shares, kept) if len(shares) else kept


def on_grid(knots: Any = (), steps: Any = (), gap: float = 0, **_: Any) -> tuple[Any, Any]:
    """Return a grid between whose points a term is straight, and their weights by knot and step.

    It is flat beyond the knots. A gap comes as -1e300, and counts as the number ``gap``.
    """
    exact = np.nan_to_num(np.concatenate([[], *steps]), nan=-1e300)
    beside = np.nextafter(exact, [[-np.inf], [np.inf]]) if len(knots) else exact + np.c_[[-1, 1]]
    grid = np.unique([-1e300, -1e299, *knots, *exact, *beside.ravel(), 1e299])
    hats = [
        np.interp(np.where(grid == -1e300, gap, grid), knots, hat) for hat in np.eye(len(knots))
    ]
    return grid, np.column_stack([*hats, grid[:, None] == exact])


def lookup(heights: np.ndarray, *axes: tuple[Any, Any]) -> FunctionTransformer:
    """Return a step that reads heights off the grid of one column, or of two."""
    grids, weights = zip(*axes, strict=True)
    table = (reduce(np.kron, weights) @ heights).reshape(*map(len, grids), -1)
    read = RegularGridInterpolator(grids, table, bounds_error=False, fill_value=None)
    return FunctionTransformer(read)


def curve(**axis: Any) -> FunctionTransformer:
    """Return the shapes of one column: of numbers, or of the codes of its levels."""
    return lookup(shapes(**axis), on_grid(**axis))


def surface(first: dict, second: dict, scale: float) -> FunctionTransformer:
    """Return the shapes of a pair: each of the first column's times each of the second's."""
    products = scale * np.kron(shapes(**first), shapes(**second))
    return lookup(products, on_grid(**first), on_grid(**second))


def words(scale: float) -> FunctionTransformer:
    """Return the shapes of a text, which are the weights of its words."""
    return FunctionTransformer(partial(np.multiply, scale))
