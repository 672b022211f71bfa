"""A Dask DataFrame or a folder of Parquet files: the sample that opens, and lazy scoring."""

import json
import logging
import sys

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, get_worker
from pandas.testing import assert_frame_equal
from scipy.stats import chisquare

import mlwidgets as mlw
from mlwidgets.analysis.diagnostics.learning_curve import learning_curve
from mlwidgets.core.sampling import open_table
from mlwidgets.views.diagnostics.learning_curve import learning_plot
from mlwidgets.views.splitting import split_line

N_ROWS, N_PARTS, SIZE = 40_000, 8, 2_000


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(N_ROWS, 2)), columns=["a", "b"])
    frame["kind"] = rng.choice(["p", "q", "r"], N_ROWS)
    return frame.assign(y=2 * frame["a"] + (frame["kind"] == "q") + rng.normal(size=N_ROWS))


@pytest.fixture(params=["dask", "folder"])
def spread(request, tmp_path):
    """Partition a frame."""

    def spread(frame):
        if request.param == "dask":
            return dd.from_pandas(frame, npartitions=N_PARTS, sort=False)
        (folder := tmp_path / "parts").mkdir()
        (folder / "_SUCCESS").touch()
        for n, rows in enumerate(np.array_split(np.arange(len(frame)), N_PARTS)):
            frame.iloc[rows].to_parquet(folder / f"part.{n + 5}.parquet")
        return folder

    return spread


def with_subjects(frame, name="who", n_rows=8):
    """Scatter subjects, who differ in their features and their target, over all partitions."""
    rng = np.random.default_rng(1)
    subject = rng.permutation(len(frame)) // n_rows
    traits = rng.normal(size=(3, len(frame)))[:, subject]
    columns = {c: traits[i] + 0.02 * frame[c] for i, c in enumerate("aby")}
    return frame.assign(**columns, **{name: [f"S{number}" for number in subject]})


def with_rare_class(frame, n_rare=15):
    y = np.where(frame["y"] > 0, "up", "down").astype(object)
    y[-n_rare:] = "fraud"
    return frame.assign(y=y)


def run(script, **variables):
    exec(script, variables)
    return variables


