"""Notes on rare classes, and on probabilities that do not come true."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from mlwidgets.analysis.classification.calibration import calibration
from mlwidgets.analysis.classification.thresholds import tradeoff
from mlwidgets.analysis.diagnostics.wording import scores_worse, share
from mlwidgets.analysis.evaluation import Outcome, evaluate, retuned
from mlwidgets.analysis.metrics import confusion
from mlwidgets.analysis.scores import headline
from mlwidgets.core.fit import Fit
from mlwidgets.core.objective import FEWEST_RARE_ROWS, minority
from mlwidgets.core.predictions import least
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Fix, Note
from mlwidgets.models.metric import METRICS

RARE = 0.25  #: A rare class has at most this many rows for each of the commonest.
HIDDEN = 0.15  #: How far accuracy must stand above balanced accuracy.
MISLEADING = 0.1  #: The gap between probabilities and outcomes that earns a warning.


class Missed(NamedTuple):
    place: int
    recall: float
    share: float


def rare_class_notes(fit: Fit) -> Iterator[Note]:
    problem, options = fit.study.problem, fit.study.options
    if not problem.task.has_classes or problem.metric is problem.cost:
        return  # costs say what a missed row is worth
    if missed := _missed(fit):
        yield _warning(fit, missed)
    left_out = options.metric is None and options.balanced is None
    if left_out and problem.metric.name == "balanced_accuracy":
        yield _decision(fit)


def _missed(fit: Fit) -> Missed | None:
    counts = np.sum([confusion(fit.study.problem, fold) for fold in fit.folds], axis=0)
    sizes, right = counts.sum(axis=1), counts.diagonal()
    recall, accuracy = right / np.maximum(sizes, 1), right.sum() / sizes.sum()
    missed = (sizes >= FEWEST_RARE_ROWS) & (sizes <= RARE * sizes.max()) & (recall < 0.5)
    if not missed.any() or accuracy - recall[sizes > 0].mean() < HIDDEN:
        return None
    rare = int(np.argmax(np.where(missed, sizes - right, -1)))
    return Missed(rare, recall[rare], sizes[rare] / sizes.sum())


def _warning(fit: Fit, missed: Missed) -> Note:
    problem, target, fix = fit.study.problem, fit.study.table.target, None
    found = f"only {share(missed.recall)}" if missed.recall else "none"
    text = (
        f"Accuracy of {share(headline(fit).cv['accuracy'])} hides that the model finds {found} of "
        f"the rare class {literal(problem.classes[missed.place])} in {literal(target)} "
        f"({share(missed.share)} of the rows)"
    )
    for label, remedy in _remedies(fit):
        before, after = (headline(each).cv["balanced_accuracy"] for each in (fit, remedy.fit))
        alike = remedy.fit.study.problem.metric == problem.metric
        worse = after <= before or (alike and scores_worse(remedy.fit, fit))
        if not worse and _missed(remedy.fit) is None:
            text += f": balanced accuracy is {share(before)}, and can be {share(after)}"
            fix = remedy.fix(label)
            break
    return Note("rare_class", f"{text}.", target, fix, warning=True)


def _remedies(fit: Fit) -> Iterator[tuple[str, Outcome]]:
    """List the remedies, the lightest first."""
    metric, balanced = fit.study.problem.metric, METRICS["balanced_accuracy"]
    changes: dict[str, Any] = {} if metric.needs_scores else {"metric": balanced.name}
    changes |= {} if fit.given_threshold is None else {"threshold": None}
    if metric.needs_scores and (found := tradeoff(fit)):
        threshold = found.threshold(least(-found.measured(balanced)))
        yield f"Use a threshold of {threshold:g}", evaluate(fit, {"threshold": threshold})
    elif metric != balanced or fit.given_threshold is not None:
        yield "Count classes equally", retuned(fit, changes)
    if weights := {name: "balanced" for name in fit.params if name.endswith("class_weight")}:
        yield "Weigh classes equally", retuned(fit, changes | weights)


def _decision(fit: Fit) -> Note:
    problem, target, cv = fit.study.problem, fit.study.table.target, headline(fit).cv
    train = problem.rows[problem.train]
    text = (
        f"{literal(target)} is {literal(problem.classes[train.class_sizes().argmax()])} in all but "
        f"{share(minority(train))} of the rows, so models are judged by balanced "
        f"accuracy ({share(cv['balanced_accuracy'])}) and not by accuracy ({share(cv['accuracy'])})"
    )
    if fit.seeks_threshold:
        text += f", at a threshold of {fit.threshold:g} that was chosen on the folds"
    return Note("metric", f"{text}.", target, Fix("Use accuracy", {"metric": "accuracy"}))


def calibration_notes(fit: Fit) -> Iterator[Note]:
    if (found := calibration(fit)) is None or not found.is_poor:
        return
    target, fix = fit.study.table.target, None
    text = f"The probabilities of {literal(target)} are off by {100 * found.gap:.1f} points"
    text += " on average"
    for method in () if fit.has_own_threshold else ("sigmoid", "isotonic"):
        # A threshold means something else on the corrected scale.
        reset = {} if fit.given_threshold is None else {"threshold": None}
        try:
            remedy = evaluate(fit, {"calibrate": method, **reset})
            after = None if scores_worse(remedy.fit, fit) else calibration(remedy.fit)
        except ValueError:  # A fold has too few rows of a class.
            break
        if after and not after.is_poor and after.gap < found.gap:
            text += f", and would be off by {100 * after.gap:.1f} once calibrated"
            fix = remedy.fix("Calibrate")
            break
    yield Note("calibration", f"{text}.", target, fix, warning=found.gap > MISLEADING)
