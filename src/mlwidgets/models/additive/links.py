"""How the sum of the terms becomes a prediction, and the loss that goes with it.

Sums and targets have a row for each row of the table, and a column for each output.
"""

import numpy as np
from scipy.special import expit, logit, logsumexp, softmax

LARGEST_EXPONENT = 300.0


class Link:
    """The identity, with squared error."""

    name = "identity"
    is_quadratic = True
    has_dispersion = True  #: Whether the size of the noise must be estimated.

    def mean(self, sums: np.ndarray) -> np.ndarray:
        return sums

    def sums(self, mean: np.ndarray) -> np.ndarray:
        return mean

    def spread(self, y: np.ndarray) -> float:
        """Return the usual variance of a sum."""
        return float(y.var()) or 1.0 if self.is_quadratic else 1.0

    def loss(self, y: np.ndarray, sums: np.ndarray) -> np.ndarray:
        """Return each row's half deviance, up to a constant. Its slope is ``mean - y``."""
        return (y - sums)[:, 0] ** 2 / 2

    def curvature(self, mean: np.ndarray) -> np.ndarray:
        """Return the second derivative of each row's loss; over several outputs, its average."""
        return np.ones(len(mean))


class Log(Link):
    """Terms multiply, with the Poisson deviance."""

    name, is_quadratic = "log", False

    def mean(self, sums: np.ndarray) -> np.ndarray:
        return np.exp(np.minimum(sums, LARGEST_EXPONENT))

    def sums(self, mean: np.ndarray) -> np.ndarray:
        return np.log(mean)

    def loss(self, y: np.ndarray, sums: np.ndarray) -> np.ndarray:
        return (self.mean(sums) - y * (1 + sums - np.log(np.where(y > 0, y, 1))))[:, 0]

    def curvature(self, mean: np.ndarray) -> np.ndarray:
        return mean[:, 0]


class Logit(Link):
    """Terms add to the log odds of the second of two classes."""

    name, is_quadratic, has_dispersion = "logit", False, False

    def mean(self, sums: np.ndarray) -> np.ndarray:
        return expit(sums)

    def sums(self, mean: np.ndarray) -> np.ndarray:
        return logit(mean.clip(1e-9, 1 - 1e-9))

    def loss(self, y: np.ndarray, sums: np.ndarray) -> np.ndarray:
        return (np.logaddexp(0, sums) - y * sums)[:, 0]

    def curvature(self, mean: np.ndarray) -> np.ndarray:
        return (mean * (1 - mean))[:, 0]


class Softmax(Logit):
    """Each of three or more classes has a sum of its own."""

    name = "softmax"

    def mean(self, sums: np.ndarray) -> np.ndarray:
        return softmax(sums, axis=-1)

    def sums(self, mean: np.ndarray) -> np.ndarray:
        return np.log(mean.clip(1e-9))

    def loss(self, y: np.ndarray, sums: np.ndarray) -> np.ndarray:
        return logsumexp(sums, axis=1) - (y * sums).sum(axis=1)

    def curvature(self, mean: np.ndarray) -> np.ndarray:
        return (1 - (mean**2).sum(axis=1)) / (mean.shape[1] - 1)


IDENTITY, LOG, LOGIT, SOFTMAX = Link(), Log(), Logit(), Softmax()
