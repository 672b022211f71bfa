"""Trees and forests: the deepest holds every shallower one, and the largest every smaller one."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn import ensemble, tree
from sklearn.base import is_classifier

from mlwidgets.models.sweeps.shortcut import FoldData, Shortcut

#: A cut tree drew other random numbers than one that was grown to that depth. On fewer rows than
#: this, that alone can move the curve by a point, so the trees are grown again.
CUT_FROM_ROWS = 2_500

_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)


def _grows_by_level(model: Any) -> bool:
    return model.max_leaf_nodes is None and not model.ccp_alpha and model.monotonic_cst is None


def _single(X: Any) -> np.ndarray:
    return np.ascontiguousarray(X, dtype=np.float32)


def _values(grown: Any, nodes: np.ndarray) -> np.ndarray:
    values = grown.tree_.value[:, 0]
    return (values if is_classifier(grown) else values[:, 0]).take(nodes, axis=0)


def _leaves(grown: Any, X: np.ndarray) -> np.ndarray:
    return _values(grown, grown.tree_.apply(X))


def _cut(grown: Any, X: np.ndarray, depths: Sequence[int]) -> np.ndarray:
    paths = grown.tree_.decision_path(X)
    places = np.minimum(paths.indptr[:-1] + np.array(depths)[:, None], paths.indptr[1:] - 1)
    return _values(grown, paths.indices[places])


def _tree_depths(model: Any, rows: FoldData, depths: Sequence[int]) -> np.ndarray | None:
    if len(rows.y) < CUT_FROM_ROWS or not _grows_by_level(model):
        return None
    rows.fit(model.set_params(max_depth=depths[-1]))
    return _cut(model, _single(rows.X_check), depths)


def _forest_depths(model: Any, rows: FoldData, depths: Sequence[int]) -> np.ndarray | None:
    few, X, X_check = len(rows.y) < CUT_FROM_ROWS, _single(rows.X), _single(rows.X_check)
    if not _grows_by_level(model):
        return None
    if few and (getattr(model, "class_weight", None) or np.isnan(X).any()):
        return None
    trees = replace(rows, X=X).fit(model.set_params(max_depth=depths[-1])).estimators_
    total: Any = 0
    if not few:
        return sum((_cut(each, X_check, depths) for each in trees), total) / len(trees)
    y = np.unique(rows.y, return_inverse=True)[1] if is_classifier(model) else rows.y
    for each, drawn in zip(trees, model.estimators_samples_, strict=True):
        weights, found = np.bincount(drawn, minlength=len(y)).astype(float), []
        # scikit-learn's newer forests draw rows by their weights, and the older weigh them after.
        root = each.tree_.weighted_n_node_samples[0]
        if rows.weight is not None and (not model.bootstrap or root != weights.sum()):
            weights *= rows.weight
        for depth in reversed(depths):
            if depth < each.tree_.max_depth:
                each.max_depth = depth
                each.fit(X, y, sample_weight=weights, check_input=False)
            found.append(_leaves(each, X_check))
        total += np.array(found[::-1])
    return total / len(trees)


def _forest_sizes(model: Any, rows: FoldData, counts: Sequence[int]) -> Iterator[np.ndarray]:
    rows.fit(model.set_params(n_estimators=counts[-1]))
    X_check = _single(rows.X_check)
    total: Any = 0
    for count, each in enumerate(model.estimators_, 1):
        total += _leaves(each, X_check)
        if count in counts:
            yield total / count


TREE_DEPTH = Shortcut(
    (tree.DecisionTreeClassifier, tree.DecisionTreeRegressor),
    "max_depth",
    _tree_depths,
    integer=True,
)
FOREST_DEPTH = Shortcut(_FORESTS, "max_depth", _forest_depths, integer=True)
FOREST_SIZE = Shortcut(_FORESTS, "n_estimators", _forest_sizes, integer=True)
