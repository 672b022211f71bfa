"""The words of a text feature that say most about the target. They are its places on an axis."""

import re
from collections.abc import Hashable

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer

from mlwidgets.core.study import Study
from mlwidgets.runtime.cache import cached

SAMPLED_ROWS = 3_000
MOST_WORDS = 7
MIN_STRENGTH = 0.05  #: Of the best word's. A weaker word is not shown.


@cached
def telling_words(study: Study, name: Hashable) -> dict[str, float]:
    """Map the most predictive words, or else the commonest, to their rows' mean target."""
    problem = study.problem
    rows = problem.sample(study.split.train, SAMPLED_ROWS)  # the same rows in a preview
    counter = CountVectorizer(token_pattern=study.table.columns[name].pattern, binary=True)
    try:
        occurs = counter.fit_transform(study.table.data[name].iloc[rows].fillna("")).T
    except ValueError:  # No row has a word.
        return {}
    y, counts = study.rows.y[rows], occurs @ np.ones(len(rows))
    targets = study.task.target_matrix(y)
    sums = occurs @ (targets - targets.mean(axis=0))
    strength = (sums**2).sum(axis=1) / (counts + 5) / (len(rows) - counts + 5)
    best = np.lexsort((-counts, -strength))[:MOST_WORDS]
    best = best[strength[best] >= MIN_STRENGTH * strength.max()]
    words, means = counter.get_feature_names_out(), occurs @ y / counts
    return dict(zip(words[best].tolist(), means[best].tolist(), strict=True))


def leading_word(text: object, words: tuple[str, ...], pattern: str) -> str | None:
    """Return the first of ``words`` that a text holds."""
    tokens = set(re.findall(pattern, text.lower())) if isinstance(text, str) else ()
    return next((word for word in words if word in tokens), None)


def leading_words(study: Study, texts: pd.Series) -> pd.Series:
    """Return the most predictive word of each text in a feature; None where it has none."""
    words = tuple(telling_words(study, texts.name))
    codes, uniques = pd.factorize(texts, use_na_sentinel=False)
    pattern = study.table.columns[texts.name].pattern
    leading = np.array([leading_word(text, words, pattern) for text in uniques], dtype=object)
    return pd.Series(leading[codes], dtype=object)
