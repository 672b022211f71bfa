"""What ``model="auto"`` is until its search has ended."""

from collections.abc import Sequence

from sklearn.linear_model import LogisticRegression, Ridge

from mlwidgets.models.any_estimator.adapter import EstimatorAlgorithm
from mlwidgets.models.param import Param
from mlwidgets.models.problem import Problem
from mlwidgets.tasks import Task

AUTO = "auto"


class StandIn(EstimatorAlgorithm):
    """A linear model, to have something on the page. None of its results reach Python."""

    def __init__(self, task: Task) -> None:
        super().__init__(Ridge() if task.has_amounts else LogisticRegression())
        self.name, self.title, self.swept = AUTO, "Best of a search", None

    def params(self, problem: Problem) -> Sequence[Param]:
        return ()
