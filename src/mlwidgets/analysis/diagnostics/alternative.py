"""The score that undoing a decision, or taking an offer, would give."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from mlwidgets.analysis import settings
from mlwidgets.analysis.diagnostics.wording import figure
from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.scores import headline
from mlwidgets.analysis.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Fix

EXACT_ROWS = 20_000
SAMPLED_ROWS = 5_000


@dataclass(frozen=True)
class Score:
    """A cross-validated score, as the header shows it."""

    value: float
    words: str
    exact: bool  #: Whether it is from all the training rows.

    @classmethod
    def of(cls, fit: Fit) -> "Score":
        metric = fit.study.problem.metric
        value = float(headline(fit).cv[metric.name])
        rough = fit.study.is_preview
        return cls(value, "about " * rough + figure(metric, value), not rough)


def score_under(fit: Fit, changes: Mapping[str, Any]) -> Score | None:
    """None if the model cannot work under these options.

    Its values stay as they stand, unless ``changes`` names the one that the curve chose.
    """
    options = {name: value for name, value in changes.items() if name != fit.undecided}

    def other() -> Study:
        study = fit.study.changed(options)
        return study.sampled(SAMPLED_ROWS) if len(study.split.train) > EXACT_ROWS else study

    def compute() -> Score | None:
        try:
            study = fit.cache.get(("alternative", fit.study.key, literal(options)), other)
            held = [name for name in [fit.undecided] if name and name not in changes]
            given = {**fit.given, **{name: fit.values[name] for name in held}}
            return Score.of(settings.changed(replace(fit, study=study, given=given), {}))
        except ValueError:
            return None

    return fit.cache.get(("score under", fit.key, literal(dict(changes))), compute)


def scored_fix(fit: Fit, label: str, changes: Mapping[str, Any]) -> Fix:
    other = score_under(fit, changes)
    return Fix(label, changes, other.value if other and other.exact else None)


def both_scores(fit: Fit, changes: Mapping[str, Any], otherwise: str) -> str:
    """The end of a note's sentence: the score as it is, and as it would be ``otherwise``."""
    if (other := score_under(fit, changes)) is None:
        return "."
    label, now = fit.study.problem.metric.label, Score.of(fit).words
    return f": the cross-validated {label} is {now}, and would be {other.words} {otherwise}."
