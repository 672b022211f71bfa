"""Open a Parquet table past the kernel's memory and score it to disk, on a cluster of two workers.

It needs 10 GB of temporary disk. ``python -m benchmarks.partitions ROWS`` tries another size.
"""

import json
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
import psutil
from distributed import Client

from benchmarks.cluster import local_cluster
from benchmarks.tables import shape
from benchmarks.timing import Result, timed

ROWS, COLUMNS, PARTITION_ROWS = 50_000_000, 10, 1_000_000


def partition(start, rows):
    rng = np.random.default_rng(start)
    X = rng.normal(size=(min(PARTITION_ROWS, rows - start), COLUMNS))
    y = X @ np.linspace(-1, 1, COLUMNS) + rng.normal(0, 2, len(X))
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def job(rows):
    """Return the seconds of each stage, and the kernel's peak megabytes."""
    import mlwidgets as mlw

    def opened(data):
        w = mlw.explore(data, "y")
        w._show()
        w._wait()
        assert not w._scheduler.status.error, w._scheduler.status.error
        return w

    process, done, peak = psutil.Process(), threading.Event(), 0

    def watch():
        nonlocal peak
        while not done.wait(0.01):
            peak = max(peak, process.memory_info().rss)

    with tempfile.TemporaryDirectory() as folder, local_cluster() as cluster, Client(cluster):
        given, out = Path(folder, "given"), Path(folder, "out")
        dd.from_map(partition, range(0, rows, PARTITION_ROWS), rows=rows).to_parquet(given)
        small = dd.from_pandas(partition(0, 400), npartitions=4)
        (w := opened(small)).to_frame(small).compute()  # Kernel and workers import what they need.
        w.close()
        threading.Thread(target=watch, daemon=True).start()
        rewriting, _ = timed(lambda: dd.read_parquet(given).to_parquet(out))
        shutil.rmtree(out)
        opening, w = timed(lambda: opened(dd.read_parquet(given)))
        scoring, _ = timed(lambda: w.to_frame(dd.read_parquet(given)).to_parquet(out))
        assert dd.read_parquet(out)["predicted"].count().compute() == rows
        w.close()
        done.set()
    return {"rewriting": rewriting, "opening": opening, "scoring": scoring, "peak": peak / 1e6}


def run():
    command = [sys.executable, "-m", "benchmarks.partitions", str(ROWS)]
    job = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    name, seconds = shape(ROWS, COLUMNS), job["opening"] + job["scoring"]
    peer = "Dask reads and rewrites it"
    yield Result(f"Open and score {name}", seconds, peer, job["rewriting"], at_most=3)
    yield Result("Peak memory of the kernel", job["peak"], "limit", 2_000, at_most=1, unit="MB")


if __name__ == "__main__":
    print(json.dumps(job(int(sys.argv[1]))))
