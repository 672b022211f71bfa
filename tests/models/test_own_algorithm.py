"""All that the manual lets a user's algorithm touch, under the names that it has always had."""

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingRegressor

import mlwidgets as mlw


class BoostedTrees(mlw.Algorithm):
    name, title, task, swept = "boosted_trees", "Boosted trees", "regression", "n_estimators"

    def params(self, problem):
        assert self.task == problem.task == "regression"
        assert len(problem.X) == len(problem.y) == len(problem.train) + len(problem.test)
        assert problem.smallest_fold == min(len(fitted) for fitted, _ in problem.folds)
        assert not len(problem.classes)
        return [mlw.Number(name="n_estimators", default=5, low=1, high=9, least=1, integer=True)]

    def estimator(self, problem, values):
        return GradientBoostingRegressor(**values, random_state=problem.random_state)

    def sweep_fold(self, problem, fold, values, name, grid):
        data = problem.encoded(self.encoding(problem, values), fold)
        model = self.estimator(problem, {**values, name: max(grid)})
        model.fit(data.X_fit, problem.y[data.fit_rows])
        stages = np.array(list(model.staged_predict(data.X_check)))
        return problem.errors(data.check_rows, stages[np.array(grid) - 1])


@pytest.mark.parametrize("options", [{}, {"log_target": True, "metric": "mae"}])
def test_a_sweep_written_from_the_manual_equals_the_plain_one(options):
    houses = mlw.datasets.houses().head(120)
    own, plain = (
        mlw.Explorer(houses, "price", estimator=each, **options).sweep([1, 9], param="n_estimators")
        for each in (BoostedTrees(), GradientBoostingRegressor())
    )
    np.testing.assert_allclose(own, plain)
