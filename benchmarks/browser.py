"""From a key press or a cell run to the painted frame, in a real JupyterLab."""

import random
import statistics
from functools import partial
from pathlib import Path

import lab as driver
from benchmarks.tables import NAMES
from benchmarks.timing import Result

ROOT = Path(__file__).parents[1]
SETUP = f"""
import sys, time; sys.path.insert(0, {str(ROOT)!r})
import mlwidgets as mlw
from sklearn.linear_model import LinearRegression
from benchmarks import peers
from benchmarks.tables import table, target
%load_ext mlwidgets
"""
#: Each explorer's slider, and where it starts.
SLIDERS = {
    "knn": ("n_neighbors", 9),
    "least_squares": ("degree", 1),
    "ridge": ("alpha", 1),
    "svr": ("C", 0.1),
    "kmeans": ("n_clusters", 3),
}
PEER = "`interact` + matplotlib"
NO_FRAMES = "import mlwidgets.widgets.explorers.frames as f; f.MOST_BYTES, old = 0, f.MOST_BYTES"
FRAMES = "f.MOST_BYTES = old"
PRESSES = 7  #: All to the right, so that no value is visited twice.


def fresh(lab, model, rows, columns, mixed=False):
    lab.reset()
    lab.run(SETUP)
    lab.exec(f"df = table({model!r}, {rows}, {columns}, {mixed})")


def timed_input(lab, act):
    """Seconds from the key press or click that ``act`` makes to the painted answer."""
    lab.page.evaluate("void (window.timing = stopwatch(false))")
    lab.page.wait_for_timeout(random.uniform(0, 17))  # anywhere within a frame
    act()
    return lab.page.evaluate("timing")


def pressing(lab, slider, presses):
    """The median for presses of an arrow key, each about 150 ms after the last paint."""
    lab.settle()
    slider.focus()
    press = partial(lab.page.keyboard.press, "ArrowRight")
    return statistics.median(timed_input(lab, press) for _ in range(presses))


def our_slider(lab, model, presses):
    name, start = SLIDERS[model]
    if model == "svr":
        start = 1 / lab.eval("len(df)")  # its slider's range goes by C times the rows
    out = lab.run(f"mlw.explore(df, target({model!r}), model={model!r}, {name}={start})")
    return pressing(lab, out.locator(f".mlw-param-{name} .mlw-slider"), presses)


def first_picture(lab, cell, repeats=3):
    seconds = []
    for _ in range(repeats + 1):  # the first run warms the imports, in kernel and browser
        lab.page.evaluate("void (window.timing = stopwatch(true))")
        lab.run(cell)
        seconds.append(lab.page.evaluate("timing"))
        lab.exec("w = globals().pop('w', None); w and w.close()")
        lab.settle()
    return statistics.median(seconds[1:])


def opening(lab):
    fresh(lab, "knn", 1_000, 3)
    cells = {"Python": "w = mlw.explore(df, 'y'); w", "`%mlw`": "%mlw df --target y --out w"}
    ours = {route: first_picture(lab, cell) for route, cell in cells.items()}
    peers = {
        "The picture only": (first_picture(lab, "peers.knn(df, [9], scored=False)"), 1),
        "Picture and curve": (first_picture(lab, "peers.knn(df, [9], with_curve=True)", 1), 5),
    }
    for route, seconds in ours.items():
        for column, (peer, target) in peers.items():
            yield Result(f"kNN, 1,000 rows, {route}", seconds, PEER, peer, target, column=column)


def large(lab):
    for model in SLIDERS:
        name = NAMES.get(model, model)
        fresh(lab, model, 1_000, 10)
        presses = 1 if model == "least_squares" else PRESSES  # degree 2 is the large table's limit
        lab.exec(NO_FRAMES)
        few = our_slider(lab, model, presses)
        lab.exec(FRAMES)
        fresh(lab, model, 1_000_000, 10)
        lab.exec(
            "X, y, fits = df.iloc[:, :10], df.iloc[:, -1], []\n"
            "for _ in range(5):\n"
            "    start = time.perf_counter(); LinearRegression().fit(X, y)\n"
            "    fits.append(time.perf_counter() - start)"
        )
        fit = statistics.median(lab.eval("fits"))
        seconds = first_picture(lab, f"w = mlw.explore(df, target({model!r}), model={model!r}); w")
        column = "First picture, over one `LinearRegression` fit"
        yield Result(name, seconds, "", fit, at_most=5, column=column)
        column = "Slider, over the same at 1,000 rows with no frames"
        yield Result(name, our_slider(lab, model, presses), "", few, at_most=2, column=column)


def in_lab(cases):
    driver.TIMEOUT = 900  # a million rows take a while to settle
    with driver.open_lab() as lab:
        lab.page.evaluate(Path(__file__).with_name("stopwatch.js").read_text() + "; null")
        yield from cases(lab)
