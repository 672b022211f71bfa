"""Every note on a fit."""

import logging
from collections.abc import Callable, Iterable

from mlwidgets.analysis.diagnostics.classes import calibration_notes, cost_notes, rare_class_notes
from mlwidgets.analysis.diagnostics.clusters import choice_notes, structure_notes
from mlwidgets.analysis.diagnostics.collinearity import collinear_notes
from mlwidgets.analysis.diagnostics.leaks import leak_notes
from mlwidgets.analysis.diagnostics.records import fit_notes, guess_note, study_notes
from mlwidgets.analysis.diagnostics.rows import split_notes
from mlwidgets.analysis.diagnostics.scaling import scale_notes
from mlwidgets.analysis.diagnostics.skill import skill_notes
from mlwidgets.core.fit import Fit
from mlwidgets.data.notes import Note
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.progress import checkpoint

Check = Callable[[Fit], Iterable[Note]]

#: Faults of the table come first, since mending one changes what the later checks find.
CHECKS: tuple[Check, ...] = (
    leak_notes,
    split_notes,
    cost_notes,
    scale_notes,
    rare_class_notes,
    skill_notes,
    calibration_notes,
    collinear_notes,
    structure_notes,
    choice_notes,
)


def notes(fit: Fit, guessed: bool) -> list[Note]:
    """``guessed`` says that the task was guessed from the target."""
    return [*_all_notes(fit), *filter(None, [guess_note(fit.study) if guessed else None])]


@cached
def _all_notes(fit: Fit) -> list[Note]:
    """Warnings first, then the record of what was done."""

    records = [*fit_notes(fit), *study_notes(fit.study)]
    found = [note for check in CHECKS for note in _attempted(check, fit)]
    return sorted([*found, *records], key=lambda note: not note.warning)


def _attempted(check: Check, fit: Fit) -> list[Note]:
    """A check fits the user's estimator on other rows and settings, which it may refuse."""
    checkpoint()
    try:
        return list(check(fit))
    except Exception:
        logging.getLogger(__name__).debug("%s failed", check.__name__, exc_info=True)
        return []
