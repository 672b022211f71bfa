"""Unpenalised fits of least squares and generalised linear models, by statsmodels.

It takes a while to import, so that waits until a fit is asked for.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy import optimize, special

TOLERANCE = 1e-9  #: Of the deviance. Separated rows are then fitted about this closely.


@dataclass(frozen=True)
class Family:
    """How the target varies around a sum of terms."""

    name: Literal["gaussian", "binomial", "multinomial", "tweedie"]
    power: float = 0  #: Of a Tweedie family, whose link is the logarithm: 1 is Poisson, 2 gamma.

    @property
    def has_classes(self) -> bool:
        return self.name in ("binomial", "multinomial")

    @property
    def is_poisson(self) -> bool:
        return self.power == 1


@dataclass(frozen=True, eq=False)
class Optimum:
    """A maximum of the likelihood, at a dispersion of 1."""

    coefficients: np.ndarray  #: A row for each class after the first, or else one row.
    scores: np.ndarray  #: The slope of each row's log-likelihood.
    information: np.ndarray
    pearson: float = np.nan  #: The weighted sum of squared Pearson residuals.


def maximise(
    family: Family, X: np.ndarray, y: np.ndarray, weight: np.ndarray, observed: bool
) -> Optimum:
    """Fit columns of full rank. The information is the expected one unless ``observed``."""
    if family.name == "gaussian":
        return _least_squares(X, y, weight)
    if family.name == "multinomial":
        return _multinomial(X, y.astype(int), weight)
    return _generalised(family, X, y, weight, observed)


def _least_squares(X: np.ndarray, y: np.ndarray, weight: np.ndarray) -> Optimum:
    from statsmodels.regression.linear_model import WLS

    model = WLS(y, X, weight, hasconst=False)
    result = model.fit(method="qr")
    scores = model.wexog * result.wresid[:, None]
    return Optimum(result.params[None], scores, model.wexog.T @ model.wexog, result.ssr)


def _generalised(
    family: Family, X: np.ndarray, y: np.ndarray, weight: np.ndarray, observed: bool
) -> Optimum:
    from statsmodels.genmod import families
    from statsmodels.genmod.generalized_linear_model import GLM

    if family.has_classes:
        kind, size = families.Binomial(), weight.mean()
    else:
        kind = families.Poisson() if family.is_poisson else families.Tweedie(var_power=family.power)
        size = weight.mean() * y.mean() ** (2 - family.power)
    model = GLM(y, X, kind, var_weights=weight, hasconst=False)
    result = model.fit(scale=1.0, atol=TOLERANCE * size, rtol=1e-13)
    return Optimum(
        result.params[None],
        model.score_obs(result.params, scale=1.0),
        -model.hessian(result.params, scale=1.0, observed=observed and family.power != 1),
        result.pearson_chi2,
    )


def _multinomial(X: np.ndarray, y: np.ndarray, weight: np.ndarray) -> Optimum:
    """Fit what statsmodels' ``MNLogit`` does, which takes no weights and fails on separation."""
    truth, shape = np.eye(y.max() + 1)[y], (y.max(), X.shape[1])

    def log_probabilities(flat: np.ndarray) -> np.ndarray:
        return special.log_softmax(np.pad(X @ flat.reshape(shape).T, ((0, 0), (1, 0))), axis=1)

    def residuals(flat: np.ndarray) -> np.ndarray:
        return (weight[:, None] * (truth - np.exp(log_probabilities(flat))))[:, 1:]

    def information(flat: np.ndarray) -> np.ndarray:
        p = np.exp(log_probabilities(flat)).T[1:]
        classes = range(len(p))
        return np.block(
            [[X.T * (weight * p[i] * ((i == j) - p[j])) @ X for j in classes] for i in classes]
        )

    best = optimize.minimize(
        lambda flat: -weight @ (truth * log_probabilities(flat)).sum(axis=1),
        np.zeros(shape).ravel(),
        method="trust-exact",
        jac=lambda flat: -(residuals(flat).T @ X).ravel(),
        hess=information,
        options={"gtol": TOLERANCE * weight.mean(), "maxiter": 100, "max_trust_radius": 1e6},
    ).x
    scores = (residuals(best)[:, :, None] * X[:, None]).reshape(len(X), -1)
    return Optimum(best.reshape(shape), scores, information(best))
