"""One measured result, the tables that hold them, and a stopwatch."""

import math
import statistics
import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """The ratio is the peer's over ours or, with ``at_most`` or for a share, ours over the peer's.

    Results that have a ``column`` share the row of their ``what``.
    """

    what: str
    ours: float
    peer_name: str = ""
    peer: float | None = None
    at_least: float | None = None
    at_most: float | None = None
    unit: str = "s"
    column: str = ""

    @property
    def ratio(self):
        inverse = self.at_most is None and self.unit != "share"
        return self.peer / self.ours if inverse else self.ours / (self.peer or math.nan)

    @property
    def target(self):
        if self.at_least:
            return f"≥ {self.at_least:.0%}" if self.unit == "share" else f"≥ {self.at_least:g}×"
        if self.at_most and self.peer is None:
            return f"≤ {self.at_most:g} {self.unit}"
        return f"≤ {self.at_most:g}×" if math.isfinite(self.at_most or math.inf) else ""

    @property
    def verdict(self):
        met = (self.at_least or 0) <= self.ratio <= (self.at_most or math.inf)
        words = f"{self.ratio:.0%}" if self.unit == "share" else f"{self.ratio:.1f}×"
        words = f"{self.ratio:.2f}×" if (self.at_most or 1) < 1 else words
        words = f"{self.ratio:.3f}×" if not self.unit else words
        return words if met else f"**{words}, missed**"

    def cell(self):
        if self.peer is None:
            amount = self._amount(self.ours)
            return amount if self.ours <= (self.at_most or math.inf) else f"**{amount}, missed**"
        if self.unit == "share":
            return f"{self.verdict} of {self.peer}" if self.peer else "the pointer missed"
        return f"{self.verdict} ({self._amount(self.ours)})"

    def cells(self):
        peer = f"{self.peer_name}: {self._amount(self.peer)}"
        return [self.what, self._amount(self.ours), peer, self.verdict, self.target or "none"]

    def _amount(self, value):
        if self.unit != "s":
            return f"{value:,.0f} {self.unit}" if self.unit else f"{value:,.5g}"
        return f"{1000 * value:.0f} ms" if value < 1 else f"{value:.1f} s"


def markdown(results):
    columns = {result.column: result.target for result in results}
    if "" in columns:
        head = ["Case", "mlwidgets", "Against", "Ratio", "Target"]
        rows = [result.cells() for result in results]
    else:
        head = ["Case", *(f"{name} ({aim})" if aim else name for name, aim in columns.items())]
        cells = {(result.what, result.column): result.cell() for result in results}
        cases = dict.fromkeys(result.what for result in results)
        rows = [[case, *(cells.get((case, name), "") for name in columns)] for case in cases]
    rule = ["---", *["--:"] * (len(head) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, rule, *rows))


def timed(work, repeats=1):
    """The median seconds that ``work`` takes, and its last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), result
