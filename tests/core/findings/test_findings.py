import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from dependent_rows import assert_apart, assert_later, panel, visits, walk
from explorers import act, assert_script_agrees, picture
from mlwidgets.core.findings.findings import Findings
from mlwidgets.core.splitting.keys import stems
from mlwidgets.data.table import intake

SEEDS = range(4)


def decided(table, target):
    w = mlw.explore(table, target)
    return w.groups, w.time, w._fit.study.split.strategy.copies


def leaks(table, target="y"):
    return Findings(intake(table, target)).leaks.certain


@pytest.mark.parametrize("name", ["patient_id", "Subject", "deviceID", "ward"])
@pytest.mark.parametrize(("patients", "each"), [(40, 3), (35, 40), (3000, 4)])
def test_repeated_subjects_are_groups(name, patients, each):
    table = visits(patients, patients, each, name)
    assert decided(table, "ill") == (name, None, False)
    table[name] = table[name].map("K{:04d}".format)
    assert decided(table, "ill") == (name, None, False)


def test_groups_in_the_index_and_in_stems():
    assert decided(visits().set_index("patient_id"), "ill")[0] == "patient_id"
    table = visits()
    table["file"] = [f"s{who}_{row}.wav" for row, who in table.pop("patient_id").items()]
    assert decided(table, "ill")[0] == "file"
    assert stems(pd.Series(["S01_3", "a-2-7.png", "P12b"])).tolist() == ["S01", "a-2", "P12"]


@pytest.mark.parametrize(
    "label", ["{}_{}_left", "site1-{}-take{}.wav", "scans/{}/{}.png"], ids=["parts", "take", "path"]
)
@pytest.mark.parametrize("indexed", [False, True])
def test_a_stem_is_the_subjects_whole_name(label, indexed):
    table = visits()
    who = table.pop("patient_id")
    names = [label.format(f"P{patient}", row) for row, patient in who.items()]
    w = mlw.explore(table.set_axis(names) if indexed else table.assign(file=names), "ill")
    assert_apart(w._fit.study, who)
    assert_script_agrees(w, table.set_axis(names) if indexed else table.assign(file=names))


@pytest.mark.parametrize(
    "label", [lambda n: 100_003 + 7_919 * n, lambda n: f"{chr(97 + n % 26) * (1 + n // 26)}@x.org"]
)
def test_subjects_under_any_name(label):
    table = visits(name="who")
    assert decided(table.assign(who=table["who"].map(label)), "ill")[0] == "who"


def test_subjects_that_few_features_tell_or_that_seldom_return():
    table = visits()
    noise = np.random.default_rng(1).normal(size=(len(table), 25))
    drowned = table.drop(columns=list("cdef")).join(pd.DataFrame(noise).add_prefix("n"))
    assert decided(drowned, "ill")[0] == "patient_id"
    assert decided(visits(patients=400, each=2)[:500], "ill")[0] == "patient_id"


@pytest.mark.parametrize("seed", SEEDS)
def test_categories_are_not_groups(seed):
    assert decided(visits(seed, name="store_id"), "ill")[0] is None
    table = visits(seed)
    table["patient_id"] = np.random.default_rng(seed).permutation(table["patient_id"])
    assert decided(table, "ill")[0] is None
    speakers = visits(seed, 10, 30)
    assert decided(speakers.assign(ill=speakers["patient_id"].map("v{}".format)), "ill")[0] is None


@pytest.mark.parametrize("seed", SEEDS)
def test_time_is_found_wherever_it_is_kept(seed):
    table = walk(seed).sample(frac=1, random_state=seed)
    date, plain = table["date"].dt, table.drop(columns="date")
    assert decided(table, "price") == (None, "date", False)
    assert decided(table.set_index("date"), "price")[1] == "date"
    assert decided(plain.set_axis(pd.PeriodIndex(date.to_period("D").array)), "price")[1] == "index"
    assert decided(plain.assign(Year=1700 + plain.index), "price")[1] == "Year"
    parts = plain.assign(Day=date.day, Month=date.month_name(), Year=date.year)
    assert decided(parts, "price")[1] == ["Year", "Month", "Day"]
    assert decided(table.assign(price=table["price"] % 6 > 3), "price")[1] == "date"


@pytest.mark.parametrize(
    "written",
    [
        lambda n: 1_600_000_000 + n**2,
        lambda n: 1_600_000_000_000 + 977 * n,
        lambda n: f"{1940 + n // 4}Q{n % 4 + 1}",
        lambda n: f"{2015 + n // 50}-W{n % 50 + 1}",
    ],
    ids=["seconds", "milliseconds", "quarters", "weeks"],
)
def test_time_as_a_stamp_or_a_period(written):
    table = walk().drop(columns="date").sample(frac=1, random_state=0)
    table["ts"] = table.index.map(written)
    w = mlw.explore(table, "price")
    assert_later(w._fit.study, table.index)
    assert_script_agrees(w, table)
    act(w, "view", None, "time")
    assert picture(w).view == "time"


def test_time_in_an_index_of_text_or_of_two_levels():
    table = walk()
    dated = table.set_axis(table.pop("date").dt.strftime("%Y-%m-%d"))
    assert decided(dated, "price")[1] == "date"
    assert decided(panel(shops=6).set_index(["shop", "date"]), "price")[1] == "date"


@pytest.mark.parametrize(("shops", "rows"), [(3, 100), (40, 24), (30, 400)])
def test_time_in_a_panel(shops, rows):
    assert decided(panel(0, shops, rows).sample(frac=1, random_state=0), "price")[1] == "date"


