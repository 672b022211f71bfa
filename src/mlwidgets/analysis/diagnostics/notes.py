"""Every note on a fit."""

from collections.abc import Callable, Iterable, Iterator

from mlwidgets.analysis.diagnostics.classes import calibration_notes, rare_class_notes
from mlwidgets.analysis.diagnostics.clusters import choice_notes, structure_notes
from mlwidgets.analysis.diagnostics.collinearity import collinear_notes
from mlwidgets.analysis.diagnostics.interactions import interaction_notes
from mlwidgets.analysis.diagnostics.leaks import leak_notes
from mlwidgets.analysis.diagnostics.monotone import monotone_notes
from mlwidgets.analysis.diagnostics.records import fit_notes, guess_note, study_notes
from mlwidgets.analysis.diagnostics.rows import split_notes
from mlwidgets.analysis.diagnostics.scaling import scale_notes
from mlwidgets.analysis.diagnostics.skill import skill_notes
from mlwidgets.analysis.diagnostics.weights import weight_notes
from mlwidgets.analysis.forecasting.notes import history_notes, known_ahead_notes, naive_notes
from mlwidgets.core.fit import Fit
from mlwidgets.data.notes import Note
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.progress import checkpoint, explained

Check = Callable[[Fit], Iterable[Note]]

#: Each with what it looks for. Faults of the table come first: mending one changes the rest.
CHECKS: dict[Check, str] = {
    leak_notes: "leaks",
    split_notes: "related rows",
    weight_notes: "weights",
    scale_notes: "unscaled columns",
    rare_class_notes: "rare classes",
    skill_notes: "overfitting",
    calibration_notes: "poor probabilities",
    collinear_notes: "collinear columns",
    interaction_notes: "idle interactions",
    monotone_notes: "the cost of monotone",
    structure_notes: "real clusters",
    choice_notes: "a better number of clusters",
}
FORECAST_CHECKS: dict[Check, str] = {
    history_notes: "irregular series",
    naive_notes: "a better naive forecast",
    known_ahead_notes: "columns that are known ahead",
}


@cached
def notes(fit: Fit) -> list[Note]:
    """Return the questions, then the warnings, and then the record of what was done."""
    checks, records = FORECAST_CHECKS, []
    if not fit.study.task.forecasts:
        done = study_notes(fit.study, fit.algorithm.encoding(fit.study.problem, fit.fixed))
        records = [*fit_notes(fit), *done, *filter(None, [guess_note(fit.study)])]
        checks = CHECKS
    checked = [note for check, what in checks.items() for note in _attempted(check, what, fit)]
    return sorted([*checked, *records], key=lambda note: (not note.question, not note.warning))


def _attempted(check: Check, what: str, fit: Fit) -> Iterator[Note]:
    """Run a check. It fits the user's estimator on other rows and settings, which may fail."""
    checkpoint()
    try:
        yield from check(fit)
    except Exception as error:
        reason = explained(error).strip().partition("\n")[0]
        yield Note("check_failed", f"The check for {what} failed: {reason}", warning=True)
