"""The header's line on which rows are used, and how."""

from mlwidgets.analysis.fit import Fit
from mlwidgets.data.naming import counted
from mlwidgets.views.toolkit.html import Html, join


def split_line(fit: Fit) -> Html:
    study, split = fit.study, fit.study.split
    facts = [counted(len(study.table.data), "row")]
    if len(split.test):
        facts.append(f"{len(split.train):,} train, {len(split.test):,} test")
    elif len(split.train) < len(study.table.data):
        facts.append(f"{len(split.train):,} used")
    return join(" · ".join([*facts, counted(len(study.features), "feature")]))
