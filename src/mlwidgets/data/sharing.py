"""Keep a table from following later edits, without copying what pandas already protects.

Where pandas copies on write, it does so between its own objects. It knows nothing of an array that
a frame was built on with ``copy=False``, and has no public way to tell. So the references to the
memory under each block are counted, and any that pandas does not account for is someone else's.
"""

import sys
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import pandas as pd

#: Memory that pandas alone has held, by id. Later views, such as an explorer's, are read-only.
_guarded: WeakValueDictionary[int, np.ndarray] = WeakValueDictionary()


def lent(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy of a frame of ours that the user may edit."""
    return frame.copy(deep=not _guards_views())


def detached(frame: pd.DataFrame) -> pd.DataFrame:
    """A copy that shares with ``frame`` only the memory that nothing outside pandas can reach."""
    shared = [n for block in frame._mgr.blocks if _is_foreign(block) for n in block.mgr_locs]
    if len(shared) == frame.shape[1] or not _guards_views():
        return frame.copy()
    result = frame.copy(deep=False)
    for position in shared:
        result.isetitem(position, frame.iloc[:, position].copy())
    return result


def _guards_views() -> bool:
    """Whether pandas copies on write, which in pandas 2 is the user's choice."""
    return not pd.Series([0]).to_numpy().flags.writeable


def _is_foreign(block: Any) -> bool:
    owner = _array(block)
    if owner is None:
        return False
    while isinstance(owner.base, np.ndarray):
        owner = owner.base
    # Memory from Arrow comes in a capsule. Any other base is a mapped file or someone's buffer.
    if owner.base is not None and type(owner.base).__name__ != "PyCapsule":
        return True
    ours = _held_by_pandas(block, id(owner))
    control = np.empty(0)  # Held just as ``owner`` is here, and by nothing else.
    if sys.getrefcount(owner) - sys.getrefcount(control) <= ours:
        _guarded[id(owner)] = owner
    return id(owner) not in _guarded


def _held_by_pandas(block: Any, owner: int) -> int:
    """How many references to the array with this id come from blocks that share it."""
    holders = set()
    for reference in block.refs.referenced_blocks:
        other = reference()
        array = _array(other)
        if id(array) == owner:
            holders.add(id(other if other.values is array else other.values))
        elif array is not None and id(array.base) == owner:
            holders.add(id(array))
    return len(holders)


def _array(block: Any) -> Any:
    """The NumPy array that holds a block's values, if one does."""
    values = getattr(block, "values", None)
    inner = (values, getattr(values, "_ndarray", None), getattr(values, "_data", None))
    return next((array for array in inner if isinstance(array, np.ndarray)), None)
