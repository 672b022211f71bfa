"""The title and the scores."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.pins import Pin
from mlwidgets.analysis.scores import headline, margin_of_error, noise_share, training_scores
from mlwidgets.data.naming import column_name
from mlwidgets.views.splitting import split_line
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.text import fixed, number, percent, score


@dataclass(frozen=True)
class Tile:
    value: str
    caption: str
    beside: str = ""
    kind: str = ""
    tip: str | None = None

    @property
    def html(self) -> Html:
        figure = tag(
            "div.figure-value", self.value, self.beside and tag("small", f" {self.beside}")
        )
        return tag(f"div.tile.{self.kind}", figure, tag("div.hint", self.caption), title=self.tip)


@dataclass(frozen=True)
class Header:
    title: str
    facts: Html
    tiles: list[Tile]
    badge: str = ""  #: Marks a preview.

    @property
    def html(self) -> Html:
        heading = tag("div.title", self.title), tag("div.hint", self.facts)
        badge = self.badge and tag(
            "div.badge", self.badge, title="The scores for all rows will follow."
        )
        tiles = (tile.html for tile in self.tiles)
        tip = "Keep these settings and scores, to compare later ones against"
        buttons = (
            button("Pin", "pin", title=tip, disabled=bool(self.badge)),
            button("Copy code", "copy", "code", data_reply=True),
        )
        return join(
            tag("div.heading", heading),
            tag("div.scores", badge, tiles, role="group", aria_label="Scores"),
            tag("div.actions", buttons),
        )


def title(fit: Fit) -> str:
    target = fit.study.table.target
    supervised = fit.study.task != "clustering"
    return fit.algorithm.title + (f" → {column_name(target)}" if supervised else "")


def header(fit: Fit, pins: Sequence[Pin] = ()) -> Header:
    study, facts = fit.study, split_line(fit)
    scores = {"classification": _accuracy, "regression": _errors, "clustering": _clusters}
    tiles = [tile for tile in scores[study.task](fit) if tile]
    if study.is_preview:
        return Header(title(fit), facts, tiles, f"preview from {len(study.problem.train):,} rows")
    return Header(title(fit), facts, [*(_lead(Pin.of(fit), pin) for pin in pins[-1:]), *tiles])


def _lead(current: Pin, pin: Pin) -> Tile:
    """How the current score stands against a pin's."""
    gain, metric = current.score - pin.score, pin.metric
    if not current.judged_alike(pin) or not math.isfinite(gain):
        return Tile("–", "pin on other rows", kind="baseline")
    if gain == 0:
        return Tile("=", "same as pinned", kind="lead")
    word = "better" if (gain > 0) == metric.higher_is_better else "worse"
    size = score(metric, abs(gain)).rstrip("%")
    return Tile("+−"[gain < 0] + size, f"{word} than pinned", kind="lead")


def _accuracy(fit: Fit) -> tuple[Any, ...]:
    top, metric = headline(fit), fit.study.problem.metric.name
    margin = margin_of_error(fit)
    return (
        Tile(
            percent(top.cv[metric]),
            f"cross-validated {fit.study.problem.metric.label}",
            f"± {100 * top.spread[metric]:.1f}",
            tip="Mean and standard deviation over the folds of the training rows",
        ),
        len(fit.study.problem.test) > 0
        and Tile(
            percent(top.test[metric]),
            "on test rows" if margin is None else "on sampled test rows",
            "" if margin is None else f"± {100 * margin:.1f}",
        ),
        Tile(percent(top.baseline[metric]), "always guessing one class", kind="baseline"),
    )


def _errors(fit: Fit) -> tuple[Any, ...]:
    top, margin = headline(fit), margin_of_error(fit)

    def r2(value: float) -> str:
        return f"R² {fixed(value, 2)}" if math.isfinite(value) else ""

    if len(fit.study.problem.test):
        caption = (
            "on test rows" if margin is None else f"± {number(margin, 2)} on sampled test rows"
        )
        second = Tile(number(top.test["rmse"]), caption, r2(top.test["r2"]))
    else:
        train = training_scores(fit)
        second = Tile(number(train["rmse"]), "on training rows", r2(train["r2"]))
    return (
        Tile(
            number(top.cv["rmse"]),
            "cross-validated error (RMSE)",
            f"± {number(top.spread['rmse'], 2)}",
            tip="Root mean squared error: mean and standard deviation over the folds",
        ),
        second,
        Tile(number(top.baseline["rmse"]), "always guessing the mean", kind="baseline"),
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
    return (
        silhouette,
        Tile(
            number(train["inertia"] * scale, 4), "inertia", tip="Summed squared distance to centres"
        ),
        Tile(
            number(headline(fit).baseline["inertia"] * scale, 4), "as one cluster", kind="baseline"
        ),
    )
