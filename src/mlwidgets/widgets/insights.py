"""The drawers that are computed on demand for any classifier or regressor."""

from mlwidgets.analysis.diagnostics.importance import importance, learning_curve
from mlwidgets.analysis.fit import Fit
from mlwidgets.views.diagnostics.importance import importance_bars, learning_plot
from mlwidgets.views.toolkit.html import Html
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
