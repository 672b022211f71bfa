"""A small table with something for every option, and a file as a page uploads it."""

import base64

import numpy as np
import pandas as pd


def flats(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    area = rng.uniform(25, 110, rows).round(2)
    rent = (300 + 9 * area + rng.normal(0, 60, rows)).round(2)
    return pd.DataFrame(
        {
            "area": area,
            "floor": rng.integers(0, 6, rows),
            "town": rng.choice(["Aston", "Brill", "Crewe"], rows),
            "owner": [f"owner {n}" for n in rng.integers(0, rows // 5, rows)],
            "listed": pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.permutation(rows), "D"),
            "rent": rent,
            "sold": np.where(area + rng.normal(0, 25, rows) > 70, "yes", "no"),
        }
    )


def uploaded(path):
    data = base64.b64encode(path.read_bytes()).decode()
    return {"name": path.name, "size": path.stat().st_size, "data": f"data:;base64,{data}"}