def test_rows_come_evenly_from_every_partition_in_order_and_repeat(frame, spread):
    data = spread(frame)
    table = open_table(data, "y", SIZE)
    rows = table.data.index
    assert len(rows) == SIZE and rows.is_monotonic_increasing and rows.is_unique
    assert chisquare(np.bincount(rows * 40 // N_ROWS, minlength=40)).pvalue > 0.001
    assert_frame_equal(table.original, frame.loc[rows], check_dtype=False)
    assert open_table(data, "y", SIZE).data.index.equals(rows)


def test_a_small_table_is_taken_whole(frame, spread):
    data = spread(frame[:300])
    w = mlw.explore(data, "y")
    assert "300 rows" in split_line(w._fit) and " of " not in split_line(w._fit)
    assert not [note for note in w.notes if note.kind == "sample"]
    assert run(w.to_code("df"), df=data)["test_score"] == pytest.approx(w.scores["test"].iloc[0])


@pytest.mark.parametrize("groups", [None, "who"])
def test_groups_are_drawn_whole_whether_named_or_found(frame, spread, groups):
    table = open_table(spread(with_subjects(frame)), "y", SIZE, groups)
    assert set(table.data["who"].value_counts()) == {8}
    assert len(table.data) == SIZE


def test_subjects_are_found_by_their_values_before_another_id(frame, spread):
    frame = with_subjects(frame.assign(kind="p"), n_rows=16).assign(order_id=frame.index // 2)
    assert open_table(spread(frame), "y", 2 * SIZE).source.sample.groups == "who"


def test_groups_may_be_numbers_with_gaps_in_some_partitions_or_the_index(frame, spread):
    ids = pd.Series(np.arange(N_ROWS) % 10_000, dtype="Int64").mask(frame.index < 400)
    drawn = open_table(spread(frame.assign(g=ids).set_index("g")), "y", SIZE, "g").data.index
    assert set(drawn[drawn >= 400].dropna().value_counts()) == {4}
    assert 5 < drawn.isna().sum() < 40


def test_amounts_that_repeat_are_no_groups_and_huge_groups_are_thinned(frame, spread):
    cents = np.random.default_rng(1).lognormal(7, 1, N_ROWS).astype(int)
    data = spread(frame.assign(cents=cents, site=frame.index // 2_000))
    assert open_table(data, "y", SIZE).source.sample.groups is None
    w = mlw.explore(data, "y", sample=SIZE, groups="site")
    assert w.data["site"].nunique() == 20
    assert any('each "site" has only some' in note.text for note in w.notes)


@pytest.mark.parametrize("n_rare", [15, 200])
def test_a_rare_class_is_kept_and_its_weights_give_back_the_table(frame, spread, n_rare):
    data = open_table(spread(with_rare_class(frame, n_rare)), "y", SIZE).data
    rare = data["y"] == "fraud"
    assert len(data) == SIZE and (rare.sum() == 15 if n_rare == 15 else 12 <= rare.sum() <= 30)
    assert data["sampling_weight"].sum() == pytest.approx(N_ROWS, rel=0.07)
    assert data["sampling_weight"][rare].sum() == pytest.approx(n_rare, rel=0.4 * (n_rare > 15))


def test_a_rare_class_brings_its_whole_groups(frame, spread):
    data = open_table(spread(with_rare_class(with_subjects(frame))), "y", SIZE, "who").data
    assert (data["y"] == "fraud").sum() == 15 and set(data["who"].value_counts()) == {8}
    assert data["sampling_weight"].sum() == pytest.approx(N_ROWS, rel=0.2)


def test_rare_spellings_and_the_tail_of_a_number_are_no_rare_classes(frame, spread):
    y = np.where(frame["y"] > 0, "high", "low").astype(object)
    y[::400] = "High"
    data = spread(frame.assign(y=y, n=np.exp(frame["a"]).astype(int)))
    assert [open_table(data, name, SIZE).source.sample.weight for name in "yn"] == [None, None]


def test_the_header_the_notes_and_the_script_tell_of_the_sample(frame, spread):
    data = spread(with_rare_class(with_subjects(frame)))
    w = mlw.explore(data, "y", model="logistic", sample=SIZE)
    notes = {note.kind: note for note in w.notes}
    assert '"fraud" has 15 of its 15 rows' in notes["oversampled"].text
    assert w.sample_weight == "sampling_weight" not in w.features
    assert not notes["oversampled"].warning
    script = run(w.to_code("df"), df=data)
    assert_frame_equal(script["X"], w.data[w.features])
    assert script["test_score"] == pytest.approx(w.scores["test"].iloc[0])


def test_the_call_and_a_saved_tuning_draw_the_same_rows(frame, spread, tmp_path):
    df = spread(frame.assign(g=frame.index % 9_000))
    w = mlw.explore(df, "y", sample=SIZE, groups="g").set_params(groups=False, excluded=[3])
    assert 'sample={"rows": 2000, "groups": "g"}' in repr(w)
    w.save(tmp_path / "tuning.json")
    assert json.loads((tmp_path / "tuning.json").read_text())["sample"]["rows"] == SIZE
    restored = mlw.explore(df, "y", sample=500).restore(tmp_path / "tuning.json")
    for other in restored, eval(repr(w), {"mlw": mlw, "df": df}):
        assert_frame_equal(other.data, w.data)
        assert_frame_equal(other.scores, w.scores)


@pytest.mark.parametrize("helps", [False, True])
def test_the_learning_curve_says_whether_more_rows_would_help(frame, helps):
    frame["y"] = np.sin(6 * frame["a"]) * np.sin(6 * frame["b"]) if helps else frame["y"]
    model = {"model": "knn", "n_neighbors": 3} if helps else {}
    fit = mlw.explore(dd.from_pandas(frame, npartitions=2), "y", sample=SIZE, **model)._fit
    curve = learning_curve(fit)
    assert curve.attrs["more_rows_help"] is helps
    assert ("larger sample=" in learning_plot(curve, fit.study.problem)) is helps


@pytest.mark.parametrize("target", ["y", "kind", None])
def test_predictions_are_lazy_and_equal_those_in_memory(frame, spread, target):
    w, rows = mlw.explore(frame[:200], target), frame[200:600].reset_index(drop=True)
    rows.loc[7, "a"] = 99.0
    data = spread(rows)
    scored, predicted = w.to_frame(data, reasons=target == "y"), w.predict(data)
    assert isinstance(scored, dd.DataFrame) and isinstance(predicted, dd.Series)
    computed = scored.compute().reset_index(drop=True)
    assert_frame_equal(computed, w.to_frame(rows, reasons=target == "y"), check_dtype=False)
    assert computed.dtypes.equals(scored.dtypes)
    assert predicted.compute().tolist() == computed[predicted.name].tolist()


@pytest.mark.filterwarnings("ignore:These rows have drifted")
def test_partitions_are_scored_on_the_cluster_only_when_asked_for(frame, tmp_path):
    def on_worker(part):
        get_worker()
        (tmp_path / "read").touch()
        return part

    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": logging.CRITICAL}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=1, **options) as cluster, Client(cluster) as client:
        data = dd.from_pandas(frame, npartitions=4)
        w = mlw.explore(data, "y", sample=500, client=client)
        rows = data[data["a"] > 3.5].map_partitions(on_worker, meta=data)  # Some are empty.
        scored = w.to_frame(rows)
        assert not (tmp_path / "read").exists()
        scored.to_parquet(tmp_path / "scored")
        expected = w.to_frame(frame[frame["a"] > 3.5])
        w.close()
    assert_frame_equal(
        pd.read_parquet(tmp_path / "scored"), expected, check_dtype=False, check_names=False
    )


def test_a_folder_opens_without_dask_and_with_its_partition_columns(frame, tmp_path, monkeypatch):
    frame.to_parquet(tmp_path / "table", partition_cols=["kind"])
    monkeypatch.setitem(sys.modules, "dask", None)
    w = mlw.explore(tmp_path / "table", "y", sample=300)
    assert set(w.data["kind"]) == {"p", "q", "r"}
    with pytest.raises(ImportError, match="needs Dask"):
        w.predict(tmp_path / "table")


def test_bad_input_is_named(frame, tmp_path):
    data = dd.from_pandas(frame, npartitions=2)
    w = mlw.explore(data, "y", sample=200)
    for call, message in [
        (lambda: mlw.explore(tmp_path, "y"), "no Parquet files"),
        (lambda: mlw.explore(data, "yy"), 'Did you mean "y"'),
        (lambda: mlw.explore(data, data["y"]), "a column's name"),
        (lambda: mlw.explore(data, "y", groups="nobody"), "groups: .* is not a column"),
        (lambda: mlw.explore(data, "y", sample=0.1), "sample"),
        (lambda: mlw.explore(data, "y", sample={"size": 500}), "sample must be"),
        (lambda: mlw.explore(frame, "y", sample=500), "sample is for"),
        (lambda: mlw.explore(data[data["a"] > 99], "y"), "empty"),
        (lambda: w.predict(data[["a"]]), "lacks the columns"),
        (lambda: w.to_csv(tmp_path / "out.csv", data), "to_parquet"),
    ]:
        with pytest.raises((TypeError, ValueError), match=message):
            call()
    frame[:200].to_parquet(tmp_path / "0.parquet")
    frame[:200].assign(a="text").to_parquet(tmp_path / "1.parquet")
    with pytest.raises(ValueError, match=r"Cannot read the folder.*agree on the type"):
        mlw.explore(tmp_path, "y")
