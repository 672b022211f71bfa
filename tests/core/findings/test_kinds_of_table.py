"""The one-liner on tables that hide a trap, and on innocent ones that look like them."""

import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from dependent_rows import assert_apart, assert_later, visits, walk
from explorers import act, assert_script_agrees, picture
from mlwidgets.analysis.geometry.timeline import timeline
from mlwidgets.core.findings.findings import Findings
from mlwidgets.data.parsing.cleaning import to_years
from mlwidgets.data.table import intake


@pytest.fixture
def r():
    return np.random.default_rng(7)


def cases(**makers):
    return pytest.mark.parametrize("make", makers.values(), ids=makers)


def plain(r, rows=300, **more):
    """``y`` follows from ``u`` and ``v``, with noise."""
    table = pd.DataFrame(r.normal(size=(rows, 2)).round(3), columns=["u", "v"])
    return table.assign(y=table.u - table.v + r.normal(0, 0.7, rows)).assign(**more)


def drifting(r, when, **columns):
    """``y`` wanders along ``when``, separately for each ``series``."""
    table = pd.DataFrame(columns).assign(x=r.normal(size=len(when)), y=r.normal(size=len(when)))
    table["y"] = table.groupby(columns.get("series", 0 * table.x)).y.cumsum() + table.x
    return table, np.asarray(when)


def in_parts(r, freq, rows, **parts):
    t = pd.date_range("2011-03-01", periods=rows, freq=freq)
    return drifting(r, t, **{name: getattr(t, unit) for name, unit in parts.items()})


def shuffled(table, when):
    table = table.sample(frac=1, random_state=0)
    return table, when[table.index]


DAYS = pd.date_range("2021-02-01", periods=300)
MONTHS = pd.date_range("2010", periods=120, freq="MS")
TICKS, SLOTS = (pd.date_range("2021", periods=400, freq=freq) for freq in ("15min", "h"))
FRENCH = "janvier février mars avril mai juin juillet août septembre octobre novembre décembre"
YEARS, SERIES = np.tile(np.arange(1990, 2020), 6), np.repeat(list("abcdef"), 30)


@cases(
    initials=lambda r: shuffled(*in_parts(r, "D", 500, Y="year", M="month", D="day")),
    few_initials=lambda r: in_parts(r, "h", 300, m="month", y_="year", d="day", h="hour"),
    quarters=lambda r: shuffled(*in_parts(r, "QS", 90, Y="year", Q="quarter")),
    polish=lambda r: shuffled(*in_parts(r, "D", 400, dzien="day", miesiac="month", rok="year")),
    russian=lambda r: shuffled(*in_parts(r, "MS", 100, год="year", месяц="month")),
    nameless=lambda r: in_parts(r, "D", 150, V1="month", V2="day"),
    hours=lambda r: in_parts(r, "h", 1200, c1="month", c2="day", c3="hour"),
    two_digits=lambda r: drifting(r, MONTHS, YY=MONTHS.year % 100, MM=MONTHS.month),
    month_number=lambda r: shuffled(*drifting(r, MONTHS, ym=100 * MONTHS.year + MONTHS.month)),
    month_name=lambda r: shuffled(*drifting(r, MONTHS, Periode=MONTHS.strftime("%b %Y"))),
    short_month=lambda r: drifting(r, MONTHS, Month=MONTHS.strftime("%b-%y")),
    slashed_month=lambda r: drifting(r, MONTHS, mes=MONTHS.strftime("%m/%Y")),
    quarter_first=lambda r: drifting(
        r, range(80), q=[f"Q{n % 4 + 1} {2000 + n // 4}" for n in range(80)]
    ),
    german=lambda r: shuffled(*drifting(r, DAYS, Datum=DAYS.strftime("%d.%m.%Y"))),
    chinese=lambda r: shuffled(*drifting(r, DAYS, 日期=DAYS.strftime("%Y年%m月%d日"))),
    zoned=lambda r: shuffled(*drifting(r, DAYS, seen=DAYS.tz_localize("Asia/Tokyo"))),
    objects=lambda r: drifting(r, DAYS, jour=DAYS.date),
    categorical=lambda r: drifting(r, DAYS, date=pd.Categorical(DAYS.strftime("%Y-%m-%d"))),
    seasons=lambda r: shuffled(*drifting(r, YEARS, series=SERIES, fiscal_year=YEARS)),
    nullable=lambda r: drifting(r, YEARS, series=SERIES, vuosi=pd.array(YEARS, "Int16")),
    spreadsheet=lambda r: shuffled(*drifting(r, DAYS, Date=44228 + np.arange(300))),
    clock=lambda r: shuffled(*drifting(r, TICKS, Date=TICKS.date, Time=TICKS.strftime("%H:%M"))),
    slots=lambda r: drifting(r, SLOTS, Datum=SLOTS.date, Uhrzeit=[f"{h}:00" for h in SLOTS.hour]),
    french=lambda r: shuffled(*drifting(r, MONTHS, année=MONTHS.year, mois=FRENCH.split() * 10)),
    split_years=lambda r: drifting(
        r, YEARS, series=SERIES, saison=[f"{y}/{y % 100 + 1:02d}"[:7] for y in YEARS + 10]
    ),
    durations=lambda r: drifting(r, range(300), elapsed=pd.to_timedelta(np.arange(300), "s")),
    steps=lambda r: drifting(r, range(300), t=np.arange(300) / 10),
    elapsed=lambda r: drifting(r, range(300), time_s=np.arange(300) * 5),
)
def test_time_under_any_name(make, r):
    table, when = make(r)
    w = mlw.explore(table, "y")
    assert w.time is not None
    assert_later(w._fit.study, when)


