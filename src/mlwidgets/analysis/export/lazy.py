"""Score a partitioned table where it lies, as a lazy Dask collection."""

from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

import pandas as pd

from mlwidgets.core.fit import Fit
from mlwidgets.runtime.isolation import isolated

Scorer = Callable[..., pd.DataFrame | pd.Series]


def score_lazily(scorer: Scorer, fit: Fit, rows: Any, *arguments: Any) -> Any:
    """Map ``scorer(fit, partition, *arguments)`` over a Dask DataFrame or a Parquet folder."""
    try:
        import dask
        import dask.dataframe as dd
        from dask.dataframe.utils import make_meta
    except ImportError:
        raise ImportError(
            'Scoring a folder needs Dask: pip install "mlwidgets[dask]". Or pass its files in turn.'
        ) from None

    rows = dd.read_parquet(rows) if isinstance(rows, str) else rows
    # One row shows the dtypes, and makes the kernel fit what no worker should have to.
    row = fit.study.table.original.iloc[:1]
    with isolated():
        added = _added(scorer(fit, row, *arguments), row)
        dtypes = [pd.StringDtype("pyarrow") if d.kind == "O" else d for d in added.dtypes]
        # The fit is sent once, and not in the graph of every computation.
        sent = dask.delayed(fit, name=f"fit-{uuid4().hex}", traverse=False).persist()
    score = partial(_score, scorer=scorer, arguments=arguments, dtypes=dtypes)
    return rows.map_partitions(
        score, sent, meta=score(make_meta(rows), fit), enforce_metadata=False
    )


def _score(part: pd.DataFrame, fit: Fit, scorer: Scorer, arguments: Any, dtypes: list[Any]) -> Any:
    """Score one partition, in ``dtypes`` even if it is empty."""
    with isolated():
        scored = scorer(fit, part, *arguments)
    if isinstance(scored, pd.Series):
        return scored.astype(dtypes[0])
    return scored.astype(dict(zip(_added(scored, part), dtypes, strict=True)))


def _added(scored: pd.DataFrame | pd.Series, rows: pd.DataFrame) -> pd.DataFrame:
    return scored.to_frame() if isinstance(scored, pd.Series) else scored.drop(columns=rows.columns)
