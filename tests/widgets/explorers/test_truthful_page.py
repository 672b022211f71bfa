"""The page agrees with Python, whatever happens in between."""

import threading

import ipywidgets
import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from explorers import act, drawn, error_shown, gesture, picture, send, stop

HOUSES, DATING = mlw.datasets.houses(), mlw.datasets.dating()


def fail(change):
    raise RuntimeError("my own bug")


def test_an_observer_that_raises_leaves_a_true_page():
    w, heard = mlw.explore(n_neighbors=5), []
    drawn(w)
    w.observe(fail, "n_neighbors")
    w.observe(heard.append, "scale")
    with pytest.raises(RuntimeError, match="my own bug"):
        w.set_params(n_neighbors=9, scale=None)
    assert "of 9 neighbours" in picture(w).side
    assert len(heard) == 1
    act(w, "set", "n_neighbors", 11)
    assert "of 11 neighbours" in picture(w).side
    assert "my own bug" in error_shown(w)


def test_an_observer_may_wait_for_another_thread_that_uses_the_explorer():
    w = mlw.explore(n_neighbors=5)

    def delegate(change):
        thread = threading.Thread(target=lambda: w.set_params(scale=None))
        thread.start()
        thread.join(10)
        assert not thread.is_alive()

    w.observe(delegate, "n_neighbors")
    w.n_neighbors = 7
    assert w.scale is None


def test_a_field_of_an_older_page_sets_its_own_feature():
    w = mlw.RidgeExplorer(HOUSES, "price", alpha=1)
    screen = drawn(w)
    assert 'data-arg="&quot;age&quot;"' in screen.side.html
    w.features = ["age", "distance to centre", "bedrooms"]
    send(screen, "probe", "age", "70")
    assert w._state.look.probe == {"age": 70}
    act(w, "probe", "area", "70")
    assert w._state.look.probe == {"age": 70}
    assert not error_shown(w)


def test_pins_are_removed_by_name_and_never_dropped():
    w = mlw.explore(mlw.datasets.iris(), "species")
    for k in range(1, 15):
        w.set_params(n_neighbors=k).pin()
    for _ in range(2):
        act(w, "unpin", 2)
    assert w.pinned["n_neighbors"].tolist() == [1, *range(3, 15), 14]
    assert w.pinned.index[1] == "pin 3"


@pytest.mark.parametrize("test", [0.25, 0])
def test_a_lit_cell_and_the_selection_follow_the_model(test):
    w, heard = mlw.KNNExplorer(DATING, "liking", n_neighbors=1, test=test), []
    w.observe(lambda change: heard.append(change.new), "selection")
    act(w, "drawer", "rows")
    act(w, "cell", ["didntLike", "smallDoses"])
    for changes in ({}, {"n_neighbors": 150}, {"random_state": 3}):
        screen = drawn(w.set_params(**changes))
        count = len(w.selection)
        words = f"{count} of didntLike predicted as smallDoses"
        assert f'aria-label="{words}" aria-pressed="true"' in screen.side.html
        assert heard[-1].index.equals(w.selection.index)
        assert screen.drawers.html.count("<td>didntLike</td><td>smallDoses</td>") == min(count, 10)
        if test:
            assert (w.predict(w.selection) == "smallDoses").all()
    assert len({len(rows) for rows in heard}) > 1


def test_a_switch_of_model_keeps_the_object_its_options_and_its_pins():
    class Mine(mlw.LeastSquaresExplorer):
        def shout(self):
            return "mine"

    w = Mine(HOUSES, "price", degree=2, scale="minmax", test=0.3, controls=["degree", "scale"])
    w.pin()
    drawn(w)
    w.set_params(model="ridge")
    twin = mlw.RidgeExplorer(HOUSES, "price", degree=2, scale="minmax", test=0.3)
    pd.testing.assert_frame_equal(w.scores, twin.scores)
    assert (type(w), w.shout(), w.alpha) == (Mine, "mine", twin.alpha)
    assert w.pinned["model"].tolist() == ["least_squares", "ridge"]
    assert drawn(w).page.header.title.startswith("Ridge")

    slider = ipywidgets.FloatSlider()
    ipywidgets.link((w, "alpha"), (slider, "value"))
    slider.value = 3
    assert w.alpha == 3
    w.set_params(model="tree", max_depth=2)
    assert (w.model[-1].get_depth(), w.controls) == (2, ["scale"])
    assert not any(hasattr(w, name) for name in ("alpha", "degree", "coefficients", "labels"))
    act(w, "restore", 1)
    assert w.scores.cv.rmse == w.pinned["score"].iloc[0]
    assert not error_shown(w)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"model": "rigde"}, 'Did you mean "ridge"'),
        ({"model": "logistic"}, "limit is 100 classes"),
        ({"model": "svr", "alpha": 1}, "no setting 'alpha'"),
    ],
)
def test_a_bad_switch_changes_nothing(changes, words):
    w = mlw.RidgeExplorer(HOUSES, "price", alpha=1)
    with pytest.raises((ValueError, TypeError), match=words):
        w.set_params(scale=None, **changes)
    assert (w.alpha, w.scale) == (1, "standard")


