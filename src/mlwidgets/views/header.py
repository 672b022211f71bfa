"""The title and the scores."""

import math

from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.pins import Pin
from mlwidgets.analysis.scores import headline, margin_of_error, noise_share, training_scores
from mlwidgets.data.naming import column_name, counted
from mlwidgets.views.pins import lead
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.text import fixed, number, percent


def title(fit: Fit) -> str:
    target = fit.study.table.target
    supervised = fit.study.task != "clustering"
    return fit.algorithm.title + (f" → {column_name(target)}" if supervised else "")


def header(fit: Fit, pin: Pin | None = None) -> Html:
    study, split = fit.study, fit.study.split
    facts = [counted(len(study.table.data), "row")]
    if len(split.test):
        facts.append(f"{len(split.train):,} train, {len(split.test):,} test")
    elif len(split.train) < len(study.table.data):
        facts.append(f"{len(split.train):,} used")
    facts.append(counted(len(study.features), "feature"))
    heading = tag("div.heading", tag("div.title", title(fit)), tag("div.hint", " · ".join(facts)))
    copy = button("Copy code", "copy", "code", data_reply=True)
    tip = "Keep these settings and scores, to compare later ones against"
    pinner = button("Pin", "pin", title=tip, disabled=study.is_preview)
    return join(heading, scores(fit, pin), tag("div.actions", pinner, copy))


def scores(fit: Fit, pin: Pin | None) -> Html:
    tiles = {"classification": _accuracy, "regression": _errors, "clustering": _clusters}
    sampled = fit.study.is_preview
    caption = f"preview from {len(fit.study.problem.train):,} rows"
    return tag(
        "div.scores",
        sampled and tag("div.badge", caption, title="The scores for all rows will follow."),
        pin and not sampled and lead(Pin.of(fit), pin),
        tiles[fit.study.task](fit),
        role="group",
        aria_label="Scores",
    )


def tile(
    value: str, caption: str, beside: str = "", kind: str = "", tip: str | None = None
) -> Html:
    figure = tag("div.figure-value", value, beside and tag("small", f" {beside}"))
    return tag(f"div.tile.{kind}", figure, tag("div.hint", caption), title=tip)


def _accuracy(fit: Fit) -> Html:
    top, balanced = headline(fit), fit.study.problem.balanced
    metric = "balanced_accuracy" if balanced else "accuracy"
    margin = margin_of_error(fit)
    return join(
        tile(
            percent(top.cv[metric]),
            f"cross-validated {metric.replace('_', ' ')}",
            f"± {100 * top.spread[metric]:.1f}",
            tip="Mean and standard deviation over the folds of the training rows",
        ),
        len(fit.study.problem.test) > 0
        and tile(
            percent(top.test[metric]),
            "on test rows" if margin is None else "on sampled test rows",
            "" if margin is None else f"± {100 * margin:.1f}",
        ),
        tile(percent(top.baseline[metric]), "always guessing one class", kind="baseline"),
    )


def _errors(fit: Fit) -> Html:
    top, margin = headline(fit), margin_of_error(fit)

    def r2(value: float) -> str:
        return f"R² {fixed(value, 2)}" if math.isfinite(value) else ""

    if len(fit.study.problem.test):
        caption = (
            "on test rows" if margin is None else f"± {number(margin, 2)} on sampled test rows"
        )
        second = tile(number(top.test["rmse"]), caption, r2(top.test["r2"]))
    else:
        train = training_scores(fit)
        second = tile(number(train["rmse"]), "on training rows", r2(train["r2"]))
    return join(
        tile(
            number(top.cv["rmse"]),
            "cross-validated error (RMSE)",
            f"± {number(top.spread['rmse'], 2)}",
            tip="Root mean squared error: mean and standard deviation over the folds",
        ),
        second,
        tile(number(top.baseline["rmse"]), "always guessing the mean", kind="baseline"),
    )


def _clusters(fit: Fit) -> Html:
    train, problem = training_scores(fit), fit.study.problem
    margin = margin_of_error(fit)
    # Inertia is a sum over rows, so a preview's is scaled up to the whole table.
    scale = len(fit.study.split.train) / len(problem.train)
    silhouette = tile("–", "silhouette unavailable", tip="It needs two clusters, and more rows")
    if math.isfinite(train["silhouette"]):
        caption = "silhouette" if margin is None else "silhouette, sampled"
        beside = "" if margin is None else f"± {margin:.3f}"
        if noise := noise_share(fit):
            caption += f", without {percent(noise, 0)} noise"
        tip = "From −1 to 1: how much nearer rows are to their own cluster than to the next"
        silhouette = tile(fixed(train["silhouette"]), caption, beside, tip=tip)
    return join(
        silhouette,
        tile(
            number(train["inertia"] * scale, 4), "inertia", tip="Summed squared distance to centres"
        ),
        tile(
            number(headline(fit).baseline["inertia"] * scale, 4), "as one cluster", kind="baseline"
        ),
    )
