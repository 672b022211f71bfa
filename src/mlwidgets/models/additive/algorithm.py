"""The additive model as an algorithm. Each fold learns all of its structure from its own rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression, Ridge

from mlwidgets.data.naming import listed
from mlwidgets.models.additive import links
from mlwidgets.models.additive.design import Design, Sample
from mlwidgets.models.additive.evidence import Evidence
from mlwidgets.models.additive.layout import encoded_axes, main_terms
from mlwidgets.models.additive.model import AdditiveModel, means
from mlwidgets.models.additive.solver import Solver
from mlwidgets.models.additive.structure import main_effects, structure_of, with_pairs
from mlwidgets.models.additive.terms import Axis
from mlwidgets.models.algorithm import Algorithm, Outputs, Values
from mlwidgets.models.interactions import crossed_names
from mlwidgets.models.linear.base import decades
from mlwidgets.models.param import Number, Param
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Encoded, Problem
from mlwidgets.runtime.cache import cached
from mlwidgets.runtime.cores import serial_blas
from mlwidgets.tasks import Task

ADDITIVE = "additive"
CODES = Encoding(None, native=True, all_codes=True)
LEARNING_ROWS = 30_000  #: The structure is learnt from at most so many; the heights from all.
SMOOTHNESS = Number(
    name="smoothness",
    label="Smoothness",
    hint="1 is what the rows suggest",
    default=1.0,
    low=0.01,
    high=1000,
    log=True,
    positive=True,
    values=decades(0.01, 1000, 4),
)
PAIRS = Number(
    name="pairs",
    label="Pairs, at most",
    hint="Columns that act together",
    default=10,
    low=0,
    high=20,
    integer=True,
    least=0,
    most=50,
    values=(0, 1, 2, 3, 5, 7, 10, 15, 20),
)


class Additive(Algorithm):
    name, title = ADDITIVE, "Additive model"
    swept, tuned, sweeps_weighted = "smoothness", False, True
    options = ("interactions", "monotone")

    def __init__(self, task: Task) -> None:
        self.task = task

    def params(self, problem: Problem) -> Sequence[Param]:
        return SMOOTHNESS, PAIRS

    def encoding(self, problem: Problem, values: Values) -> Encoding:
        return CODES

    def takes_scale(self, problem: Problem) -> bool:
        return False

    def estimator(self, problem: Problem, values: Values) -> BaseEstimator:
        return LogisticRegression() if self.task.has_classes else Ridge()

    @serial_blas()
    def learnt(self, problem: Problem, fold: int | None, values: Values, fitted: bool) -> Any:
        model = additive_model(problem.as_fitted, fold, values)
        if not fitted:
            return model.estimator()
        return model.prefitted(_main_effects(problem.as_fitted, fold)[1], problem.classes)

    def check(self, problem: Problem, values: Values) -> None:
        crossed = crossed_names(problem.interactions)
        if both := [name for name in problem.directions if name in crossed]:
            raise ValueError(
                f"{listed(both)} cannot be both monotone and in interactions, since a pair could "
                "turn its curve back. Leave it out of one of them."
            )

    def fold_outputs(self, problem: Problem, fold: int, values: Values) -> np.ndarray:
        return _fold_outputs(problem, fold, values)

    @serial_blas()
    def outputs(
        self, problem: Problem, fold: int, values: Values, name: str, grid: Sequence[Any]
    ) -> Outputs | None:
        if name != self.swept:
            return None
        encoded, usual = problem.encoded(CODES, fold), _usual_model(problem, fold, values["pairs"])
        design, models = _design(problem, encoded, usual), {1.0: usual}
        for value in sorted({*grid} - {1}, key=lambda value: abs(np.log(value))):
            near = models[min(models, key=lambda done: abs(np.log(done / value)))]
            models[value] = _smoothed(near, design, value, one_step=not design.is_kept)
        return encoded.check_rows, _outputs(problem, encoded, [models[value] for value in grid])


@cached
def additive_model(problem: Problem, fold: int | None, values: Values) -> AdditiveModel:
    """Return the model of a fold, or of all the training rows, of a problem ``as_fitted``."""
    usual = _usual_model(problem, fold, values["pairs"])
    if values["smoothness"] == 1:
        return usual
    design = _design(problem, problem.encoded(CODES, fold), usual)
    return _smoothed(usual, design, values["smoothness"])


def _smoothed(
    near: AdditiveModel, design: Design, smoothness: float, one_step: bool = False
) -> AdditiveModel:
    solver = Solver(design, near.structure.penalty * smoothness, near.structure.noise, one_step)
    return replace(near, solution=solver.solve(near.solution), penalty=solver.penalty)


@cached
@serial_blas()
def _fold_outputs(problem: Problem, fold: int, values: Values) -> np.ndarray:
    model = additive_model(problem, fold, values)
    return _outputs(problem, problem.encoded(CODES, fold), [model])[0]


def _outputs(problem: Problem, encoded: Encoded, models: list[AdditiveModel]) -> np.ndarray:
    """Return each model's numbers, or probabilities of every class, for the held-back rows."""
    predicted, classes = means(models, encoded.X_check), models[0].classes
    if not len(classes):
        return predicted[..., 0]
    every = np.zeros((*predicted.shape[:2], len(problem.classes)))
    every[..., classes] = np.dstack([1 - predicted, predicted]) if len(classes) == 2 else predicted
    return every


