"""The four boxes in which each outcome is given its cost."""

from mlwidgets.core.study import Study
from mlwidgets.models.metric import OUTCOMES
from mlwidgets.views.classification.classes import Key
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import box


def cost_boxes(study: Study, key: Key | None = None) -> Html:
    """Draw the costs, laid out as the confusion matrix. With a ``key``, names are in full."""
    costs, wide = study.options.costs or {}, key is not None
    key = key or Key.of(study, by_label=False)
    names = key.names if wide else key.labels

    def head(side: int, scope: str) -> Html:
        return tag("th", wide and key.swatch(side), names[side], title=names[side], scope=scope)

    def entry(true: int, guess: int) -> Html:
        outcome = OUTCOMES[true == key.positive][guess == key.positive]
        label = f"Cost of a {outcome.replace('_', ' ')}"
        tip = f"{label}: {key.names[true]} predicted as {key.names[guess]}"
        value = costs.get(outcome, "")
        return tag("td", box(label, "cost", outcome, value, placeholder="0", title=tip))

    corner = tag("td.hint", "true ↓ predicted →" if wide else "true ↓")
    columns = (head(side, "col") for side in key.order)
    rows = (tag("tr", head(true, "row"), (entry(true, i) for i in key.order)) for true in key.order)
    table = tag("table.costs", tag("tr", corner, columns), rows)
    return join(table, wide and tag("p.hint", "Type a gain as a negative cost."))
