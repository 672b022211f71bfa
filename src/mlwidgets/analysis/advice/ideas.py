"""What an expert would try next."""

from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product
from math import ceil
from typing import Any

from mlwidgets.analysis.advice.crossing import best_pair
from mlwidgets.analysis.geometry.ranking import relevance
from mlwidgets.analysis.settings import public_name, same
from mlwidgets.core.fit import Fit
from mlwidgets.core.options import SCALE
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name, counted
from mlwidgets.data.notes import Fix
from mlwidgets.models.additive.algorithm import ADDITIVE
from mlwidgets.models.catalogue import algorithm_for
from mlwidgets.models.param import Choice, Number, Param
from mlwidgets.tasks import CLASSIFICATION, REGRESSION

#: Each name, in words, and the most training rows and ``row_cost`` at which it is tried.
MODELS: dict[str, dict[str, tuple[str, float, float]]] = {
    CLASSIFICATION: {
        "logistic": ("logistic regression", float("inf"), float("inf")),
        ADDITIVE: ("the additive model, which you can read", float("inf"), 1_000),
        "boosting": ("boosting", float("inf"), 1_000),
        "svc": ("a support vector classifier", 2_000, 1_000),
        "forest": ("a random forest", 2_000, 300),
    },
    REGRESSION: {
        "ridge": ("ridge regression", float("inf"), float("inf")),
        ADDITIVE: ("the additive model, which you can read", float("inf"), 1_000),
        "boosting": ("boosting", float("inf"), 1_000),
        "kernel_svr": ("kernel support vector regression", 2_000, 100),
        "forest": ("a random forest", 1_000, 20),
    },
}
BLACK_BOXES = {"boosting", "svc", "kernel_svr", "forest"}
FEWEST_FEATURES, TOP_FEATURES = 4, 10
MOST_PAIRS = 4
LINK_WIDTH = 300


@dataclass(frozen=True)
class Idea:
    group: str  #: Only the best of each is offered.
    words: str  #: They follow "with".
    changes: Mapping[str, Any]
    retuned: bool = False  #: Whether the main parameter moves with it, whatever that costs.

    @property
    def key(self) -> str:
        return Fix("", self.changes).key


def ideas(fit: Fit) -> list[Idea]:
    return [idea for source in IDEAS for idea in source(fit)]


def strongest(study: Study, count: int) -> list[Hashable]:
    """Return so many of the features, in their order. Those that the user added come first."""
    places = {name: place for place, name in enumerate(relevance(study))}
    top = set(sorted(study.features, key=lambda name: places.get(name, -1))[:count])
    return [name for name in study.features if name in top]


def _log_target(fit: Fit) -> Iterator[Idea]:
    problem = fit.study.problem
    if problem.logarithm:
        yield Idea("log", "no logarithm of the target", {"log_target": False})
    elif problem.may_suit_logarithm and not fit.algorithm.for_counts:
        yield Idea("log", "the target's logarithm", {"log_target": True})


def _log_link(fit: Fit) -> Iterator[Idea]:
    """Try Poisson's loss, whose effects multiply, on counts and skewed amounts."""
    study, problem = fit.study, fit.study.problem
    if not problem.task.has_amounts or fit.algorithm.searched or not study.whole.is_never_negative:
        return
    y, is_whole = problem.y[problem.train], study.table.columns[study.table.target].whole
    is_count = study.exposure is not None or (is_whole and y.min() <= 1)
    if not (is_count or problem.logarithm or problem.may_suit_logarithm):
        return
    unlogged = {"log_target": False} if problem.logarithm else {}
    if fit.fixed.get("loss") == "squared_error" and "max_bins" in fit.params:
        yield Idea("link", "a log link (Poisson loss)", {"loss": "poisson", **unlogged})
    elif not fit.algorithm.for_counts and study.problem.row_cost <= LINK_WIDTH:
        yield Idea("link", "a log link (Poisson regression)", {"model": "poisson", **unlogged})


def _pairs(fit: Fit) -> Iterator[Idea]:
    """Try another value of a second parameter, with the first one moved to suit it."""
    others = [p for p in fit.params.values() if not p.advanced and p.name != fit.algorithm.swept]
    tried = {param.name: _other_values(param, fit.fixed[param.name]) for param in others}
    settings = [{name: value} for name, values in tried.items() for value in values]
    choices = [p.name for p in others if isinstance(p, Choice) and tried[p.name]][:2]
    if len(choices) == 2:
        both = product(*(tried[name] for name in choices))
        settings += [dict(zip(choices, values, strict=True)) for values in both]
    for values in islice(settings, MOST_PAIRS):
        words = " and ".join(in_words(fit.params[name], value) for name, value in values.items())
        changes = {public_name(name): value for name, value in values.items()}
        yield Idea("degree" if "degree" in values else "pair", words, changes, retuned=True)


def _other_values(param: Param, now: Any) -> list[Any]:
    if not isinstance(param, Choice | Number):
        return []
    grid = param.grid()
    if isinstance(param, Number):
        grid = grid[:3] if param.name == "degree" else [grid[len(grid) * n // 4] for n in (1, 3)]
    return [value for value in grid if not same(value, now)]


def in_words(param: Param, value: Any) -> str:
    if param.name == "degree":
        return "straight lines" if value == 1 else f"curved terms of degree {value}"
    if isinstance(param, Choice) and not isinstance(value, bool | None):
        label = next(label for option, label in param.options if option == value)
        noun = param.label.lower()
        return f"{noun} {label}" if label.startswith("by ") else f"{label} {noun}"
    return f"{param.name.rpartition('__')[2]} = {value}"


def _scalings(fit: Fit) -> Iterator[Idea]:
    """Try other scalings. Solvers crawl on unscaled columns, so only neighbours get those."""
    study = fit.study
    if len(study.features) < 2 or not (study.numbers and fit.algorithm.takes_scale(study.problem)):
        return
    for scale, label in SCALE.options:
        if scale != study.problem.scale and (scale or "n_neighbors" in fit.params):
            yield Idea("scale", f"{label if scale else 'no'} scaling", {"scale": scale})


def _fewer_features(fit: Fit) -> Iterator[Idea]:
    if (total := len(fit.study.features)) >= FEWEST_FEATURES:
        for count in dict.fromkeys([ceil(total / 2), min(ceil(total / 4), TOP_FEATURES)]):
            words = f"only the top {counted(count, 'feature') if count > 1 else 'feature'}"
            yield Idea("features", words, {"features": strongest(fit.study, count)})


def _interaction(fit: Fit) -> Iterator[Idea]:
    if "interactions" in fit.algorithm.options and (pair := best_pair(fit)):
        words = f"the interaction {' × '.join(map(column_name, pair))}"
        yield Idea("interaction", words, {"interactions": [*fit.study.options.interactions, pair]})


def _models(fit: Fit) -> Iterator[Idea]:
    study = fit.study
    if fit.algorithm.searched:
        return
    for name, (words, most_rows, widest) in MODELS[study.task].items():
        new = algorithm_for(name, study.task) is not fit.algorithm
        if new and len(study.problem.train) <= most_rows and study.problem.row_cost <= widest:
            yield Idea(name, words, {"model": name})


#: The quickest first.
IDEAS = (_log_target, _scalings, _fewer_features, _interaction, _log_link, _pairs, _models)