def test_a_short_memory_in_a_long_series():
    noise = np.random.default_rng(0).normal(size=(2, 40_000))
    table = pd.DataFrame({"x": noise[0], "y": np.convolve(noise[1], np.ones(4), "same")})
    assert decided(table.assign(at=pd.date_range("2020", periods=40_000, freq="h")), "y")[1] == "at"


@pytest.mark.parametrize("seed", SEEDS)
def test_times_that_do_not_flatter(seed):
    random, table = np.random.default_rng(seed), walk(seed)
    noise = random.normal(size=len(table))
    assert decided(table.assign(price=table["a"] + noise), "price")[1] is None
    days = random.integers(0, 20_000, len(table))
    born = pd.Timestamp("1950") + pd.to_timedelta(days, "D")
    people = pd.DataFrame({"born": born, "x": noise[::-1], "y": days / 1000 + noise})
    assert decided(people, "y")[1] is None
    assert decided(mlw.datasets.iris().assign(date=table["date"][:150]), "species")[1] is None


@pytest.mark.parametrize("rows", [200, 20_000])
def test_copies_are_told_from_chance(rows):
    random = np.random.default_rng(0)
    fine = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcy"))
    assert not decided(fine, "y")[2]
    assert decided(pd.concat([fine, fine[: rows // 10]]), "y")[2]
    assert not decided((3 * fine).round(), "y")[2]


@pytest.mark.parametrize(
    ("made", "parts"),
    [
        (lambda t: t.a + t.b, "ab"),
        (lambda t: t.a - t.b + t.c, "abc"),
        (lambda t: (t.a * t.n).round(2), "an"),
        (lambda t: (100 * t.a / t.b).round(1), "ab"),
        (lambda t: t.a / t.c**2, "ac"),
        (lambda t: 2 * t.a + 3 * t.b, ""),
        (lambda t: t.a + t.b + np.sin(np.arange(len(t))), ""),
    ],
)
def test_exact_parts_of_the_target(made, parts):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.uniform(10, 90, (300, 4)).round(2), columns=list("abcd"))
    table["n"] = random.integers(0, 9, 300)
    table["y"] = made(table)
    table.loc[::30, "d"] = np.nan
    assert leaks(table) == tuple(parts)


def test_a_rounded_ratio_is_a_part():
    table = mlw.datasets.houses()
    table["rate"] = (table["price"] / table["area"]).round()
    assert set(leaks(table, "price")) == {"area", "rate"}


def test_cuts_are_told_from_natural_classes():
    cuts = natural = 0
    for seed in range(20):
        random = np.random.default_rng(seed)
        table = pd.DataFrame({"x": random.lognormal(size=400), "z": random.normal(size=400)})
        for shares in [0, 0.5, 1], [0, 0.95, 1], [0, 0.2, 0.4, 0.6, 0.8, 1]:
            cuts += leaks(table.assign(y=pd.qcut(table["x"], shares).astype(str))) == ("x",)
        kind = random.integers(0, 2, 400)
        for apart in 5, 7, 12:
            x = apart * kind + random.normal(size=400)
            natural += bool(leaks(table.assign(x=x, y=np.where(kind, "p", "q"))))
    assert cuts >= 56
    assert natural == 0
    assert not leaks(mlw.datasets.iris()[:100], "species")


def test_bands_of_the_target_are_a_leak_and_a_close_forecast_is_not():
    table = walk(rows=3000).drop(columns="date").rename(columns={"price": "y"})
    assert leaks(table.assign(band=pd.qcut(table["y"], 3, labels=list("lmh")))) == ("band",)
    assert leaks(table.assign(yesterday=table["y"].shift())) == ()


def test_a_leak_stays_when_it_is_named_or_all_there_is():
    table = walk().drop(columns="date").assign(y=lambda t: t.a + t.b)
    assert mlw.explore(table, "y").features == ["price"]
    assert mlw.explore(table, "y", features=["a", "b"]).features == ["a", "b"]
    assert mlw.explore(table.drop(columns="price"), "y").features == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "target", "split", "left_out"),
    [
        ("parkinsons.data", "status", ("name", None, False), []),
        ("hour.csv", "cnt", (None, "dteday", False), ["casual", "registered"]),
        ("Life_Expectancy_Data.csv", "Life expectancy ", ("Country", None, False), []),
        ("Vowel.csv", "Class", (None, None, False), []),
        ("Smarket.csv", "Direction", (None, None, False), ["Today"]),
        ("winequality-red.csv", "quality", (None, None, True), []),
        ("Car_details_v3.csv", "selling_price", (None, None, True), []),
        ("titanic.csv", "Survived", (None, None, False), []),
        ("penguins.csv", "species", (None, None, False), []),
        ("california_housing.csv", "median_house_value", (None, None, False), []),
        ("ames_housing.csv", "SalePrice", (None, None, False), []),
        ("kc_house_data.csv", "price", (None, None, False), []),
    ],
)
def test_real_files(reference, name, target, split, left_out):
    w = mlw.explore(reference / name, target)
    assert (w.groups, w.time, w._fit.study.split.strategy.copies) == split
    assert w._fit.study.leaks_left_out == left_out


@pytest.mark.parametrize(
    ("name", "target", "test", "shuffled", "grouped"),
    [
        ("parkinsons.data", "status", None, 0.90, 0.74),
        ("Vowel.csv", "Class", 0, 0.98, 0.52),  # with all 15 speakers in the folds
    ],
)
def test_both_scores_of_real_speakers(reference, name, target, test, shuffled, grouped):
    w = mlw.explore(reference / name, target, test=test)
    fix = next(note.fix for note in w.notes if note.kind == "groups")
    scores = sorted([w.scores["cv"]["accuracy"], fix.score])
    assert scores == pytest.approx([grouped, shuffled], abs=0.06)
