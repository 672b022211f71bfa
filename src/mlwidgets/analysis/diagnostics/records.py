"""Notes on what was done to the rows and columns, and on what the estimator reported."""

from collections.abc import Iterator

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from mlwidgets.analysis.diagnostics.sampling import sample_notes
from mlwidgets.analysis.geometry.words import telling_words
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.core.target import guess_task, has_few_values
from mlwidgets.data.code import literal
from mlwidgets.data.columns import Column
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.notes import Fix, Note
from mlwidgets.models.catalogue import BUILT_IN
from mlwidgets.models.kmeans.silhouette import EXACT_ROWS
from mlwidgets.models.preprocess import Encoding

_GAPS = {
    "number": "a missing number is filled with the mean of the training rows",
    "learnt": "the model learns what a missing number means",
    "level": "a missing level is a level of its own",
    "text": "a missing text has no words",
}


def study_notes(study: Study, encoding: Encoding) -> Iterator[Note]:
    table, options = study.table, study.options
    used = {table.target, *study.features, *study.split.strategy.columns(table)}
    yield from sample_notes(study)
    for note in table.notes:
        if note.kind != "left_out":
            shared = note.fix.changes["missing"] if note.fix and note.kind == "sentinel" else ()
            if note.column not in table.columns or used.intersection([note.column, *shared]):
                yield note
        elif note.column not in (*study.features, *study.row_columns):
            fix = Fix("Use it", {"features": [*study.features, note.column]})
            yield Note(note.kind, note.text, note.column, fix)

    yield from _gap_notes(study, encoding)
    for name in study.features:
        if table.columns[name].kind == "text" and (words := list(telling_words(study, name))):
            text = f"{literal(name)} is read word by word. Most telling: {listed(words[:5])}."
            yield Note("words", text, name)

    target = literal(table.target)
    if unknown := int(np.count_nonzero(~study.target.known)):
        text = f"{target} is missing in {counted(unknown, 'row')}: not fitted, but still predicted."
        yield Note("no_target", text, table.target)
    if study.task.has_classes:
        sizes = np.bincount(
            study.problem.y[study.split.usable], minlength=len(study.target.classes)
        )
        if len(lone := study.target.classes[sizes == 1]):
            where = " and stays in training" if isinstance(study.split.test_option, float) else ""
            shuffled = study.split.strategy.shuffle and study.split.splitter.groups is None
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


def _gap_notes(study: Study, encoding: Encoding) -> Iterator[Note]:
    """Describe the missing values in one note, however many columns have them."""
    columns = [column for name in study.features if (column := study.table.columns[name]).n_missing]
    if not columns:
        return
    columns.sort(key=lambda column: -column.n_missing)
    text = f"{literal(columns[0].name)} has {counted(columns[0].n_missing, 'gap')}"
    if others := [column.name for column in columns[1:]]:
        text += f", and there are gaps in {listed(others, 3)}"
    ways = {_GAPS[_gap_way(study.problem.columns[each.name], encoding)]: None for each in columns}
    how = "" if encoding.raw else f"; {', and '.join(ways)}"
    yield Note("gaps", f"{text}{how}.", columns[0].name)


def _gap_way(column: Column, encoding: Encoding) -> str:
    if column.pattern or column.kind == "category":
        return "text" if column.pattern else "level"
    return "learnt" if encoding.native else "number"


def fit_notes(fit: Fit) -> Iterator[Note]:
    problem, heard = fit.study.problem, fit.trained.warnings
    if fit.algorithm.searched:
        yield Note("search", fit.algorithm.searched)
    most = fit.algorithm.scored_rows(problem)
    if most is not None and most < len(problem.train):
        margin = f" (accuracy to ±{98 / most**0.5:.1f} points)" * (problem.task.has_classes)
        text = (
            f"Scores rest on samples of {most:,} rows{margin}; the model uses every training row."
        )
        yield Note("sampled", text)
    if not problem.task.supervised and len(problem.train) > EXACT_ROWS:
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
    """Offer the other reading of a whole-number target with few values."""
    table = study.table
    if table.target is None or table.columns[table.target].kind != "number":
        return None
    if not study.task.supervised or not (has_few_values(table) or guess_task(table).has_classes):
        return None
    start = f"{literal(table.target)} holds {table.columns[table.target].distinct} whole numbers"
    if study.task.has_classes:
        fix = Fix("Predict it as a number", {"model": "ridge"})
        return Note("task", f"{start}, so they are taken as classes.", table.target, fix)
    fix = Fix("Treat them as classes", {"model": BUILT_IN["knn"]})
    return Note("task", f"{start}, and is predicted as a number.", table.target, fix)
