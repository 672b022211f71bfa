"""Each class's actual and predicted share of the rows, along the time that they are split by."""

from dataclasses import dataclass

import numpy as np

from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.analysis.geometry.timeline import timeline
from mlwidgets.core.fit import Fit
from mlwidgets.runtime.cache import cached

MOST_ROWS = 3_000  #: Of the training rows, and of the test rows.
MOST_STRETCHES = 40
FEWEST_ROWS = 12  #: In a stretch, on average.


@dataclass(frozen=True, eq=False)
class Shares:
    """A row for each stretch of time, and a column for each class."""

    axis: Axis
    times: np.ndarray
    actual: np.ndarray
    predicted: np.ndarray
    test_from: float | None  #: The first test row's time, if none of the training rows is later.
    sampled: bool


@cached
def shares_over_time(fit: Fit) -> Shares:
    problem, split = fit.study.problem, fit.study.split
    axis, times = timeline(fit.study.whole)
    rows = np.concatenate(
        [problem.sample(part, MOST_ROWS) for part in (problem.train, problem.test)]
    )
    sampled = len(rows) < len(split.train) + len(split.test)
    rows = rows[np.isfinite(times[rows])]
    count = int(np.clip(len(rows) // FEWEST_ROWS, 2, MOST_STRETCHES))
    start = np.fmin.reduce(times[split.test], initial=np.inf)
    later = np.isfinite(start) and start > np.fmax.reduce(times[split.train], initial=-np.inf)
    edges = np.linspace(axis.low, axis.high, count + 1)
    if later:  # no stretch mixes training and test rows
        edges[np.argmin(np.abs(edges - start))] = start
    stretch = np.unique(np.digitize(times[rows], edges), return_inverse=True)[1]
    sizes = np.bincount(stretch)

    def shares(classes: np.ndarray) -> np.ndarray:
        counts = np.zeros((len(sizes), len(problem.classes)))
        np.add.at(counts, (stretch, classes), 1)
        return counts / sizes[:, None]

    return Shares(
        axis,
        np.bincount(stretch, times[rows]) / sizes,
        shares(problem.y[rows]),
        shares(fit.ask(rows).predicted),
        float(start) if later else None,
        sampled,
    )
