"""Measurements as a note words them."""

import numpy as np

from mlwidgets.analysis.evaluation import Outcome, alternative
from mlwidgets.analysis.metrics import guessed_error, perfect_error
from mlwidgets.analysis.scores import cv_error, cv_score
from mlwidgets.analysis.settings import Settings
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.notes import Fix
from mlwidgets.models.metric import Metric

#: A score rests on what removes this much of the error, and of the error of guessing.
GAIN, GAIN_ON_GUESSING = 0.05, 0.06


def share(value: float) -> str:
    """Write a percentage, with a decimal only near either end."""
    if 0.9995 <= value < 1:
        return "over 99.9%"
    decimals = int(0 < value < 0.1 or 0.99 < value < 1)
    return f"{value:.{decimals}%}"


def amount(value: float) -> str:
    """Write a number to three significant figures."""
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if 1000 <= np.abs(rounded) < 1e12 else f"{rounded:g}"


def figure(metric: Metric, value: float) -> str:
    return (share if metric.percent else amount)(metric.as_shown(value))


def error_name(study: Study) -> str:
    metric = study.problem.metric
    return metric.label if metric.is_gain else metric.error_label


def error(study: Study, value: float, rough: bool = False) -> str:
    """Write the metric's error."""
    return "about " * rough + figure(study.problem.metric, value)


def score_words(fit: Fit) -> str:
    """Describe the cross-validated score."""
    return error(fit.study, cv_score(fit), rough=fit.study.is_preview)


def both_scores(fit: Fit, label: str, changes: Settings, otherwise: str) -> tuple[str, Fix]:
    """End a note's sentence with the score as it is and ``otherwise``, and return its fix."""
    try:
        other = alternative(fit, changes)
        words = f"is {score_words(fit)}, and would be {score_words(other.fit)} {otherwise}"
    except ValueError:
        return ".", Fix(label, changes)
    return f": the cross-validated {fit.study.problem.metric.label} {words}.", other.fix(label)


def rests_on(fit: Fit, without: Outcome) -> bool:
    """Tell whether the score is clearly worse ``without`` something."""
    problem = fit.study.problem
    guessed = guessed_error(problem, (rows for _, rows in problem.folds))
    left, possible = (error - perfect_error(problem) for error in (without.error, guessed))
    gain = without.error - max(cv_error(fit), alternative(fit, {}).error)
    shows = score_words(fit) != score_words(without.fit)
    return shows and gain > max(GAIN * left, GAIN_ON_GUESSING * possible)


def scores_worse(fit: Fit, other: Fit) -> bool:
    """Tell whether ``fit`` has the worse cross-validated score, by more than rounding hides."""
    excess = cv_error(fit) - cv_error(other)
    return excess > 0.02 * abs(cv_error(other)) * (score_words(fit) == score_words(other))
