import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import OneHotEncoder

from intake_checks import assert_reproduced, assert_same
from messy import MAKERS, messy_table
from mlwidgets.data.kinds.catalogue import KINDS
from mlwidgets.data.table import intake

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize("seed", range(40))
def test_messy_tables_are_reproduced_and_untouched(seed):
    given = messy_table(seed)
    table = intake(given, ["label", "amount", None][seed % 3])
    assert_reproduced(table, given)
    assert_same(given, messy_table(seed))
    assert_same(table.original, given)
    assert table.data.index.equals(given.index)
    for name, column in table.columns.items():
        assert column.n_missing == table.data[name].isna().sum()
        assert column.distinct == table.data[name].nunique()
    assert all(note.column in table.columns for note in table.notes)


@pytest.mark.parametrize("seed", range(30))
def test_labels_are_the_users_own(seed):
    given = messy_table(seed)
    labels = pickle.loads(pickle.dumps(intake(given, "label"))).data["label"]
    assert labels.isna().tolist() == given["label"].isna().tolist()
    own = given["label"].dropna().tolist()
    assert [(v, type(v)) for v in labels.dropna().tolist()] == [(v, type(v)) for v in own]


@pytest.mark.parametrize("maker", MAKERS)
def test_every_column_reaches_scikit_learn_row_by_row(maker):
    given = MAKERS[maker](np.random.default_rng(0), 60).to_frame("x")
    table = intake(given)
    assert_reproduced(table, given)
    rows = [table.conform(given.iloc[[row]], ["x"]) for row in range(6)]
    rows += [table.conform(given.iloc[row], ["x"]) for row in range(6)]
    gap = table.conform({"x": None}, ["x"])
    assert gap["x"].isna().all()
    expected = table.data.iloc[[*range(6), *range(6)]]
    if table.columns["x"].kind in ("number", "date"):
        assert table.data["x"].dtype in ("float64", "int64")
        assert not np.isinf(table.data["x"]).any()
        np.testing.assert_array_equal(np.vstack(rows), expected)
    else:
        encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False).fit(table.data)
        encoded = np.vstack([encoder.transform(row) for row in rows])
        np.testing.assert_array_equal(encoded, encoder.transform(expected))
        assert encoder.transform(gap).sum() == bool(table.columns["x"].n_missing)


@pytest.mark.parametrize("maker", MAKERS)
def test_every_kind_is_obeyed_or_refused_by_name(maker):
    given = MAKERS[maker](np.random.default_rng(1), 40).to_frame("x")
    table = intake(given)
    for kind in KINDS:
        try:
            retyped = table.retyped({"x": kind})
        except ValueError as error:
            assert 'types: column "x"' in str(error)
            assert kind in ("number", "date", "ordered")
        else:
            assert retyped.columns["x"].kind == kind
            assert_reproduced(retyped, given)


@pytest.mark.parametrize("maker", sorted(set(MAKERS) - {"empty", "lists"}))
def test_any_value_can_be_declared_missing(maker):
    given = MAKERS[maker](np.random.default_rng(2), 40).to_frame("x")
    row = int(intake(given).data["x"].notna().argmax())
    table = intake(given, missing={"x": [given["x"].iloc[row]]})
    assert pd.isna(table.data["x"].iloc[row])
    assert_reproduced(table, given)


@pytest.mark.parametrize("seed", range(12))
def test_messy_tables_survive_being_saved(seed, tmp_path):
    given = messy_table(seed)
    path = tmp_path / "table.csv"
    encoding = ["utf-8", "utf-8-sig", "utf-16"][seed % 3]
    given.to_csv(path, index=False, sep=",;\t|"[seed % 4], encoding=encoding)
    table = intake(path, "amount")
    assert table.data.shape == given.shape
    np.testing.assert_allclose(table.data["signal"], given["signal"])
    np.testing.assert_allclose(table.data["amount"], intake(given).data["amount"], rtol=1e-6)
    assert_reproduced(table, path)
