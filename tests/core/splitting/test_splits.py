import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    LeaveOneGroupOut,
    TimeSeriesSplit,
    cross_val_score,
)

import mlwidgets as mlw
from dependent_rows import assert_apart, assert_later, panel, visits, walk
from explorers import act, assert_script_agrees, drawn, gesture, picture
from mlwidgets.analysis.classification.over_time import shares_over_time
from mlwidgets.analysis.diagnostics.wording import score_words
from mlwidgets.analysis.geometry.timeline import timeline
from mlwidgets.analysis.pins import Pin
from mlwidgets.views.splitting import offered_splits


def study(w):
    return w._fit.study


def copied():
    table = walk().drop(columns="date")
    return pd.concat([table, table[::3]], ignore_index=True)


def jittered():
    random = np.random.default_rng(0)
    rows = np.tile(random.normal(size=(80, 5)), (3, 1)) + random.normal(0, 0.005, (240, 5))
    return pd.DataFrame(rows, columns=[*"abcd", "price"])


def undated():
    return walk().drop(columns="date")


def towns():
    """Each of 12 towns has a price level of its own."""
    random, at = np.random.default_rng(0), np.repeat(np.arange(12), 25)
    table = pd.DataFrame({"town": np.array(list("abcdefghijkl"))[at], "x": random.normal(size=300)})
    return table.assign(price=random.normal(0, 3, 12)[at] + table.x + random.normal(size=300))


def oversampled():
    """The features are noise, and 200 rows of the rare class are interpolated between its 40."""
    random = np.random.default_rng(0)
    X, first = random.normal(size=(280, 8)), random.integers(0, 40, 200)
    near = np.argsort(((X[:40, None] - X[:40]) ** 2).sum(axis=2))[first, random.integers(1, 6, 200)]
    made = X[first] + random.random((200, 1)) * (X[near] - X[first])
    rare = ~np.isin(np.arange(480), range(40, 280))
    return pd.DataFrame(np.r_[X, made]).add_prefix("x").assign(price=rare)


def stemmed():
    table = visits()
    return table.assign(name=[f"S{who}_{row}" for row, who in table.pop("patient_id").items()])


@pytest.mark.parametrize("cv", [5, GroupKFold(3), LeaveOneGroupOut(), KFold(4)])
def test_groups_stay_on_one_side(cv):
    table = visits(patients=20, name="store")
    w = mlw.explore(table, "ill", groups="store", cv=cv, n_neighbors=3)
    assert_apart(study(w), table["store"])
    assert "store" not in w.features
    folds = study(w).problem.folds
    expected = cross_val_score(w.model, table[w.features], table["ill"], cv=folds).mean()
    assert w.scores.loc["accuracy", "cv"] == pytest.approx(expected)
    assert w.sweep([3])["error"].iloc[0] == pytest.approx(1 - expected)


@pytest.mark.parametrize("seed", range(5))
def test_uneven_groups_with_gaps_and_excluded_rows(seed):
    random, table = np.random.default_rng(seed), visits(seed)
    labels = pd.Series(random.geometric(0.1, len(table))).mask(random.random(len(table)) < 0.1)
    w = mlw.explore(table, "ill", groups=labels, excluded=[0, 5], random_state=seed)
    assert_apart(study(w), labels.fillna(-1.0 - labels.index.to_series()))
    assert set(table["ill"].iloc[study(w).split.test]) == {"yes", "no"}
    assert_script_agrees(w, table)


@pytest.mark.parametrize("cv", [5, TimeSeriesSplit(3, gap=4, max_train_size=90)])
def test_time_in_any_order_with_ties(cv):
    table = panel(shops=7, rows=41).sample(frac=1, random_state=0)
    assert_later(study(mlw.explore(table, "price", time="date", cv=cv)), table["date"])


def test_distinct_times_give_scikit_learns_folds():
    problem = study(mlw.explore(walk(), "price", time="date")).problem
    for ours, theirs in zip(problem.folds, TimeSeriesSplit(5).split(problem.train), strict=True):
        assert [part.tolist() for part in ours] == [part.tolist() for part in theirs]


def test_groups_and_time_at_once():
    table = panel(shops=12, rows=30)
    w = mlw.explore(table, "price", time="date", groups="shop")
    assert_later(study(w), table["date"])
    assert_apart(study(w), table["shop"])
    assert_script_agrees(w, table)


def test_samples_keep_the_split():
    table = visits(patients=1500, each=5)
    preview = study(mlw.explore(table, "ill")).preview
    assert_apart(preview, table["patient_id"])
    assert table["patient_id"].iloc[preview.problem.train].value_counts().median() == 5
    table = walk(rows=6000)[::-1]
    assert_later(study(mlw.explore(table, "price")).preview, table["date"])


DECIDED = [
    (visits, "ill", "groups"),
    (stemmed, "ill", "groups"),
    (walk, "price", "time_order"),
    (lambda: walk().set_index("date"), "price", "time_order"),
    (copied, "price", "duplicates"),
    (jittered, "price", "duplicates"),
    (lambda: walk().assign(y=lambda t: t.a + t.b), "y", "leak"),
    (lambda: visits(patients=12, each=20, name="V1"), "ill", "groups"),
]