@pytest.mark.parametrize(
    ("freq", "parts"),
    [("D", {"Y": "year", "M": "month", "D": "day"}), ("h", {"date": "date", "hour": "hour"})],
)
def test_parts_make_an_axis_of_dates(freq, parts, r):
    table, when = in_parts(r, freq, 110, **parts)
    w = mlw.explore(table, "y")
    assert w.time == list(parts)
    np.testing.assert_allclose(timeline(w._fit.study)[1], to_years(pd.Series(when)), rtol=1e-12)
    assert_script_agrees(w, table)
    act(w, "view", None, "time")
    assert picture(w).view == "time"


def curved(r, **columns):
    """``y`` bends along the first column, as a price does with age."""
    first = pd.Series(next(iter(columns.values()))).astype("int64").rank(pct=True)
    table = plain(r, len(first), **columns)
    return table.assign(y=table.y + 20 * (first - 0.5) ** 2)


def shops(r, name, count=20, each=30):
    """Each has a fixed size and position, and takings that differ from day to day."""
    at = r.permutation(np.repeat(np.arange(count), each))
    fixed = pd.DataFrame(r.normal(size=(count, 4))[at], columns=["size", "lat", "lon", "rent"])
    table = fixed.assign(promo=r.integers(0, 2, len(at)), **{name: at + 1})
    return table.assign(y=r.normal(0, 3, count)[at] + table.promo + r.normal(size=len(at)))


