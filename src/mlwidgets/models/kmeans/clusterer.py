"""k-means clustering."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.pipeline import Pipeline

from mlwidgets.data.naming import counted, listed
from mlwidgets.models.algorithm import Algorithm, Values
from mlwidgets.models.param import Choice, Number, Param
from mlwidgets.models.preprocess import Encoding
from mlwidgets.models.problem import Encoded, Problem
from mlwidgets.runtime.cache import cached
from mlwidgets.tasks import CLUSTERING

MOST_K = 12  #: The end of the slider; Python may ask for more.
MOST_SWEPT, MOST_FOLLOWED = 10, 25  #: The end of the curve: as a rule, and while it is rising.
CLEAR = 0.5  #: A silhouette from which clusters are taken to be real.
FAR_FROM_ZERO = 1e4  #: In spreads. Squared, it leaves half of a float's digits.
WHY_MOST = "the number of distinct rows (choose fewer clusters, or add rows or features)"


@dataclass(frozen=True, kw_only=True)
class _InitChoice(Choice):
    """A way to pick the first centres, or the centres themselves, as a tuple of tuples."""

    columns: tuple[Hashable, ...]
    mixed: bool  #: Whether there are categories, whose encoded columns may follow the numbers.

    def check(self, value: Any) -> Any:
        if isinstance(value, str):
            return super().check(value)
        wanted = (
            'init must be "k-means++", "random" or one centre per cluster, '
            f"each with a finite number for {listed(self.columns) or 'each level'}"
        )
        try:
            if isinstance(value, pd.DataFrame):
                value = value[list(self.columns)]
            centres = np.array(value, dtype=float)
        except (KeyError, TypeError, ValueError) as error:
            raise TypeError(f"{wanted}; got a {type(value).__name__} ({error}).") from None
        extra = centres.shape[1] - len(self.columns) if centres.ndim == 2 else -1
        if extra < 0 or (extra and not self.mixed) or not centres.size:
            raise ValueError(f"{wanted}; got shape {centres.shape}.")
        if not np.isfinite(centres).all():
            raise ValueError(f"{wanted}; got a missing or infinite value.")
        return tuple(map(tuple, centres.tolist()))


class KMeansClustering(Algorithm):
    """``KMeans`` with ten starts."""

    name = "kmeans"
    title = "k-means"
    task = CLUSTERING
    swept = "n_clusters"
    quick_cells = 80_000

    def params(self, problem: Problem) -> Sequence[Param]:
        n_distinct = distinct_rows(problem, MOST_K + 1)
        high = min(n_distinct, MOST_K)
        return (
            Number(
                name="n_clusters",
                label="Clusters (k)",
                default=min(3, high),
                low=1,
                high=high,
                integer=True,
                least=1,
                most=n_distinct if n_distinct <= MOST_K else np.inf,  # ``check`` judges more.
                why_most=WHY_MOST,
                values=tuple(range(min(2, high), min(high, MOST_SWEPT) + 1)),
            ),
            _InitChoice(
                name="init",
                label="Start from",
                default="k-means++",
                options=(("k-means++", "k-means++"), ("random", "random rows")),
                columns=_numeric(problem),
                mixed=bool(problem.categories),
            ),
            _count("n_init", "Starts", default=10, high=50),
            _count("max_iter", "Most rounds", default=300, high=1000),
            Number(
                name="tol",
                label="Tolerance",
                default=1e-4,
                low=1e-8,
                high=1,
                log=True,
                least=0,
                advanced=True,
            ),
            Choice(
                name="algorithm",
                label="Method",
                default="lloyd",
                options=(("lloyd", "Lloyd"), ("elkan", "Elkan")),
                advanced=True,
            ),
        )

    def encoding(self, problem: Problem, values: Values) -> Encoding:
        return Encoding(scale_for_distances(problem))

    def check(self, problem: Problem, values: Values) -> None:
        k, init = values["n_clusters"], values["init"]
        if k > MOST_K and (n_distinct := distinct_rows(problem, k)) < k:
            raise ValueError(f"n_clusters must be at most {n_distinct}, {WHY_MOST}; got {k}.")
        if not isinstance(init, str) and len(init) != k:
            raise ValueError(
                f"init gives {counted(len(init), 'centre')} but n_clusters is {k}. "
                'Set both together, or go back to init="k-means++".'
            )
        if not isinstance(init, str) and len(init[0]) > (numbers := len(_numeric(problem))):
            width = problem.encoded(self.encoding(problem, values)).X_fit.shape[1]
            if len(init[0]) != width:
                raise ValueError(
                    f"init must give each centre its {counted(numbers, 'numeric feature')}, or "
                    f"those and its categories as encoded, {width} in all; got {len(init[0])}."
                )

    def varied(self, values: Values, name: str, value: Any) -> Values:
        """Start every other k from k-means++, since given centres suit one k only."""
        init = values["init"]
        if name == "n_clusters" and not isinstance(init, str) and len(init) != value:
            init = "k-means++"
        return {**values, "init": init, name: value}

    def estimator(self, problem: Problem, values: Values) -> KMeans:
        k, init, n_init = values["n_clusters"], values["init"], values["n_init"]
        if not isinstance(init, str):
            data = problem.encoded(self.encoding(problem, values))
            init, n_init = encode_centres(problem, data, init), 1
        return KMeans(
            k,
            init=init,
            n_init=n_init,
            max_iter=values["max_iter"],
            tol=values["tol"],
            algorithm=values["algorithm"],
            random_state=problem.random_state,
        )


def further_counts(
    problem: Problem, algorithm: Algorithm, last: int, silhouette: float
) -> list[int]:
    """Return the next few k to try, when the last was the best so far."""
    if not isinstance(algorithm, KMeansClustering) or not CLEAR <= silhouette < 1 - 1e-6:
        return []
    return list(range(last + 1, distinct_rows(problem, min(last + 3, MOST_FOLLOWED)) + 1))


def encode_centres(problem: Problem, data: Encoded, centres: Any) -> np.ndarray:
    """Encode centres that are given by their numeric features in the user's units.

    Their categories may follow, as encoded. If not, each is the mix of levels of the whole table.
    """
    numeric, centres = _numeric(problem), np.array(centres, dtype=float)
    rows = problem.X.iloc[np.repeat(problem.train[0], len(centres))].reset_index(drop=True)
    for name, column in zip(numeric, centres.T, strict=False):
        rows[name] = column
    encoded, rest = data.preprocessor.transform(rows), np.s_[:, len(numeric) :]
    whole = centres.shape == encoded.shape
    encoded[rest] = centres[rest] if whole else data.X_fit[rest].mean(axis=0)
    return encoded


def decode_centres(problem: Problem, preprocessor: Pipeline, centres: np.ndarray) -> np.ndarray:
    """Return the numeric features of encoded centres, in the user's units."""
    numbers = np.array(centres[:, : len(_numeric(problem))], dtype=float)
    if problem.categories and numbers.size:
        preprocessor = preprocessor[0].named_transformers_["numbers"]
    for scaler in filter(None, map(preprocessor.named_steps.get, ("scale", "centre"))):
        numbers = scaler.inverse_transform(numbers)
    return numbers


