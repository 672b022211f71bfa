"""The header's menus of models and metrics."""

from mlwidgets.analysis.classification.thresholds import can_be_scored
from mlwidgets.core.fit import Fit
from mlwidgets.core.objective import offered_metrics
from mlwidgets.core.study import Study
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.catalogue import OFFERED, algorithm_for
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.inputs import menu

OWN = "own"  #: The key of a model that has no name in the catalogue.


def models(fit: Fit, own: Algorithm | None) -> dict[str, Algorithm]:
    """Those of the fit's task, after the user's ``own`` if there is one."""
    task = fit.study.task
    named = {name: algorithm_for(name, task) for name in OFFERED[task]}
    own = own if fit.algorithm in named.values() else fit.algorithm
    return ({OWN: own} if own and own.task == task else {}) | named


def model_menu(fit: Fit, own: Algorithm | None) -> Html:
    offered = models(fit, own)
    titles = {name: each.title for name, each in offered.items()}
    if list(titles.values()).count(titles.get(OWN, "")) > 1:
        titles[OWN] += " (yours)"
    chosen = next(name for name, each in offered.items() if each is fit.algorithm)
    return tag("span.inline", menu("Model in use", "model", None, titles, chosen))


def metric_menu(study: Study, fit: Fit | None = None) -> Html:
    """With a ``fit``, only what its model can be scored by."""
    offered = study.cache.get("metrics", lambda: offered_metrics(study.problem, study.split.usable))
    labels = {each.name: each.label for each in offered if not fit or can_be_scored(fit, each)}
    return tag("span.inline", menu("Metric", "metric", None, labels, study.problem.metric.name))
