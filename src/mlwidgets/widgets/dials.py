"""What the sandbox's menus and sliders do."""

from collections.abc import Callable
from typing import Any

from mlwidgets.analysis.sandbox.generators import GENERATORS, PARAMS, Formula
from mlwidgets.analysis.sandbox.sketch import History
from mlwidgets.views.toolkit.inputs import read_number

#: Applies settings. Changes in a row that name the same step are undone as one.
Change = Callable[[dict[str, Any], Any], None]


class Dials:
    """Each ``on_`` method answers the action of that name, given its argument and value."""

    def __init__(self, history: History, change: Change) -> None:
        self._history, self._change = history, change

    @property
    def _formula(self) -> Formula:
        return self._history.sketch.formula

    def on_generator(self, _: Any, position: Any) -> None:
        self._change({"generator": list(GENERATORS)[int(position)]}, None)

    def on_set(self, name: str, value: Any) -> None:
        param, values = PARAMS[name], self._formula.values
        number = read_number(value, param.label)
        changes = {name: param.check(int(number) if param.integer and number % 1 == 0 else number)}
        # What was given blob by blob, or feature by feature, has to follow the new count.
        if name == "centers" and isinstance(spreads := values["cluster_std"], tuple):
            changes["cluster_std"] = (spreads + spreads[-1:] * changes[name])[: changes[name]]
        if name == "n_features":
            changes["centers"] = self._formula.blobs
        self._change(changes, name)

    def on_spread(self, blob: int, value: Any) -> None:
        spreads = list(self._formula.spreads)
        spreads[blob] = read_number(value, "Spread")
        self._change({"cluster_std": spreads}, ("cluster_std", blob))

    def on_end(self, index: int, value: Any) -> None:
        ends = list(self._formula.values["center_box"])
        ends[index] = read_number(value, "Range")
        self._change({"center_box": ends, "centers": self._formula.blobs}, None)

    def on_reach(self, _: Any, value: Any) -> None:
        middle, half = sum(self._formula.values["center_box"]) / 2, read_number(value, "Range")
        ends = middle - half, middle + half
        self._change({"center_box": ends, "centers": self._formula.blobs}, "center_box")
