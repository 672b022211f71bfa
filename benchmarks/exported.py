"""Score a long CSV with an export's ``predict.py``, and a tenth of it, to compare their memory.

``python -m benchmarks.exported ROWS`` tries another size.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

import mlwidgets as mlw
from benchmarks.timing import Result, markdown, timed

ROWS, BLOCK_ROWS = 10_000_000, 10_000


def customers():
    rng = np.random.default_rng(0)
    df = pd.DataFrame(rng.normal(size=(BLOCK_ROWS, 6)).round(3)).add_prefix("x")
    df["plan"] = rng.choice(["monthly", "one year", "two years"], BLOCK_ROWS)
    df["charges"] = [f"${amount:,.2f}" for amount in rng.gamma(4, 300, BLOCK_ROWS)]
    return df.assign(left=df["x0"] + (df["plan"] == "monthly") + rng.normal(size=BLOCK_ROWS) > 1.5)


def peak_megabytes(folder):
    command = [sys.executable, "predict.py", "new.csv", "out.csv"]
    process, peak = psutil.Popen(command, cwd=folder, stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            peak = max(peak, process.memory_info().rss)
        time.sleep(0.02)
    assert process.returncode == 0
    return peak / 1e6


def copy_with_pandas(folder):
    with open(folder / "copy.csv", "w") as file:
        for part in pd.read_csv(folder / "new.csv", chunksize=40_000):
            part.to_csv(file, index=False)


def run(rows=ROWS):
    df = customers()
    head, _, block = df.drop(columns="left").to_csv(index=False).partition("\n")
    with tempfile.TemporaryDirectory() as name:
        mlw.explore(df, "left", model="logistic", C=1).export(folder := Path(name))
        measured = []
        for count in (rows // 10, rows):
            with open(folder / "new.csv", "w", newline="") as file:
                file.writelines([f"{head}\n", *[block] * (count // BLOCK_ROWS)])
            measured.append(timed(partial(peak_megabytes, folder)))
        copying, _ = timed(partial(copy_with_pandas, folder))
    (_, small), (seconds, peak) = measured
    yield Result(f"predict.py on {rows:,} rows", seconds, "pandas copies the file", copying)
    yield Result("Its peak memory", peak, "on a tenth of the rows", small, at_most=1.25, unit="MB")


if __name__ == "__main__":
    print(markdown(list(run(int(sys.argv[1])))))
