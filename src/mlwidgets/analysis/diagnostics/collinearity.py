"""Notes on columns whose effects least squares cannot tell apart."""

import math
from collections.abc import Hashable, Iterator

from mlwidgets.analysis.diagnostics.wording import scores_worse
from mlwidgets.analysis.evaluation import evaluate
from mlwidgets.analysis.regression.coefficients import linear
from mlwidgets.core.fit import Fit
from mlwidgets.data.code import literal
from mlwidgets.data.naming import counted, listed
from mlwidgets.data.notes import Fix, Note
from mlwidgets.models.linear.collinearity import collinear
from mlwidgets.models.linear.least_squares import LeastSquares
from mlwidgets.runtime.cache import cached

MOST_GROUPS = 3


def collinear_notes(fit: Fit) -> Iterator[Note]:
    """Return the worst groups of collinear columns, and a warning if terms outnumber the rows."""
    if not isinstance(fit.algorithm, LeastSquares) or (model := linear(fit)) is None:
        return
    problem = fit.study.problem
    unknowns, rows = len(model.terms.names) + fit.values["fit_intercept"], len(problem.train)
    if unknowns > rows:
        text = (
            f"There are {unknowns:,} coefficients to find from {counted(rows, 'training row')}, "
            "so many answers fit equally well and this one is arbitrary."
        )
        yield Note("underdetermined", text, fix=_use_ridge(fit), warning=True)
    groups = fit.cache.get("collinear", lambda: collinear(problem))
    for group in sorted(groups, key=lambda vifs: -max(vifs.values()))[:MOST_GROUPS]:
        worst = max(group, key=group.__getitem__)
        yield Note("collinear", _sentence(group, worst), worst, _use_ridge(fit), warning=True)


@cached
def _use_ridge(fit: Fit) -> Fix | None:
    ridge = evaluate(fit, {"model": "ridge"})
    return None if scores_worse(ridge.fit, fit) else ridge.fix("Use ridge")


def _sentence(group: dict[Hashable, float], worst: Hashable) -> str:
    if math.isinf(vif := group[worst]):
        return (
            f"{listed(group)} are exactly collinear, so the data cannot say how to share their "
            "effect and their coefficients are arbitrary."
        )
    return (
        f"{listed(group)} are nearly collinear, which makes the coefficient of {literal(worst)} "
        f"{math.sqrt(vif):,.0f} times less certain (variance inflation {vif:,.0f})."
    )
