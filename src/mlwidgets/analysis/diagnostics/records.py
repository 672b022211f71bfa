"""Notes on what was done to the rows and columns, and on what the estimator reported."""

from collections.abc import Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.study import Study
from mlwidgets.analysis.target import guess_task
from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.notes import Fix, Note
from mlwidgets.models.kmeans.silhouette import EXACT_ROWS


def study_notes(study: Study) -> Iterator[Note]:
    table, options = study.table, study.options
    for note in table.notes:
        if note.kind != "left_out":
            yield note
        elif note.column not in study.features:
            fix = Fix("Use it", {"features": [*study.features, note.column]})
            is_text = table.columns[note.column].kind == "text"  # which would pool into one level
            yield Note(note.kind, note.text, note.column, None if is_text else fix)

    for name in study.features:
        if gaps := table.columns[name].gaps:
            how = "filled with the mean of the training rows"
            how = "treated as a level of their own" if name in study.problem.categories else how
            text = f"{literal(name)} has {counted(gaps, 'gap')}; gaps are {how}."
            yield Note("gaps", text, name)

    target = literal(table.target)
    if unknown := int(np.count_nonzero(~study.target.known)):
        text = f"{target} is missing in {counted(unknown, 'row')}: not fitted, but still predicted."
        yield Note("no_target", text, table.target)
    if study.task == "classification":
        sizes = np.bincount(
            study.problem.y[study.split.usable], minlength=len(study.target.classes)
        )
        if len(lone := study.target.classes[sizes == 1]):
            where = " and stays in training" if isinstance(study.split.test_option, float) else ""
            shuffled = study.split.basis.shuffle and study.split.splitter.groups is None
            each = "has" if len(lone) == 1 else "each has"
            text = f"In {target}, {listed(lone)} {each} only one row{where * shuffled}."
            yield Note("lone_class", text, table.target)

    if isinstance(options.cv, int) and (folds := study.split.splitter.cv) != options.cv:
        yield Note("few_rows", f"There are rows for only {folds} folds, not {options.cv}.")
    if dropped := study.split.duplicates:
        text = f"Left out: {counted(dropped, 'duplicate row')}."
        yield Note("dropped_duplicates", text, fix=Fix("Keep them", {"drop_duplicates": False}))
    if options.excluded:
        text = f"What-if: {counted(len(options.excluded), 'row')} excluded by hand."
        yield Note("excluded", text, fix=Fix("Put back", {"excluded": []}), warning=True)
    if options.moved:
        names = listed(dict.fromkeys(name for cells in options.moved.values() for name in cells))
        text = f"What-if: {names} moved by hand in {counted(len(options.moved), 'row')}."
        yield Note("moved", text, fix=Fix("Put back", {"moved": {}}), warning=True)


def fit_notes(fit: Fit) -> Iterator[Note]:
    problem, heard = fit.study.problem, fit.trained.warnings
    if fit.algorithm.searched:
        yield Note("search", fit.algorithm.searched)
    most = fit.algorithm.scored_rows(problem)
    if most is not None and most < len(problem.train):
        margin = f" (accuracy to ±{98 / most**0.5:.1f} points)" * (problem.task == "classification")
        text = (
            f"Scores rest on samples of {most:,} rows{margin}; the model uses every training row."
        )
        yield Note("sampled", text)
    if problem.task == "clustering" and len(problem.train) > EXACT_ROWS:
        margin = f"to within ±{2 / EXACT_ROWS**0.5:.2f}"
        yield Note("sampled", f"Silhouettes rest on a sample of {EXACT_ROWS:,} rows, {margin}.")
    for message in dict.fromkeys(
        (isinstance(warning, ConvergenceWarning), " ".join(str(warning).split()).split(". ")[0])
        for warning in heard
        if isinstance(warning, UserWarning)
    ):
        stopped, words = message
        if stopped:
            text = f"The fit has not converged, so its scores may be off ({words.rstrip('.')})."
            yield Note("not_converged", text, warning=True)
        else:
            yield Note("estimator_warning", f"The estimator warns: {words.rstrip('.')}.")


def guess_note(study: Study) -> Note | None:
    """Offers the other reading of a whole-number target with few values."""
    table = study.table
    if table.target is None or table.columns[table.target].kind != "number":
        return None
    if guess_task(table) != "classification" or study.task == "clustering":
        return None
    start = f"{literal(table.target)} holds {table.columns[table.target].distinct} whole numbers"
    if study.task == "classification":
        fix = Fix("Predict it as a number", {"model": "ridge"})
        return Note("task", f"{start}, so they are taken as classes.", table.target, fix)
    fix = Fix("Treat them as classes", {"model": "knn"})
    return Note("task", f"{start}, and is predicted as a number.", table.target, fix)
