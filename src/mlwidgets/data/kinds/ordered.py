"""Levels with an order, such as poor, fair and good."""

from collections.abc import Iterator
from dataclasses import replace

from mlwidgets.data.columns import Column
from mlwidgets.data.kinds.category import Category
from mlwidgets.data.kinds.kind import RANKS, Part, Use
from mlwidgets.data.parsing.steps import Reading


class Ordered(Category):
    name = "ordered"

    def read(self, reading: Reading, asked: bool) -> Reading | None:
        if not (asked or reading.order) or not (clean := super().read(reading, True)):
            return None
        levels = clean.values.dropna().unique().tolist()
        if clean.values.dtype.kind in "iuf":
            order = sorted(levels)
            given = [level for level in reading.order if level in order]
            if given and order not in (given, given[::-1]):
                return None
        else:
            order = [text for level in reading.order if (text := str(level)) not in clean.na_texts]
            if not order or not set(levels) <= set(order):
                return None
        clean = replace(clean, order=tuple(order))
        if asked or reading.target:
            return clean
        text = "is an ordered categorical, so its levels count as 0, 1, 2, and so on"
        return clean.noting("ordered", text, undo=("Ignore the order", "types", "category"))

    def parts(self, column: Column, use: Use) -> Iterator[Part]:
        if use.native and column.patchy and not use.all_codes:
            yield from super().parts(column, use)
        else:
            yield Part(RANKS, column, terms=lambda _: [column.name], order=column.order)
