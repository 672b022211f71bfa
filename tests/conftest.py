import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def reference():
    """The folder of public data files with known answers."""
    folder = os.environ.get("MLWIDGETS_REFERENCE_DATA")
    if not folder:
        pytest.skip("set MLWIDGETS_REFERENCE_DATA to the folder of reference data files")
    return Path(folder).resolve()
