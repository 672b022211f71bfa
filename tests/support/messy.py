"""Seeded tables with the faults that real ones have."""

import datetime
import decimal

import numpy as np
import pandas as pd
import pyarrow as pa

AWKWARD_NAMES = [
    "<b>bold</b>",
    'say "hi"',
    "it's",
    "two\nlines",
    "cost ($)",
    "=SUM(A1)",
    "back\\slash",
    "身高",
    " padded ",
    "{braces}",
]
LABELS = [
    ["cat", "dog", "bird"],
    ["<i>yes</i>", 'n"o', "=1+1"],
    [7, 8],
    [-1, 1],
    [True, False],
    [1.0, 2.0, 3.0],
    ["None", "Some"],
]


def _with(rng, values, fillers, share=0.1):
    values = np.array(list(values), dtype=object)
    for row in np.flatnonzero(rng.random(len(values)) < share):
        values[row] = fillers[rng.integers(len(fillers))]
    return pd.Series(values, dtype=object)


def _pick(rng, levels, rows):
    return [levels[i] for i in rng.integers(len(levels), size=rows)]


def _days(rng, rows):
    return pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D"))


def _counts(rng, rows):
    return _with(rng, rng.integers(0, 40, rows).tolist(), [None])


#: Each makes a column from a generator and a number of rows.
MAKERS = {
    "float32": lambda r, n: pd.Series(r.normal(size=n), dtype="float32"),
    "uint8": lambda r, n: pd.Series(r.integers(0, 200, n), dtype="uint8"),
    "infinite": lambda r, n: _with(r, r.normal(size=n), [np.inf, -np.inf, np.nan]).astype(float),
    "nullable": lambda r, n: _counts(r, n).astype("Int64"),
    "nullable_float": lambda r, n: _with(r, r.normal(size=n), [None]).astype("Float64"),
    "arrow_int": lambda r, n: _counts(r, n).astype("int32[pyarrow]"),
    "sparse": lambda r, n: pd.Series(pd.arrays.SparseArray(r.integers(0, 3, n) * 1.5)),
    "boxed": lambda r, n: _with(r, r.normal(size=n).tolist(), [None, pd.NA]),
    "decimals": lambda r, n: _with(r, map(decimal.Decimal, r.random(n).round(2)), [None]),
    "written": lambda r, n: _with(r, (f"{v:.2f}" for v in r.random(n)), ["?", " ", "n/a"]),
    "half_written": lambda r, n: _with(r, r.normal(size=n).tolist(), ["?", "2.5"]),
    "money": lambda r, n: pd.Series([f"${v:,.2f}" for v in r.random(n) * 1e5]),
    "percent": lambda r, n: pd.Series([f"{v}%" for v in r.integers(0, 100, n)]),
    "comma": lambda r, n: pd.Series([f"{v:.2f}".replace(".", ",") for v in r.random(n)]),
    "flag": lambda r, n: pd.Series(r.random(n) < 0.5),
    "nullable_flag": lambda r, n: _with(r, (r.random(n) < 0.5).tolist(), [None]).astype("boolean"),
    "boxed_flag": lambda r, n: _with(r, (r.random(n) < 0.5).tolist(), [None]),
    "spelt": lambda r, n: pd.Series(_pick(r, ["Yes", "yes ", "YES", "No", "no", "?", None], n)),
    "none": lambda r, n: pd.Series(_pick(r, ["None", "Mild", "Severe"], n), dtype=object),
    "markup": lambda r, n: pd.Series(_pick(r, AWKWARD_NAMES, n)),
    "mixed": lambda r, n: pd.Series(_pick(r, [1, 2, "3+", None], n), dtype=object),
    "categorical": lambda r, n: pd.Series(_pick(r, ["a", "b", None], n), dtype="category"),
    "categorical_int": lambda r, n: pd.Series(pd.Categorical(_pick(r, [3, 5, 9], n), ordered=True)),
    "bins": lambda r, n: pd.Series(pd.cut(r.random(n), 3)),
    "string": lambda r, n: pd.Series(_pick(r, ["x", "y", None], n), dtype="string"),
    "arrow_text": lambda r, n: pd.Series(_pick(r, "pq", n), dtype=pd.ArrowDtype(pa.string())),
    "rare": lambda r, n: _with(r, _pick(r, "uv", n), list("abcdefg"), 0.08),
    "when": lambda r, n: _days(r, n).mask(r.random(n) < 0.1),
    "zoned": lambda r, n: _days(r, n).dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo"),
    "day": lambda r, n: _with(r, _days(r, n).dt.date, [None]),
    "arrow_day": lambda r, n: _days(r, n).dt.date.astype("date32[pyarrow]"),
    "month": lambda r, n: _days(r, n).dt.to_period("M"),
    "written_day": lambda r, n: _with(r, _days(r, n).dt.strftime("%d/%m/%Y"), ["?"]),
    "wait": lambda r, n: _days(r, n) - pd.Timestamp("2020-01-01"),
    "clock": lambda r, n: pd.Series([datetime.time(hour) for hour in r.integers(0, 5, n)]),
    "lists": lambda r, n: pd.Series([[int(v), 1] for v in r.integers(0, 3, n)]),
    "constant": lambda r, n: pd.Series(np.ones(n)),
    "empty": lambda r, n: pd.Series([None] * n),
    "comment": lambda r, n: pd.Series([f"seen on visit {i} by someone" for i in range(n)]),
    "CustomerID": lambda r, n: pd.Series(np.arange(n) + 1000),
}


