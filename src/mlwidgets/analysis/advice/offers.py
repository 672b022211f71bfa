"""A survey's ideas as they stand against the model of the moment."""

from copy import deepcopy
from dataclasses import dataclass

from mlwidgets.analysis.advice.evidence import gains
from mlwidgets.analysis.advice.survey import SLIDER, Measured, Survey
from mlwidgets.analysis.diagnostics.wording import figure
from mlwidgets.analysis.scores import cv_score
from mlwidgets.analysis.settings import same
from mlwidgets.core.fit import Fit
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Fix, Note
from mlwidgets.models.metric import Metric


@dataclass(frozen=True, eq=False)
class Advice:
    measured: Measured
    metric: Metric
    before: float | None  #: None while the model itself is scored only on a sample.
    sample: int | None

    @property
    def words(self) -> str:
        return self.measured.idea.words

    @property
    def label(self) -> str:
        return "Switch" if "model" in self.measured.changes else "Apply"

    @property
    def gain(self) -> str:
        what = "cost" if self.metric.name == "cost" else "error"
        after = self.metric.as_error(self.measured.score)
        if self.metric.is_gain:
            return "More gain"
        if self.before is None or after < 0:
            return f"Less {what}"
        return f"{1 - after / self.metric.as_error(self.before):.0%} less {what}"

    @property
    def where(self) -> str:
        return f"on a sample of {self.sample:,} rows" if self.sample else "on the same folds"

    @property
    def note(self) -> Note:
        measured, metric = self.measured, self.metric
        was = "" if self.before is None else f" from {figure(metric, self.before)}"
        text = (
            f"{self.gain} with {self.words}: the cross-validated {self.metric.label} goes{was} "
            f"to {figure(metric, measured.score)} {self.where}."
        )
        for name, value in measured.changes.items():
            if name not in measured.idea.changes and value is not None:
                text += f" It sets {name}={literal(value)}."
        score = None if self.sample else measured.score
        return Note("advice", text, fix=Fix(self.label, deepcopy(dict(measured.changes)), score))


def offers(survey: Survey, fit: Fit) -> list[Advice]:
    """Return the ideas, best first, less those that the main slider has caught up with."""
    metric, name = fit.study.problem.metric, str(fit.algorithm.swept)
    if survey.sample or fit.study.is_preview:
        moved = name in fit.given and not same(fit.given[name], fit.params[name].default)
        return [
            Advice(each, metric, each.beaten if survey.sample else None, survey.sample)
            for each in survey.better
            if not (moved and each.idea.group == SLIDER)
        ]
    ahead = (each for each in survey.better if gains(fit.study, fit.folds, each.folds))
    return [Advice(each, metric, cv_score(fit), None) for each in ahead]