@cached
def scale_for_distances(problem: Problem) -> str | None:
    """Return the scaling, which centres unscaled numbers that lie far from zero.

    ``predict`` takes distances from the rows' squared lengths, which would drown their differences.
    """
    if problem.scale or not (numeric := list(_numeric(problem))):
        return problem.scale
    rows = problem.X.iloc[problem.sample(problem.train, 1000)][numeric].astype(float)
    spread = (rows - rows.median()).abs().mean().max()
    return "centre" if rows.median().abs().max() > FAR_FROM_ZERO * spread else None


@cached
def distinct_rows(problem: Problem, enough: int) -> int:
    """Count the training rows that differ from each other, up to ``enough``."""
    distinct, start, size = problem.X.iloc[:0], 0, 4 * enough
    while start < len(problem.train) and len(distinct) < enough:
        more = problem.X.iloc[problem.train[start : start + size]]
        distinct = (pd.concat([distinct, more]) if start else more).drop_duplicates()
        start, size = start + size, max(size, min(8 * size, 100_000))
    return min(len(distinct), enough)


def _numeric(problem: Problem) -> tuple[Hashable, ...]:
    return tuple(name for name in problem.X.columns if name not in problem.categories)


def _count(name: str, label: str, default: int, high: int) -> Number:
    return Number(
        name=name,
        label=label,
        default=default,
        low=1,
        high=high,
        integer=True,
        log=True,
        least=1,
        advanced=True,
    )
