"""Questions on columns that may follow the outcome, and notes on rows that decide the score."""

import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from mlwidgets.analysis.diagnostics.classes import calibration_notes
from mlwidgets.analysis.diagnostics.leaks import leak_notes
from mlwidgets.analysis.diagnostics.wild_rows import wild_row_note
from mlwidgets.analysis.diagnostics.wording import score_words
from mlwidgets.core.findings.consequences import find_consequences
from mlwidgets.core.findings.leaks import Leaks
from mlwidgets.data.table import intake

ROWS = 500


@pytest.fixture
def r():
    return np.random.default_rng(3)


def noise(r, rows=ROWS, **more):
    return pd.DataFrame(r.normal(size=(rows, 3)), columns=["u", "v", "w"]).assign(**more)


def question(w):
    return next((note for note in leak_notes(w._fit) if note.question), None)


def follow_up(r):
    event, end = r.exponential(2000, ROWS), r.uniform(1500, 3000, ROWS)
    return noise(r, late=np.minimum(event, end).round(), y=event < end)


def spending(r):
    y = r.random(ROWS) < 0.7
    return noise(r, y=y, late=(y ^ (r.random(ROWS) < 0.03)) * r.uniform(20, 90, ROWS))


def taken_up(r):
    y = r.random(ROWS) < 0.45
    return noise(r, y=y, late=y & (r.random(ROWS) < 0.7))


def slipped_copy(r):
    y = r.random(ROWS) < 0.5
    return noise(r, y=y, late=np.where(y ^ (r.random(ROWS) < 0.04), "open", "shut"))


def slipped_cut(r):
    table = noise(r, late=r.normal(50, 10, ROWS))
    return table.assign(y=(table.late > 50) ^ (r.random(ROWS) < 0.03))


def grades(r):
    y = r.gamma(6, 2, ROWS)
    late = pd.qcut(y, 6, labels=list("ABCDEF")).astype(str)
    return noise(r, y=y, late=np.where(r.random(ROWS) < 0.03, "C", late))


def per_unit(r):
    table = noise(r, area=r.uniform(50, 120, ROWS).round())
    table["y"] = (table.area * r.lognormal(8, 0.4, ROWS)).round()
    table["area"] = table.area.mask(r.random(ROWS) < 0.4).mask(r.random(ROWS) < 0.02, 0)
    return table.assign(late=(table.y / table.area).round(-1))


def part_of_a_count(r):
    y = r.poisson(r.gamma(2, 2, ROWS))
    return noise(r, y=y, late=r.binomial(y, 0.7))


@pytest.mark.parametrize(
    "make",
    [follow_up, spending, taken_up, slipped_copy, slipped_cut, grades, per_unit, part_of_a_count],
)
def test_either_answer_settles_the_question(make, r):
    table = make(r)
    w = mlw.explore(table, "y")
    note, before = question(w), score_words(w._fit)
    assert (note.kind, note.column, note.warning) == ("leak", "late", True)
    assert note.question.otherwise == "without late"
    assert note.question.confirm.changes == {"known": ["late"]}
    assert question(mlw.explore(table, "y", known=["late"])) is None
    w.set_params(**note.fix.changes)
    assert note.text.startswith("The score rests on late: ")
    assert f"{before} with it, {score_words(w._fit)} without. Is it known before" in note.text
    assert note.question.score == note.fix.score == w.scores["cv"][w.metric]
    assert question(w) is None


def test_a_second_leak_is_asked_about_once_the_first_is_answered(r):
    table = taken_up(r)
    table["later"] = table.y & (r.random(ROWS) < 0.45)
    w = mlw.explore(table, "y")
    assert question(w).column == "late"
    assert question(mlw.explore(table, "y", known=["late"])).question.confirm.changes == {
        "known": ["late", "later"]
    }
    assert question(w.set_params(**question(w).fix.changes)).column == "later"


def test_columns_that_stand_in_for_each_other_are_one_question(r):
    table = follow_up(r)
    note = question(mlw.explore(table.assign(root=np.sqrt(table.late)), "y"))
    assert note.fix.changes == {"features": ["u", "v", "w"]}
    assert note.text.endswith("Are they known before the outcome?")


