"""Print the requirements of `make floors`: each dependency at the oldest version it allows.

The kernel and the notebook server are Colab's. With ``--tools``, only what the tests need besides.
"""

import re
import sys
import tomllib
from pathlib import Path

#: What the tests need besides, at the versions of the ``dev`` extra.
TOOLS = {
    "duckdb",
    "hypothesis",
    "nbconvert",
    "playwright",
    "polars",
    "pytest",
    "pytest-xdist",
    "xlwt",
}


def oldest(requirement):
    return re.match(r"([^>]+)>=([\w.]+)", requirement).groups()


if __name__ == "__main__":
    here = Path(__file__).parent
    project = tomllib.loads((here.parent / "pyproject.toml").read_text("utf-8"))["project"]
    extras = project["optional-dependencies"]
    colab = dict(re.findall(r"(.+)==(.+)", (here / "colab.txt").read_text("utf-8")))
    floors = colab | dict(map(oldest, project["dependencies"] + extras["dask"]))
    tools = [pin for pin in extras["dev"] if pin.partition("==")[0] in TOOLS]
    pins = [] if "--tools" in sys.argv else map("==".join, floors.items())
    print(*pins, *tools, sep="\n")
