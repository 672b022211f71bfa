"""``python -m benchmarks`` rewrites the tables in docs/performance.md, or those of named groups."""

import os
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path
from pkgutil import resolve_name

from benchmarks.timing import markdown

ROOT = Path(__file__).parents[1]
PEERS = ROOT / ".venv-peers"
sys.path.append(str(ROOT / "tests" / "browser"))
sys.path.append(str(ROOT / "tests" / "support"))
os.environ["MLWIDGETS_AUTOSAVE"] = "0"

#: By name, the function that yields the results.
IN_PYTHON = {
    "sweeps": "sweeps:run",
    "curves": "sweeps:catalogue",
    "weights": "sweeps:weighted",
    "compare": "growth:leaderboards",
    "growth": "growth:run",
    "scaling": "scaling:run",
    "dask": "cluster:run",
    "partitions": "partitions:run",
    "export": "exported:run",
}
IN_LAB = {
    "sliders": "sliders:run",
    "guest": "guest:run",
    "opening": "browser:opening",
    "large": "browser:large",
}
WITH_PEERS = {
    "additive": "accuracy:additive",
    "auto": "accuracy:auto",
    "forecasts": "forecasts:run",
}
GROUPS = IN_PYTHON | IN_LAB | WITH_PEERS


def record(name, text):
    """Replace what stands between the page's two marks of this name."""
    page, start, end = ROOT / "docs" / "performance.md", f"<!-- {name} -->", f"<!-- /{name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    page.write_text(f"{before}{start}\n\n{text}\n\n{rest[rest.index(end) :]}", encoding="utf-8")


def measure(name):
    run, results = resolve_name(f"benchmarks.{GROUPS[name]}"), []
    for result in resolve_name("benchmarks.browser:in_lab")(run) if name in IN_LAB else run():
        results.append(result)
        print(result.what, result.column, result.cell(), sep=" | ", flush=True)
    if results:
        record(name, markdown(results))


def main(names):
    has_peers = Path(sys.prefix).resolve() == PEERS.resolve()
    for name in names or GROUPS:
        if name in WITH_PEERS and not has_peers:
            subprocess.run([PEERS / "bin" / "python", "-m", "benchmarks", name], check=True)
        else:
            measure(name)
    if not has_peers:
        libraries = ", ".join(f"{each} {version(each)}" for each in ("scikit-learn", "jupyterlab"))
        cores = f"{os.cpu_count()} cores ({platform.machine()})"
        record("machine", f"Measured on {cores}, Python {platform.python_version()}, {libraries}.")


if __name__ == "__main__":
    main(sys.argv[1:])
