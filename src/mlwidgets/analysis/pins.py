"""Settings and their scores, kept to compare later ones against."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.scores import headline, training_scores
from mlwidgets.analysis.settings import same, setting, setting_names

#: Settings that decide which rows are scored, or how. Scores compare fairly only if they agree.
_JUDGING = ("test", "cv", "shuffle", "random_state", "excluded", "drop_duplicates", "missing")


@dataclass(frozen=True, eq=False)
class Pin:
    """Holds no model, so that many can be kept. ``score`` is the one that choices are made by."""

    settings: dict[str, Any]
    metric: str
    score: float
    test: float

    @classmethod
    def of(cls, fit: Fit) -> "Pin":
        values = {name: setting(fit, name) for name in setting_names(fit) if name != "names"}
        problem, top = fit.study.problem, headline(fit)
        if problem.task == "clustering":
            return cls(
                values, "silhouette", training_scores(fit)["silhouette"], top.test["silhouette"]
            )
        metric = "balanced_accuracy" if problem.balanced else "accuracy"
        metric = "rmse" if problem.task == "regression" else metric
        return cls(values, metric, top.cv[metric], top.test[metric])

    def differences(self, other: "Pin") -> dict[str, Any]:
        """This pin's settings that are not ``other``'s."""
        return {n: v for n, v in self.settings.items() if not same(v, other.settings.get(n))}

    def judged_alike(self, other: "Pin") -> bool:
        return self.metric == other.metric and not self.differences(other).keys() & _JUDGING


def pin_table(pins: list[Pin], current: Pin) -> pd.DataFrame:
    """One row for each pin and one for the current settings, with the settings that vary."""
    varied = dict.fromkeys(name for pin in pins for name in pin.differences(current))
    rows = [
        {"metric": pin.metric, "score": pin.score, "test": pin.test}
        | {f"{name}_option" if name == "test" else name: pin.settings[name] for name in varied}
        for pin in (*pins, current)
    ]
    return pd.DataFrame(rows, index=[*(f"pin {n + 1}" for n in range(len(pins))), "current"])
