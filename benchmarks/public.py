"""Runs on public tables, each beside its peer's.

The tables are in ``MLWIDGETS_REFERENCE_DATA``, and the series in the folder ``series`` beside it.
If ``MLWIDGETS_PEER_RESULTS`` names a folder, the peers' results are kept there and read from there.
"""

import os
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

from joblib import Memory

ONE_CORE = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "LOKY_MAX_CPU_COUNT"), "1")


def data_folder():
    return Path(os.environ["MLWIDGETS_REFERENCE_DATA"])


def kept(measure, name, file):
    return Memory(os.environ.get("MLWIDGETS_PEER_RESULTS"), verbose=0).cache(measure)(name, file)


def on_one_core(measure, name, peer, files):
    """Yield ``measure(name, file)`` with the peer's, each from a process that has one core."""
    with patch.dict(os.environ, ONE_CORE), ProcessPoolExecutor(2, get_context("spawn")) as pool:
        runs = [(pool.submit(measure, name, f), pool.submit(kept, measure, peer, f)) for f in files]
        for own, other in runs:
            yield own.result(), other.result()
