"""The report's first page: the model in words, for a reader who does not use Python."""

import math
from collections.abc import Iterator
from typing import Any

from mlwidgets.analysis.clustering.grouping import NOISE
from mlwidgets.analysis.clustering.names import cluster_names
from mlwidgets.analysis.clustering.profile import profile, unused_features
from mlwidgets.analysis.diagnostics.importance import importance
from mlwidgets.analysis.forecasting.results import back_tests, history
from mlwidgets.analysis.geometry.timeline import until
from mlwidgets.analysis.metrics import confusion
from mlwidgets.analysis.scores import headline, noise_share, training_scores
from mlwidgets.analysis.weak_spots.spots import weak_spots
from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import column_name, counted
from mlwidgets.data.notes import Note
from mlwidgets.views.clustering.clusters import MOST_LISTED
from mlwidgets.views.diagnostics.weak_spots import SHOWN, against_rest
from mlwidgets.views.splitting import described
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.text import fixed, number, percent, score

MOST_DRIVERS = 6
FEWEST_DESCRIBED = 5  #: The averages of fewer rows would give their cells away.


def summary(fit: Fit, notes: list[Note]) -> Html:
    study = fit.study
    strategy = (
        f"{fit.algorithm.title}, from {counted(len(study.features), 'column')} of a table of "
        f"{counted(len(study.table.data), 'row')}."
    )
    if not study.task.supervised:
        title, sections = "Groups of similar rows", {"What was found": _clusters(fit)}
    elif study.task.forecasts:
        title = f"Forecasting {column_name(study.table.target)}"
        sections = {
            "How well it does": join(tag("p", line) for line in _results(fit, notes)),
            "How it was tested": tag("p", _back_testing(fit)),
        }
    else:
        title = f"Predicting {column_name(study.table.target)}"
        sections = {
            "How well it does": join(tag("p", line) for line in _results(fit, notes)),
            "How it was tested": tag("p", _testing(fit)),
            "What drives it": _drivers(fit),
            "Where it fails": _failures(fit),
        }
    if warnings := [tag("li", note.text) for note in notes if note.warning and not note.question]:
        sections["Take care"] = tag("ul", warnings)
    body = (tag("section", tag("h2", heading), text) for heading, text in sections.items())
    return tag(
        "div.part.summary", tag("h1", title), tag("p.hint", strategy), tag("div.sections", body)
    )


def _results(fit: Fit, notes: list[Note]) -> Iterator[Any]:
    problem, top = fit.study.problem, headline(fit)
    metric, tested = problem.metric, len(problem.test) or fit.study.task.forecasts
    where = "On the test rows" if tested else "On held-out rows"
    where = "In the latest back-tests" if fit.study.task.forecasts else where
    own, plain = (top.test if tested else top.cv)[metric.name], top.baseline[metric.name]
    gain = own - plain if metric.higher_is_better else plain - own
    yield (
        f"{where}, its {metric.label} is ",
        tag("b", score(metric, own)),
        f", against {score(metric, plain)} for {top.baseline_name}.",
    )
    for note in notes:
        if note.question:
            yield tag("b", "Still open. "), note.text
    if not gain > 0:
        yield tag("b", "It is no better than guessing." if math.isfinite(gain) else "")
    elif metric is problem.cost:
        yield (
            f"That {'earns' if metric.is_gain else 'saves'} ",
            tag("b", number(1000 * gain)),
            " for every 1,000 rows.",
        )
    elif not metric.higher_is_better or metric.percent:
        yield "That is ", tag("b", percent(gain / metric.as_error(plain), 0)), " less error."
    if len(problem.classes) == 2:
        sides = [1 - problem.positive, problem.positive]
        (_, alarms), (missed, hits) = confusion(problem, fit.held_out)[sides][:, sides].tolist()
        label = f"{column_name(fit.study.table.target)} is {problem.pos_label}"
        cut = "" if fit.threshold is None else f"At a threshold of {number(fit.threshold)}, it"
        yield (
            f"{cut or 'It'} finds {hits:,} of the {hits + missed:,} rows where {label}, "
            f"and raises {counted(alarms, 'false alarm')}."
        )


def _back_testing(fit: Fit) -> str:
    past = history(fit)
    first, last = (past.series.when(past.panel.periods[past.origins[n]]) for n in (0, -1))
    return (
        f"It forecast the next {past.series.span(len(past.panel.steps))} "
        f"{counted(len(past.origins), 'time')}, from {first} to {last}, each time from what was "
        f"known by then. Those errors set the width of its intervals. The model is "
        f"{back_tests(fit).title}, fitted again on the whole history."
    )


def _testing(fit: Fit) -> str:
    study, metric = fit.study, fit.study.problem.metric
    split, rows = study.split, described(study, study.split.strategy)
    if split.strategy.time or split.strategy.groups is not None:
        rows = f"those with {rows} values"
    folds = (
        f"{len(study.problem.folds)} rounds of cross-validation within them gave "
        f"{score(metric, headline(fit).cv[metric.name])}"
    )
    learned = f"It learned from {counted(len(split.train), 'row')}, and {folds}."
    if not len(split.test):
        return f"{learned} Each round held back {rows}; no rows were set aside for a final test."
    chosen = rows if isinstance(split.test_option, float) else "rows that the author chose"
    refit = f" The final model was fitted again on all of them{until(study)}." * study.refit
    return (
        f"{learned} It was then tested on {len(split.test):,} that it had never seen: {chosen}."
        + refit
    )


def _drivers(fit: Fit) -> Html:
    frame = importance(fit)
    rises = frame["importance"][frame["importance"] > frame["std"]].head(MOST_DRIVERS)
    if rises.empty:
        return tag("p", "No single column matters: shuffling any one leaves the error as it is.")
    bars = (
        tag("li", tag("span", column_name(name)), tag("span.weight", style=f"width:{share:.0%}"))
        for name, share in (rises / rises.max()).items()
    )
    caveat = (
        "How much worse it does when a column's values are shuffled between rows. Columns that "
        "stand in for each other may all look small, and none of this is proof of a cause."
    )
    return join(tag("ol.drivers", bars), tag("p.hint", caveat))


def _failures(fit: Fit) -> Html:
    lines = [
        tag("li", tag("b", spot.words), f", {len(spot.rows):,} rows: {against_rest(fit, spot)}.")
        for spot in weak_spots(fit)[:SHOWN]
    ]
    return tag("ul", lines) if lines else tag("p", "No part of the table stands out from chance.")


def _clusters(fit: Fit) -> Html:
    groups, names, unused = profile(fit), cluster_names(fit), unused_features(fit)
    listed = sorted(set(groups.numbers) - {NOISE}, key=lambda number: -groups.sizes[number])
    items = [
        tag(
            "li",
            tag("b", names.get(n, f"Cluster {n}")),
            f" ({percent(groups.share(n), 0)}). ",
            groups.sizes[n] >= FEWEST_DESCRIBED and groups.description(n, unused),
        )
        for n in listed[:MOST_LISTED]
    ]
    silhouette = tag("b", fixed(training_scores(fit)["silhouette"], 2))
    scale = ", where 0 means groups that overlap and 1 groups that stand well apart."
    noise = noise_share(fit)
    lead = f"Their silhouette{', without the noise,' * bool(noise > 0)} is "
    return join(
        tag("p", f"{counted(len(listed), 'group')}, the largest first."),
        tag("ul", items),
        noise > 0 and tag("p", tag("b", percent(noise, 0)), " of the rows are noise, in no group."),
        len(listed) > 1 and tag("p", lead, silhouette, scale),
    )
