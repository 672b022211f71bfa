"""One of each widget, and the Node packages that some tests load into the page."""

import time
from pathlib import Path

from lab import TIMEOUT
from needs import lacking

IMPORTS = "import mlwidgets as mlw\nfrom sklearn.ensemble import RandomForestClassifier\n"
#: Each explorer, and the parameter of its first slider.
EXPLORERS = {
    "knn": ("mlw.explore(n_neighbors=9)", "n_neighbors"),
    "least squares": ("mlw.LeastSquaresExplorer(mlw.datasets.houses(), 'price')", "degree"),
    "ridge": ("mlw.RidgeExplorer(mlw.datasets.diabetes(), 'progression', alpha=1)", "alpha"),
    "svr": ("mlw.SVRExplorer(mlw.datasets.houses(), 'price', C=1)", "C"),
    "k-means": ("mlw.KMeansExplorer(mlw.datasets.customers(), n_clusters=5)", "n_clusters"),
    "forest": (
        "mlw.explore(mlw.datasets.iris(), 'species', model=RandomForestClassifier(5, max_depth=3))",
        "max_depth",
    ),
}
WIDGETS = {name: call for name, (call, _) in EXPLORERS.items()} | {
    "sandbox": "mlw.Sandbox()",
    "compare": "mlw.compare(mlw.datasets.iris(), 'species', models=['knn', 'svc', 'tree'])",
}


def cell(name):
    return f"{IMPORTS}w = {WIDGETS[name]}\nw"


def node_file(name):
    path = Path(__file__).parents[2] / "node_modules" / name
    if not path.exists():
        lacking(f"node_modules/{name}: run npm ci")
    return path


def audit(root, *checks):
    """What these checks of audit.js find in the element."""
    if not root.page.evaluate("'audit' in window"):
        for path in (node_file("axe-core/axe.min.js"), Path(__file__).with_name("audit.js")):
            root.page.evaluate(f"(define) => {{ {path.read_text(encoding='utf-8')}\n}}")
    return [found for check in checks for found in root.evaluate(f"(r) => audit.{check}(r)")]


def drawn_rows(root):
    """The colour and the place on the page of each row in the main picture, by its strokes."""
    return root.locator(".mlw-main .mlw-layers path").evaluate_all(
        """(paths) => paths
            .filter(({ style }) => /^(rgb|var\\(--mlw-blue)/.test(style.stroke))
            .filter(({ style }) => parseFloat(style.strokeWidth) > 2)
            .flatMap((path) => [...(path.getAttribute("d") ?? "").matchAll(/M([\\d.]+),([\\d.]+)/g)]
                .map(([, x, y]) => new DOMPoint(x, y).matrixTransform(path.getScreenCTM()))
                .map(({ x, y }) => ({ colour: getComputedStyle(path).stroke, x, y })))"""
    )


def wait_for_rows(page, count):
    deadline = time.monotonic() + TIMEOUT
    while (found := len(drawn_rows(page))) != count and time.monotonic() < deadline:
        page.wait_for_timeout(50)
    assert found == count


def wait_for_frames(lab, name="w"):
    """Until the browser holds every frame that it will get."""
    lab.settle()
    lab.page.locator(".mlw-frame > .mlw-header").last.dispatch_event("pointerover")
    lab.until(f"{name}._state.touched", TIMEOUT)
    lab.until(f"{name}._state.listeners and not {name}._scheduler._next({name}._state)", TIMEOUT)
    lab.settle()