def test_a_switch_to_another_task_draws():
    w = mlw.RidgeExplorer(mlw.datasets.iris().assign(species=np.repeat([1, 2, 3], 50)), "species")
    act(w, "view", None, "residuals")
    for model, metric in (("knn", "r2"), ("svc", "accuracy"), ("kmeans", "inertia"), ("svr", "r2")):
        assert w.set_params(model=model).scores.index[0] == metric
        assert not error_shown(w)


def test_a_switch_inside_a_leaderboard_leaves_its_row_alone():
    board = mlw.compare(HOUSES, "price", models=["least_squares", "ridge"])
    scores = board.scores
    opened = act(board, "open", "least_squares").shell.children[1]
    opened.set_params(model="ridge")
    assert 'aria-expanded="true"' not in drawn(board).root.html
    assert repr(board.explorer("least_squares")).startswith("mlw.LeastSquaresExplorer(")
    pd.testing.assert_frame_equal(board.scores, scores)
    board.close()


def test_a_name_given_at_another_k_keeps_the_others():
    w = mlw.KMeansExplorer(mlw.datasets.customers(), n_clusters=5)
    names = w.names = dict(enumerate("abcde"))
    drawn(w.set_params(n_clusters=3))
    unnamed = min({0, 1, 2} - w.names.keys())
    act(w, "rename", unnamed, "merged")
    assert w.set_params(n_clusters=5).names == names
    assert w.set_params(n_clusters=3).names[unnamed] == "merged"


def test_a_learning_curve_of_liblinear_repeats():
    one, other = (mlw.SVRExplorer(HOUSES, "price", C=1).learning_curve() for _ in range(2))
    pd.testing.assert_frame_equal(one, other, check_exact=True)


def linear_table(rows):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    return table.assign(y=3 * table.a - 2 * table.b + random.normal(size=rows))


def previewed(w):
    stop(w)
    assert drawn(w).page.header.badge
    return w._screen


@pytest.mark.parametrize(
    "options",
    [
        {"model": "ridge", "alpha": 3e4},
        {"model": "svr", "C": 1e-4},
        {"model": "knn", "n_neighbors": 900},
    ],
)
def test_a_preview_is_of_the_final_model(options):
    w = mlw.explore(linear_table(80_000), "y", **options)
    early, final = (fit.trained.pipeline for fit in (w._fit.preview, w._fit))
    rows = w.data.iloc[:500]
    errors = [np.std(model.predict(rows[w.features]) - rows.y) for model in (early, final)]
    assert errors[0] == pytest.approx(errors[1], rel=0.25)


@pytest.mark.parametrize("model", ["ridge", "knn", "kmeans"])
def test_a_table_that_fits_in_a_moment_has_no_preview(model):
    table = linear_table(7_000)
    table["y"] = table.y > 0 if model == "knn" else table.y
    w = mlw.explore(table, None if model == "kmeans" else "y", model=model)
    stop(w)
    assert not drawn(w).page.header.badge


def test_a_previews_curve_control_and_box_are_the_whole_tables():
    w = mlw.RidgeExplorer(linear_table(80_000), "y")
    screen = previewed(w)
    assert 'placeholder="choosing…"' in screen.rail.html
    send(screen, "mode", "select")
    gesture(w, "box", 1, 1)
    assert len(w.selection) > 79_900
    at = float(screen.page.curve.scene.x_axis.fraction(100))
    send(screen, "curve", None, {"phase": "press", "x": at})
    assert w.alpha == 100
    w.close()
