"""Given values and their scores, kept to compare later ones against."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from mlwidgets.analysis.scores import headline, training_scores
from mlwidgets.analysis.settings import Settings, given_values, same, setting, setting_names
from mlwidgets.core.fit import Fit
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.metric import Metric

#: Settings that decide which rows are scored. Scores compare fairly only if they agree.
_OF_ROWS = {"test", "cv", "shuffle", "random_state", "excluded", "drop_duplicates", "missing"}
_OF_ROWS |= {"groups", "time", "horizon", "series", "sample_weight"}


@dataclass(frozen=True, eq=False)
class Pin:
    """It holds no model, so any number can be kept. ``score`` is the one that choices go by."""

    number: int | None  #: Never given to another pin. None for the current settings.
    given: Settings
    in_force: Settings  #: Given or chosen, for the user to read.
    metric: Metric
    score: float
    test: float

    @classmethod
    def of(cls, fit: Fit, number: int | None = None) -> "Pin":
        metric, top = fit.study.problem.metric, headline(fit)
        score = (top.cv if fit.study.task.supervised else training_scores(fit))[metric.name]
        values = values_in_force(fit, {})
        return cls(number, given_values(fit), values, metric, score, top.test[metric.name])

    @property
    def label(self) -> str:
        return "current" if self.number is None else f"pin {self.number}"

    def unlike(self, other: "Pin") -> str:
        """Say what keeps the two scores from being compared, if anything."""
        differences = set(varied([self, other]))
        if differences & _OF_ROWS:
            return "on other rows"
        return "by another metric" * (self.metric != other.metric or "costs" in differences)

    def shown(self, name: str) -> Any:
        value: Any = self.in_force.get(name)
        if len(getattr(value, "shape", ())) == 2:
            return f"a table of {len(value):,} rows"
        return value.name if isinstance(value, Algorithm) else value


def values_in_force(fit: Fit, chosen: Settings) -> dict[str, Any]:
    """Return every setting but the clusters' names. Those in ``chosen`` are not worked out."""
    names = (name for name in setting_names(fit) if name != "names")
    return {"model": fit.algorithm} | {
        n: chosen[n] if n in chosen else setting(fit, n) for n in names
    }


def varied(pins: Sequence[Pin]) -> list[str]:
    """Return the settings in which the pins differ, without one model's mere defaults."""
    first = pins[0].in_force

    def matters(name: str) -> bool:
        if name in ("metric", "balanced") and pins[0].metric.task.supervised:
            return False  # Each pin names its metric anyway.
        stated = any(name in pin.given or name == pin.given["model"].swept for pin in pins)
        return stated or all(name in pin.in_force for pin in pins)

    names = filter(matters, dict.fromkeys(name for pin in pins for name in pin.in_force))
    return [n for n in names if not all(same(first.get(n), pin.in_force.get(n)) for pin in pins)]


def pin_table(pins: Sequence[Pin]) -> pd.DataFrame:
    """Return one row for each pin, with the settings that vary."""
    names = varied(pins)
    rows = [
        {"metric": pin.metric.name, "score": pin.score, "test": pin.test}
        | {f"{name}_option" if name == "test" else name: pin.shown(name) for name in names}
        for pin in pins
    ]
    return pd.DataFrame(rows, index=[pin.label for pin in pins])
