"""The title and the scores."""

import math
from dataclasses import dataclass, replace
from typing import Any

from mlwidgets.analysis.auto.search import is_pending
from mlwidgets.analysis.forecasting.results import back_tests
from mlwidgets.analysis.pins import Pin
from mlwidgets.analysis.scores import headline, margin_of_error, noise_share, training_scores
from mlwidgets.core.fit import Fit
from mlwidgets.core.predictions import USUAL_THRESHOLDS
from mlwidgets.data.naming import column_name
from mlwidgets.views.menus import metric_menu, model_menu, positive_menu
from mlwidgets.views.rail import MENUS
from mlwidgets.views.splitting import split_line
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.text import deviation, fixed, number, percent, score, shortened

OPTIMISTIC = "Won a search, so its cross-validated score is slightly optimistic"
_ESTIMATED = "From work that every value shares, until scikit-learn's own figure arrives"
_LATEST = "Nothing was chosen by these. The baseline beside them is on the same periods."
_WHY_OPTIMISTIC = "It was chosen on the folds that score it. The test rows played no part."


@dataclass(frozen=True)
class Tile:
    value: str
    caption: str
    beside: str = ""
    kind: str = ""
    tip: str | None = None
    control: Html | None = None  #: The caption with its menu or link, for a live page.

    @property
    def html(self) -> Html:
        beside = self.beside and tag("small", f" {self.beside}")
        figure = tag("div.figure-value", self.value, beside)
        caption = tag("div.hint", self.control or self.caption)
        return tag(f"div.tile.{self.kind}", figure, caption, title=self.tip)


@dataclass(frozen=True)
class Header:
    title: str
    facts: Html
    tiles: list[Tile]
    badge: str = ""  #: Marks a preview.
    compared: tuple[Tile, ...] | None = ()  #: None in a frame, which leaves them as they stand.
    control: Html | None = None  #: The title with its menu, for a live page.

    @property
    def html(self) -> Html:
        heading = tag("div.title", self.control or self.title), tag("div.hint", self.facts)
        badge = self.badge and tag("div.badge", self.badge, title="The final scores will follow.")
        others = (tile.html for tile in self.compared or ())
        compared = tag("div.compared" + ".outdated" * (self.compared is None), others)
        tiles = compared, *(tile.html for tile in self.tiles)
        tip = "Keep these settings and scores, to compare later ones against"
        buttons = (
            button("Pin", "pin", title=tip, disabled=bool(self.badge)),
            button("Copy code", "copy", "code", data_reply=True),
        )
        return join(
            tag("div.heading", heading),
            tag("div.scores", tiles, badge, role="group", aria_label="Scores"),
            tag("div.actions", buttons),
        )


def title(fit: Fit) -> str:
    return fit.algorithm.title + _predicting(fit)


def _predicting(fit: Fit) -> str:
    return "" if not fit.study.task.supervised else f" → {column_name(fit.study.table.target)}"


def header(fit: Fit, compared: tuple[Tile, ...] = ()) -> Header:
    study, facts = fit.study, split_line(fit)
    scores = _clusters(fit) if not study.task.supervised else (_threshold(fit), *_scores(fit))
    tiles = [tile for tile in scores if tile]
    if is_pending(fit):
        facts = join(facts, tag("div", "A linear model stands in until the search ends"))
        return Header(title(fit), facts, tiles, "searching")
    if study.task.forecasts and fit.algorithm.task.forecasts:
        facts = join(facts, tag("div", f"By {back_tests(fit).title}"))
    if fit.algorithm.searched:
        facts = join(facts, tag("div", OPTIMISTIC, title=_WHY_OPTIMISTIC))
    badge = f"preview from {len(study.problem.train):,} rows" * study.is_preview
    return Header(title(fit), facts, tiles, badge, compared)


def compared(state: State, fit: Fit) -> tuple[Tile, ...]:
    """Return the tiles that set the score against the last pin's, and an open question's."""
    tiles = []
    if not (fit.study.is_preview or is_pending(fit)):
        tiles += [_lead(Pin.of(fit), pin) for pin in state.pins[-1:]]
    if (note := state.question) and note.question:
        value = score(fit.study.problem.metric, note.question.score)
        is_current = state.result("notes", ("notes", fit.key)) is not None
        kind = "otherwise" + ".outdated" * (not is_current)
        tiles.append(Tile(value, shortened(note.question.otherwise, 24), kind=kind, tip=note.text))
    return tuple(tiles)


