"""The probe of a regression: its prediction, its values, and what each of them adds."""

from collections.abc import Hashable, Sequence

from mlwidgets.analysis.geometry.probe import Probe
from mlwidgets.analysis.regression.effects import Explanation, unusual_mix
from mlwidgets.analysis.study import Study
from mlwidgets.data.naming import column_name, counted
from mlwidgets.views.probe import MOST_FIELDS, beyond_the_data, probe_field
from mlwidgets.views.toolkit.html import Html, tag
from mlwidgets.views.toolkit.text import number

IN_SIGHT = 5


def what_if(study: Study, probe: Probe, order: Sequence[Hashable], found: Explanation) -> Html:
    shares, listed = found.contributions, order[:MOST_FIELDS]
    seen = listed if len(listed) <= IN_SIGHT else listed[: IN_SIGHT - 1]
    rest = found.predicted - found.base - sum(shares.get(name, 0) for name in seen)
    largest = max(map(abs, [rest, *shares.values()]))
    floor = 1e-9 * (abs(found.base) + largest)

    def share(value: float | None) -> Html:
        if value is None:
            return tag("span.share")
        value = value if abs(value) > floor else 0
        return tag(
            f"span.share.{'lowers' * (value < 0)}",
            "+" * (value > 0) + number(value),
            style=f"background-size:{100 * abs(value) / (largest or 1):.0f}% 100%",
            title="What this adds to the prediction for an average row",
        )

    lines = [
        tag("div.cause", probe_field(study, probe, name), share(shares.get(name)))
        for name in listed
    ]
    if len(listed) > len(seen):
        others = tag("span", counted(len(order) - len(seen), "more feature"))
        lines[len(seen) :] = [
            tag("details", tag("summary.cause", others, share(rest)), lines[len(seen) :])
        ]
    target, interval = column_name(study.table.target), found.interval
    spread = interval and f"95%: {number(interval[0])} to {number(interval[1])}"
    caution = beyond_the_data(study, probe)
    if not caution and unusual_mix(study, probe):
        caution = "Outside the training data: no row has this mix."
    return tag(
        "section.whatif",
        tag(
            "div.line",
            tag("span.label.name", f"Predicted {target}", title=f"{target} at the probe"),
            tag("b.prediction", number(found.predicted, 4), aria_live="polite"),
        ),
        tag(
            "div.line.hint",
            tag("span.name.interval", spread or "at the probe"),
            tag(
                "span.base",
                f"average row {number(found.base)}",
                title="The amounts below add to this",
            ),
        ),
        tag("div.probe", lines),
        tag("p.caution.name", caution, title=caution),
    )
