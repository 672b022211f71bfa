"""What is drawn for a classifier: regions, the vote at the probe, and the confusion matrix."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from mlwidgets.analysis.classification.surface import Surface, Verdict
from mlwidgets.core.study import Study
from mlwidgets.views.toolkit import palette, points
from mlwidgets.views.toolkit.html import Html, flag, join, table_row, tag
from mlwidgets.views.toolkit.inputs import button
from mlwidgets.views.toolkit.scene import Caption, Raster
from mlwidgets.views.toolkit.text import cell, number, percent

DRAWER = "matrix"
MOST_BESIDE = 12  #: The matrix of more classes is in a drawer, and its largest cells stand for it.
MOST_IN_MATRIX = 50
LISTED_MISTAKES = 4


@dataclass(frozen=True)
class Key:
    """Each class's name, and its place in the palette."""

    names: list[str]
    styles: list[int]
    labels: list[str]  #: As actions name them.
    order: list[int]  #: The classes as they are listed, which an ordered target sets.
    positive: int = 1  #: As in ``Problem``.

    @classmethod
    def of(cls, study: Study, by_label: bool) -> "Key":
        labels, target = study.problem.classes.tolist(), study.table.target
        # A bare 0 or 1 says little, so where there is room it gets the target's name.
        named = isinstance(target, str) and len(target) <= 12 and len(labels) <= 3
        start = f"{target} = " if named and not isinstance(labels[0], str) else ""
        return cls(
            [start + cell(label) for label in labels],
            labels if by_label else list(range(len(labels))),
            study.problem.classes.astype(str).tolist(),
            list(study.target.order),
            study.problem.positive,
        )

    @property
    def sides(self) -> tuple[str, str]:
        """The names of the negative and the positive class."""
        return self.names[1 - self.positive], self.names[self.positive]

    @property
    def sought(self) -> Html:
        """The positive class, with its colour."""
        return join(self.swatch(self.positive), self.names[self.positive])

    def swatch(self, index: int) -> Html:
        return palette.swatch(self.styles[index])

    def in_order(self, indices: Collection[int]) -> list[int]:
        return [index for index in self.order if index in indices]

    def legend(self, indices: Collection[int] | None = None) -> list[Caption]:
        listed = self.order if indices is None else self.in_order(indices)
        return points.legend((self.styles[index], self.names[index]) for index in listed)


def regions(surface: Surface, key: Key) -> Raster:
    colours = palette.rgb(np.array(key.styles)).take(surface.classes, axis=0)
    opacity = 0.06 + 0.18 * surface.confidence
    if len(key.styles) > MOST_BESIDE:  # Pale tints of so many are alike, so borders part them.
        for axis in (0, 1):
            steps = np.diff(surface.classes, axis=axis, prepend=surface.classes.take([0], axis))
            opacity = np.where(steps != 0, 0.6, opacity)
    return Raster.of("regions", colours, opacity)


def vote(verdict: Verdict, key: Key, threshold: float | None = None) -> Html:
    """Say why the probe has its class, over a bar of the votes or the probabilities."""
    names, winner, shares, counts = key.names, verdict.predicted, verdict.shares, verdict.counts
    by_count = counts is not None and not verdict.weighted
    reason = ""
    if threshold is not None:
        reason = _by_threshold(verdict, key, threshold)
    elif counts is not None and by_count:
        reason = f"By {counts[winner]} of {counts.sum()} neighbour{'s' * int(counts.sum() > 1)}"
    elif shares is not None:
        reason = f"{percent(shares[winner], 0)} {'of the vote' if verdict.weighted else 'likely'}"
    if len(verdict.tied) and threshold is None:
        rivals = " and ".join(names[other] for other in verdict.tied if other != winner)
        reason += f"; tied with {rivals}, and the first in sorted order wins"
    label = tag("span.unseen", f"Probe: {names[winner]}. ")  # the title above shows it
    sentence = tag("p.verdict.hint", label, reason, aria_live="polite")
    if shares is None:
        return sentence
    parts = (
        tag(
            "span",
            share >= 0.16 and key.swatch(i),
            share >= 0.08 and (counts[i] if counts is not None and by_count else percent(share, 0)),
            title=f"{names[i]}: {percent(share, 0)}",
            style=f"flex:{share:.4f};"
            f"background:{palette.colour(style)};color:{palette.ink_on(style)}",
        )
        for i, share, style in ((i, float(shares[i]), key.styles[i]) for i in key.order)
        if share > 0.004
    )
    return join(sentence, tag("div.votes", parts))


