"""The probe beside the picture: its prediction, its values, and what each of them adds."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from mlwidgets.analysis.browsing.described import shows_folds
from mlwidgets.analysis.classification.surface import verdict
from mlwidgets.analysis.geometry.probe import ROW, Probe, complete, probed_row
from mlwidgets.analysis.reasons.explanation import Explanation, explain_probe
from mlwidgets.analysis.reasons.held_out import fit_without
from mlwidgets.analysis.reasons.neighbours import neighbours
from mlwidgets.analysis.regression.effects import unusual_mix
from mlwidgets.analysis.regression.intervals import LEVEL, coverage, interval, is_reliable
from mlwidgets.core.fit import Fit
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name, counted
from mlwidgets.tasks import CLASSIFICATION, REGRESSION
from mlwidgets.views.classification.classes import Key, vote
from mlwidgets.views.probe import beyond_the_data, probe_input, probe_text
from mlwidgets.views.state import Look, State
from mlwidgets.views.toolkit.html import Html, flag, join, table_row, tag
from mlwidgets.views.toolkit.inputs import box, button
from mlwidgets.views.toolkit.palette import ACCENT, FOLLOWED, colour
from mlwidgets.views.toolkit.text import cell, number, percent, typed

IN_SIGHT = {REGRESSION: 5, CLASSIFICATION: 4}  #: A classifier's matrix needs room too.
MOST_NEIGHBOURS = 10
PAINTS = (colour(4), ACCENT)  #: Of what lowers a prediction, and of what raises it.


def why(state: State, fit: Fit, axes: Sequence[Hashable] | None = None) -> Html:
    """Explain the probe, by the model that the picture shows.

    ``axes`` are the picture's features, which stay in sight. None is for a picture of held-out
    predictions, where a training row's dot comes from the model of its fold.
    """
    study, look = fit.study, state.look
    probe, row = complete(study, look.probe), probed_row(study, look.probe)
    unchanged = complete(study, {ROW: row})
    model = fit_without(fit, row) if axes is None else fit
    reason, changed = explain_probe(model, probe), probe != unchanged
    caution, paints = beyond_the_data(study, probe), PAINTS
    if study.task.has_classes:
        key, said = Key.of(study, state.refit is not None), verdict(model, probe)
        answer = join(key.swatch(said.predicted), key.names[said.predicted])
        summary = vote(said, key, fit.threshold)
        remark = _starting_point(reason, key.names[reason.column])
        is_ringed = shows_folds(fit) or (fit.is_refitted and row in study.problem.test)
        if axes is not None and not changed and is_ringed:  # as its ring and card have it
            for other in set(fit.unseen.predicted[fit.unseen.rows == row]) - {said.predicted}:
                caution = f"Held out, it was taken for {key.names[other]}."
        rival = key.styles[1 - key.positive] if len(key.styles) == 2 else -1
        paints = colour(rival), colour(key.styles[reason.column])
    else:
        answer, (summary, remark) = join(number(reason.value, 4)), _spread(fit, reason)
        if changed and not caution and unusual_mix(study, probe):
            caution = "Outside the training data: no row has this mix."

    order, count = list(range(len(study.features))), _in_sight(study)
    if count < len(order):  # by the row as it was, so that lines stay put as it is changed
        order = np.argsort(-abs(explain_probe(model, unchanged).shares), kind="stable").tolist()
        kept = sorted(order, key=lambda place: study.features[place] not in (axes or ()))[:count]
        order.sort(key=lambda place: place not in kept)
    title = tag("span.label.name", "Why ", tag("span.prediction", answer), "?", aria_live="polite")
    return tag(
        "section.why",
        tag("div.line", title, _whose(study, row, changed, model is not fit)),
        summary,
        _causes(study, look, probe, reason, order, paints),
        tag("p.caution", caution) if caution else tag("p.hint", remark),
        not look.private and _neighbours(model, probe),
    )


def _exposure(study: Study, look: Look, exposure: float) -> Html:
    name, text = column_name(study.exposure), typed(float(f"{exposure:.7g}"))
    value = (
        tag("span.given", text)
        if look.private
        else box(f"Probe {name}, typed", "probe", study.exposure, text)
    )
    return tag(
        "div.cause",
        tag("span.name", name, title=name),
        value,
        tag("span.hint", "exposure"),
        data_key="exposure",
    )


def _in_sight(study: Study) -> int:
    """Count the features that are listed. A single other one takes no more room than "others"."""
    count, most = len(study.features), IN_SIGHT[study.task]
    return count if count <= most + 1 else most


def _whose(study: Study, row: int | None, changed: bool, held_out: bool) -> Html:
    if row is None:
        return tag("span.hint", "a made-up, typical row")
    name = f"row {study.table.data.index[row]}"
    if changed:
        back = button("reset", "probe_row", row, "link", title=f"Go back to the values of {name}")
        return join(tag("span.hint.name.whose", f"{name}, changed", title=f"{name}, changed"), back)
    words = f"{name} · actual {_actual(study, row)}" if study.target.known[row] else name
    tip = f"{words}{', by the model that held it out' * held_out}. Click another row to explain it."
    return tag("span.hint.name.whose", words, title=tip)


def _actual(study: Study, row: int) -> str:
    y, classes = study.problem.y[row], study.problem.classes
    return cell(classes[y]) if len(classes) else number(float(y), 4)


def _spread(fit: Fit, reason: Explanation) -> tuple[Html, str]:
    """Return a regression's interval and average, and how well such intervals do."""
    low, high = (number(float(end)) for end in interval(fit, reason.value))
    average = tag("span.base", f"average {number(reason.base)}", title="The amounts add to this")
    if not is_reliable(fit):
        return tag("p.hint", average), f"Too few rows for a {LEVEL:.0%} interval."
    ends, held = tag("span.interval", f"{LEVEL:.0%}: {low} to {high}"), coverage(fit)
    remark = "" if held is None else f"{LEVEL:.0%} intervals hold {percent(held, 0)} of test rows."
    return tag("p.hint", ends, " · ", average), remark


