"""What only the rest of the table can say of a column."""

from collections.abc import Hashable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge

from mlwidgets.data.columns import Column
from mlwidgets.data.effects import Effect, is_balanced, is_in_runs, label_effect, quantile_bins
from mlwidgets.data.identifiers import (
    are_serial_numbers,
    counts_rows,
    is_code_name,
    is_subject_name,
    run_from_one,
)
from mlwidgets.data.kinds.date import CYCLES
from mlwidgets.data.kinds.text import SENTENCE_WORDS, words_per_text

SAMPLED_ROWS = 2_000
FEWEST_TEXTS = 40
PROSE_GAIN, NAME_GAIN = 0.02, 0.1  #: Of what the other columns leave, the share that text explains.
ERAS = 8  #: Stretches of time, between which a trend shows.
AMOUNT_EFFECT = 0.15  #: Numbers that explain this share of the target are no serial numbers.
FEW_VALUES = 12  #: A whole-number target with no more values than this is taken as classes.
MOST_CLASSES = 100
_MOST_COLUMNS = 200

Columns = dict[Hashable, Column]


def weighed(
    data: pd.DataFrame, alone: Columns, target: Hashable | None, overruled: set[Hashable]
) -> Columns:
    """Leave out counters, take in predictive text, and mark numbered levels."""
    features = {name: column for name, column in alone.items() if name != target}
    counters = {
        name: replace(column, left_out=reason)
        for name, column in features.items()
        if column.kind == "number" and column.whole and not column.left_out
        if name not in overruled and (reason := _numbering(data, name, alone.get(target)))
    }
    used = [c for name, c in features.items() if not c.left_out and name not in counters]
    texts = [
        replace(column, left_out=None)
        for column in features.values()
        if column.left_out == "free text"
        and (not used or _is_predictive(data, column, used, alone, target))
    ]
    columns = alone | (counters if used or texts else {}) | {text.name: text for text in texts}
    if target is not None:
        free = [column for column in used if column.name not in overruled]
        columns |= {code.name: code for code in _codes(data, free, alone[target])}
        levels = [c for c in features.values() if _is_category(data, c, alone[target])]
        columns |= {column.name: replace(column, left_out=None) for column in levels}
    if target is not None and _are_classes(data, alone[target], used):
        columns[target] = replace(alone[target], unordered=True)
    return columns


def _numbering(data: pd.DataFrame, name: Hashable, target: Column | None) -> str | None:
    if counts_rows(name, data[name]):
        return "row number"
    if not are_serial_numbers(name, data[name]):
        return None
    if target and _effect(data, name, target, n_bins=ERAS).share > AMOUNT_EFFECT:
        return None  # An amount, such as a turnover, shows in the target.
    return "identifier"


def _is_category(data: pd.DataFrame, column: Column, target: Column) -> bool:
    """Tell whether what is named like an identifier predicts, and is not laid out as subjects."""
    if column.left_out != "identifier" or column.kind != "category" or is_subject_name(column.name):
        return False
    if column.distinct > len(data) / 5:
        return False
    effect, values = _effect(data, column.name, target), data[column.name]
    ordered = column.whole and effect.roughness < 0.1
    return 0.1 < effect.share < 0.99 and (
        ordered or not (is_in_runs(values.array) or is_balanced(values))
    )


def _effect(data: pd.DataFrame, name: Hashable, target: Column, n_bins: int = 0) -> Effect:
    """Measure how the target differs between a column's values, or between bands of them."""
    if not len(rows := _sample(data[[name, target.name]]).dropna()):
        return Effect()
    labels = pd.factorize(rows[name], sort=True)[0]
    labels = quantile_bins(labels, n_bins) if n_bins else labels
    return label_effect(labels, _residuals(rows, [], target))


def _is_predictive(
    data: pd.DataFrame, text: Column, used: list[Column], columns: Columns, target: Hashable | None
) -> bool:
    """Tell whether its words explain, on unseen rows, some of what the other columns leave."""
    if target is None or len(rows := _sample(data).dropna(subset=[target])) < FEWEST_TEXTS:
        return False
    texts, residuals = (
        rows[text.name].fillna("").str[:1000],
        _residuals(rows, used, columns[target]),
    )
    try:
        words = TfidfVectorizer(token_pattern=text.pattern, min_df=3).fit_transform(texts)
    except ValueError:  # No word is in three rows.
        return False
    n_train = len(rows) * 2 // 3
    y_train, y_val = residuals[:n_train], residuals[n_train:]
    y_pred = Ridge().fit(words[:n_train], y_train).predict(words[n_train:]).reshape(y_val.shape)
    y_pred -= y_pred.mean(axis=0)
    agreement = (y_pred * y_val).sum() / (np.linalg.norm(y_pred) * np.linalg.norm(y_val) or 1)
    prose = words_per_text(texts.iloc[:300], text.pattern) >= SENTENCE_WORDS
    least = max(PROSE_GAIN if prose else NAME_GAIN, 9 / len(y_val))
    return bool(agreement > least**0.5)