def with_menus(top: Header, state: State) -> Header:
    """Add the menus that ``controls`` allows. A sandbox has a model menu of its own."""
    fit, shown = state.fit, MENUS if state.controls is None else state.controls
    if "model" in shown and state.refit is None:
        sought = "positive" in shown and positive_menu(fit.study)
        menus = model_menu(fit, state.other_models), _predicting(fit), sought
        top = replace(top, control=join(menus))
    if "metric" in shown and fit.study.task.supervised:
        caption = join(f"{fit.study.task.validated} ", metric_menu(fit.study, fit))
        tiles = [replace(t, control=caption) if "chief" in t.kind else t for t in top.tiles]
        top = replace(top, tiles=tiles)
    return top


def _lead(current: Pin, pin: Pin) -> Tile:
    """Say how the current score stands against a pin's."""
    gain, metric = current.score - pin.score, pin.metric
    if (unlike := current.unlike(pin)) or not math.isfinite(gain):
        return Tile("–", f"pin {unlike or 'has no score'}", kind="baseline")
    if gain == 0:
        return Tile("=", "same as pinned", kind="lead")
    word = "better" if (gain > 0) == metric.higher_is_better else "worse"
    size = score(metric, metric.as_shown(abs(gain))).rstrip("%")
    return Tile("+−"[metric.as_shown(gain) < 0] + size, f"{word} than pinned", kind="lead")


def _threshold(fit: Fit) -> Tile | None:
    if (threshold := fit.threshold) is None:
        return None
    tile = Tile(number(threshold), "threshold", kind="cut")
    if fit.given_threshold is not None:
        tip, link = "As you set it", button("reset", "usual_threshold", kind="link")
    elif fit.has_own_threshold:
        return replace(tile, caption="its own threshold", tip="Set by the estimator")
    else:
        usual = f"{USUAL_THRESHOLDS[str(fit.scoring)]:g}"
        tip = f"Chosen on the folds, for the best {fit.study.problem.metric.label}"
        link = button(f"reset to {usual}", "threshold", usual, "link")
    return replace(tile, tip=tip, control=join("threshold · ", link))


def _scores(fit: Fit) -> tuple[Any, ...]:
    problem, top, margin = fit.study.problem, headline(fit), margin_of_error(fit)
    metric, of_numbers = problem.metric, problem.task.has_amounts

    def scored(scores: dict[str, float], caption: str, beside: str = "") -> Tile:
        if of_numbers and metric.name != "r2" and math.isfinite(scores["r2"]):
            caption, beside = f"{beside} {caption}".strip(), f"R² {fixed(scores['r2'], 2)}"
        return Tile(score(metric, scores[metric.name]), caption, beside)

    second = None
    if fit.study.task.forecasts:
        second = Tile(score(metric, top.test[metric.name]), "latest back-tests", tip=_LATEST)
    elif margin is not None:
        second = scored(top.test, "on sampled test rows", f"± {deviation(metric, margin)}")
    elif len(problem.test):
        second = scored(top.test, "on test rows")
    elif of_numbers:
        second = scored(training_scores(fit), "on training rows")
    return (
        Tile(
            score(metric, top.cv[metric.name]),
            f"{fit.study.task.validated} {metric.label}",
            f"± {deviation(metric, top.spread[metric.name])}",
            "chief" + ".estimated" * fit.is_estimate,
            _ESTIMATED
            if fit.is_estimate
            else "Mean and standard deviation over the folds of the training rows",
        ),
        second,
        Tile(
            score(metric, top.baseline[metric.name]),
            top.baseline_name,
            kind="baseline.guess",
            tip=top.baseline_name,
        ),
    )


def _clusters(fit: Fit) -> tuple[Any, ...]:
    train, problem = training_scores(fit), fit.study.problem
    margin = margin_of_error(fit)
    # Inertia is a sum over rows, so a preview's is scaled up to the whole table.
    scale = len(fit.study.split.train) / len(problem.train)
    silhouette = Tile("–", "silhouette unavailable", tip="It needs two clusters, and more rows")
    if math.isfinite(train["silhouette"]):
        caption = "silhouette" if margin is None else "silhouette, sampled"
        beside = "" if margin is None else f"± {margin:.3f}"
        if noise := noise_share(fit):
            caption += f", without {percent(noise, 0)} noise"
        tip = "From −1 to 1: how much nearer rows are to their own cluster than to the next"
        silhouette = Tile(fixed(train["silhouette"]), caption, beside, tip=tip)
    tip, baseline = "Summed squared distance to centres", headline(fit).baseline["inertia"]
    inertia = Tile(number(train["inertia"] * scale, 4), "inertia", tip=tip)
    return silhouette, inertia, Tile(number(baseline * scale, 4), "as one cluster", kind="baseline")
