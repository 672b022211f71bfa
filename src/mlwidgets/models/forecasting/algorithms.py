"""The models that only forecast: the naive forecast, and a short search."""

from collections.abc import Sequence

from sklearn.base import BaseEstimator
from sklearn.dummy import DummyRegressor
from sklearn.ensemble import ExtraTreesRegressor, VotingRegressor
from sklearn.linear_model import Ridge

from mlwidgets.models.algorithm import Algorithm, Values
from mlwidgets.models.param import Param
from mlwidgets.models.problem import Problem
from mlwidgets.tasks import FORECASTING

UNCORRECTED = DummyRegressor(strategy="constant", constant=0).fit([[0]], [0])


class Naive(Algorithm):
    """The last value or the last season's, whichever does better."""

    name, title, task = "naive", "Naive forecast", FORECASTING

    def params(self, problem: Problem) -> Sequence[Param]:
        return ()

    def estimator(self, problem: Problem, values: Values) -> BaseEstimator:
        return UNCORRECTED


class Search(Naive):
    """Its members are this average, each of its parts, no correction, and the naive forecasts."""

    name, title = "auto", "Best of a search"

    def estimator(self, problem: Problem, values: Values) -> BaseEstimator:
        trees = ExtraTreesRegressor(
            20, min_samples_leaf=4, max_features=0.3, random_state=problem.random_state
        )
        return VotingRegressor([("ridge", Ridge(300, fit_intercept=False)), ("extra trees", trees)])


FORECASTERS: dict[str, Algorithm] = {kind.name: kind() for kind in (Search, Naive)}