def test_a_leak_that_this_model_cannot_use_is_still_asked_about(r):
    y = r.random(ROWS) < 0.77
    table = noise(r, y=y, late=y * (r.random(ROWS) > 0.02) * r.lognormal(4.5, 2, ROWS))
    note = question(mlw.explore(table, "y"))
    assert note.text.startswith("Much of y can be read from late, though this model gains little")


def test_no_question_where_the_score_does_not_rest_on_the_column(r):
    table = taken_up(r)
    table[["u", "v", "w"]] += 3 * table[["y"]].to_numpy()
    assert question(mlw.explore(table, "y")) is None


@pytest.mark.parametrize("seed", range(12))
def test_strong_honest_features_are_not_doubted(seed):
    r, rows = np.random.default_rng(seed), (80, 300, 1200)[seed % 3]
    table = noise(r, rows, age=r.integers(18, 80, rows), income=r.lognormal(10, 0.6, rows))
    table = table.assign(flag=r.integers(0, 2, rows), kids=r.poisson(1, rows))
    for name in ("u", "age", "income", "flag", "kids"):
        y = (table[name] - table[name].mean()) / table[name].std() + r.normal(size=rows)
        for target in y, y > 0:
            typed = intake(table.assign(y=target), "y")
            assert not find_consequences(typed, list(table), np.arange(rows), Leaks(), ())


def priced(r):
    table = noise(r, 140)
    return table.assign(y=(50 + 8 * table.u + r.normal(0, 4, 140)).round())


@pytest.mark.parametrize("rows", [[19], [5, 77]])
@pytest.mark.parametrize("tested", [False, True])
def test_a_wild_target_is_named_and_can_be_excluded(rows, tested, r):
    table = priced(r).set_axis(range(1000, 1140))
    table.iloc[rows, -1] = 327
    test = np.isin(np.arange(140), [*range(100, 140), *rows * tested])
    w = mlw.explore(table, "y", model="least_squares", test=test, excluded=[0])
    [note] = [note for note in w.notes if note.warning and note.kind != "excluded"]
    assert all(f'row {1000 + row} ("y" is 327' in note.text for row in rows)
    assert sorted(note.fix.changes["excluded"]) == [0, *rows]
    w.set_params(**note.fix.changes)
    assert w.scores.loc["r2", ["cv", "test"]].min() > 0.65
    assert wild_row_note(w._fit) is None


def test_two_values_that_were_swapped_are_named(r):
    table = pd.DataFrame({"height": r.normal(170, 9, 200)})
    table["y"] = table.height - 105 + r.normal(0, 5, 200)
    table.iloc[11] = table.iloc[11, ::-1].to_numpy()
    assert wild_row_note(mlw.explore(table, "y", test=0)._fit).fix.changes == {"excluded": [11]}


def test_ordinary_tails_are_not_wild(r):
    for _ in range(8):
        table = noise(r, 200)
        table["y"] = np.exp(table.u / 2 + r.normal(0, 0.3, 200))
        assert wild_row_note(mlw.explore(table, "y")._fit) is None


def test_calibrate_is_not_offered_where_it_scores_worse(r):
    table = noise(r, 1500)
    table["y"] = table.u + r.normal(size=1500) > 1.1
    options = {"model": "logistic", "class_weight": "balanced"}
    [note] = calibration_notes(mlw.explore(table, "y", balanced=True, **options)._fit)
    assert (note.warning, note.fix) == (True, None)
    w = mlw.explore(table, "y", **options)
    [note] = calibration_notes(w._fit)
    assert note.fix.score > w.scores["cv"]["accuracy"]


def test_no_note_is_about_a_column_that_is_not_used(r):
    table = priced(r)
    table.loc[::9, "v"] = -999
    assert "v" in [note.column for note in mlw.explore(table, "y").notes]
    assert "v" not in [note.column for note in mlw.explore(table, "y", features=["u"]).notes]
