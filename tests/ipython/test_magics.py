"""The magics, in a real kernel."""

import os
import subprocess
import sys

import IPython
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kernels import talking_kernel
from mlwidgets.analysis.launcher.command import Command, parse, written

WIDGET = "application/vnd.jupyter.widget-view+json"
SETUP = """
import polars as pl
from mlwidgets import datasets
houses = datasets.houses()
flowers = datasets.iris().set_axis(["sepal length", "b", "c", "d", "the species"], axis=1)
numbered = flowers.set_axis(range(5), axis=1)
polar = pl.from_pandas(flowers)
"""


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    with talking_kernel(tmp_path_factory.mktemp("kernel")) as kernel:
        kernel.ok(f"%load_ext mlwidgets\n{SETUP}")
        yield kernel


def widgets_shown(reply):
    return sum(WIDGET in output.get("data", {}) for output in reply["outputs"])


def test_loading_is_light_and_leaves_no_trace(tmp_path):
    script = """
import sys
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
def state():
    return (
        set(shell.magics_manager.magics["line"]), set(shell.magics_manager.registry),
        list(shell.Completer.custom_matchers), set(shell.user_ns), list(shell.configurables),
        {name: list(found) for name, found in shell.events.callbacks.items()},
    )
shell.find_line_magic("load_ext")
before, modules = state(), set(sys.modules)
shell.run_line_magic("load_ext", "mlwidgets")
new = {name.partition(".")[0] for name in set(sys.modules) - modules}
assert new - set(sys.stdlib_module_names) == {"mlwidgets"}, new
assert state()[0] - before[0] == {"mlw", "mlw_code"}
shell.run_line_magic("reload_ext", "mlwidgets")
assert len(shell.Completer.custom_matchers) == (sys.modules["IPython"].version_info >= (8, 6))
assert shell.find_line_magic("mlw")
shell.run_line_magic("unload_ext", "mlwidgets")
assert state() == before
"""
    environment = os.environ | {"IPYTHONDIR": str(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment)
    assert done.returncode == 0, done.stderr.decode()


def test_a_column_of_weights_comes_before_a_variable_of_its_name(kernel):
    kernel.ok("n = 3; counted = flowers.assign(n=flowers.index % 3 + 1)")
    kernel.ok('%mlw counted --target "the species" --out w sample_weight=n metric=f1_weighted')
    assert kernel.value("w.sample_weight, w.metric") == ("n", "f1_weighted")


def test_options_and_settings(kernel):
    reply = kernel.ok(
        '%mlw flowers --target "the species" --model knn --features "sepal length" c --out w '
        "n_neighbors=7 weights=distance scale=None test=1 / 5  # a comment"
    )
    assert widgets_shown(reply) == 1
    found = kernel.value("w.target, w.features, w.n_neighbors, w.weights, w.scale, w.test")
    assert found == ("the species", ["sepal length", "c"], 7, "distance", None, 0.2)


@pytest.mark.parametrize(
    ("line", "expression", "expected"),
    [
        ("flowers --target the species", "w.target", "the species"),
        ("polar --target='the species'", "len(w.data)", 150),
        ("numbered --target 4 --features 0 2", "w.target, w.features", (4, [0, 2])),
        ("flowers[flowers['sepal length'] > 5] --target 'the species'", "len(w.data)", 118),
        ("flowers.query('b == 3').assign(**{'$e': 1}) --target c", "len(w.data)", 26),
        ("mlw.datasets.six_houses() --target price --model ridge alpha=10", "w.alpha", 10),
        ("flowers --target 'the species' --model tree max_depth=2", "w.model[-1].get_depth()", 2),
        ("flowers.iloc[:, :4] target=flowers['the species']", "w.target", "the species"),
        ("flowers init=k-means++ n_clusters=3", "w.init", "k-means++"),
    ],
)
def test_forms_of_data(kernel, line, expression, expected):
    assert kernel.run(f"w = %mlw {line}")["status"] == "ok"
    assert kernel.value(expression) == expected


def test_an_estimator_and_a_module_named_like_a_value(kernel):
    kernel.ok("import random\nfrom sklearn.svm import SVC")
    kernel.ok("w = %mlw flowers --target 'the species' --model SVC(C=3, kernel='linear')")
    assert kernel.value("w.C, w.kernel") == (3, "linear")
    kernel.ok("w = %mlw flowers init=random n_clusters=3")
    assert kernel.value("w.init") == "random"


@pytest.mark.skipif(os.name == "nt", reason="a backslash cannot be in a name")
def test_a_path_is_taken_as_typed(kernel):
    name = r"a $houses {houses} \new\t.csv"
    kernel.ok(f"flowers.to_csv({name!r}, index=False); flowers.to_csv('plain.csv', index=False)")
    kernel.ok(f'%mlw "{name}" --target "the species" --out w')
    assert repr(name)[1:-1] in kernel.value("w.to_code()")
    kernel.ok("w = %mlw plain.csv --target 'the species'")
    assert kernel.value("repr(w)").startswith('mlw.KNNExplorer("plain.csv"')


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("%mlw huoses --target price", 'Did you mean "houses"?'),
        ("%mlw houses --target prise", 'Did you mean "price"?'),
        ("%mlw houses --targte price", "Did you mean --target?"),
        ("%mlw houses -t price", "Did you mean --target?"),
        ("%mlw houses --target price --model rigde", 'Did you mean "ridge"?'),
        ("%mlw flowers --target 'the species' --model svm", 'Did you mean "svc"?'),
        ("%mlw houses --target price --model svm", 'Did you mean "svr"?'),
        ("%mlw houses --target price alpah=1", 'Did you mean "alpha"?'),
        ("%mlw houses --target price alpha=-1", "alpha must be"),
        ("%mlw flowers --features sepal_length", 'Did you mean "sepal length"?'),
        ("%mlw houses --target", "--target needs a value"),
        ("%mlw houses --target price target=1", "given twice"),
        ('%mlw houses --target "price', "not closed"),
        ("%mlw houses --out 2w", "cannot name a variable"),
        ('%mlw "absent.csv"', "absent.csv"),
        ("%mlw houses['absent']", "KeyError"),
        ("%mlw houses.price", "to_frame()"),
        ("%mlw --target price", "Name the table first"),
        ("%mlw_code houses", "not an explorer"),
    ],
)
def test_a_mistake_is_one_line(kernel, line, words):
    reply = kernel.run(line)
    text = "".join(output["text"] for output in reply["outputs"])  # A stream may come in pieces.
    assert reply["ename"] == "UsageError"
    assert words in text
    assert text.count("\n") == 1


