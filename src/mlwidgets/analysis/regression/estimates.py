"""A linear regression's coefficients as the picture shows them, with any intervals."""

import numpy as np
import pandas as pd

from mlwidgets.analysis.regression.coefficients import linear_sums
from mlwidgets.analysis.regression.summary import uncertainty
from mlwidgets.core.fit import Fit
from mlwidgets.runtime.cache import cached


@cached
def estimates(fit: Fit, standardised: bool) -> pd.DataFrame:
    """Return each term's ``estimate`` and, for least squares, its ``low`` and ``high``."""
    model = linear_sums(fit)[None]
    table = (model.standardised if standardised else model.coefficients).to_frame("estimate")
    if inference := uncertainty(fit):
        restating = model.terms.standard if standardised else model.terms.original
        table[["low", "high"]] = inference.table(restating[:-1].toarray())[["low", "high"]].values
    return table


def per_unit(fit: Fit) -> pd.DataFrame:
    """Return ``estimates`` for one unit more than in the average row.

    Where terms are products, a plain coefficient is a slope at zero, which may be far from any row.
    """
    terms = linear_sums(fit)[None].terms
    if not terms.is_polynomial:
        return estimates(fit, False)
    return estimates(fit, True).div(np.where(terms.spreads > 0, terms.spreads, 1), axis=0)