@cases(
    floors=lambda r: curved(r, built=r.integers(1950, 2020, 400), floor=r.integers(1, 13, 400)),
    grades=lambda r: curved(r, grade=r.integers(1, 13, 400), absent=r.integers(1, 31, 400)),
    physics=lambda r: curved(r, m=r.integers(1, 50, 400), d=r.integers(1, 90, 400)),
    model_year=lambda r: curved(r, year=r.integers(1995, 2020, 400), gears=r.integers(4, 7, 400)),
    cook_time=lambda r: curved(r, time_min=r.integers(5, 90, 400)),
    temperature=lambda r: curved(r, T=r.uniform(250, 400, 400)),
    birthdays=lambda r: plain(
        r, born=pd.Timestamp("1960") + pd.to_timedelta(r.integers(0, 9999, 300), "D")
    ),
    idle_parts=lambda r: plain(r, Y=DAYS.year, M=DAYS.month, D=DAYS.day),
    idle_index=lambda r: plain(r).set_axis(DAYS),
    sorted_by_target=lambda r: plain(r).sort_values("y"),
    site=lambda r: shops(r, "site_id"),
    station=lambda r: shops(r, "StationID", 40, 8),
    kiosk=lambda r: shops(r, "kiosk_id"),
    filiale=lambda r: shops(r, "Filiale_Nr", 40, 8),
    tienda=lambda r: shops(r, "id_tienda", 40, 8),
    loyal_customers=lambda r: plain(r, customer_id=r.integers(0, 60, 300)),
    ages=lambda r: plain(r, age=r.integers(18, 70, 300)),
    likert=lambda r: pd.DataFrame(r.integers(1, 6, (600, 4)), columns=list("abcy")),
)
def test_look_alikes_stay_shuffled(make, r):
    w = mlw.explore(make(r), "y")
    assert (w.groups, w.time, w._fit.study.split.strategy.copies) == (None, None, False)
    assert not w._fit.study.leaks_left_out


@pytest.mark.parametrize("name", ["site_id", "Filiale", "id_tienda", "CodePostal", "plant_no"])
def test_a_place_keeps_its_effect(name, r):
    w = mlw.explore(shops(r, name).drop(columns=["size", "lat", "lon"]), "y")
    assert w.scores["cv"]["r2"] > 0.75


def renamed(name, label=None, **options):
    table = visits(name=name, **options).rename(columns={"ill": "y"})
    return (table if label is None else table.assign(**{name: table[name].map(label)})), name


def graded(r, name, **options):
    """Each subject's ``y`` varies about a level of its own."""
    table, _ = renamed(name, **options)
    return table.assign(y=r.normal(0, 3, 500)[table[name]] + r.normal(size=len(table))), name


@cases(
    spanish=lambda r: renamed("paciente", patients=12, each=8),
    chinese=lambda r: renamed("患者编号", patients=12, each=8),
    hashed=lambda r: renamed("key", lambda n: f"{n * 2654435761 % 2**32:08x}"),
    people=lambda r: renamed("Name", lambda n: f"{'ABCDEFGH'[n % 8]}nna {'KLMNPRST'[n // 8]}erg"),
    floats=lambda r: renamed("Pat.Nr.", lambda n: np.nan if n == 3 else n + 100.0),
    like_years=lambda r: renamed("subject", lambda n: 2001 + n),
    german=lambda r: renamed("Patientennummer", patients=12, each=8),
    pairs=lambda r: renamed("rec", patients=100, each=2),
    padded=lambda r: renamed("dossier", "{:05d}".format),
    sites_with_one_label=lambda r: renamed("site_id"),
    engines=lambda r: graded(r, "engine_id", patients=20, each=40),
    cows=lambda r: graded(r, "cow", patients=40, each=5),
    categorical=lambda r: (
        visits().rename(columns={"ill": "y"}).astype({"patient_id": "category"}),
        "patient_id",
    ),
)
def test_subjects_under_any_name(make, r):
    table, name = make(r)
    w = mlw.explore(table, "y")
    assert w.groups == name
    assert name not in w.features
    assert_apart(w._fit.study, table[name].astype(object).fillna(pd.Series(-1 - table.index)))


def ledger(r, formula, rows=200):
    def amounts(low, high):
        return r.uniform(low, high, rows).round(2)

    table = pd.DataFrame({"a": amounts(10, 90), "b": amounts(10, 90), "s": amounts(2, 9)})
    table["cost"] = (table.a * r.uniform(0.4, 0.95, rows)).round(2)
    table["n"], table["off"] = r.integers(1, 9, rows), r.choice([0, 0.1, 0.25], rows)
    table["vat"], table["shop"] = r.choice([0, 7, 19], rows), r.choice(list("pq"), rows)
    noise = pd.Series(r.normal(size=rows))
    return table.assign(y=table.eval(formula, local_dict={"noise": noise}).round(2))


