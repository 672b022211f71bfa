"""What scripts call the table, and what running a cell again frees, in a real kernel."""

import pytest

import mlwidgets as mlw
from kernels import talking_kernel

SETUP = """
import gc, weakref, numpy as np, pandas as pd, mlwidgets as mlw
from sklearn.tree import DecisionTreeRegressor
from mlwidgets.analysis.export.call import call
df = mlw.datasets.houses()
limit = 30
"""


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    with talking_kernel(tmp_path_factory.mktemp("kernel")) as kernel:
        yield kernel


@pytest.fixture
def kernel(started):
    started.ok(f"%reset -f\n{SETUP}")
    return started


@pytest.mark.parametrize(
    "data",
    [
        "df[df.age < limit]",
        "df.query('age < @limit')",
        "df.dropna().sample(200, random_state=1)",
        "mlw.datasets.houses()",
        "df if limit else None",
    ],
)
def test_the_script_and_the_call_start_from_what_was_written(kernel, data):
    kernel.ok(f"w = mlw.explore({data}, 'price', alpha=1)")
    script = kernel.value("w.to_code()")
    assert data in script
    assert data in kernel.value("repr(w)")
    kernel.ok(script)
    assert kernel.value("len(X) == len(w.data) and bool(np.isclose(test_score, w.scores.test.r2))")


@pytest.mark.parametrize(
    ("cell", "later"),
    [
        ("w = mlw.explore(df, 'price')", "df = df.head(50)"),
        ("w = mlw.explore(df, 'price')", "df.loc[3, 'area'] = 0"),
        ("w = mlw.explore(df[df.age < limit], 'price')", "limit = 60"),
        ("w = mlw.explore(df.query('age < @limit'), 'price')", "limit = 60"),
        ("w = mlw.explore(df.sample(100), 'price')", ""),
        ("def f(df): return mlw.explore(df, 'price')\nw = f(df.head(99))", ""),
        ("w = mlw.compare(df, 'price', models=['ridge']).best", "del df"),
    ],
)
def test_words_that_would_give_another_table_become_a_placeholder(kernel, cell, later):
    kernel.ok(f"{cell}\nscreen = w._show()")
    kernel.ok(f"{later}\npass")
    kernel.ok("w._wait()")
    assert "data = your_table" in kernel.value("w.to_code()")
    assert kernel.value("w.to_code()").startswith("# Set your_table to the table that")
    assert "(your_table," in kernel.value("repr(w)")
    assert kernel.value("screen.state.source.table") == "your_table"


@pytest.mark.parametrize("table", ["df", "df[df.age < 60]"])
def test_code_leaves_out_a_column_that_was_added_since(kernel, table):
    kernel.ok(f"w = mlw.explore({table}, 'price')\ndf['guess'] = w.predict(df)")
    kernel.ok("exec(w.to_code())")
    assert kernel.value("bool(np.isclose(test_score, w.scores.test.r2))")
    assert kernel.value("eval(repr(w)).features == w.features")


def test_a_table_that_is_made_again_keeps_its_name(kernel):
    kernel.ok("w = mlw.explore(df, 'price')")
    kernel.ok("df = mlw.datasets.houses()")
    assert "data = df\n" in kernel.value("w.to_code()")


@pytest.mark.parametrize("name", ["train", "data", "X", "rows"])
def test_a_script_overwrites_no_table(kernel, name):
    kernel.ok(f"{name}, test = df[:400], df[400:]\nw = mlw.explore({name}, 'price', alpha=1)")
    for _ in range(2):
        kernel.ok(kernel.value("w.to_code()"))
        assert kernel.value(f"{name}.equals(df[:400]) and test.equals(df[400:])")
        assert kernel.value("bool(np.isclose(test_score, w.scores.test.r2))")


def test_a_target_that_was_passed_apart_is_named_too(kernel):
    kernel.ok("A = np.random.default_rng(0).normal(size=(3000, 2))\ny = A[:, 0]")
    kernel.ok("w = mlw.explore(A, y + A[:, 1] ** 2, alpha=1)")
    kernel.ok(kernel.value("w.to_code()"))
    assert kernel.value("bool(np.isclose(test_score, w.scores.test.r2) and (y == A[:, 0]).all())")


def test_a_copied_call_brings_its_imports(kernel):
    kernel.ok("w = mlw.explore(df, 'price', model=DecisionTreeRegressor(), test=df.age > 60)")
    kernel.ok("exec(call(w._fit, w._origin(), imports=True), {'df': df})")


def test_a_sandbox_is_named_while_the_explorer_follows_it(kernel):
    kernel.ok("box = mlw.Sandbox(n_samples=40)\nw = box.explorer")
    assert "(box.data," in kernel.value("repr(w)")
    kernel.ok("box = mlw.Sandbox('moons')")
    assert "box.data" not in kernel.value("w.to_code()").replace("your_sandbox", "")


def test_a_program_gets_its_expression_or_else_df():
    df, houses = mlw.datasets.iris(), mlw.datasets.houses()
    young = mlw.explore(houses[houses.age < 30], "price")
    other, plain = mlw.explore(houses, "price"), mlw.explore(df, "species")
    starts = [w.to_code().partition("data = ")[2].split("\n")[0] for w in (young, other, plain)]
    assert starts == ["houses[houses.age < 30]", "houses", "df"]


@pytest.mark.parametrize(
    "make",
    [
        "mlw.explore(df, 'price')",
        "mlw.compare(df, 'price', models=['ridge', 'forest'])",
        "mlw.Sandbox(n_samples=40)",
    ],
)
@pytest.mark.parametrize("ending", ["w", "pass"])
def test_running_a_cell_again_frees_what_it_made(kernel, make, ending):
    kernel.ok("made = []")
    for _ in range(4):
        kernel.ok(f"w = {make}\nmade.append((weakref.ref(w), w._scheduler))\n{ending}", "cell")
    kernel.ok("for _w, _s in made[:-1]: _s.wait()\ngc.collect()")
    assert kernel.value("[(w() is None, s.closed) for w, s in made]") == [(True, True)] * 3 + [
        (False, False)
    ]
    kernel.ok("w.close()")


def test_one_that_is_referenced_or_shown_elsewhere_keeps_working(kernel):
    kernel.ok("w = mlw.explore(df, 'price')\nw", "first")
    kernel.ok("kept = w\nshown = weakref.ref(w)")
    kernel.ok("w = mlw.explore(df, 'price')\nw", "first")
    assert kernel.value(
        "kept._screen is None and kept.set_params(alpha=3).model[-1].regressor.alpha == 3"
    )
    kernel.ok("kept", "second")
    kernel.ok("kept", "third")
    kernel.ok("del kept", "third")
    kernel.ok("gc.collect()")
    assert kernel.value("shown()._screen.page.picture.fit.values['alpha']") == 3
