"""Run scikit-learn the same on every thread, and leave the process as it was."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sklearn import config_context

from mlwidgets.runtime.cores import claimed
from mlwidgets.runtime.quiet import quietly

#: Settings are each thread's own, so these are what a background thread has anyway.
DEFAULTS = {
    "transform_output": "default",
    "enable_metadata_routing": False,
    "array_api_dispatch": False,
    "assume_finite": False,
}

_inside = threading.local()


@contextmanager
def isolated() -> Iterator[None]:
    """Hide warnings, set the user's scikit-learn settings aside, and catch ``sys.exit``."""
    if getattr(_inside, "block", False):
        yield
        return
    _inside.block = True
    try:
        with quietly(), claimed(), config_context(**DEFAULTS):
            yield
    except SystemExit as error:
        raise RuntimeError(f"The estimator called sys.exit({error.code!r}).") from error
    finally:
        _inside.block = False