def with_index_weighed(
    data: pd.DataFrame, columns: Columns, name: Hashable, target: Hashable
) -> Columns:
    """Leave out the index unless its dates predict, as users do not take it for a feature."""
    dates, rows = columns[name], _sample(data).dropna(subset=[name, target])
    used = [c for c in columns.values() if not c.left_out and c.name not in (name, target)]
    if dates.left_out or dates.kind != "date" or not used:
        return columns
    if len(rows) >= FEWEST_TEXTS:
        residuals, years = _residuals(rows, used, columns[target]), rows[name].to_numpy()
        places = [CYCLES[cycle].place(years) for cycle in dates.cycles]
        for place in (quantile_bins(years, ERAS), *places):
            if label_effect(place, residuals).share > PROSE_GAIN:
                return columns
    return columns | {name: replace(dates, left_out="index")}


def _residuals(rows: pd.DataFrame, used: list[Column], target: Column) -> np.ndarray:
    """Return the residuals of the target's ranks or classes under a linear fit of the columns."""
    if target.kind == "number":
        y = rows[[target.name]].rank().to_numpy(dtype=float)
    else:
        classes = np.arange(min(target.distinct, 20))
        y = np.equal.outer(pd.factorize(rows[target.name])[0], classes) * 1.0
    X = np.column_stack([np.ones(len(rows)), _numbers(rows, used)[:, : len(rows) // 5]])
    return y - X @ np.linalg.lstsq(X, y, rcond=None)[0]


def _are_classes(data: pd.DataFrame, target: Column, used: list[Column]) -> bool:
    """Whether the features tell the target's values apart, yet find 7 no nearer 8 than 15."""
    few = FEW_VALUES < target.distinct <= min(MOST_CLASSES, len(data) / 5)
    if not (few and target.kind == "number" and target.whole):
        return False
    if is_code_name(target.name):
        return True
    rows = _sample(data).dropna(subset=[target.name])
    return bool(used) and _in_no_order(rows[target.name], _numbers(rows, used))


def _codes(data: pd.DataFrame, used: list[Column], target: Column) -> Iterator[Column]:
    """Yield as categories the features that number things which differ in the target."""
    rows, most = slice(None, None, len(data) // SAMPLED_ROWS + 1), min(len(data), SAMPLED_ROWS) / 8
    for column in used:
        if column.kind != "number" or not column.whole or not FEW_VALUES < column.distinct <= most:
            continue
        values = data[column.name]
        some = values.iloc[rows].dropna().to_numpy(dtype=float)
        if run_from_one(column.name, some, column.distinct) or are_long_codes(some):
            pairs = _sample(data[[column.name, target.name]]).dropna()
            if _in_no_order(pairs[column.name], _numbers(pairs, [target])):
                levels = tuple(map(int, values.value_counts().index))
                yield replace(column, kind="category", levels=levels)


def are_long_codes(values: np.ndarray) -> bool:
    """Tell whether numbers are as long as postcodes, of one length, and seldom round."""
    lengths = np.unique(np.log10(np.maximum(values, 1)).astype(int) + 1)
    return bool(len(lengths) == 1 and lengths[0] >= 5 and np.mean(values % 5 == 0) < 0.5)


def _in_no_order(labels: pd.Series, X: np.ndarray) -> bool:
    """Tell whether ``X`` differs by label, and as much between neighbours as between any."""
    groups = pd.DataFrame(X).groupby(labels.to_numpy(dtype=float))
    sizes = groups.size()
    if (kept := sizes >= 4).sum() <= FEW_VALUES or sizes[kept].sum() < 0.9 * len(X):
        return False
    means = groups.mean()[kept].to_numpy()
    noise = groups.var()[kept].div(sizes[kept], axis=0).mean().to_numpy()
    between = means.var(axis=0, ddof=1)
    telling = between > 4 * noise + 1e-12
    steps = (np.diff(means, axis=0) ** 2).mean(axis=0) / 2
    roughness = (steps - noise)[telling] / (between - noise)[telling]
    return bool(telling.any() and roughness.mean() > 0.6 and roughness.min() > 0.15)


def _sample(data: pd.DataFrame) -> pd.DataFrame:
    count = min(len(data), SAMPLED_ROWS)
    return data.iloc[np.random.default_rng(0).choice(len(data), count, replace=False)]


def _numbers(rows: pd.DataFrame, used: list[Column]) -> np.ndarray:
    """Encode roughly, as z-scores: numbers, and the commonest levels of categories."""
    parts = [np.empty((len(rows), 0))]
    for column in used[:_MOST_COLUMNS]:
        values = rows[column.name]
        if column.levels:
            parts += [values.isin([level]).to_numpy(dtype=float) for level in column.levels[:10]]
        elif not column.pattern:
            parts.append(values.to_numpy(dtype=float))
    X = pd.DataFrame(np.column_stack(parts))
    return ((X - X.mean()) / X.std()).fillna(0).to_numpy()