@pytest.mark.parametrize(("make", "target", "kind"), DECIDED)
def test_a_note_gives_both_scores_and_its_fix_keeps_its_word(make, target, kind):
    table = make()
    w = mlw.explore(table, target)
    assert_script_agrees(w, table)
    note, before = next(note for note in w.notes if note.kind == kind), Pin.of(w._fit)
    words = score_words(w._fit)
    w.set_params(**note.fix.changes)
    joined = ", and " if note.question else ", and would be "
    assert f" {words}{joined}{score_words(w._fit)} " in note.text
    assert bool(before.unlike(Pin.of(w._fit))) == (kind != "leak")
    assert_script_agrees(w, table)
    for again in (
        eval(repr(w), {"mlw": mlw, "df": table, "table": table}),
        mlw.explore(table, target, **w.get_params()),
    ):
        pd.testing.assert_frame_equal(again.scores, w.scores)


def test_what_the_user_passes_is_obeyed():
    table = walk()[::-1]
    assert mlw.explore(table, "price", shuffle=True).time is None
    assert mlw.explore(table, "price", cv=KFold(3)).time is None
    assert mlw.explore(table, "price", time=False).time is None
    assert_later(study(mlw.explore(table, "price", shuffle=False)), np.arange(len(table)))
    mask = np.arange(len(table)) % 4 == 0
    assert ((mlw.explore(table, "price", test=mask).to_frame()["split"] == "test") == mask).all()
    w = mlw.explore(table, "price", time="date")
    assert w.set_params(shuffle=True).time is None
    assert w.set_params(time="date").shuffle is False


def test_decisions_outlast_other_changes():
    w = mlw.explore(visits(), "ill")
    w.set_params(random_state=7, model="tree", features=["a"])
    assert w.groups == "patient_id"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"groups": "shops"}, "Did you mean"),
        ({"groups": [1, 2]}, "one label for each"),
        ({"groups": np.zeros(300)}, "one group"),
        ({"groups": "price"}, "is the target"),
        ({"groups": "shop", "cv": 4}, "2 training groups"),
        ({"time": "shop"}, "dates or numbers"),
        ({"time": "date", "cv": KFold(3)}, "time order"),
        ({"cv": GroupKFold(3)}, "needs groups"),
        ({"test": panel().drop(columns="price")}, 'lacks "price"'),
    ],
)
def test_errors_name_the_cause(options, words):
    with pytest.raises(ValueError, match=words):
        mlw.explore(panel(), "price", **options)


def test_a_second_table_holds_the_test_rows(tmp_path):
    table = mlw.datasets.houses()
    first, second = table[:200], table[200:].iloc[:, ::-1]
    expected = mlw.explore(table, "price", test=np.arange(len(table)) >= 200).scores
    w = mlw.explore(first, "price", test=second)
    pd.testing.assert_frame_equal(w.scores, expected)
    assert w.test is second
    assert "test=test_df" in repr(w)
    left = {"df": first, "test_df": second}
    exec(w.to_code("df"), left)
    assert left["test_score"] == pytest.approx(expected.loc["r2", "test"])
    w.excluded = [3, 250]
    drawn(w)
    assert len(w.set_params(test=0.25).to_frame()) == 200
    assert w.excluded == [3]

    first.to_csv(tmp_path / "train.csv", index=False)
    second.to_csv(tmp_path / "test.csv", index=False, sep=";")
    w = mlw.explore(tmp_path / "train.csv", "price", test=tmp_path / "test.csv")
    pd.testing.assert_frame_equal(w.scores, expected)
    assert_script_agrees(w)


def test_compare_shares_the_split():
    table = visits()
    board = mlw.compare(table, "ill", models=["knn"])
    assert board.scores["accuracy"].max() < 0.7
    assert board.best.groups == "patient_id"
    assert mlw.compare(walk(), "price", models=["ridge"], time="a").best.time == "a"


def test_the_menu_changes_the_split():
    w = mlw.explore(panel(shops=6, rows=50), "price")
    act(w, "tested_on", None, 'groups="shop"')
    assert (w.groups, w.time) == ("shop", None)
    act(w, "tested_on", None, "random")
    assert (w.groups, w.time, w.shuffle) == (None, None, True)
    act(w, "tested_on", None, 'time=["date"]')
    assert (w.groups, w.time) == (None, "date")


def split_notes(w):
    return [note for note in w.notes if note.kind in ("groups", "time_order", "duplicates")]


@pytest.mark.parametrize(
    ("make", "target", "given", "by_hand"),
    [
        (visits, "ill", {"groups": "patient_id"}, {"groups": False}),
        (visits, "ill", {"groups": "patient_id"}, {"cv": KFold(3, shuffle=True)}),
        (walk, "price", {"time": "date"}, {"time": False}),
        (walk, "price", {"time": "date"}, {"shuffle": True}),
    ],
)
def test_a_split_is_explained_if_given_and_missed_if_turned_off(make, target, given, by_hand):
    [record] = split_notes(mlw.explore(make(), target))
    assert split_notes(mlw.explore(make(), target, **given)) == [record]
    w = mlw.explore(make(), target, **by_hand)
    [warning] = split_notes(w)
    assert (warning.kind, warning.warning, record.warning) == (record.kind, True, False)
    assert split_notes(w.set_params(**warning.fix.changes))[0].text == record.text


