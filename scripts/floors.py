"""Print the requirements of `make floors`: each dependency at the oldest version it allows."""

import re
import tomllib
from pathlib import Path

#: What the tests need besides, at the versions of the ``dev`` extra.
TOOLS = {"hypothesis", "nbconvert", "polars", "pytest", "pytest-xdist", "statsmodels", "xlwt"}
TOOLS |= {"duckdb"}


def oldest(requirement):
    name, floor = re.match(r"([^>]+)>=([\w.]+)", requirement).groups()
    return f"{name}=={floor}"


if __name__ == "__main__":
    path = Path(__file__).parent.parent / "pyproject.toml"
    project = tomllib.loads(path.read_text(encoding="utf-8"))["project"]
    extras = project["optional-dependencies"]
    tools = [pin for pin in extras["dev"] if pin.partition("==")[0] in TOOLS]
    print(*map(oldest, project["dependencies"] + extras["dask"]), *tools, "ipykernel", sep="\n")
