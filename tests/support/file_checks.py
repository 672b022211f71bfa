"""Checks shared by the tests of files."""

from intake_checks import assert_same
from mlwidgets.data.files.reader import load


def script(file):
    return str(file.code(file.frame.columns))


def reread(path, **overrides):
    """A file's table, once its script and its reported settings have given the same one."""
    file, variables = load(path, **overrides), {}
    exec(script(file), variables)
    assert_same(variables["data"], file.frame)
    assert_same(load(path, **vars(file.settings)).frame, file.frame)
    return file.frame


def notes(path):
    return " ".join(map(str, load(path).notes))