@pytest.mark.parametrize("rows", [50, 2000])
@pytest.mark.parametrize(
    ("formula", "parts"),
    [
        ("(a - cost) / a", "a cost"),
        ("100 * (a - cost) / cost", "a cost"),
        ("a * n * (1 - off)", "a n off"),
        ("a * n * (1 - off) * (1 + vat / 100)", "a n off vat"),
        ("a * n + s", "a s n"),
        ("(a - cost) * n", "a cost n"),
        ("100 * a / (a + b)", "a b"),
        ("(a + b + s) / 3", "a b s"),
        ("0.4 * a + 0.6 * b", "a b"),
        ("3 * a + b", ""),
        ("a * b + 2 * s", ""),
        ("3 * a * b + s", ""),
        ("a * b / 100 + s", "a b s"),
        ("a * n * (1 - off) + 3 * @noise", ""),
        ("(a - cost) / a + 0.03 * @noise", ""),
    ],
)
def test_longer_formulas(formula, parts, rows, r):
    assert Findings(intake(ledger(r, formula, rows), "y")).leaks.certain == tuple(parts.split())


def test_a_sum_with_slips_or_with_gaps_for_zeros(r):
    table = plain(r, a=r.poisson(30, 300), b=r.poisson(9, 300))
    slipped = table.assign(y=(table.a + table.b).mask(table.index.isin([5, 77]), 400))
    table["b"] = table.b.mask(table.u > 0.3)
    for each in slipped, table.assign(y=table[["a", "b"]].sum(axis=1)):
        assert Findings(intake(each, "y")).leaks.certain == ("a", "b")


def marks(r, rows, **more):
    return plain(r, rows, mark=r.normal(55, 15, rows).round()).assign(**more)


@cases(
    small_cut=lambda r: marks(r, 45, y=lambda t: t.mark >= 50),
    small_grades=lambda r: marks(
        r, 80, y=lambda t: pd.cut(t.mark, [-99, 45, 65, 999], labels=list("CBA"))
    ),
    small_bands=lambda r: plain(r, 70, mark=lambda t: np.where(t.y > 0, "hoch", "tief")),
    with_gaps=lambda r: marks(
        r, 300, y=lambda t: t.mark > 60, mark=lambda t: t.mark.mask(t.u > 1.3)
    ),
    middle=lambda r: marks(r, 300, y=lambda t: np.where(t.mark.between(45, 65), "ok", "alarm")),
    rare=lambda r: marks(r, 600, y=lambda t: t.mark > 80),
    as_money=lambda r: plain(
        r, y=lambda t: (900 + 99 * t.y).round(), mark=lambda t: t.y.map("${:,.2f}".format)
    ),
    reason=lambda r: plain(
        r,
        y=lambda t: t.y > 1,
        mark=lambda t: pd.Series(r.choice(["moved", "price"], 300)).where(t.y),
    ),
    date_of_leaving=lambda r: plain(
        r, y=lambda t: t.y > 1, mark=lambda t: pd.Series(r.permutation(DAYS)).where(t.y)
    ),
    refund=lambda r: plain(
        r, y=lambda t: t.y > 0.5, mark=lambda t: t.y * r.uniform(5, 99, 300).round(2)
    ),
    rank=lambda r: plain(r, mark=lambda t: t.y.rank(ascending=False)),
    counter=lambda r: plain(r).sort_values("y").assign(mark=np.arange(1001, 1301)),
)
def test_a_column_that_gives_the_target_away(make, r):
    assert mlw.explore(make(r), "y").features == ["u", "v"]


def test_small_tables_of_chance_or_of_natural_classes_have_no_leak():
    found = 0
    for seed in range(150):
        r = np.random.default_rng(seed)
        kind = r.integers(0, 2, rows := r.integers(40, 130))
        table = plain(r, rows, y=kind, level=r.choice(list("abcd"), rows), n=r.poisson(2, rows))
        assert not Findings(intake(table, "y")).leaks.certain
        assert not Findings(intake(table, "u")).leaks.certain
        found += bool(Findings(intake(table.assign(u=table.u + 5 * kind), "y")).leaks.certain)
    assert found <= 1


