"""A comparison's table, with each model's folds drawn on one axis."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from mlwidgets.analysis.compare.lineup import Effort
from mlwidgets.analysis.compare.results import BASELINE, Result
from mlwidgets.analysis.geometry.axes import Axis
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name, counted, listed
from mlwidgets.models.metric import Metric
from mlwidgets.runtime.scheduler import Status
from mlwidgets.views.menus import metric_menu
from mlwidgets.views.splitting import described
from mlwidgets.views.status import status_line
from mlwidgets.views.toolkit.html import Html, flag, join, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.text import deviation, number, score
from mlwidgets.views.toolkit.ticks import ticks

MOST_DOTS = 20  #: With more folds than this, only their spread is drawn.
_TIED = "The best model does not clearly beat it: a paired t-test, corrected for shared folds"


def title(study: Study) -> str:
    return f"Comparison → {column_name(study.table.target)}"


def leaderboard(
    study: Study,
    results: Sequence[Result],
    status: Status,
    *,
    running: str | None,
    opened: str | None,
    altered: bool,
) -> Html:
    """Draw ranked ``results``. ``altered`` means that the open explorer has been retuned."""
    problem, metric = study.problem, study.problem.metric
    facts = [
        f"{len(problem.train):,} training rows",
        f"the same {counted(len(problem.folds), 'fold')} for every model",
    ]
    strategy = study.split.strategy
    if past := study.history:
        span = past.series.span(len(past.panel.steps))
        facts = [f"the same {counted(past.n_choosing, 'back-test')} of {span} for every model"]
    elif strategy.groups is not None or strategy.copies or not strategy.shuffle:
        facts.append(f"scored on {described(study, strategy)}")
    if left_out := study.leaks_left_out:
        facts.append(f"without {listed(left_out, 3)}, which would give the target away")
    if len(problem.test):
        facts.append(f"{counted(len(problem.test), 'test row')} kept aside")
    heading = tag("div.heading", tag("div.title", title(study)), tag("div.hint", " · ".join(facts)))
    axis = _axis(results, metric)
    ranks = {r.name: rank for rank, r in enumerate((r for r in results if r.fit), 1)}
    rows = (
        _unscored(result, result.name == running)
        if result.folds is None
        else _row(result, ranks.get(result.name), metric, axis, result.name == opened)
        for result in results
    )
    folds = (r.folds[metric.name].to_numpy() for r in results if r.folds is not None)
    spreads = (_figures(each, metric)[1] for each in folds)
    aligned = f"--mlw-spread-width:{max(map(len, spreads)) + 1.5}ch"
    key = tag("span.strip-key", "Dots are folds; the bar is ± one deviation. ")
    foot = join(key, "Click a model to explore it.")
    if altered:
        back = button("Go back to the scored settings", "restore", kind="link")
        foot = join("The explorer below has changed since it was scored. ", back)
    return join(
        tag("div.top", heading, status_line(replace(status, error=""))),
        _head(study, axis, bool(ranks)),
        tag("div.entries", rows, role="group", aria_label="Models, best first", style=aligned),
        tag("div.legend-line.hint", foot),
        status.error and tag("div.error", status.error, role="alert"),
    )


def _axis(results: Sequence[Result], metric: Metric) -> Axis:
    """Return an axis over the models, and the baseline unless that would crush them together."""
    spans = {}
    for result in results:
        if result.folds is not None:
            folds = result.folds[metric.name].to_numpy()
            spans[result.name] = np.r_[folds, folds.mean() + folds.std() * np.array([-1, 1])]
    everything = np.concatenate(list(spans.values()))
    models = np.concatenate([np.empty(0), *(v for name, v in spans.items() if name != BASELINE)])
    near = not len(models) or np.ptp(everything) <= 2 * np.ptp(models)
    values = np.clip(everything if near else models, *metric.bounds)
    return Axis.around(metric.name, values, percent=metric.percent)


def _head(study: Study, axis: Axis, scaled: bool) -> Html:
    metric = study.problem.metric
    marks = ticks(axis, 5) if scaled else {}
    name = metric_menu(study)
    better = "higher" if metric.higher_is_better else "lower"
    return tag(
        "div.entry.entry-head.hint",
        tag("span"),
        tag("span", "Model"),
        tag("span.entry-score", name, title=f"Mean over the folds; {better} is better"),
        tag("span.strip", (tag("span", text, style=_left(at)) for at, text in marks.items())),
        tag("span"),
        tag("span.entry-time", "Fit time", title="One fit on all training rows"),
    )


def _row(result: Result, rank: int | None, metric: Metric, axis: Axis, is_open: bool) -> Html:
    assert result.folds is not None
    folds = result.folds[metric.name].to_numpy()
    shown = _figures(folds, metric)
    verdict = result.tied and tag("span.standing", "about as good", title=_TIED)
    cells = join(
        tag("span.hint", rank),
        _names(result),
        tag("span.entry-score", tag("b", shown[0]), tag("small", f"± {shown[1]}")),
        _strip(folds, axis),
        tag("span", tag("span.standing.first", "best") if rank == 1 else verdict),
        tag("span.entry-time.hint", rank and _duration(result.seconds)),
    )
    if rank is None:
        return tag("div.entry.baseline", cells, data_key=result.name)
    kind = f"entry.{'tied' * result.tied}"
    state = {"aria_expanded": flag(is_open), "data_key": result.name}
    return button(cells, "open", result.name, kind, **state)


def _figures(folds: np.ndarray, metric: Metric) -> tuple[str, str]:
    """Return the mean and the deviation, as an explorer writes them."""
    return score(metric, folds.mean()), deviation(metric, folds.std())


def _unscored(result: Result, running: bool) -> Html:
    told = result.failed or result.note == Effort.SKIP.value
    words = "fitting…" if running else result.note if told else "waiting"
    reason = tag(f"span.reason.{'failed' * result.failed}", words, title=words)
    names = _titled(result, result.name)
    return tag("div.entry.baseline", tag("span"), names, reason, data_key=result.name)


def _names(result: Result) -> Html:
    details = [result.name, *(_setting(name, value) for name, value in result.settings.items())]
    text = " · ".join(details + ["not tuned"] * bool(result.note))
    return _titled(result, text, title=f"{text}\n{result.note}".strip())


def _titled(result: Result, details: str, **more: str) -> Html:
    lines = tag("span.name.label", result.title), tag("span.name.hint", details)
    return tag("span.entry-names", lines, **more)


def _setting(name: str, value: Any) -> str:
    if name == "features":
        return counted(len(value), "feature")
    return f"{name} = {number(value) if isinstance(value, float) else value}"


def _strip(folds: np.ndarray, axis: Axis) -> Html:
    low, middle, high = axis.fraction(folds.mean() + folds.std() * np.array([-1, 0, 1]))
    if not 0 <= middle <= 1:
        words, side = ("far higher →", "right") if middle > 1 else ("← far lower", "left")
        return tag("span.strip.hint", tag("span.beyond", words, style=f"{side}:0"))
    low, high = max(low, 0), min(high, 1)
    dots = [at for at in axis.fraction(folds) if 0 <= at <= 1 and len(folds) <= MOST_DOTS]
    return tag(
        "span.strip",
        tag("span.spread", style=f"{_left(low)};width:{100 * (high - low):.2f}%"),
        (tag("span.fold", style=_left(at)) for at in dots),
        tag("span.mean", style=_left(middle)),
        aria_hidden="true",
    )


def _left(fraction: float) -> str:
    return f"left:{100 * fraction:.2f}%"


def _duration(seconds: float) -> str:
    return f"{max(1, round(1000 * seconds))} ms" if seconds < 1 else f"{seconds:,.1f} s"
