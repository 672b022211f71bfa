"""A MkDocs hook: writes the live pages that the manual embeds."""

from pathlib import Path

import mlwidgets as mlw
from mlwidgets import datasets

LESSONS = {
    "classify": lambda: mlw.KNNExplorer(datasets.dating(), "liking", controls=["n_neighbors"]),
    "ridge": lambda: mlw.RidgeExplorer(datasets.houses(), "price", controls=["alpha"]),
    "svr": lambda: mlw.SVRExplorer(
        datasets.houses(), "price", epsilon=0.3, controls=["epsilon", "C"]
    ),
    "cluster": lambda: mlw.KMeansExplorer(datasets.customers(), controls=["n_clusters"]),
}


def on_post_build(config):
    folder = Path(config["site_dir"], "live")
    folder.mkdir(exist_ok=True)
    for name, lesson in LESSONS.items():
        lesson().to_html(folder / f"{name}.html")
