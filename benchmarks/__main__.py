"""``python -m benchmarks`` rewrites the table in docs/performance.md; named groups only print."""

import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests" / "browser"))

from benchmarks import automl, browser, cluster, scaling, sweeps  # noqa: E402

GROUPS = {
    "sweeps": sweeps.run,
    "curves": sweeps.catalogue,
    "auto": automl.run,
    "compare": automl.leaderboards,
    "auto-scaling": automl.growth,
    "small": lambda: browser.in_lab(browser.small),
    "large": lambda: browser.in_lab(browser.large),
    "scaling": scaling.run,
    "dask": cluster.run,
}
START, END = "<!-- results -->", "<!-- end of results -->"


def main(names):
    lines = ["| Case | mlwidgets | Against | Ratio | Target |", "|---|--:|---|--:|---|"]
    for name in names or GROUPS:
        for result in GROUPS[name]():
            lines.append(f"| {' | '.join(result.cells())} |")
            print(lines[-1], flush=True)
    if names:
        return
    libraries = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "jupyterlab"))
    machine = f"{os.cpu_count()} cores ({platform.machine()}), Python {platform.python_version()}"
    page = ROOT / "docs" / "performance.md"
    before, _, rest = page.read_text(encoding="utf-8").partition(START)
    body = "\n".join([START, f"Measured on {machine}, {libraries}.", "", *lines, "", END])
    page.write_text(before + body + rest.partition(END)[2], encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1:])
