"""A survey's ideas as they stand against the model of the moment."""

from dataclasses import dataclass

from mlwidgets.analysis.advice.evidence import beats
from mlwidgets.analysis.advice.survey import Measured, Survey, cv_score
from mlwidgets.analysis.diagnostics.wording import amount, share
from mlwidgets.analysis.fit import Fit
from mlwidgets.data.code import literal
from mlwidgets.data.notes import Fix, Note
from mlwidgets.models.metric import Metric


@dataclass(frozen=True, eq=False)
class Offer:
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
        if self.before is None or after < 0:
            return f"Less {what}"
        return f"{1 - after / self.metric.as_error(self.before):.0%} less {what}"

    @property
    def where(self) -> str:
        return f"on a sample of {self.sample:,} rows" if self.sample else "on the same folds"

    @property
    def note(self) -> Note:
        found, figure = self.measured, share if self.metric.percent else amount
        was = "" if self.before is None else f" from {figure(self.before)}"
        text = (
            f"{self.gain} with {self.words}: the cross-validated {self.metric.label} goes{was} "
            f"to {figure(found.score)} {self.where}."
        )
        for name in (name for name in found.changes if name not in found.idea.changes):
            text += f" It sets {name}={literal(found.changes[name])}."
        changes = {n: list(v) if isinstance(v, list) else v for n, v in found.changes.items()}
        return Note(
            "advice", text, fix=Fix(self.label, changes, None if self.sample else found.score)
        )


def offers(survey: Survey, fit: Fit) -> list[Offer]:
    """Best first. They must beat the user's slider too, where that is placed better."""
    metric, found = fit.study.problem.metric, list(survey.found)
    if not found or survey.sample or fit.study.is_preview:
        before = survey.before if survey.sample else None
        return [Offer(each, metric, before, survey.sample) for each in found]
    now = cv_score(fit)
    if metric.as_error(now) < metric.as_error(survey.before):
        found = [each for each in found if beats(fit.study, fit.folds, each.folds, survey.tried)]
    return [Offer(each, metric, now, None) for each in found]
