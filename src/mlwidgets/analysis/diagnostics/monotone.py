"""What ``monotone`` costs, or that it has no effect."""

from collections.abc import Iterator

from mlwidgets.analysis.diagnostics.wording import figure
from mlwidgets.analysis.evaluation import alternative
from mlwidgets.analysis.scores import cv_score
from mlwidgets.core.fit import Fit
from mlwidgets.data.naming import listed
from mlwidgets.data.notes import Fix, Note


def monotone_notes(fit: Fit) -> Iterator[Note]:
    problem = fit.study.problem
    if not problem.monotone or not problem.task.supervised:
        return
    if "monotone" not in fit.algorithm.options:
        text = f"{fit.algorithm.title} cannot keep to a direction, so monotone has no effect on it."
        fix = Fix("Use the additive model", {"model": "additive"})
        yield Note("monotone", text, fix=fix, warning=True)
        return
    kept, free = alternative(fit, {}), alternative(fit, {"monotone": {}})
    change = (kept.error - free.error) / (abs(free.error) or 1)
    cost = f"{abs(change):.1%} {'more' if change > 0 else 'less'} error than free"
    scores = (figure(problem.metric, cv_score(each.fit)) for each in (free, kept))
    sample = " on a sample" * kept.fit.study.is_preview
    text = (
        f"{cost if abs(change) >= 0.0005 else 'As good as free'}: with {listed(problem.monotone)} "
        f"kept to a direction, the cross-validated {problem.metric.label}{sample} goes from "
        f"{' to '.join(scores)}."
    )
    yield Note("monotone", text, fix=free.fix("Set free"))
