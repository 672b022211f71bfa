"""Tables and plain scikit-learn answers for testing the linear algorithms."""

from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline

from mlwidgets.models.linear.least_squares import LeastSquares
from mlwidgets.models.linear.ridge import RidgeRegression
from mlwidgets.models.linear.svr import LinearSupportVector
from mlwidgets.models.linear.weights import linear_fit
from mlwidgets.models.rows import Rows
from mlwidgets.runtime.quiet import quietly
from problems import make_problem

OLS, RIDGE, SVR = LeastSquares(), RidgeRegression(), LinearSupportVector()


def regression(X, y, splitter=None, **options):
    """A problem on every row; with a splitter, on three quarters of them."""
    problem = make_problem("regression", X, y, **options)
    if splitter is None:
        return problem
    train, test = np.flatnonzero(np.arange(len(X)) % 4), np.arange(0, len(X), 8)
    y = problem.y.copy()
    y[4::8] = np.nan
    folds = [(train[fit], train[check]) for fit, check in splitter.split(train)]
    smallest = min(len(fit) for fit, _ in folds)
    return replace(
        problem,
        rows=Rows(y),
        train=train,
        test=test,
        make_folds=lambda: folds,
        smallest_fold=smallest,
    )


def shuffled(folds=3):
    return KFold(folds, shuffle=True, random_state=0)


def mixed_table(seed=0, rows=240):
    """Numbers of different sizes with gaps, and categories with rare and missing levels."""
    rng = np.random.default_rng(seed)
    levels, shares = ["Rome", "Paris", "Oslo", "Bern", "Riga"], [0.5, 0.3, 0.16, 0.03, 0.01]
    X = pd.DataFrame(
        {
            "area": rng.normal(120, 30, rows),
            "city": rng.choice(levels, rows, p=shares),
            "age": rng.exponential(20, rows),
            "size": pd.Categorical(rng.choice(["S", "M", "L"], rows), ["S", "M", "L", "XL"]),
            "rooms": rng.integers(1, 6, rows),
        }
    )
    y = 3 * X.area - X.age + 40 * (X.city == "Paris") + 500 + rng.normal(0, 20, rows)
    X.loc[rng.random(rows) < 0.1, "age"] = np.nan
    X.loc[rng.random(rows) < 0.1, "city"] = np.nan
    return X, y.to_numpy()


def six_houses(**options):
    X = pd.DataFrame({"number": range(1, 7), "area": [56, 104, 156, 200, 250, 300]})
    return regression(X, [7800, 9000, 9200, 10000, 11000, 12000], **options)


def settings(algorithm, problem, **changes):
    return {param.name: param.default for param in algorithm.params(problem)} | changes


def pipeline(algorithm, problem, values):
    steps = problem.steps(algorithm.encoding(problem, values))
    return Pipeline([*steps, ("model", algorithm.estimator(problem, values))])


def fitted(algorithm, problem, **changes):
    """The fitted pipeline, its reading as a linear model, and its encoding."""
    values = settings(algorithm, problem, **changes)
    model = pipeline(algorithm, problem, values)
    model.fit(problem.X.iloc[problem.train], problem.y[problem.train])
    encoding = algorithm.encoding(problem, values)
    return model, linear_fit(problem, encoding, model), encoding


def swept(algorithm, problem, name, grid, **changes):
    """Each fold's error at each value, by the fast sweep."""
    values = settings(algorithm, problem, **changes)
    folds = range(len(problem.folds))
    return np.array([algorithm.sweep_fold(problem, fold, values, name, grid) for fold in folds])


def searched(algorithm, problem, name, grid, **changes):
    """The same by GridSearchCV."""
    values = settings(algorithm, problem, **changes)
    models = [pipeline(algorithm, problem, values | {name: value}) for value in grid]
    search = GridSearchCV(
        Pipeline([("whole", models[0])]),
        {"whole": models},
        scoring="neg_root_mean_squared_error",
        cv=problem.folds,
        refit=False,
        error_score="raise",
    )
    with quietly():
        results = search.fit(problem.X, problem.y).cv_results_
    return -np.array([results[f"split{fold}_test_score"] for fold in range(len(problem.folds))])


def contributions(fit, rows):
    """A linear fit's shares, by the names of the rows and features."""
    columns = fit.terms.columns
    return pd.DataFrame(fit.shares(fit.terms.centred_values(rows[columns])), rows.index, columns)
