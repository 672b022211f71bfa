"""The header's menus of models, metrics and the positive class."""

from collections.abc import Iterable

from mlwidgets.analysis.classification.thresholds import can_be_scored
from mlwidgets.core.fit import Fit
from mlwidgets.core.objective import offered_metrics
from mlwidgets.core.study import Study
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.auto.stand_in import StandIn
from mlwidgets.models.catalogue import OFFERED, algorithm_for
from mlwidgets.models.problem import at_rows
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import menu
from mlwidgets.views.toolkit.text import cell, shortened

OWN = "own"  #: The key of a model that has no name in the catalogue.


def models(fit: Fit, earlier: Iterable[Algorithm]) -> dict[str, Algorithm]:
    """Return those of the fit's task by name, after the last that the user has brought."""
    task = fit.study.task
    named = {name: algorithm_for(name, task) for name in OFFERED[task]}
    if not fit.study.whole.is_never_negative:
        named = {name: each for name, each in named.items() if not each.for_counts}
    own = [a for a in (*earlier, fit.algorithm) if a not in named.values()]
    own = [a for a in own if a.task == fit.study.problem.task and not isinstance(a, StandIn)]
    return ({OWN: own[-1]} if own else {}) | named


def model_menu(fit: Fit, earlier: Iterable[Algorithm]) -> Html:
    offered = models(fit, earlier)
    titles = {name: each.title for name, each in offered.items()}
    if list(titles.values()).count(titles.get(OWN, "")) > 1:
        titles[OWN] += " (yours)"
    chosen = next(name for name, each in offered.items() if each is fit.algorithm)
    return tag("span.inline", menu("Model in use", "model", None, titles, chosen))


def positive_menu(study: Study) -> Html:
    if (chosen := study.problem.pos_label) is None:
        return Html()
    labels = {label: shortened(cell(label), 20) for label in study.problem.classes.tolist()}
    tip = "The class that probabilities, the threshold, costs, gains and odds speak of"
    return join(
        " = ",
        tag("span.inline", menu("Positive class", "positive", None, labels, chosen), title=tip),
    )


def metric_menu(study: Study, fit: Fit | None = None) -> Html:
    """Draw the menu: with a ``fit``, of only what its model can be scored by."""
    offered = study.cache.get(
        "metrics",
        lambda: offered_metrics(study.problem, at_rows(study.target.y, study.split.usable)),
    )
    labels = {each.name: each.label for each in offered if not fit or can_be_scored(fit, each)}
    return tag("span.inline", menu("Metric", "metric", None, labels, study.problem.metric.name))