@pytest.mark.parametrize(
    ("make", "kind", "words"),
    [
        (towns, "groups", "knowing each town"),
        (undated, "time_order", "Are the rows in time order?"),
        (oversampled, "duplicates", "SMOTE"),
    ],
)
def test_either_answer_settles_a_question(make, kind, words):
    table = make()
    w = mlw.explore(table, "price")
    [note], score = split_notes(w), w.scores.loc[w.metric, "cv"]
    assert (note.kind, note.warning, words in note.text) == (kind, True, True)
    for answer, promised in zip(note.answers, [score, note.question.score], strict=True):
        w = mlw.explore(table, "price").set_params(**answer.changes)
        assert w.scores.loc[w.metric, "cv"] == pytest.approx(promised)
        assert not any(
            each.warning
            for each in split_notes(eval(repr(w), globals(), {"df": table, "table": table}))
        )
        exec(w.to_code("df"), script := {"df": table})
        assert np.isclose(script["test_score"], w.scores["test"]).any()


def test_the_note_on_groups_is_back_whenever_the_split_is():
    w = mlw.explore(visits(), "ill")
    before = split_notes(w)
    act(w, "tested_on", None, "random")
    assert [note.warning for note in split_notes(w)] == [True]
    act(w, "tested_on", None, 'groups="patient_id"')
    assert split_notes(w) == before
    w.undo()
    w.undo()
    assert split_notes(w) == before


def test_copies_that_are_parted_by_hand_are_a_warning():
    [note] = split_notes(mlw.explore(jittered(), "price", model="forest", groups=False))
    assert (note.kind, note.warning) == ("duplicates", True)


def test_a_warning_does_not_claim_what_its_figures_deny():
    w = mlw.explore(
        visits(),
        "ill",
        groups=False,
        model=DummyClassifier(strategy="constant", constant="no"),
        cv=2,
        test=0,
    )
    assert split_notes(w)[0].text.endswith("though this model gains nothing by it.")


def test_the_menu_offers_no_row_numbers_or_amounts():
    random, table = np.random.default_rng(0), towns()
    table = table.assign(
        row=np.arange(300), age=random.integers(18, 60, 300), pay=random.integers(1, 99, 300) * 501
    )
    table["ticket"] = [f"T{row}" for row in range(300)]
    offered = offered_splits(study(mlw.explore(table, "price"))).values()
    assert {strategy.groups for strategy in offered} == {None, "town"}


def test_the_menu_gives_the_score_that_the_note_promises(reference):
    w = mlw.explore(reference / "parkinsons.data", "status")
    [note] = split_notes(w)
    act(w, "tested_on", None, "random")
    assert w.scores.loc[w.metric, "cv"] == pytest.approx(note.fix.score)


def test_menu_entries_that_read_alike_stay_apart():
    table = visits(name="groups")
    w = mlw.explore(table.astype({"groups": "category"}), "ill", groups=np.arange(360) // 2)
    act(w, "tested_on", None, 'groups="groups"')
    assert w.groups == "groups"


def test_the_view_over_time():
    table = walk()
    w, tested = mlw.explore(table, "price"), mlw.explore(table, "price", refit=False)
    act(w, "view", None, "time")
    scene = picture(w).plot.scene
    line = next(layer for layer in scene.layers if layer.key == "guide")
    np.testing.assert_allclose(scene.y_axis.value(line.y), tested.predict(table), atol=1e-5)
    np.testing.assert_allclose(scene.y_axis.value(picture(w).cloud.y), table["price"], atol=1e-5)
    x, y = float(picture(w).cloud.x[9]), float(picture(w).cloud.y[9])
    gesture(w, "press", x, y)
    gesture(w, "release", x, y, x0=x, y0=y)
    assert list(w._state.look.probe.values()) == [9]
    w.time = False
    assert picture(w).view != "time"


def test_classes_over_time():
    table = walk(rows=600).assign(price=lambda t: np.where(t.price % 8 > 4, "high", "low"))
    w = mlw.explore(table, "price", time="date")
    act(w, "view", None, "shares")
    assert picture(w).view == "shares"
    found = shares_over_time(w._fit)
    sizes = np.bincount(np.abs(timeline(study(w))[1][:, None] - found.times).argmin(axis=1))
    for shares, labels in (found.actual, table["price"]), (found.predicted, w.predict(table)):
        assert np.average(shares[:, 1], weights=sizes) == pytest.approx(
            np.mean(labels == "low"), abs=0.01
        )
    assert found.test_from == timeline(study(w))[1][450]
    w.time = False
    assert picture(w).view == "regions"


def test_the_sandbox_takes_its_points_as_they_are():
    study_of = study(mlw.Sandbox().explorer)
    assert (study_of.options.groups, study_of.options.time) == (False, False)
    assert not study_of.leaks_left_out
