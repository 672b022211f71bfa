"""``python -m benchmarks`` rewrites the tables in docs/performance.md, or those of named groups."""

import os
import platform
import sys
from importlib.metadata import version
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.append(str(ROOT / "tests" / "browser"))
sys.path.append(str(ROOT / "tests" / "support"))
os.environ["MLWIDGETS_AUTOSAVE"] = "0"

from benchmarks import (  # noqa: E402
    automl,
    browser,
    cluster,
    exported,
    guest,
    partitions,
    scaling,
    sliders,
    sweeps,
)
from benchmarks.timing import markdown  # noqa: E402

GROUPS = {
    "sweeps": sweeps.run,
    "curves": sweeps.catalogue,
    "weights": sweeps.weighted,
    "auto": automl.run,
    "compare": automl.leaderboards,
    "auto-scaling": automl.growth,
    "sliders": lambda: browser.in_lab(sliders.run),
    "guest": lambda: browser.in_lab(guest.run),
    "opening": lambda: browser.in_lab(browser.opening),
    "large": lambda: browser.in_lab(browser.large),
    "scaling": scaling.run,
    "dask": cluster.run,
    "partitions": partitions.run,
    "export": exported.run,
}


def record(name, text):
    """Replace what stands between the page's two marks of this name."""
    page, start, end = ROOT / "docs" / "performance.md", f"<!-- {name} -->", f"<!-- /{name} -->"
    before, _, rest = page.read_text(encoding="utf-8").partition(start)
    page.write_text(f"{before}{start}\n\n{text}\n\n{rest[rest.index(end) :]}", encoding="utf-8")


def main(names):
    for name in names or GROUPS:
        results = []
        for result in GROUPS[name]():
            results.append(result)
            print(result.what, result.column, result.cell(), sep=" | ", flush=True)
        if results:
            record(name, markdown(results))
    libraries = ", ".join(f"{name} {version(name)}" for name in ("scikit-learn", "jupyterlab"))
    machine = f"{os.cpu_count()} cores ({platform.machine()}), Python {platform.python_version()}"
    record("machine", f"Measured on {machine}, {libraries}.")


if __name__ == "__main__":
    main(sys.argv[1:])