@cached
def _usual_model(problem: Problem, fold: int | None, pairs: int) -> AdditiveModel:
    mains, encoded = _main_effects(problem, fold)[0], problem.encoded(CODES, fold)
    sample, classes = _sample(problem, encoded)
    some = _learning_rows(problem, sample)
    structure = structure_of(with_pairs(mains, some, problem.interactions, pairs), some)
    design = Design(structure.terms, sample, structure.link)
    solution = Solver(design, structure.penalty, structure.noise).solve()
    return AdditiveModel(
        structure, solution, structure.penalty, classes, sample.y.mean(), sample.weight.sum()
    )


@cached
def _main_effects(problem: Problem, fold: int | None) -> tuple[Evidence, int]:
    """Return the curves with no pairs, and the number of encoded columns."""
    encoded = problem.encoded(CODES, fold)
    sample, classes = _sample(problem, encoded)
    some = _learning_rows(problem, sample)
    axes = [
        replace(axis, trend=_is_trend(axis, problem, encoded))
        for axis in encoded_axes(problem.groups(CODES), encoded.preprocessor)
    ]
    directions = [problem.directions.get(axis.name, 0) * (not axis.cycle) for axis in axes]
    original = problem.original or problem
    tried: list[links.Link]
    if len(classes):
        tried = [links.LOGIT if len(classes) == 2 else links.SOFTMAX]
    elif original.logarithm or not sample.y.min() >= 0 < some.y.max():
        tried = [links.IDENTITY]
    else:
        tried = [links.LOG, links.IDENTITY] if original.rows.exposure is None else [links.LOG]
    return main_effects(main_terms(axes, some.X, directions), some, tried), sample.X.shape[1]


def _is_trend(axis: Axis, problem: Problem, encoded: Encoded) -> bool:
    """Return whether it is a date, or a number that never falls as time goes on."""
    is_date, time = axis.part.column.kind == "date", problem.rows.time
    if axis.labels or is_date or time is None:
        return is_date and not axis.labels
    x = encoded.X_fit[np.argsort(time[encoded.fit_rows], kind="stable"), axis.column]
    return bool((np.diff(x) >= 0).all())


def _sample(problem: Problem, encoded: Encoded) -> tuple[Sample, np.ndarray]:
    """Return the rows that are fitted on, and the classes that they have."""
    rows, X = problem.rows[encoded.fit_rows], np.asarray(encoded.X_fit, dtype=float)
    if not problem.task.has_classes:
        return Sample(X, rows.y[:, None], rows.weights), problem.y[:0]
    if len(classes := np.unique(rows.y)) < 2:
        raise ValueError(
            "A fold has only one class to train on. Use a smaller cv, or shuffle=True."
        )
    flags = rows.y[:, None] == classes[int(len(classes) == 2) :]
    return Sample(X, flags.astype(float), rows.weights), classes


def _learning_rows(problem: Problem, sample: Sample) -> Sample:
    return sample[problem.sample(np.flatnonzero(sample.weight), LEARNING_ROWS)]


def _design(problem: Problem, encoded: Encoded, model: AdditiveModel) -> Design:
    return Design(model.terms, _sample(problem, encoded)[0], model.structure.link)