def _starting_point(reason: Explanation, name: str) -> str:
    if reason.quantity == "score":
        return f"Each moves the score for {name} from its average, {number(reason.base)}."
    return f"Each moves the chance of {name} from its average, {percent(reason.base, 0)}."


def _causes(
    study: Study,
    look: Look,
    probe: Probe,
    reason: Explanation,
    order: list[int],
    paints: tuple[str, str],
) -> Html:
    in_points = reason.quantity in ("probability", "vote")
    shares = np.nan_to_num(reason.shares) * (100 if in_points else 1)
    count = _in_sight(study)
    top, others = order[:count], order[count:]
    rest = float(shares[others].sum())
    low, high = min(0, rest, shares.min()), max(0, rest, shares.max())
    size = max(high, -low, 1e-6 * abs(reason.base)) or 1
    decimals = 1 if in_points else max(0, 2 - math.floor(math.log10(size)))

    def bar(share: float) -> Html:
        left, width = 100 * np.array([min(share, 0) - low, abs(share)]) / max(high - low, size)
        rounded = round(share, decimals)
        words = f"{abs(rounded):,.{decimals}f}" if decimals <= 6 else number(abs(rounded))
        paint = FOLLOWED.get(paints[share >= 0], paints[share >= 0])
        fill = tag("i", style=f"left:{left:.0f}%;width:{width:.0f}%;background:{paint}")
        sign = "+" if rounded > 0 else "−"
        return join(tag("span.push", fill), tag("span.share", sign + words if rounded else "0"))

    def line(place: int) -> Html:
        name = study.features[place]
        label, written = column_name(name), probe_text if look.private else probe_input
        parts = tag("span.name", label, title=label), written(study, name, probe[name])
        return tag("div.cause", parts, bar(float(shares[place])), data_key=f"probe {name}")

    lines: list[Any] = [line(place) for place in top]
    if others:
        words, opened = f"{len(others):,} others", look.every_feature and not look.private
        opener = button(words, "every_feature", None, "others", aria_expanded=flag(opened))
        head = tag("span.others", words) if look.private else opener
        lines.append(tag("div.cause", head, bar(rest), data_key="others"))
        lines += map(line, others if opened else ())
    if study.exposure is not None:
        lines.insert(0, _exposure(study, look, probe[study.exposure]))
    return tag("div.causes", lines)


def _neighbours(fit: Fit, probe: Probe) -> Html:
    if (nearest := neighbours(fit, probe)) is None:
        return Html()
    study, (rows, distances) = fit.study, (part[:MOST_NEIGHBOURS].tolist() for part in nearest)
    lines = (
        table_row(
            button(f"row {label}", "probe_row", row, "link"),
            tag("td", _actual(study, row)),
            tag("td", number(distance)),
        )
        for label, row, distance in zip(study.table.data.index[rows], rows, distances, strict=True)
    )
    heads = ("neighbour", column_name(study.table.target), "distance")
    words = counted(len(nearest[0]), "neighbour")
    words = f"The nearest {len(rows)} of {words}" if len(rows) < len(nearest[0]) else f"Its {words}"
    table = tag("table", tag("tr", (tag("th", head, scope="col") for head in heads)), lines)
    return tag("details.neighbours", tag("summary", words), table, data_key="neighbours")