def _index(rng, rows):
    return [
        pd.RangeIndex(rows),
        pd.Index(rng.permutation(rows * 3)[:rows]),
        pd.Index(rng.integers(0, rows // 2, rows)),
        pd.Index([f"row {i}" for i in range(rows)]),
        pd.MultiIndex.from_arrays([np.arange(rows) % 3, np.arange(rows) // 6]),
        pd.date_range("2021-01-01", periods=rows),
    ][rng.integers(6)]


def messy_table(seed):
    """A table of 40 to 160 rows, whose columns "label" (classes) and "amount" can be targets.

    Both depend on the clean column "signal", and may have gaps. The other columns, their names and
    the index are drawn from what people really bring.
    """
    rng = np.random.default_rng(seed)
    rows = int(rng.integers(40, 161))
    signal = rng.normal(size=rows)
    classes = LABELS[rng.integers(len(LABELS))]
    rank = (signal + rng.normal(0, 0.4, rows)).argsort().argsort()
    label = _with(rng, [classes[i] for i in rank * len(classes) // rows], [None], seed % 2 * 0.05)
    label = [label, label.infer_objects(), label.convert_dtypes(), label.astype("category")][
        rng.integers(4)
    ]
    amount = 50 + 10 * signal + rng.normal(size=rows)
    amount = [
        pd.Series(amount),
        pd.Series(amount, dtype="float32"),
        _with(rng, amount, [np.nan, np.inf], 0.05).astype(float),
        _with(rng, (f"${value:,.2f}" for value in amount * 100), ["n/a"], 0.05),
    ][rng.integers(4)]

    kinds = [str(kind) for kind in rng.choice(list(MAKERS), rng.integers(2, 8), replace=False)]
    odd = [*AWKWARD_NAMES, 0, 1, 2.5, "twice", "twice", "twice", "predicted", "split"]
    names = [odd[rng.integers(len(odd))] if rng.random() < 0.35 else kind for kind in kinds]
    columns = [pd.Series(signal), *(MAKERS[kind](rng, rows) for kind in kinds), label, amount]
    table = pd.concat(columns, axis=1, ignore_index=True)
    table.columns = ["signal", *names, "label", "amount"]
    return table.iloc[:, rng.permutation(table.shape[1])].set_axis(_index(rng, rows))
