"""Settings and their scores, kept to compare later ones against."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mlwidgets.analysis.scores import headline, training_scores
from mlwidgets.analysis.settings import as_given, same, setting_names
from mlwidgets.core.fit import Fit
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.metric import Metric

#: Settings that decide which rows are scored, or how. Scores compare fairly only if they agree.
_JUDGING: tuple[str, ...] = (
    "test",
    "cv",
    "shuffle",
    "random_state",
    "excluded",
    "drop_duplicates",
    "missing",
)
_JUDGING += ("groups", "time", "costs")


@dataclass(frozen=True, eq=False)
class Pin:
    """Holds no model, so that any number can be kept. ``score`` is the one that choices go by."""

    number: int | None  #: Never given to another pin. None for the current settings.
    settings: dict[str, Any]  #: With the algorithm as ``model``.
    metric: Metric
    score: float
    test: float

    @classmethod
    def of(cls, fit: Fit, number: int | None = None) -> "Pin":
        metric, top = fit.study.problem.metric, headline(fit)
        scores = training_scores(fit) if not fit.study.task.supervised else top.cv
        return cls(number, pinned_settings(fit), metric, scores[metric.name], top.test[metric.name])

    @property
    def label(self) -> str:
        return "current" if self.number is None else f"pin {self.number}"

    def judged_alike(self, other: "Pin") -> bool:
        return self.metric == other.metric and not set(varied([self, other])) & set(_JUDGING)

    def shown(self, name: str) -> Any:
        value: Any = self.settings.get(name)
        if len(getattr(value, "shape", ())) == 2:
            return f"a table of {len(value):,} rows"
        return value.name if isinstance(value, Algorithm) else value


def pinned_settings(fit: Fit) -> dict[str, Any]:
    values = {name: as_given(fit, name) for name in setting_names(fit) if name != "names"}
    return {"model": fit.algorithm.stands_for or fit.algorithm, **values}


def varied(pins: Sequence[Pin]) -> list[str]:
    """The settings in which the pins differ."""
    names, first = dict.fromkeys(name for pin in pins for name in pin.settings), pins[0].settings
    if pins[0].metric.task.supervised:  # each pin names its metric anyway
        names = {name: None for name in names if name not in ("metric", "balanced")}
    return [n for n in names if not all(same(first.get(n), pin.settings.get(n)) for pin in pins)]


def pin_table(pins: Sequence[Pin]) -> pd.DataFrame:
    """One row for each, with the settings that vary."""
    names = varied(pins)
    rows = [
        {"metric": pin.metric.name, "score": pin.score, "test": pin.test}
        | {f"{name}_option" if name == "test" else name: pin.shown(name) for name in names}
        for pin in pins
    ]
    return pd.DataFrame(rows, index=[pin.label for pin in pins])
