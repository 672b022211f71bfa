"""The header's menus of models and metrics."""

from mlwidgets.analysis.classification.thresholds import can_be_scored
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.objective import offered_metrics
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.catalogue import NAMES, algorithm_for
from mlwidgets.models.metric import Metric
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import menu

OWN = "own"  #: The key of a model that has no name in the catalogue.


def models(fit: Fit, own: Algorithm | None) -> dict[str, Algorithm]:
    """Those of the fit's task, after the user's ``own`` if there is one."""
    task = fit.study.task
    named = {name: algorithm_for(name, task) for name in NAMES[task]}
    own = own if fit.algorithm in named.values() else fit.algorithm
    return ({OWN: own} if own and own.task == task else {}) | named


def model_menu(fit: Fit, own: Algorithm | None) -> Html:
    offered = models(fit, own)
    titles = {name: each.title for name, each in offered.items()}
    if list(titles.values()).count(titles.get(OWN, "")) > 1:
        titles[OWN] += " (yours)"
    chosen = next(name for name, each in offered.items() if each is fit.algorithm)
    return tag("span.inline", menu("Model", "model", None, titles, chosen))


def metric_menu(fit: Fit) -> Html:
    study = fit.study.whole
    offered = fit.cache.get("metrics", lambda: offered_metrics(study.problem, study.split.usable))
    return metric_chooser([m for m in offered if can_be_scored(fit, m)], study.problem.metric)


def metric_chooser(offered: list[Metric], chosen: Metric) -> Html:
    labels = {metric.name: metric.label for metric in offered}
    return tag("span.inline", menu("Metric", "metric", None, labels, chosen.name))
