"""Open any table. Of a partitioned one, decide which rows to draw."""

from collections.abc import Hashable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_list_like

from mlwidgets.core.findings.findings import Findings
from mlwidgets.core.options import Options
from mlwidgets.core.splitting.strategy import split_strategy
from mlwidgets.core.target import guess_task
from mlwidgets.data import partitioned
from mlwidgets.data.code import literal
from mlwidgets.data.headers import resolve, unused
from mlwidgets.data.limits import check_size
from mlwidgets.data.naming import name_words
from mlwidgets.data.partitioned import Sample
from mlwidgets.data.sources import open_source
from mlwidgets.data.table import Table, intake
from mlwidgets.models.param import Number
from mlwidgets.runtime.quiet import quietly

SAMPLE_ROWS, SAMPLE_CELLS = 500_000, 50_000_000  #: By default, the most that is drawn.
RARE_SHARE, MIN_RARE_ROWS = 0.001, 20  #: Of the sample, what each class gets if it has as many.
MIN_GROUPS = 100  #: Groups so large that fewer would fill the sample are thinned instead.
MIN_GROUP_SIZE = 1.1
MAX_ID_ROWS = 100  #: An id with more rows each may be a feature, whose levels should all be met.
MAX_CANDIDATES, PROBED_ROWS = 3, 5_000
_ROWS = Number(name="sample", low=0, high=1, integer=True, least=100)


