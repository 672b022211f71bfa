"""A sandbox's points, its tool, and the explorer that follows them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from mlwidgets.analysis.geometry.axes import Plane
from mlwidgets.analysis.sandbox.generators import Formula
from mlwidgets.analysis.sandbox.sketch import History, Sketch
from mlwidgets.analysis.sandbox.strokes import Stroke, Tool
from mlwidgets.models.algorithm import Algorithm
from mlwidgets.models.auto.stand_in import AUTO
from mlwidgets.models.catalogue import BUILT_IN, algorithm_for, tasks_of
from mlwidgets.runtime.scheduler import BaseState
from mlwidgets.tasks import CLASSIFICATION, Task
from mlwidgets.views.state import State
from mlwidgets.views.toolkit.scene import Scene
from mlwidgets.widgets.explorers.base import BaseExplorer


def task_for(name: str, formula: Formula) -> Task:
    """Return a model's task. One that serves two, and is not built in, follows the generator."""
    tasks, suited = tasks_of(name), tasks_of(formula.generator.model)[0]
    return suited if suited in tasks and name not in BUILT_IN else tasks[0]


@dataclass(frozen=True, eq=False, kw_only=True)
class SandboxState(BaseState):
    history: History
    model: Any = None  #: As the user gave it; None leaves the choice to the generator.
    own: tuple[Any, Algorithm] | None = None  #: The last estimator that they gave.
    tool: Tool = None
    stroke: Stroke | None = None
    names: tuple[str, str] = ("x1", "x2")  #: The columns that were last seen, across and up.
    locked: tuple[object, Plane] | None = None  #: Axes that stay, for one generated set.
    explorer: BaseExplorer | None = None
    hint: str = ""  #: Why the points will not do for the model. The explorer waits meanwhile.
    followed: tuple[Any, ...] = (None,) * 4  #: The ``wanted`` that the explorer has caught up with.
    inner: State | None = None  #: What the explorer last painted, while that is in front.

    @property
    def sketch(self) -> Sketch:
        return self.history.sketch

    @property
    def chosen(self) -> Any:
        return self.sketch.formula.generator.model if self.model is None else self.model

    @property
    def algorithm(self) -> Algorithm:
        if isinstance(name := self.chosen, str):
            return algorithm_for(name, task_for(name, self.sketch.formula))
        assert self.own is not None
        return self.own[1]

    @property
    def wanted(self) -> tuple[Any, ...]:
        return self.sketch, self.algorithm, self.locked, self.visible

    @property
    def live(self) -> BaseExplorer | None:
        return None if self.hint else self.explorer

    @property
    def settings(self) -> dict[str, Any]:
        formula = self.sketch.formula
        return {"generator": formula.name, "model": self.model, **formula.values}

    @property
    def scene(self) -> Scene | None:
        """The explorer's, if that is in front."""
        return self.inner.seen.plot.scene if self.inner and self.inner.seen else None

    @property
    def columns(self) -> tuple[str, str]:
        return self.names if set(self.names) <= set(self.sketch.names) else ("x1", "x2")

    @property
    def locked_plane(self) -> Plane | None:
        return self.locked[1] if self.locked and self.locked[0] is self.sketch.origin else None

    @property
    def page_plane(self) -> Plane:
        return self.locked_plane or self.sketch.plane(self.columns)

    @property
    def plane(self) -> Plane | None:
        """What the user sees, unless its axes are not two columns."""
        if (scene := self.scene) is None:
            return self.page_plane
        names = scene.x_axis.label, scene.y_axis.label
        known = len(set(names) & set(self.sketch.names)) == 2
        return Plane(names, (scene.x_axis, scene.y_axis)) if known else None

    def locking(self) -> "SandboxState":
        """Keep the axes as they are seen, so that they do not follow the points."""
        if not self.visible or (plane := self.plane) is None:
            return self
        return replace(self, locked=(self.sketch.origin, plane), names=plane.names)

    def holding(self, tool: Tool) -> "SandboxState":
        """Take up a tool that suits the model's task. With no model, there is always one."""
        if tool not in ("erase", "move") and (tool is not None or self.hint):
            brush = tool if isinstance(tool, int) else 0
            tool = brush if self.algorithm.task.has_classes else "draw"
        return replace(self, tool=tool)

    def changed(self, changes: Mapping[str, Any], step: Any = None) -> "SandboxState":
        """Apply settings. Changes in a row that name the same ``step`` are undone as one."""
        sketch, model, own = self.sketch, changes.get("model", self.model), self.own
        formula = sketch.formula.changed({n: v for n, v in changes.items() if n != "model"})
        if isinstance(model, str):
            tasks_of(model)
            if model == AUTO:
                raise ValueError("A search is too slow to follow a brush. Name one model.")
        elif model is not None and (own is None or model is not own[0]):
            own = model, algorithm_for(model, CLASSIFICATION)
        history = self.history.then(
            sketch if formula == sketch.formula else Sketch.of(formula), step
        )
        return replace(self, history=history, model=model, own=own)
