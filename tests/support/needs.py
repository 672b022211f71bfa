"""Tools that a machine may lack."""

import os

import pytest


def lacking(what):
    """Skip the test for want of a tool. Under CI, where every test must run, fail it."""
    if os.environ.get("CI"):
        pytest.fail(f"needs {what}", pytrace=False)
    pytest.skip(f"needs {what}")