def open_table(
    data: Any, target: Any, sample: Any = None, groups: Any = None, **typing: Any
) -> Table:
    """Take a table in, as `intake` does with ``typing``, or a sample of a partitioned one.

    A first draw of single rows shows whether there are groups or classes. Only if groups are to
    be kept whole, or a class is rare, is the table read again.
    """
    if (whole := partitioned.as_partitioned(data)) is None:
        if sample is not None:
            raise TypeError(
                "sample is for a Dask DataFrame or a folder of Parquet files. For a table in "
                "memory, pass data.sample(n, random_state=0)."
            )
        return intake(data, target, **typing)
    if is_list_like(target) or hasattr(target, "shape"):
        raise TypeError("With a Dask DataFrame or a folder, target must be a column's name.")
    given = _given(sample, groups)
    head, total = partitioned.head_and_length(whole)
    names, keys = head.columns.tolist(), [*head.columns, *filter(None, head.index.names)]
    target = None if target is None else resolve(target, names, names, "target")
    if (groups := given.get("groups")) is not None and groups is not False:
        groups = resolve(groups, keys, keys, "groups:")
    size = given.get("rows") or min(SAMPLE_ROWS, SAMPLE_CELLS // max(len(names), 1))
    check_size(min(size, total), len(names), "The sample")

    def opened(sample: Sample) -> Table:
        source = replace(open_source(sample.draw()), form="partitioned", sample=sample)
        return intake(source, target, **typing)

    first = Sample(whole, size, total, given)
    pilot = opened(first)
    if first.is_whole:
        return pilot
    with quietly():
        groups = _find_groups(pilot, first) if groups is None else groups
        group_size = 1.0 if groups is False else _group_size(pilot, groups, first)
        if groups is False or group_size > size / MIN_GROUPS:
            groups, group_size = None, 1.0
        final = _with_rare_classes(replace(first, groups=groups), pilot, group_size)
    return opened(final) if final.boosts or groups is not None else pilot


def _given(sample: Any, groups: Any) -> dict[str, Any]:
    given = dict(sample) if isinstance(sample, Mapping) else {"rows": sample}
    if given.keys() - {"rows", "groups"}:
        raise ValueError(
            'sample must be a number of rows, or look like {"rows": 100_000, "groups": "user"}; '
            f"got {literal(sample)}."
        )
    if given.get("rows") is not None:
        given["rows"] = _ROWS.check(given["rows"])
    given.setdefault("groups", partitioned.group_option(groups))
    return {name: value for name, value in given.items() if value is not None}


def _labels(pilot: Table, name: Hashable) -> pd.Series:
    frame = pilot.source.frame
    return frame[name] if name in frame else frame.index.get_level_values(name).to_series()


def _group_size(pilot: Table, name: Hashable, sample: Sample) -> float:
    """Estimate, from how often single rows meet another of their group, the size of a row's."""
    counts = _labels(pilot, name).value_counts().to_numpy(dtype=float)
    return float(1 + counts @ (counts - 1) / max(counts.sum(), 1) * sample.total / sample.size)


def _find_groups(pilot: Table, sample: Sample) -> Any:
    """Return the column whose groups a split would keep apart, or else an id; False for none.

    Few of the pilot's rows have met another of their group, so only those that have are examined.
    """
    frame = pilot.source.frame
    labels = [
        name
        for name, column in pilot.columns.items()
        if name in frame and name != pilot.target and column.distinct >= MIN_GROUPS
        if column.kind in ("category", "text") or (column.kind == "number" and column.whole)
        if column.kind != "text" or column.left_out == "identifier"
    ]
    levels = [n for n in frame.index.names if n is not None and n not in frame and not pilot.dated]
    sizes = {name: _group_size(pilot, name, sample) for name in (*levels, *labels)}
    names = [name for name in sizes if MIN_GROUP_SIZE < sizes[name] <= sample.size / MIN_GROUPS]
    ids = [name for name in names if _is_identifier(pilot, name) and sizes[name] <= MAX_ID_ROWS]
    names.sort(key=lambda name: (name not in ids, sizes[name]))
    for name in names[:MAX_CANDIDATES] if pilot.target is not None else ():
        values = _labels(pilot, name)
        codes = pd.factorize(values.where(values.duplicated(keep=False).to_numpy()))[0]
        n_groups = np.searchsorted(np.bincount(codes[codes >= 0]).cumsum(), PROBED_ROWS) + 1
        rows = frame[(codes >= 0) & (codes < n_groups)]
        table = intake(rows, pilot.target, types=pilot.types, missing=pilot.missing)
        varies = table.columns[table.target].distinct > 1
        split = varies and split_strategy(findings := Findings(table), guess_task(table), Options())
        if split and split.group_column == name:
            if findings.groups and findings.groups.shows:
                return name
            ids.insert(0, name)
    return next(iter(ids), False)


def _is_identifier(pilot: Table, name: Hashable) -> bool:
    column = pilot.columns.get(name)
    return "id" in name_words(name) or (column is not None and column.left_out == "identifier")


def _with_rare_classes(sample: Sample, pilot: Table, group_size: float) -> Sample:
    """Make likelier the classes of which a plain draw would hold too few rows."""
    target, share = pilot.target, sample.size / sample.total
    if target not in pilot.source.frame or not guess_task(pilot).has_classes:
        return sample
    counts = partitioned.value_counts(sample.table, target)
    classes = pilot.conform(pd.DataFrame({target: counts.index.tolist()}), [target])[target]
    by_class = pd.Series(counts.to_numpy()).groupby(classes, observed=True).sum()
    wanted = max(RARE_SHARE * sample.size, MIN_RARE_ROWS)
    wanted = min(wanted, sample.size / (4 * max(len(by_class), 1) * group_size))
    rare = by_class[by_class * share < wanted].to_dict()
    # The others make room, so twice the plain chance of 1 is needed to take every row.
    chances = {label: 2.0 if count <= wanted else wanted / count for label, count in rare.items()}
    boosts = {
        value: float(f"{chances[label] / share:.4g}")
        for value, label in zip(counts.index.tolist(), classes.tolist(), strict=True)
        if label in chances
    }
    weight = unused("sampling_weight", set(map(str, pilot.columns))) if boosts else None
    return replace(sample, target=target, boosts=boosts, rare_counts=rare, weight=weight)
