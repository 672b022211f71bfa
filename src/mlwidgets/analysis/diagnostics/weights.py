"""Notes on the weights in force, and the question whether a column holds weights."""

import math
import re
from collections.abc import Hashable, Iterator
from contextlib import suppress

from mlwidgets.analysis.diagnostics.wording import amount, score_words
from mlwidgets.analysis.evaluation import alternative
from mlwidgets.analysis.scores import cv_score
from mlwidgets.core.findings.sample import some
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.naming import column_name, name_words
from mlwidgets.data.notes import Fix, Note, Question
from mlwidgets.models.fitting import takes_weights
from mlwidgets.runtime.cache import cached

_COUNT = re.compile(r"n|freq(uency)?|counts?|cases|num(ber)?")
_WEIGHT = re.compile(r"weight|wgh?t|wt($|_)|(^|_)wt|^w$")
_SURVEY = re.compile(
    r"(survey|svy|sampl\w*|design|final|fnl|pop\w*|per|hh|psp|ip|^[pdfs])_?(weight|wg?h?t)"
)
FULL = 0.8  #: A table of counts has a row for this share of the combinations of its levels.
UNEVEN = 0.45  #: Deviation over mean. What people and cars weigh varies less.
UNRELATED = 0.3  #: The rank correlation from which a column is a measurement like the others.
PROBED_ROWS = 2_000


def weight_notes(fit: Fit) -> Iterator[Note]:
    study, problem = fit.study, fit.study.problem
    if study.weights is None:
        if study.options.sample_weight is None and study.task.supervised:
            yield from _question(fit)
        return
    name, rows = study.weight_column, problem.rows[problem.train]
    text = (
        f"Rows are weighted by {'sample_weight' if name is None else literal(name)}: the "
        f"{len(rows):,} training rows count as {amount(rows.total)}."
    )
    yield Note("weights", text, name, Fix("Count each row once", {"sample_weight": False}))
    if not takes_weights(fit.algorithm.estimator(problem, fit.fixed)):
        text = (
            f"{fit.algorithm.title} cannot take weights, so it is fitted as if every row counted "
            "once. Its scores are still weighted."
        )
        other = {"model": "boosting" if study.task.supervised else "kmeans"}
        yield Note("weights", text, name, _if_better(fit, other), warning=True)


def _if_better(fit: Fit, changes: dict[str, str]) -> Fix | None:
    with suppress(ValueError):
        if not fit.study.task.supervised:
            return Fix("Use k-means", changes)
        if (other := alternative(fit, changes)).error < alternative(fit, {}).error:
            return other.fix("Use boosting")
    return None


def _question(fit: Fit) -> Iterator[Note]:
    for name, looks in weight_like(fit.study).items():
        with suppress(ValueError):  # It may be the only feature.
            other, named = alternative(fit, {"sample_weight": name}), column_name(name)
            labels = (each.study.problem.metric.label for each in (fit, other.fit))
            text = (
                f"{named} looks like {looks}: {next(labels)} {score_words(fit)} with each row "
                f"counted once, {next(labels)} {score_words(other.fit)} weighted by it. "
                "Does it say how many rows each row stands for?"
            )
            confirm = Fix("No, count each once", {"sample_weight": False})
            question = Question(confirm, cv_score(other.fit), f"weighted by {named}")
            yield Note("weights", text, name, other.fix("Yes, weigh by it"), True, question)
            return


@cached
def weight_like(study: Study) -> dict[Hashable, str]:
    """Return the columns that may hold weights, each with what it looks like."""
    looks = {}
    for name in study.weight_candidates:
        if _is_frequency(study, name):
            looks[name] = "a count of rows"
        elif _is_survey_weight(study, name):
            looks[name] = "a survey weight"
    return looks


def _is_frequency(study: Study, name: Hashable) -> bool:
    """Tell whether the other columns list combinations of levels, each once, for it to count."""
    table, column = study.table, study.table.columns[name]
    others = [c for c in table.columns.values() if c.name != name and not c.left_out]
    if not column.whole or column.left_out or len(others) < 2:
        return False
    cells = math.prod(c.distinct + bool(c.n_missing) for c in others)
    named = any(map(_COUNT.fullmatch, name_words(name)))
    if not len(table.data) <= cells <= len(table.data) / (FULL / 20 if named else FULL):
        return False
    if max(c.distinct for c in others) > len(table.data) / 2:
        return False
    return not table.data.duplicated([c.name for c in others]).any()


def _is_survey_weight(study: Study, name: Hashable) -> bool:
    """Tell a weight of rows from that of a body, which says much of the other numbers."""
    table, spelt = study.table, "_".join(name_words(name))
    if not _WEIGHT.search(spelt):
        return False
    rows = some(study.split.usable, PROBED_ROWS)
    numbers = table.data.iloc[rows].select_dtypes("number").reset_index(drop=True)
    weights, numbers[table.target] = numbers.pop(name), study.problem.y[rows]
    if _SURVEY.search(spelt) or (abs(weights.mean() - 1) < 0.05 and weights.std() > 0.2):
        return True
    varying = numbers.loc[:, numbers.nunique() > 1]
    related = varying.rank().corrwith(weights.rank()).abs() > UNRELATED
    return weights.min() > 0 and weights.std() > UNEVEN * weights.mean() and not related.any()
