"""What a forecast made of its table, what it doubts, and what it has to ask."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from mlwidgets.analysis.diagnostics.wording import error, error_name, figure
from mlwidgets.analysis.evaluation import evaluate
from mlwidgets.analysis.forecasting.future import lacking
from mlwidgets.analysis.forecasting.results import back_tests, history
from mlwidgets.analysis.scores import cv_error, cv_score
from mlwidgets.core.fit import Fit
from mlwidgets.data.code import literal
from mlwidgets.data.naming import column_name, counted, listed
from mlwidgets.data.notes import Fix, Note, Question
from mlwidgets.models.forecasting.backtest import live_series, training_rows

FEW_BACK_TESTS, YOUNG = 5, 8
GAIN, CORRELATION = 0.05, 0.1  #: What makes a column's future worth asking about.


def history_notes(fit: Fit) -> Iterator[Note]:
    past, table = history(fit), fit.study.table
    panel, unit, target = past.panel, past.series.unit, literal(fit.study.table.target)
    layout, seen, names = panel.layout, np.isfinite(panel.y), past.series.names
    used = (*past.rows, None)
    yield from (note for note in table.notes if note.column in used and note.kind != "converted")
    parted = f", told apart by {listed(layout.series)}" * bool(layout.series)
    seasons = " and ".join(map(str, layout.seasons))
    text = (
        f"By {listed(layout.time)}, the table holds {counted(seen.shape[1], unit)} of "
        f"{counted(len(seen), 'series', 'series')}{parted}. "
    )
    yield Note(
        "series", text + (f"Seasons: {seasons} {unit}s." if seasons else "No season is used.")
    )

    begun, going = seen.cumsum(1) > 0, seen[:, ::-1].cumsum(1)[:, ::-1] > 0
    live = np.isin(np.arange(len(seen)), live_series(panel.y, seen.shape[1] - 1))
    if n_missing := int((begun & (going | live[:, None]) & ~seen).sum()):
        text = (
            f"{target} is missing for {counted(n_missing, unit)} within a series. They count as "
            "unknown, and are not filled: if they mean zero, add them as rows."
        )
        yield Note("missing_periods", text, table.target, warning=n_missing > 0.05 * seen.sum())
    has_target = past.rows[layout.target].notna().to_numpy()
    if undated := int(np.count_nonzero(has_target & (panel.cells[1] < 0))):
        yield Note("no_time", f"Left out for want of a time: {counted(undated, 'row')}.")
    if tied := int(has_target.sum() - undated - seen.sum()):
        why = ", as when the clocks go back for daylight saving" * (unit.endswith("hour"))
        text = f"Several rows fall in one {unit}{why}. The last counts, and {tied:,} do not."
        yield Note(
            "repeated_periods", text, warning=not why or tied > 0.001 * seen.sum() + len(seen)
        )
    for kind, mask, words in (
        ("ended", ~live, "Not forecast, having ended"),
        ("late_start", live & ~seen[:, :YOUNG].any(1), "Started late, so with less history"),
    ):
        if mask.any():
            text = f"{words}: {listed([names[i] for i in np.flatnonzero(mask)], 3)}."
            yield Note(kind, text, warning=kind == "ended")
    if (zeros := np.mean(panel.y[seen] == 0)) > 0.3:
        text = f"{target} is 0 in {zeros:.0%} of the {unit}s, so read the forecast as an average."
        yield Note("zeros", text, table.target)
    if len(past.origins) < FEW_BACK_TESTS:
        tests = counted(len(past.origins), "back-test")
        text = f"The history is short: it allows {tests}, so scores and intervals are rough."
        yield Note("short_history", text, warning=True)
    if others := [name for name in layout.columns if name not in layout.known]:
        yield Note("as_of_origin", f"Used only as last seen before a forecast: {listed(others)}.")
    if names := lacking(fit):
        text = (
            f"The scores take {listed(names)} as known ahead, but the forecast shown has no such "
            "values and does without. Pass them to forecast(future), or use Score a file."
        )
        yield Note("no_future", text, names[0], warning=True)
    elif layout.known:
        yield Note(
            "known_ahead", f"Known ahead, from the table's last rows: {listed(layout.known)}."
        )


def naive_notes(fit: Fit) -> Iterator[Note]:
    tests, study, metric = back_tests(fit), fit.study, history(fit).metric
    if fit.algorithm.name == "auto":
        text = f"The search chose {tests.title}, on the earlier back-tests only."
        yield Note("search", text)
    own, naive = (
        [metric.as_error(tests.score(metric, part, baseline=b)) for part in (tests.testing, ...)]
        for b in (False, True)
    )
    if own[0] > 1.02 * naive[0] and not isinstance(tests.model, int):
        text = (
            f"In the latest back-tests the model does worse than {tests.baseline_name}: its "
            f"{error_name(study)} is {error(study, own[0])} against {error(study, naive[0])}."
        )
        fix = Fix("Use the naive forecast", {"model": "naive"}) if own[1] > naive[1] else None
        yield Note("naive", text, study.table.target, fix, warning=True)


def known_ahead_notes(fit: Fit) -> Iterator[Note]:
    """Ask about the column whose future would help most, if it would help."""
    past, study = history(fit), fit.study
    layout, leaks = past.panel.layout, study.findings.leaks.certain
    names = [name for name in layout.columns if name not in (*layout.known, *leaks)]
    if not names or fit.algorithm.name == "naive":
        return
    panel = replace(past.panel, layout=replace(layout, known=tuple(layout.columns)))
    X, outcomes = training_rows(panel, study.options.random_state)
    strength = X.corrwith(outcomes["correction"]).abs().fillna(0)
    ahead = {
        name: max(strength[f"{name}: {level}".strip() + " ahead"] for level in levels or [""])
        for name, levels in layout.columns.items()
    }
    for name in sorted(names, key=ahead.__getitem__, reverse=True)[:2]:
        if ahead[name] < CORRELATION:
            return
        other = evaluate(fit, {"known": [*layout.known, name]})
        if other.error < (1 - GAIN) * cv_error(fit):
            now, then = (figure(past.metric, cv_score(each)) for each in (fit, other.fit))
            text = (
                f"Is {literal(name)} known ahead, as a holiday or a planned price is? The "
                f"back-tested {past.metric.label} is {now}, and would be {then}."
            )
            no = Fix("No, leave it out", {"features": [n for n in study.features if n != name]})
            question = Question(no, cv_score(other.fit), f"knowing {column_name(name)}")
            yield Note("known_ahead", text, name, other.fix("Yes, it is"), True, question)
            return
