"""Run scikit-learn the same on every thread, and leave the process as it was."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from sklearn import config_context

from mlwidgets.runtime.cores import claimed
from mlwidgets.runtime.quiet import quietly

_inside = threading.local()


@contextmanager
def isolated() -> Iterator[None]:
    """Warnings are not shown, arrays stay arrays, and an estimator cannot end the program."""
    if getattr(_inside, "block", False):
        yield
        return
    _inside.block = True
    try:
        with quietly(), claimed(), config_context(transform_output="default"):
            yield
    except SystemExit as error:
        raise RuntimeError(f"The estimator called sys.exit({error.code!r}).") from error
    finally:
        _inside.block = False
