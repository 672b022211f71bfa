"""From a key press or a cell run to the painted frame, in a real JupyterLab."""

import random
import statistics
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
#: Each explorer's slider, and where it starts: the same as in ``peers``.
SLIDERS = {
    "knn": ("n_neighbors", 9),
    "least_squares": ("degree", 1),
    "ridge": ("alpha", 1),
    "svr": ("C", 0.1),
    "kmeans": ("n_clusters", 3),
}
PEER = "`interact` + matplotlib"
PRESSES = 7  #: All to the right, so that no value is visited twice.


def fresh(lab, model, rows, columns):
    lab.reset()
    lab.run(SETUP)
    lab.exec(f"df = table({model!r}, {rows}, {columns})")


def pressing(lab, slider, presses, rest=True):
    """The median time from a key press to the painted answer.

    With no ``rest``, a press does not wait for the explorer's background work.
    """
    lab.settle()
    slider.focus()
    seconds = []
    for _ in range(presses):
        lab.page.evaluate("void (window.timing = stopwatch(false))")
        lab.page.wait_for_timeout(random.uniform(0, 17))  # anywhere within a frame
        lab.page.keyboard.press("ArrowRight")
        seconds.append(lab.page.evaluate("timing"))
        if rest:
            lab.settle()
    return statistics.median(seconds)


def our_slider(lab, model, presses=PRESSES, rest=True):
    name, start = SLIDERS[model]
    if model == "svr" and lab.eval("df.shape[1] > 10"):
        start = 0.001  # the slider of a million rows ends at 0.01
    out = lab.run(f"mlw.explore(df, target({model!r}), model={model!r}, {name}={start})")
    return pressing(lab, out.locator(f".mlw-param-{name} .mlw-slider"), presses, rest)


def first_picture(lab, cell, repeats=3):
    seconds = []
    for _ in range(repeats + 1):  # the first run warms the imports, in kernel and browser
        lab.page.evaluate("void (window.timing = stopwatch(true))")
        lab.run(cell)
        seconds.append(lab.page.evaluate("timing"))
        lab.exec("w = globals().pop('w', None); w and w.close()")
        lab.settle()
    return statistics.median(seconds[1:])


def small(lab):
    for model in SLIDERS:
        fresh(lab, model, 1_000, 2 if model == "kmeans" else 3)
        peer = pressing(lab, lab.run(f"peers.{model}(df)").locator(".noUi-handle"), PRESSES)
        what = f"Slider to paint, {NAMES.get(model, model)}, 1,000 rows"
        yield Result(what, our_slider(lab, model), PEER, peer, at_least=4)
        yield Result(f"{what}, quick presses", our_slider(lab, model, rest=False), PEER, peer)
    fresh(lab, "knn", 1_000, 3)
    peer = first_picture(lab, "peers.knn(df, with_curve=True)")
    cells = {"Python": "w = mlw.explore(df, 'y'); w", "`%mlw`": "%mlw df --target y --out w"}
    for route, cell in cells.items():
        what = f"Cell to first picture, kNN, 1,000 rows, {route}"
        yield Result(what, first_picture(lab, cell), PEER, peer, at_least=5)


def large(lab):
    for model in SLIDERS:
        name = NAMES.get(model, model)
        fresh(lab, model, 1_000, 10)
        presses = 1 if model == "least_squares" else PRESSES  # degree 2 is the large table's limit
        few = our_slider(lab, model, presses, rest=False)
        fresh(lab, model, 1_000_000, 10)
        lab.exec(
            "X, y, fits = df.iloc[:, :10], df.iloc[:, -1], []\n"
            "for _ in range(5):\n"
            "    start = time.perf_counter(); LinearRegression().fit(X, y)\n"
            "    fits.append(time.perf_counter() - start)"
        )
        fit = statistics.median(lab.eval("fits"))
        seconds = first_picture(lab, f"w = mlw.explore(df, target({model!r}), model={model!r}); w")
        what = f"Cell to first picture, {name}, 1,000,000 × 10"
        yield Result(what, seconds, "one `LinearRegression` fit", fit, at_most=5)
        what = f"Slider to paint, {name}, 1,000,000 × 10"
        yield Result(
            what, our_slider(lab, model, presses, rest=False), "at 1,000 rows", few, at_most=2
        )


def in_lab(cases):
    driver.TIMEOUT = 900  # a million rows take a while to settle
    with driver.open_lab() as lab:
        lab.page.evaluate(Path(__file__).with_name("stopwatch.js").read_text() + "; null")
        yield from cases(lab)
