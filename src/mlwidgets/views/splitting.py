"""The header's line on which rows are used, and its menu of ways to test."""

from collections.abc import Hashable
from typing import Any

from mlwidgets.core.fit import Fit
from mlwidgets.core.splitting.keys import has_stems
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.core.splitting.strategy import SplitStrategy
from mlwidgets.core.study import Study
from mlwidgets.data.naming import column_name, counted
from mlwidgets.runtime.cache import cached
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import menu

_SHARES = {0.1: "tenth", 0.2: "fifth", 0.25: "quarter", 0.5: "half"}


def split_line(fit: Fit) -> Html:
    return _line(fit.study.whole)


@cached
def _line(study: Study) -> Html:
    split, rows = study.split, counted(len(study.table.data), "row")
    features = counted(len(study.features), "feature")
    sizes = f"{len(split.train):,} train" + f", {len(split.test):,} test" * bool(len(split.test))
    if not study.task.supervised:
        return join(
            rows, len(split.train) < len(study.table.data) and f" · {sizes}", " · ", features
        )
    lead = "tested on" if len(split.test) else "validated on"
    if isinstance(study.options.test, SecondTable):
        lead = "tested on a second table, validated on"
    elif len(split.test) and not isinstance(split.test_option, float):
        lead = "tested on your rows, validated on"
    labels = {label: label for label in ways(study)}
    chooser = menu("Tested on", "tested_on", None, labels, described(study, split.strategy))
    chosen = tag("span.inline.tested-on", chooser, title=sizes)
    return join(f"{rows} · {lead} ", chosen, " · ", tag("span.phrase", features))


def ways(study: Study) -> dict[str, dict[str, Any]]:
    """The settings behind each entry of the menu."""
    found = study.found
    plain: dict[str, Any] = {"groups": False, "time": False, "shuffle": None}
    plain |= {} if isinstance(study.options.cv, int) else {"cv": 5}
    offered = [(SplitStrategy(), plain)]
    if found.copies:
        offered.append((SplitStrategy(copies=True), plain | {"groups": None}))
    offered += [(SplitStrategy(name), plain | {"groups": name}) for name in found.group_columns]
    offered += [
        (SplitStrategy(time=time), plain | {"time": list(time)}) for time in found.clocks[:5]
    ]
    offered += [
        (SplitStrategy(shuffle=False), plain | {"shuffle": False}),
        (study.split.strategy, {}),
    ]
    return {described(study, strategy): changes for strategy, changes in offered}


def described(study: Study, strategy: SplitStrategy) -> str:
    """The rows that a model is scored on."""
    words = []
    if strategy.groups is not None:
        words.append(f"unseen {_group_name(study, strategy.group_column)}")
    if strategy.time:
        words.append(f"later {'-'.join(map(column_name, strategy.time))}")
    if words or not strategy.shuffle:
        return " and ".join(words) or "the last rows"
    share = study.split.test_option
    part = "random rows"
    if isinstance(share, float) and share:
        part = f"a random {_SHARES.get(share, f'{100 * share:.3g}%')}"
    return part + ", copies together" * strategy.copies


def _group_name(study: Study, name: Hashable) -> str:
    if name is None:
        return "groups"
    return column_name(name) + " stems" * has_stems(study.table, name)