def test_series_that_grow_together_are_no_leak(r):
    grown = pd.DataFrame(r.uniform(0.1, 1, (120, 3)).cumsum(0), columns=["jobs", "prices", "y"])
    w = mlw.explore(grown.assign(year=MONTHS.year, month=MONTHS.month, rain=r.random(120)), "y")
    assert "leak" not in [note.kind for note in w.notes]
    copied = grown.assign(date=MONTHS, euros=(0.9 * grown.y).round(2))
    assert Findings(intake(copied, "y")).leaks.certain == ("euros",)


def test_last_year_is_no_leak_where_the_year_before_is_nearly_as_good(r):
    years = r.uniform(1, 7, (200, 1)) + r.normal(0, 0.06, (200, 50)).cumsum(axis=1)
    found = Findings(intake(pd.DataFrame(years).add_prefix("in "), "in 49")).leaks
    assert not found.certain + found.suspected


@cases(
    named=lambda t: t.set_index("day"),
    unnamed=lambda t: t.set_index("day").rename_axis(None),
    periods=lambda t: t.set_index("day").to_period("D"),
    text=lambda t: t.assign(day=t.day.dt.strftime("%Y-%m-%d")).set_index("day"),
    level=lambda t: t.assign(shop="a").set_index(["shop", "day"]),
)
def test_dates_in_the_index_serve_as_a_column_does(make, r):
    table = plain(r, day=DAYS, y=lambda t: t.y + 6 * (t.day.dt.day_of_week > 4))
    column, indexed = mlw.explore(table, "y"), make(table)
    w = mlw.explore(indexed, "y")
    pd.testing.assert_frame_equal(w.scores, column.scores)
    assert w.scores["cv"]["r2"] > 0.9
    expected = column.predict(table[:9]).to_numpy()
    np.testing.assert_allclose(w.predict(indexed[:9]), expected)
    np.testing.assert_allclose(w.predict(indexed.iloc[0]), expected[:1])
    assert w.to_frame().reset_index().columns.is_unique
    assert_script_agrees(w, indexed)
    exec(w.to_code("df"), script := {"df": indexed})
    for rows in indexed[:9], indexed[:9].reset_index():
        np.testing.assert_allclose(script["predict"](rows), expected)
        np.testing.assert_allclose(w.predict(rows), expected)
    assert len(mlw.explore(indexed).features) == 3


def test_an_index_whose_dates_tell_nothing_is_not_asked_of_new_rows(r):
    for _ in range(20):
        table = intake(plain(r, day=DAYS).set_index("day"), "y")
        assert table.columns["day"].left_out
    w = mlw.explore(table.original, "y")
    assert len(w.predict(table.original.reset_index(drop=True)[:3])) == 3
    assert w.set_params(features=[*w.features, "day"]).features[-1] == "day"


def test_a_dated_index_beside_a_second_table_or_a_target_apart():
    table = walk().set_index("date")
    w = mlw.explore(table[:200], "price", test=table[200:].rename_axis(None))
    assert (w.features, w.time) == (["a", "b", "date"], "date")
    with pytest.raises(ValueError, match="dates in its index"):
        mlw.explore(table[:200], "price", test=table[200:].reset_index())
    apart = mlw.explore(table[["a", "b"]], table["price"].to_numpy())
    assert_script_agrees(apart, table[["a", "b"]])
    assert mlw.explore(table[["price"]], "price").features == ["date"]


@pytest.mark.parametrize("labels", [("churned", "stayed"), ("left", "active"), (0, 1)])
def test_a_rare_class_is_found_whichever_sorts_first(labels, r):
    table = plain(r, 1500, y=lambda t: np.where(t.y > 2.4, *labels))
    w = mlw.explore(table, "y")
    assert w.metric == "balanced_accuracy"
    assert w.scores.loc["balanced_accuracy", ["cv", "test"]].min() > 0.82
    assert (w.threshold < 0.5) == (w.positive == labels[0])
