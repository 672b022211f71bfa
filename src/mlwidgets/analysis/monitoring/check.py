"""All that the page says of a file that it has scored."""

from collections.abc import Hashable
from dataclasses import dataclass

from mlwidgets.analysis.monitoring.drift import FEWEST_ROWS, Drift, drifts
from mlwidgets.analysis.monitoring.outcomes import has_outcomes, new_scores
from mlwidgets.core.fit import Fit
from mlwidgets.data.sources import Source


@dataclass(frozen=True, eq=False)
class FileCheck:
    key: Hashable  #: Of the fit that scored it.
    name: str
    rows: int
    drifted: list[Drift] | None  #: None with too few rows to tell.
    score: float | None = None  #: By the metric in force, on the rows that have an outcome.
    outcomes: int = 0
    problem: str = ""  #: Why its outcomes could not be scored.


def check_file(fit: Fit, source: Source, name: str) -> FileCheck:
    """Look for drift, and score any outcomes. Bad outcomes do not hold back the predictions."""
    rows = len(source.frame)
    drifted = [each for each in drifts(fit, source) if each.drifted]
    known = fit.key, name, rows, drifted if drifted or rows >= FEWEST_ROWS else None
    if not has_outcomes(fit, source):
        return FileCheck(*known)
    try:
        scores, outcomes = new_scores(fit, source)
    except ValueError as error:
        return FileCheck(*known, problem=str(error))
    return FileCheck(*known, scores[fit.study.problem.metric.name], outcomes)
