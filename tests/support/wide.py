"""A table of many columns, of which few matter."""

import numpy as np
import pandas as pd


def wide_table(rows=300, noise=14):
    """``area`` tells most of ``price``, and ``echo`` only repeats it. ``sold`` has two classes."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, noise))).add_prefix("noise ")
    frame["town"] = rng.choice(["Ash", "birch", "Cedar"], rows)
    frame["area"] = rng.normal(100, 20, rows)
    frame["echo"] = frame["area"] + rng.normal(0, 10, rows)
    frame["price"] = 3 * frame["area"] + 50 * (frame["town"] == "Ash") + rng.normal(0, 25, rows)
    frame["sold"] = np.where(frame["price"] > frame["price"].median(), "yes", "no")
    return frame


def prices(**size):
    return wide_table(**size).drop(columns="sold")


def sales(**size):
    return wide_table(**size).drop(columns="price")


def letters(classes=20, each=16):
    rng, y = np.random.default_rng(0), np.arange(classes).repeat(each)
    frame = pd.DataFrame(rng.normal(size=(classes, 12))[y] + rng.normal(size=(len(y), 12)))
    return frame.add_prefix("x").assign(letter=[f"kind {code:02}" for code in y])
