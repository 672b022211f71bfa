"""How a column's labels lie among the rows, and how much an outcome differs between them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

Z_SCORE = 4  #: An effect must stand this far above chance, as many columns are tried.


@dataclass(frozen=True)
class Effect:
    #: The share of the variance that lies between labels, or 0 if chance could give as much.
    share: float = 0
    #: Near 1 if neighbouring labels differ as much as any two do, and near 0 along a smooth curve.
    roughness: float = 1


def label_effect(labels: np.ndarray, Y: np.ndarray) -> Effect:
    """Measure the intraclass correlation of the columns of ``Y``, by analysis of variance."""
    _, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    n_rows, n_labels = len(codes), len(sizes)
    if not 2 < n_labels < n_rows:
        return Effect()
    Y = Y - Y.mean(axis=0)
    means = np.column_stack([np.bincount(codes, y) / sizes for y in Y.T])
    within = np.sum((Y - means[codes]) ** 2) / (n_rows - n_labels)
    between = np.sum(sizes @ means**2) / (n_labels - 1)
    log_f_error = np.sqrt(2 / (n_labels - 1) + 2 / (n_rows - n_labels))
    if between <= within * (1 + Z_SCORE * log_f_error) + 1e-12:
        return Effect()
    variance = (between - within) * (n_labels - 1) / (n_rows - sizes @ sizes / n_rows)
    weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    steps = np.sum(weights @ np.diff(means, axis=0) ** 2) - within * (n_labels - 1)
    return Effect(variance / (variance + within), steps / (2 * weights.sum() * variance))


def quantile_bins(values: np.ndarray, n_bins: int) -> np.ndarray:
    """Number bands that hold about as many rows each. Equal values share one."""
    return np.searchsorted(np.sort(values), values) * n_bins // len(values)


def is_in_runs(values: ExtensionArray) -> bool:
    """Tell whether a label's rows follow one another, as when each subject is entered in turn."""
    codes = values[:2000].factorize()[0]
    codes = codes[codes >= 0]
    n_runs = np.count_nonzero(np.diff(codes)) + 1
    return bool(len(codes) and n_runs <= min(len(codes) / 1.5, 2.2 * (codes.max() + 1)))


def is_balanced(values: pd.Series) -> bool:
    """Tell whether most labels have one size, as in a study that measures all equally often."""
    sizes = values.value_counts().to_numpy()
    return bool(np.mean(sizes == np.median(sizes[sizes > 0])) > 0.8)