@pytest.mark.skipif(IPython.version_info < (8, 6), reason="completion needs IPython 8.6")
@pytest.mark.parametrize(
    ("text", "after", "offers"),
    [
        ("%mlw hou", "", ["houses"]),
        ("%mlw pol", "", ["polar"]),
        ("%mlw houses --t", "", ["houses --target"]),
        ("%mlw houses --target pr", "", ["houses --target price"]),
        ("%mlw houses --target=pr", "", ["houses --target=price"]),
        ("%mlw houses --model le", "", ["houses --model least_squares"]),
        ("%mlw polar --target th", "", ['polar --target "the species"']),
        ('%mlw flowers --target "the s', "", ['flowers --target "the species"']),
        ('%mlw flowers --target "the s', '"', ['flowers --target "the species"']),
        (
            "%mlw numbered --target 4 --features 0 1 ",
            "",
            [f"numbered --target 4 --features 0 1 {n}" for n in (2, 3)],
        ),
    ],
)
def test_tab(kernel, text, after, offers):
    assert kernel.completed(text, after) == [f"%mlw {offer}" for offer in offers]


@pytest.mark.parametrize("line", ["%mlw --help", "%mlw houses -h", "%mlw_code --help"])
def test_help_shows_the_usage(kernel, line):
    [output] = kernel.ok(line)["outputs"]
    assert f"\n{line.split()[0]} [" in output["text"]


def test_tab_elsewhere_is_left_to_ipython(kernel):
    assert "houses.describe" in kernel.completed("houses.descr")


def test_a_cell_frees_only_its_own_widgets(kernel):
    code = "%mlw flowers --target 'the species' --out one\n%mlw numbered --target 4 --out two"
    assert widgets_shown(kernel.ok(code, "first")) == 2
    kernel.ok("kept = [one, two]")
    kernel.ok(code, "second")
    kernel.ok("kept += [one, two]")
    assert kernel.value("[w._screen is None for w in kept]") == [False] * 4
    kernel.ok("%reload_ext mlwidgets")
    kernel.ok("%mlw polar --target 'the species' --out one", "first")
    assert kernel.value("[w._screen is None for w in [*kept, one]]") == [True] * 2 + [False] * 3


def test_with_no_id_a_cell_is_known_by_its_text(kernel):
    kernel.ok("%mlw numbered --target 4 --out w")
    kernel.ok("old = w")
    kernel.ok("%mlw numbered --target 4 --out other")
    assert kernel.value("old._screen is not None")
    kernel.ok("%mlw numbered --target 4 --out w")
    assert kernel.value("old._screen is None and w._screen is not None")


@pytest.mark.parametrize(
    "data", ["flowers", "polar", "polar if 1 else None", "flowers[flowers.b > 2.5]"]
)
@pytest.mark.parametrize("argument", ["w", ""])
def test_code_goes_to_a_new_cell_and_runs(kernel, data, argument):
    kernel.ok("alias = flowers")
    kernel.ok(f"w = %mlw {data} --target 'the species'")
    [payload] = kernel.ok(f"%mlw_code {argument}")["payload"]
    assert (payload["source"], payload["replace"]) == ("set_next_input", False)
    assert data in payload["text"]
    kernel.ok(payload["text"])
    assert kernel.value("bool(test_score == w.scores.test.accuracy)")


def test_code_for_a_sample_needs_no_earlier_import(kernel):
    kernel.ok("w = %mlw mlw.datasets.iris() --target species")
    kernel.ok(kernel.ok("%mlw_code")["payload"][0]["text"] + "\ndel mlw")
    assert kernel.value("bool(test_score == w.scores.test.accuracy)")


@given(st.text(st.characters(exclude_characters='"\n'), min_size=1))
def test_any_name_survives_being_written(name):
    command = Command("df", name, "ridge", out="w")
    assert parse(written(command).removeprefix("%mlw")) == command


def test_a_search_by_name(kernel):
    kernel.ok("%mlw houses[:60] --target price --model auto --out best cv=2")
    kernel.ok("assert 'search' in [note.kind for note in best.notes]; best.close()")
