"""Which columns of a table are likely to be the one to predict."""

import re
from collections.abc import Hashable

from mlwidgets.data.relevance import FEW_VALUES, MOST_CLASSES
from mlwidgets.data.table import Table

_TELLING = re.compile(
    r"(^|[\W_])(target|label|class|outcome|response|result|y|species|diagnosis|survived|churn|"
    r"default|fraud|price|sales|revenue|value|quality|rating)($|[\W_])"
)
MOST_LIKELY = 4


def likely_targets(table: Table) -> list[Hashable]:
    """Columns with a telling name, then the last column, then those with a few classes."""
    usable = [
        column
        for column in table.columns.values()
        if not column.left_out and (column.kind == "number" or column.distinct <= MOST_CLASSES)
    ][::-1]
    # "SalePrice" is read as two words.
    spaced = {c.name: re.sub("(?<=[a-z])(?=[A-Z])", " ", str(c.name)).lower() for c in usable}
    named = [name for name, text in spaced.items() if _TELLING.search(text)]
    classes = [c.name for c in usable if c.kind == "category" and c.distinct <= FEW_VALUES]
    return list(dict.fromkeys([*named, *list(spaced)[:1], *classes]))[:MOST_LIKELY]
