"""What explorers cost while the user does something else, in a real JupyterLab."""

from benchmarks.browser import fresh
from benchmarks.tables import NAMES, shape
from benchmarks.timing import Result
from gallery import wait_for_frames

SIZE = 7_000, 20, True
IS_IDLE = "w._state.listeners and not (w._scheduler._lanes or w._scheduler._next(w._state))"
OWN_WORK = """
process, own = time.process_time(), time.thread_time()
while time.thread_time() - own < 2:
    df.groupby(df.iloc[:, 0].round(1)).size()
own, process = time.thread_time() - own, time.process_time() - process
"""


def cpu_until_idle(lab, act):
    """The kernel's CPU seconds from ``act`` until it has nothing left to do."""
    start = lab.eval("time.process_time()")
    act()
    lab.settle()
    while not lab.eval(f"bool({IS_IDLE})"):
        lab.page.wait_for_timeout(500)
    return lab.eval("time.process_time()") - start


def run(lab):
    for model in ("knn", "ridge", "kmeans"):
        what, cell = f"{NAMES.get(model, model)}, {shape(*SIZE)}", "w = mlw.explore(df, {!r}); w"
        fresh(lab, model, 200, 3)
        cell = cell.format(lab.eval(f"target({model!r})"))
        cpu_until_idle(lab, lambda cell=cell: lab.run(cell))  # It pays for the imports.
        fresh(lab, model, *SIZE)
        seconds = cpu_until_idle(lab, lambda cell=cell: lab.run(cell))
        yield Result(what, seconds, at_most=5, column="Untouched, CPU")
        wait_for_frames(lab)
        pin = lab.page.get_by_role("button", name="Pin", exact=True)
        yield Result(what, cpu_until_idle(lab, pin.click), column="A pin, CPU")

        fresh(lab, model, *SIZE)
        lab.run(cell)
        lab.settle()
        lab.page.locator(".mlw-frame > .mlw-header").last.hover()
        lab.page.wait_for_timeout(300)
        lab.page.evaluate(
            "(code) => jupyterapp.shell.currentWidget.sessionContext.session.kernel"
            ".requestExecute({code}).done.then(() => null)",
            OWN_WORK,
        )
        own, process = lab.eval("own, process")
        column = "CPU taken during the user's cell, over the cell's own"
        yield Result(what, process - own, "", own, at_most=0.1, column=column)
