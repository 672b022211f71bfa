"""Columns as people write them keep their signal, and look-alikes stay as they are."""

import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from explorers import assert_script_agrees
from mlwidgets.data.table import intake

R, ROWS = np.random.default_rng(3), 400
AMOUNT, LEVEL = R.uniform(20, 400, ROWS), R.integers(0, 25, ROWS)
EFFECT, TICKS = R.normal(size=25)[LEVEL], R.random((ROWS, 6)) < 0.4
WHEN = pd.Timestamp("2022") + pd.to_timedelta(R.integers(0, 24 * 200, ROWS), "h")
GAPS = R.random(ROWS) < 0.05


def written(form):
    return [form(value) for value in AMOUNT], AMOUNT


def ticked(mark):
    words = np.array(["rot", "blau", "grün", "gelb", "weiß", "lila"])
    return [mark.join(words[row]) for row in TICKS], TICKS @ [3, -2, 1, 2, -3, 1]


SIGNALS = {
    "Fläche": written(lambda v: f"{v:.1f} m²".replace(".", ",")),
    "面积": written(lambda v: f"{v:.0f}平方米"),
    "poids": written(lambda v: f"{v / 100:.2f} kg" if v > 100 else f"{10 * v:.0f} g"),
    "mileage": written(lambda v: f"{300 * v:,.0f} kms"),
    "prix": written(lambda v: f"{40 * v:,.2f} €".replace(",", "\u202f").replace(".", ",")),
    "cena": written(lambda v: f"{40 * v:,.0f} zł".replace(",", " ")),
    "rent": written(lambda v: f"Rs. {40 * v:,.0f}"),
    "fee": written(lambda v: f"CAD {v:.2f}"),
    "monthly": written(lambda v: f"${10 * v:,.0f}/mo"),
    "followers": written(lambda v: f"{v / 100:.1f}M" if v > 100 else f"{10 * v:.0f}K"),
    "heat": written(lambda v: f"{v / 10 - 15:.1f} °C"),
    "runtime": written(lambda v: f"{v // 60:.0f}h {v % 60 // 1:.0f}m"),
    "height": written(lambda v: f"{(55 + v // 16) // 12:.0f}'{(55 + v // 16) % 12:.0f}\""),
    "lap": written(lambda v: f"{v // 60:.0f}:{v % 60:06.3f}"),
    "iron": written(lambda v: "< 40" if v < 40 else ">380" if v > 380 else f"{v:.1f}"),
    "arrival": (
        [f"{h % 12 or 12}:{m:02d} {'AP'[h // 12]}M" for h, m in zip(WHEN.hour, LEVEL, strict=True)],
        WHEN.hour,
    ),
    "ozone": (np.where(GAPS, -9999, AMOUNT), np.where(GAPS, 210, AMOUNT)),
    "depth": (pd.array(np.where(GAPS, 9999, AMOUNT // 1), "Int32"), np.where(GAPS, 210, AMOUNT)),
    "Postleitzahl": (10115 + 977 * LEVEL, EFFECT),
    "seller": (LEVEL + 1, EFFECT),
    "couleurs": ticked(", "),
    "tags": ticked("|"),
    "lists": ([cell.split() for cell in ticked(" ")[0]], ticked(" ")[1]),
    "pickup": (WHEN.strftime("%m/%d/%Y %I:%M %p"), np.sin(WHEN.hour * np.pi / 12)),
    "fecha": (WHEN.strftime("%d-%b-%y"), WHEN.day_of_week > 4),
    "posted": (WHEN.strftime("%B %d, %Y"), WHEN.day_of_year),
    "отзыв": (
        [
            f"заказ {n} пришёл {'вовремя' if n % 2 else 'сломанным'} вчера"
            for n in R.permutation(ROWS)
        ],
        None,
    ),
}


@pytest.mark.parametrize("name", SIGNALS)
def test_a_column_keeps_its_signal(name):
    values, signal = SIGNALS[name]
    signal = np.array(["вовремя" in text for text in values] if signal is None else signal, float)
    other, noise = np.random.default_rng(0).normal(size=(2, ROWS))
    table = pd.DataFrame({name: values, "other": other})
    table["y"] = signal / signal.std() + 0.3 * other + 0.2 * noise
    w = mlw.explore(table, "y", time=False)  # R² within a stretch of a trend is no measure.
    assert w.scores["cv"]["r2"] > 0.88
    assert_script_agrees(w, table)
    pd.testing.assert_series_equal(w.predict(table[:5]), w.to_frame()["predicted"][:5])


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([f"{n % 9 + 1}{'ABCDEF'[n % 6]}" for n in LEVEL], "category"),
        ([f"{n % 3}.{n % 5}.{n % 2}" for n in LEVEL], "category"),
        ([f"{('Gate', 'Pier')[n % 2]} {n}" for n in LEVEL], "category"),
        ([f"Room {n}" for n in LEVEL], "category"),
        ([f"SKU {n}" for n in LEVEL], "category"),
        ([f"{('Lyon', 'Nice', 'Metz')[n % 3]}, {('FR', 'EU')[n % 2]}" for n in LEVEL], "category"),
        ([("TCP/IP", "UDP/IP", "n/k", "I/O")[n % 4] for n in LEVEL], "category"),
        (LEVEL % 7 - 1, "number"),
        (LEVEL + 1, "number"),
        (np.exp(AMOUNT / 40).round(), "number"),
        (1e9 + 1e6 * AMOUNT // 1, "number"),
    ],
    ids=[
        "seats",
        "versions",
        "gates",
        "rooms",
        "stock",
        "towns",
        "protocols",
        "from_minus_one",
        "steps",
        "tail",
        "turnover",
    ],
)
def test_look_alikes_are_left_as_they_are(values, kind):
    y = pd.Series(values).rank(pct=True) ** 2 + np.random.default_rng(0).normal(0, 0.05, ROWS)
    column = intake(pd.DataFrame({"x": values, "y": y}), "y").columns["x"]
    assert (column.kind, column.n_missing, column.left_out) == (kind, 0, None)


@pytest.mark.parametrize(
    ("texts", "numbers"),
    [
        (["2h 15m", "45m", "3h", "1h 5m", "n/a"], [135, 45, 180, 65, np.nan]),
        (["5'10\"", "6' 1\"", "5'"], [70, 73, 60]),
        (["1 year 2 months", "3 years", "2 years, 1 month"], [14, 36, 25]),
        (["7 lb 4 oz", "8 lbs", "6 lb 15 oz"], [116, 128, 111]),
        (["12 500 km", "900 km", "1\xa0200\xa0000 km"], [12_500, 900, 1_200_000]),
        (["Rs. 1,200", "Rs. 85", "Rs. 3.50"], [1200, 85, 3.5]),
    ],
)
def test_amounts_to_the_digit(texts, numbers):
    table = intake(pd.DataFrame({"x": texts}))
    np.testing.assert_allclose(table.data["x"], numbers)
    np.testing.assert_allclose(table.conform({"x": texts[1]}, ["x"])["x"], numbers[1])


def test_currencies_under_their_codes_are_not_mixed():
    table = intake(pd.DataFrame({"x": [f"{'USD' if n % 4 else 'EUR'} {n}" for n in range(60)]}))
    assert table.columns["x"].n_missing == 15
    assert [note.kind for note in table.notes if note.warning] == ["units"]


def test_numbered_things_can_be_read_as_numbers_again():
    w = mlw.explore(pd.DataFrame({"seller": LEVEL + 1, "y": EFFECT + AMOUNT / 400}), "y")
    w.set_params(**next(note.fix for note in w.notes if note.kind == "codes").changes)
    assert w.scores["cv"]["r2"] < 0.3