def _by_threshold(verdict: Verdict, key: Key, threshold: float) -> str:
    reaches, name = verdict.predicted == key.positive, key.sides[1]
    how = "reaches" if reaches else "is under"
    if verdict.shares is None:
        return f"Its score for {name} {how} the threshold of {number(threshold)}"
    share, cut = (f"{number(100 * value)}%" for value in (verdict.shares[key.positive], threshold))
    return f"{share} {'' if reaches else f'for {name} '}{how} the threshold of {cut}"


def matrix(counts: np.ndarray, key: Key, chosen: tuple[str, ...]) -> Html:
    """Draw the confusion matrix of the most confused classes. Each cell selects its rows."""
    names = key.names
    missed = counts.sum(axis=0) + counts.sum(axis=1) - 2 * counts.diagonal()
    shown = key.in_order(np.argsort(-missed, kind="stable")[:MOST_IN_MATRIX])
    whole = len(shown) > MOST_BESIDE

    def entry(true: int, guess: int) -> Html:
        count = int(counts[true, guess])
        if whole and not count:
            return tag("td")
        kind = "none" if not count else "right" if true == guess else "wrong"
        words = f"{count:,} of {names[true]} predicted as {names[guess]}"
        pair = key.labels[true], key.labels[guess]
        marks = {"title": words, "aria_label": words, "aria_pressed": flag(chosen == pair)}
        text = f"{count:,}" if count < 10_000 else f"{count / 1000:.0f}k"
        return tag("td", button(text, "cell", pair, f"cell.{kind}", **marks))

    def heading(i: int) -> Html:
        name = tag("span.upright" if whole else "span.unseen", names[i])
        return tag("th", not whole and key.swatch(i), name, title=names[i], scope="col")

    rows = (
        table_row((key.swatch(i), names[i]), (entry(i, guess) for guess in shown), title=names[i])
        for i in shown
    )
    corner = tag("td.hint", "true ↓ predicted →" if len(shown) <= 5 or whole else "true ↓")
    size = "whole" if whole else "many" if len(shown) > 6 else "some" if len(shown) > 3 else "few"
    return join(
        tag(f"table.matrix.{size}", tag("tr", corner, map(heading, shown)), rows),
        len(shown) < len(names) and tag("p.hint", f"The {len(shown)} most confused classes."),
    )


def mistakes(counts: np.ndarray, key: Key, chosen: tuple[str, ...]) -> Html:
    """List the matrix's largest cells off the diagonal. Each selects its rows."""
    wrong = np.where(np.eye(len(counts), dtype=bool), 0, counts)
    lines = []
    for place in np.argsort(-wrong, axis=None, kind="stable")[:LISTED_MISTAKES].tolist():
        true, guess = divmod(place, len(counts))
        if count := int(wrong[true, guess]):
            pair = key.labels[true], key.labels[guess]
            words = key.swatch(true), key.names[true], " taken for ", key.swatch(guess)
            parts = (
                tag("span.name", words, key.names[guess]),
                tag("span.hint", f"{count:,} of {counts[true].sum():,}"),
            )
            lines.append(button(parts, "cell", pair, "mistake", aria_pressed=flag(chosen == pair)))
    link = button(f"the matrix of {len(counts)} classes", "drawer", DRAWER, "link")
    return join(tag("div", lines or tag("p.hint", "None.")), link)
