"""The header's line on which rows are used, and its menu of ways to test."""

from collections.abc import Hashable

from mlwidgets.analysis.baseline import forecast_offer
from mlwidgets.analysis.geometry.timeline import until
from mlwidgets.core.fit import Fit
from mlwidgets.core.splitting.keys import has_stems
from mlwidgets.core.splitting.second_table import SecondTable
from mlwidgets.core.splitting.strategy import SplitStrategy
from mlwidgets.core.study import Study
from mlwidgets.data.code import literal
from mlwidgets.data.effects import is_balanced, is_in_runs
from mlwidgets.data.identifiers import is_id_name
from mlwidgets.data.naming import column_name, counted
from mlwidgets.runtime.cache import cached
from mlwidgets.views.toolkit.html import Html, join, tag
from mlwidgets.views.toolkit.inputs import menu

FORECAST, ROWS = "forecast", "rows"  #: The entries of the menu that start and end a forecast.
_SHARES = {0.1: "tenth", 0.2: "fifth", 0.25: "quarter", 0.5: "half"}


def split_line(fit: Fit) -> Html:
    return _line(fit.study.whole)


@cached
def _line(study: Study) -> Html:
    split, rows = study.split, counted(len(study.table.data), "row")
    if (sample := study.findings.table.source.sample) and not sample.is_whole:
        rows = f"{len(study.findings.table.data):,} of {sample.total:,} rows"
    features = counted(len(study.features), "feature")
    if past := study.history:
        labels = {FORECAST: f"the next {past.series.span(len(past.panel.steps))}"}
        chooser = menu(
            "Tested on", "tested_on", None, labels | {ROWS: "nothing: predict rows"}, FORECAST
        )
        series = f"{len(past.panel.y):,} series of " * (len(past.panel.y) > 1)
        sizes = f"{series}{counted(past.panel.y.shape[1], past.series.unit)} · forecasts "
        return join(sizes, tag("span.inline.tested-on", chooser))
    if study.weights is not None:
        name = study.weight_column
        rows += ", weighted" + ("" if name is None else f" by {column_name(name)}")
    if study.exposure is not None:
        rows += f", exposure {column_name(study.exposure)}"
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
    labels = {key: described(study, each) for key, each in offered_splits(study).items()}
    if offer := forecast_offer(study):
        labels[FORECAST] = f"a forecast of the next {offer[0]}"
    chooser = menu("Tested on", "tested_on", None, labels, _key(split.strategy))
    chosen = tag("span.inline.tested-on", chooser, title=sizes)
    phrases = (join(" · ", tag("span.phrase", words)) for words in (features, fitted_on(study)))
    return join(f"{rows} · {lead} ", chosen, phrases)


def fitted_on(study: Study) -> str:
    """Say which rows the model that predicts has learnt from."""
    count, sample = len(study.final.train), study.findings.table.source.sample
    is_all = count == len(study.table.data) and (sample is None or sample.is_whole)
    return f"fitted on {'all' if is_all else f'{count:,}'}{until(study)}"


def offered_splits(study: Study) -> dict[str, SplitStrategy]:
    """Return the entries of the menu, by their keys."""
    findings = study.findings
    offered = [
        SplitStrategy(),
        SplitStrategy(copy_rule=None if findings.groups else findings.copies),
    ]
    offered += [SplitStrategy(name) for name in findings.group_candidates if _is_label(study, name)]
    offered += [SplitStrategy(time=time, shuffle=False) for time in findings.clocks[:5]]
    offered += [SplitStrategy(shuffle=False), study.split.strategy]
    return {_key(strategy): strategy for strategy in offered}


def _is_label(study: Study, name: Hashable) -> bool:
    """Tell a name from an amount. Plain numbers must be laid out as subjects, or be split by."""
    column, groups = study.table.columns.get(name), study.findings.groups
    if (
        not column
        or column.kind != "number"
        or is_id_name(name)
        or (groups and groups.name == name)
    ):
        return True
    values = study.table.data[name]
    return is_in_runs(values.array) and is_balanced(values)


def _key(strategy: SplitStrategy) -> str:
    parts = [f"groups={literal(strategy.group_column)}"] * (strategy.groups is not None)
    parts += ["copies"] * strategy.copies
    parts += [f"time={literal(list(strategy.time or ()))}"] * (not strategy.shuffle)
    return " ".join(parts) or "random"


def described(study: Study, strategy: SplitStrategy) -> str:
    """Name the rows that a model is scored on."""
    words = []
    if strategy.groups is not None:
        name = strategy.group_column
        stems = " stems" * has_stems(study.table, name)
        words.append("unseen groups" if name is None else f"unseen {column_name(name)}{stems}")
    if strategy.time:
        words.append(f"later {'-'.join(map(column_name, strategy.time))}")
    if words or not strategy.shuffle:
        return " and ".join(words) or "the last rows"
    share = study.split.test_option
    part = "random rows"
    if isinstance(share, float) and share:
        part = f"a random {_SHARES.get(share, f'{100 * share:.3g}%')}"
    return part + ", copies together" * strategy.copies
