"""Tables whose rows are not independent."""

import numpy as np
import pandas as pd


def visits(seed=0, patients=60, each=6, name="patient_id"):
    """Each patient's label is a coin toss, so the honest accuracy is a half."""
    random, who = np.random.default_rng(seed), np.repeat(np.arange(patients), each)
    X = random.normal(size=(patients, 6))[who] + random.normal(0, 0.25, (len(who), 6))
    table = pd.DataFrame(X, columns=list("abcdef"))
    table[name], table["ill"] = who, random.choice(["yes", "no"], patients)[who]
    return table.sample(frac=1, random_state=seed).reset_index(drop=True)


def walk(seed=0, rows=300):
    """Independent random walks, which say nothing of one another's future."""
    steps = np.random.default_rng(seed).normal(size=(rows, 3))
    table = pd.DataFrame(steps.cumsum(0), columns=["a", "b", "price"])
    return table.assign(date=pd.date_range("2020", periods=rows))


def panel(seed=0, shops=3, rows=100):
    parts = [walk(seed + shop, rows).assign(shop=f"shop {shop}") for shop in range(shops)]
    return pd.concat(parts, ignore_index=True)


def sides(study):
    """The fitted and the scored rows of the test and of every fold."""
    problem = study.problem
    return [*problem.folds, *[(problem.train, problem.test)] * bool(len(problem.test))]


def assert_apart(study, labels):
    labels = np.asarray(labels)
    for fitted, scored in sides(study):
        assert not set(labels[fitted]) & set(labels[scored])


def assert_later(study, times):
    times = np.asarray(times)
    for fitted, scored in sides(study):
        assert times[fitted].max() < times[scored].min()
