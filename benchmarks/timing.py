"""One line of the results table, and a stopwatch."""

import math
import statistics
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """The ratio is the peer's over ours or, with ``at_most``, ours over the peer's."""

    what: str
    ours: float
    peer_name: str
    peer: float
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "s"

    def cells(self):
        if self.at_most is None:
            ratio, target = self.peer / self.ours, self.at_least and f"≥ {self.at_least:g}×"
            met, words = ratio >= (self.at_least or 0), f"{ratio:.1f}× faster"
        else:
            ratio, target = self.ours / self.peer, f"≤ {self.at_most:g}×"
            target = "" if self.at_most == math.inf else target
            met, words = ratio <= self.at_most, f"{ratio:.{1 if self.unit else 3}f}× as much"
        verdict = f"{target}{'' if met else ' **missed**'}" if target else "none"
        ours, peer = (self._amount(value) for value in (self.ours, self.peer))
        return [self.what, ours, f"{self.peer_name}: {peer}", words, verdict]

    def _amount(self, value):
        if not self.unit:
            return f"{value:,.5g}"
        if self.unit != "s":
            return f"{value:,.0f} {self.unit}"
        return f"{1000 * value:.0f} ms" if value < 1 else f"{value:.1f} s"


def timed(work, repeats=1):
    """The median seconds that ``work`` takes, and its last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result
