"""Which columns of a table are likely to be the one to predict."""

import re
from collections.abc import Hashable

from mlwidgets.data.naming import spaced
from mlwidgets.data.relevance import FEW_VALUES, MOST_CLASSES
from mlwidgets.data.table import Table

_TELLING = re.compile(
    r"\b(target|label|class|outcome|response|result|y|species|diagnosis|survived|churn|"
    r"default|fraud|price|sales|revenue|value|quality|rating)\b"
)
MOST_LIKELY = 4


def likely_targets(table: Table) -> list[Hashable]:
    """Return columns with a telling name, then the last column, then those with few classes."""
    usable = [
        column
        for column in table.columns.values()
        if not column.left_out and (column.kind == "number" or column.distinct <= MOST_CLASSES)
    ][::-1]
    named = [c.name for c in usable if _TELLING.search(spaced(c.name))]
    classes = [c.name for c in usable if c.kind == "category" and c.distinct <= FEW_VALUES]
    return list(dict.fromkeys([*named, *(c.name for c in usable[:1]), *classes]))[:MOST_LIKELY]
