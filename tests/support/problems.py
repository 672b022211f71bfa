"""Problems built by hand, for testing algorithms without the layers above them."""

import numpy as np
import pandas as pd
from sklearn.model_selection import KFold, StratifiedKFold

from mlwidgets.data.columns import describe
from mlwidgets.data.parsing.steps import Reading
from mlwidgets.models.metric import metric_in_force
from mlwidgets.models.problem import Problem
from mlwidgets.models.rows import Rows
from mlwidgets.tasks import TASKS


def _column(values):
    kind = "number" if values.dtype.kind in "iuf" else "category"
    return describe(Reading(values.name, values, kind), overruled=True)


def make_problem(task, X, y=None, weight=None, exposure=None, **options):
    X = pd.DataFrame(X)
    classes, folds = np.array([]), []
    if task == "classification":
        classes, y = np.unique(y, return_inverse=True)
        folds = list(StratifiedKFold(5, shuffle=True, random_state=0).split(X, y))
    elif task == "regression":
        y = np.asarray(y, dtype=float)
        folds = list(KFold(5, shuffle=True, random_state=0).split(X))
    return Problem(
        task=TASKS[task],
        X=X,
        rows=Rows(np.zeros(len(X)) if y is None else y, weight, exposure),
        classes=classes,
        columns={name: _column(values) for name, values in X.items()},
        train=np.arange(len(X)),
        test=np.arange(0),
        make_folds=lambda: folds,
        smallest_fold=min((len(fit) for fit, _ in folds), default=len(X)),
        metric=metric_in_force(TASKS[task], options.pop("balanced", False)),
        **options,
    )
