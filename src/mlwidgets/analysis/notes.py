"""Every note on a fit."""

from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.records import fit_notes, study_notes
from mlwidgets.data.notes import Note


def all_notes(fit: Fit) -> list[Note]:
    """Warnings first, then the record of what was done."""

    def compute() -> list[Note]:
        notes = [*fit_notes(fit), *study_notes(fit.study)]
        return sorted(notes, key=lambda note: not note.warning)

    return fit.cached("notes", compute)
