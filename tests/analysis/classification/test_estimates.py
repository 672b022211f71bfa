import numpy as np
import pytest
from mlwidgets.analysis.classification.estimates import estimated

import mlwidgets as mlw
from mlwidgets.analysis.scores import headline
from mlwidgets.views.header import header


@pytest.mark.parametrize("model", ["knn", "logistic"])
def test_the_curves_folds_stand_in_and_are_marked(model):
    w = mlw.explore(mlw.datasets.wine(), "cultivar", model=model, metric="log_loss")
    name = w._fit.algorithm.swept
    for value in w._fit.params[name].grid()[4:12:7]:
        exact = w.set_params(**{name: value})._fit
        quick = estimated(exact, name)
        assert "mlw-estimated" in header(quick).html
        assert "mlw-estimated" not in header(exact).html
        assert headline(quick) is not headline(exact)
        for ours, theirs in zip(quick.folds, exact.folds, strict=True):
            np.testing.assert_array_equal(ours.rows, theirs.rows)
            np.testing.assert_allclose(ours.scores, theirs.scores, atol=0.01)


def test_a_model_with_no_such_sweep_is_fitted():
    fit = mlw.RidgeExplorer(mlw.datasets.houses(), "price")._fit
    assert estimated(fit, "alpha") is fit
