"""The drawers that are computed on demand for any classifier or regressor."""

from mlwidgets.analysis.fit import Fit
from mlwidgets.analysis.insights import importance, learning_curve
from mlwidgets.views.html import Html
from mlwidgets.views.insights import importance_bars, learning_plot
from mlwidgets.widgets.stage import Drawer


def insight_drawers(fit: Fit) -> dict[str, Drawer]:
    if fit.study.task == "clustering":
        return {}
    return {
        "Importance": Drawer(_importance, slow=True),
        "Learning curve": Drawer(_learning_curve, slow=True),
    }


def _importance(fit: Fit) -> Html:
    return importance_bars(importance(fit), fit.study.problem)


def _learning_curve(fit: Fit) -> Html:
    return learning_plot(learning_curve(fit), fit.study.problem)
