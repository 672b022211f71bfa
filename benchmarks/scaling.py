"""Time and memory of a whole job (curve, model, scores, picture), each in a process of its own."""

import json
import subprocess
import sys
import threading
import time

import psutil

from benchmarks.tables import NAMES, table, target
from benchmarks.timing import Result


def job(model, rows, columns, mixed=False):
    """Seconds for each stage, peak added megabytes, and the table's megabytes."""
    import mlwidgets as mlw

    def stages(df):
        w = mlw.explore(df, target(model), model=model)
        yield "construct"
        w._show()
        yield "first picture"
        w._wait()
        assert not w._scheduler.status.error, w._scheduler.status.error
        yield "refined"
        assert len(w.scores) and w.model and w.to_code()
        yield "results"
        w.close()

    list(stages(table(model, 200, 4, mixed)))
    df, process, done = table(model, rows, columns, mixed), psutil.Process(), threading.Event()
    peak = before = process.memory_info().rss

    def watch():
        nonlocal peak
        while not done.wait(0.003):
            peak = max(peak, process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    seconds, start = {}, time.perf_counter()
    for stage in stages(df):
        seconds[stage], start = time.perf_counter() - start, time.perf_counter()
    done.set()
    size = df.memory_usage(deep=True).sum()
    return {"seconds": seconds, "added": (peak - before) / 1e6, "table": size / 1e6}


def measured(*arguments):
    command = [sys.executable, "-m", "benchmarks.scaling", json.dumps(arguments)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def run():
    for model in ("knn", "least_squares", "ridge", "svr", "kmeans"):
        name = NAMES.get(model, model)
        for mixed in (True, False):
            big = measured(model, 1_000_000, 10, mixed)
            column = f"Peak added memory over the table, {'mixed' if mixed else 'numbers'}"
            yield Result(name, big["added"], "", big["table"], None, 5, "MB", column)
        if model != "knn":
            tenth = measured(model, 100_000, 10)
            ours, peer = (sum(found["seconds"].values()) for found in (big, tenth))
            yield Result(name, ours, "", peer, at_most=12, column="Time over 100,000 rows")
            column = "Memory over 100,000 rows"
            yield Result(name, big["added"], "", tenth["added"], None, 12, "MB", column)


if __name__ == "__main__":
    print(json.dumps(job(*json.loads(sys.argv[1]))))
