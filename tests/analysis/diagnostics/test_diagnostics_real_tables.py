"""A path and a target are enough for a sound model of each public table."""

import numpy as np
import pytest

import mlwidgets as mlw

# File, target, rows used, and the bounds of cross-validated R², or the metric in force for classes.
TABLES = [
    ("penguins.csv", "species", 344, 0.97, 1),
    ("penguins-chinese.csv", "企鹅的种类", 344, 0.97, 1),
    ("titanic.csv", "Survived", 891, 0.76, 0.86),
    ("auto-mpg.data", 0, 398, 0.78, 0.88),
    ("winequality-red.csv", "quality", 1599, 0.54, 0.68),
    ("california_housing.csv", "median_house_value", 20640, 0.62, 0.68),
    ("Default.xlsx", "default", 10000, 0.85, 0.92),
    ("Iris_with_Id.csv", "Species", 150, 0.92, 0.98),
]


def assert_script_agrees(w):
    script = {}
    exec(w.to_code(), script)
    assert script["test_score"] == pytest.approx(w.scores["test"].iloc[0], abs=1e-9)
    used = w.to_frame().query("split != 'unused'")["predicted"].to_numpy()
    predicted = script["model"].predict(script["X"])
    if predicted.dtype.kind == "f":
        np.testing.assert_allclose(predicted, used.astype(float), rtol=1e-6, atol=1e-9)
    else:
        assert predicted.tolist() == used.tolist()


@pytest.mark.parametrize(("name", "target", "rows", "low", "high"), TABLES)
def test_one_line_gives_a_sound_model(reference, name, target, rows, low, high):
    w = mlw.explore(reference / name, target=target)
    scores = w.scores.loc["r2" if w.metric == "rmse" else w.metric]
    assert (w.to_frame()["split"] != "unused").sum() == rows
    assert low < scores["cv"] <= high
    assert scores["test"] > scores["baseline"]
    assert_script_agrees(w)


def test_air_quality_has_its_gap_codes_read_as_gaps(reference):
    w = mlw.explore(reference / "AirQualityUCI.csv", target="CO(GT)", time=False)
    [note] = [note for note in w.notes if note.kind == "sentinel"]
    w.set_params(**note.fix.changes)
    assert 0.5 < w.scores["cv"]["r2"] <= 0.65
    w.set_params(time=None, missing={})
    assert w.scores["cv"]["r2"] > 0.88
    assert_script_agrees(w)
    assert w.time == "Date"
