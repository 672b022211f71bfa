"""Standard errors, intervals and p-values of an unpenalised linear model."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from mlwidgets.models.linear.least_squares import RANK_CUTOFF
from mlwidgets.models.linear.likelihood import TOLERANCE, Family, Optimum, maximise
from mlwidgets.runtime.cores import serial_blas
from mlwidgets.runtime.isolation import isolated

LEVEL = 0.95
ERRORS = ("classical", "robust", "clustered", "serial")
COLUMNS = ["coefficient", "std_error", "low", "high", "p_value"]
ALIASED = 1e-6  #: An estimate that leans this much on an undetermined direction has no error bar.
SEPARATED = 1e-3  #: One that leans this much on a direction that separates rows is infinite.
OVERDISPERSED = 0.05  #: The level of the test by which counts vary more than Poisson's.


@dataclass(frozen=True, eq=False)
class Sample:
    """The rows to estimate from."""

    X: np.ndarray  #: The encoded columns, then a column of ones, or of zeros for no intercept.
    y: np.ndarray  #: Classes are numbered from 0.
    weight: np.ndarray
    units: np.ndarray | None = None  #: Each row's cluster or period, numbered from 0 in order.
    is_counts: bool = False  #: Whether the target counts events, so that Poisson's spread may hold.
    repeats: int | None = None  #: How many rows they stand for, if the weights count rows.


@dataclass(frozen=True, eq=False)
class Inference:
    """Estimates of any combination of the coefficients of the encoded columns."""

    errors: str  #: One of ``ERRORS``.
    rows: int
    units: int  #: Clusters or periods; otherwise the rows.
    lags: int  #: Of serial errors.
    freedom: int  #: Residual degrees of freedom.
    dispersion: float  #: For least squares, the variance of a row of average weight.
    _t_freedom: float  #: Infinite where tests are by the normal distribution.
    _norms: np.ndarray  #: Of the columns, which the two matrices below take as divided out.
    _determined: np.ndarray  #: An orthonormal basis of what the rows say of the coefficients.
    _basis: np.ndarray  #: The same directions, scaled so that they make orthonormal columns.
    _coefficients: np.ndarray  #: Of those columns, by class.
    _covariance: np.ndarray
    _separating: np.ndarray  #: Directions in which the likelihood rises without end.

    @property
    def is_separated(self) -> bool:
        return bool(self._separating.size)

    @property
    def quantile(self) -> float:
        """How many standard errors an interval reaches to each side."""
        return special.stdtrit(self._t_freedom, (1 + LEVEL) / 2)

    def table(self, combinations: np.ndarray, outcome: int = 0) -> pd.DataFrame:
        """Return ``COLUMNS`` for each row of ``combinations`` times the coefficients.

        ``outcome`` counts the classes after the first. What the rows do not determine has no
        standard error, and what separation sends to infinity has no coefficient either.
        """
        scaled, rank = combinations / self._norms, self._basis.shape[1]
        own, block = scaled @ self._basis, slice(outcome * rank, (outcome + 1) * rank)
        estimates = own @ self._coefficients[outcome]
        errors = np.sqrt(abs(np.sum(own @ self._covariance[block, block] * own, axis=1)))
        beyond = scaled - scaled @ self._determined @ self._determined.T
        errors[_length(beyond) > ALIASED * _length(scaled)] = np.nan
        infinite = _length(own @ self._separating[block]) > SEPARATED * _length(own)
        estimates[infinite] = errors[infinite] = np.nan
        with np.errstate(divide="ignore", invalid="ignore"):
            p_values = 2 * special.stdtr(self._t_freedom, -abs(estimates / errors))
        margin = self.quantile * errors
        columns = estimates, errors, estimates - margin, estimates + margin, p_values
        return pd.DataFrame(np.transpose(columns), columns=COLUMNS)


@serial_blas()
def infer(sample: Sample, family: Family, errors: str = "classical") -> Inference:
    """Fit without a penalty, and work out one kind of ``ERRORS``.

    statsmodels is given orthonormal columns, on which it loses no digits, and which leave out
    whatever the rows do not determine.
    """
    weight, rows = sample.weight, len(sample.y)
    triangle = np.asarray(np.linalg.qr(sample.X * np.sqrt(weight)[:, None], mode="r"))
    norms = np.where(triangle.any(axis=0), _length(triangle.T), 1)
    _, singular, directions = np.linalg.svd(triangle / norms, full_matrices=False)
    kept = singular > RANK_CUTOFF * singular[0]
    basis = directions[kept].T / singular[kept] * np.sqrt(weight.sum())
    freedom = (sample.repeats or rows) - basis.shape[1]
    units = rows if sample.units is None else int(sample.units.max()) + 1
    with isolated(), np.errstate(all="ignore"):
        X = sample.X @ (basis / norms[:, None])
        best = maximise(family, X, sample.y, weight, observed=errors != "classical")
        sizes, axes = np.linalg.eigh(best.information)
        flat = sizes <= _least_information(sample, family)
        inverse = axes[:, ~flat] / sizes[~flat] @ axes[:, ~flat].T
        dispersion = _dispersion(sample, family, best, freedom)
        lags = _lags(sample, best) if errors == "serial" else 0
        covariance = inverse * (dispersion if freedom and units > 1 else np.nan)
        if errors != "classical" and freedom and units > 1:
            covariance = _sandwich(sample, family, errors, (best.scores, inverse), lags)
    is_gaussian = family.name == "gaussian"
    return Inference(
        errors,
        rows,
        units,
        lags,
        freedom,
        dispersion * (sample.repeats or rows) / weight.sum() if is_gaussian else dispersion,
        (min(freedom, units - 1) if units < rows else freedom) if is_gaussian else np.inf,
        norms,
        directions[kept].T,
        basis,
        best.coefficients,
        covariance,
        axes[:, flat],
    )


def _least_information(sample: Sample, family: Family) -> float:
    """Return the information of a direction whose rows are all fitted exactly, at 0 or 1."""
    if family.has_classes:
        return 10 * TOLERANCE * sample.weight.sum()
    if not 1 <= family.power < 2 or sample.y.all():
        return 0.0
    return 10 * TOLERANCE * float(sample.weight @ sample.y ** (2 - family.power))


def _dispersion(sample: Sample, family: Family, best: Optimum, freedom: int) -> float:
    """Return Pearson's estimate; 1 for classes, and for counts that vary as Poisson's do."""
    if family.has_classes:
        return 1.0
    if not freedom:
        return np.nan
    plain = family.is_poisson and sample.is_counts
    if plain and special.chdtrc(freedom, best.pearson) > OVERDISPERSED:
        return 1.0
    return best.pearson / freedom


def _sandwich(
    sample: Sample, family: Family, errors: str, parts: tuple[np.ndarray, np.ndarray], lags: int
) -> np.ndarray:
    """Return a robust covariance from the rows' scores and the inverse of the information."""
    from statsmodels.stats import sandwich_covariance as sandwich

    if errors == "clustered":
        return sandwich.cov_cluster(parts, sample.units)
    if errors == "serial":  # Newey-West; Driscoll-Kraay where rows share a period.
        return sandwich.cov_nw_groupsum(parts, lags, sample.units)
    return sandwich.cov_white_simple(parts, use_correction=family.name == "gaussian")


def _lags(sample: Sample, best: Optimum) -> int:
    """Return Newey and West's rule of thumb, or Andrews' AR(1) bandwidth where that is longer."""
    assert sample.units is not None
    sums = pd.DataFrame(best.scores).groupby(sample.units).sum().to_numpy()
    periods = len(sums)
    rho = np.clip(np.nan_to_num(np.sum(sums[1:] * sums[:-1]) / np.sum(sums**2)), 0, 0.97)
    andrews = 1.1447 * (periods * (2 * rho / (1 - rho**2)) ** 2) ** (1 / 3)
    return min(int(max(4 * (periods / 100) ** (2 / 9), min(andrews, periods / 4))), periods - 1)


def _length(rows: np.ndarray) -> np.ndarray:
    return np.linalg.norm(rows, axis=1)
