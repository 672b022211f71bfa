"""What is found in the layouts of common studies, and in the tables that look like them."""

import numpy as np
import pandas as pd
import pytest

from dependent_rows import visits, walk
from mlwidgets.core.findings.findings import Findings
from mlwidgets.core.options import Options
from mlwidgets.core.splitting.strategy import split_strategy
from mlwidgets.core.target import guess_task
from mlwidgets.data.table import intake

SEEDS = range(3)


def cases(**makers):
    return pytest.mark.parametrize("make", makers.values(), ids=makers)


def decided(table, target="y"):
    table = intake(table, target)
    strategy = split_strategy(Findings(table), guess_task(table), Options())
    return strategy.groups, strategy.time, strategy.copy_rule


def study(r, n, occasions, label=lambda who: who + 1, when="age", spread=1.0):
    """Each unit is measured on every occasion, and differs from the others only in ``y``."""
    who, at = np.repeat(np.arange(n), len(occasions)), np.tile(occasions, n)
    y = 3 * at / np.max(at) + r.normal(0, spread, n)[who] + r.normal(0, 0.4, len(who))
    return pd.DataFrame({"unit": list(map(label, who)), when: at, "arm": who % 2, "y": y})


def sparse(r, n):
    return np.sort(r.choice(9000, n, replace=False)).__getitem__


def families(r):
    """Families are numbered from the tallest father down."""
    father, mother = -np.sort(r.normal(-175, 7, 150)).round(), r.normal(163, 6, 150).round()
    who = np.repeat(np.arange(150), r.integers(1, 9, 150))
    y = (father + mother)[who] / 2 + r.normal(0, 3, 150)[who] + r.normal(0, 4, len(who))
    return pd.DataFrame({"unit": who + 1, "father": father[who], "mother": mother[who], "y": y})


def pupils(r, label):
    who = np.repeat(np.arange(60), r.integers(8, 40, 60))
    x = r.normal(size=len(who))
    y = x + r.normal(0, 0.6, 60)[who] + r.normal(size=len(who))
    return pd.DataFrame({"unit": list(map(label, who)), "x": x, "y": y})


def yearly(r, n, years):
    return study(r, n, np.arange(years), when="year").assign(
        year=lambda t: t.year + 1980,
        x=r.normal(size=n * years),
        y=lambda t: t.y + r.normal(0, 0.3, (n, years)).cumsum(axis=1).ravel(),
    )


@pytest.mark.parametrize("seed", SEEDS)
@cases(
    trees=lambda r: study(r, 14, [3, 5, 10, 15, 20, 25], lambda who: 301 + 2 * who),
    chicks=lambda r: study(r, 50, range(0, 22, 2), when="Time").sample(frac=0.9, random_state=0),
    rats=lambda r: study(r, 16, range(1, 70, 7), when="Time"),
    assays=lambda r: study(r, 11, np.repeat(2.0 ** np.arange(8), 2), when="conc"),
    children=lambda r: study(r, 27, [8, 10, 12, 14], "M{:02d}".format),
    plots=lambda r: study(r, 48, range(14, 80, 7), "88F{}".format, spread=0),
    eyes=lambda r: study(r, 200, [0, 1], sparse(r, 200), when="side"),
    waves=lambda r: study(r, 80, range(4)).sort_values("age", kind="stable"),
    answers=lambda r: study(r, 120, range(12), when="item").assign(y=lambda t: t.y > 1.5),
    workers=lambda r: yearly(r, 300, 8).assign(unit=lambda t: sparse(r, 301)(t.unit)),
    families=families,
    schools=lambda r: pupils(r, sparse(r, 60)),
)
def test_subjects_are_found_by_their_layout(make, seed):
    assert decided(make(np.random.default_rng(seed))) == ("unit", None, None)


@pytest.mark.parametrize("name", ["id", "post_id", "nr", "patient_id"])
def test_a_name_changes_nothing_where_the_values_are_plain(name):
    table = study(np.random.default_rng(0), 90, range(4)).rename(columns={"unit": name})
    assert decided(table)[0] == name
    assert decided(visits(name=name).sample(frac=1, random_state=0), "ill")[0] == name


def test_an_id_that_was_handed_out_in_order_of_the_target():
    table = study(np.random.default_rng(0), 200, range(4))
    table["id"] = table.groupby(table.pop("unit")).y.transform("mean").rank(method="dense")
    assert decided(table.sort_values("id"))[0] == "id"


def survey(r, rows=600):
    table = pd.DataFrame({"age": r.integers(18, 66, rows), "x": r.normal(size=rows)})
    return table.assign(y=table.x + np.log(table.age) * 3 + r.normal(size=rows))


def teams(r):
    """The rows come team by team, with amounts that describe the team."""
    team = np.repeat(np.arange(25), r.integers(10, 20, 25))
    return survey(r, len(team)).assign(income=r.integers(15000, 30000, 25)[team])


def grid(r, *levels):
    table = pd.MultiIndex.from_product(levels, names=["a", "b", "c"]).to_frame(index=False)
    return table.assign(y=np.sqrt(table.a) + table.b + r.normal(0, 0.3, len(table)))


@pytest.mark.parametrize("seed", SEEDS)
@cases(
    sorted_by_age=lambda r: survey(r).sort_values("age"),
    age_twice=lambda r: survey(r).assign(born=lambda t: 1990 - t.age).sort_values("age"),
    squares=lambda r: survey(r).assign(square=lambda t: t.age**2).sort_values("age"),
    teams=teams,
    doses=lambda r: grid(r, range(1, 13), range(3), range(3)),
    fine_doses=lambda r: grid(r, range(1, 41), range(2), range(2)),
    idle_factor=lambda r: grid(r, range(1, 13), range(3), range(3)).assign(
        y=lambda t: t.b + r.normal(size=108)
    ),
    makes=lambda r: survey(r).assign(make=r.choice(list("abcdefghijklmnop"), 600)),
)
def test_measures_and_categories_are_no_subjects(make, seed):
    assert decided(make(np.random.default_rng(seed))) == (None, None, None)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize(("n", "years"), [(10, 20), (48, 17), (46, 30)])
def test_a_long_panel_is_split_by_its_calendar(n, years, seed):
    assert decided(yearly(np.random.default_rng(seed), n, years))[:2] == (None, ("year",))


def test_series_that_two_columns_name_and_kinds_that_are_named_like_subjects():
    r, months = np.random.default_rng(0), pd.date_range("2000", periods=120, freq="MS")
    levels = [["calves", "cows", "lambs", "pigs", "sheep"], list("nesw"), months]
    table = pd.MultiIndex.from_product(levels, names=["animal", "state", "month"]).to_frame(False)
    table["y"] = (r.lognormal(3, 1.5, (20, 1)) + r.normal(size=(20, 120)).cumsum(axis=1)).ravel()
    assert decided(table) == (None, ("month",), None)
    assert decided(table.drop(columns="month"))[0] is None


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("lags", [[1], [1, 2, 7], [7]])
def test_time_stays_found_beside_lags(lags, seed):
    table = walk(seed)
    lagged = table.assign(**{f"lag {n}": table.price.shift(n) for n in lags})
    assert decided(lagged.dropna(), "price")[1] == ("date",)
    smoothed = lagged.assign(mean=table.price.shift().rolling(7).mean())
    assert decided(smoothed, "price")[1] == ("date",)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("drift", [0, 0.4])
@pytest.mark.parametrize("timed", [False, True])
def test_time_among_many_rows_a_day(timed, drift, seed):
    r = np.random.default_rng(seed)
    day = r.integers(0, 400, 6000)
    table = survey(r, 6000).assign(date=pd.Timestamp("2020") + pd.to_timedelta(day, "D"))
    table["date"] += pd.to_timedelta(timed * r.integers(0, 86400, 6000), "s")
    level = r.normal(size=400).cumsum()
    table["y"] += drift * level[day] / level.std()
    assert decided(table)[1] == (("date",) if drift else None)


def measured(r, rows=300):
    return pd.DataFrame(r.normal(size=(rows, 5)), columns=list("abcdy"))


@pytest.mark.parametrize("rows", [150, 3000])
@pytest.mark.parametrize("jitter", [0.001, 0.01])
def test_jittered_copies_share_a_number(jitter, rows):
    r = np.random.default_rng(0)
    source = np.tile(np.arange(rows), 3)
    table = measured(r, rows).iloc[source] + r.normal(0, jitter, (len(source), 5))
    table = intake(table.reset_index(drop=True), "y")
    numbers = split_strategy(Findings(table), guess_task(table), Options()).group_numbers(table)
    assert pd.Series(numbers).groupby(source).nunique().mean() < 1.03
    assert len(set(numbers)) > 0.8 * rows


def test_copies_that_differ_by_a_timestamp():
    r = np.random.default_rng(0)
    table = pd.concat([measured(r).round(1)[["a", "b", "y"]].assign(n=r.random(300))] * 2)
    table["sent"] = pd.Timestamp("2024") + pd.to_timedelta(r.integers(0, 10**7, 600), "s")
    assert "sent" not in decided(table)[2].columns


@pytest.mark.parametrize("seed", SEEDS)
def test_tight_clusters_and_smooth_curves_are_no_copies(seed):
    r = np.random.default_rng(seed)
    blobs = measured(r, 600) / 20 + r.normal(0, 3, (6, 5))[r.integers(0, 6, 600)]
    x = r.uniform(0, 3, 400)
    curve = pd.DataFrame({"a": x, "b": x**2, "c": np.sin(x), "y": x + r.normal(0, 0.3, 400)})
    kind = np.arange(300) % 25
    classes = measured(r) / 50 + r.normal(0, 3, (25, 5))[kind]
    for table in blobs, curve, classes.assign(y=[f"k{k}" for k in kind]):
        assert decided(table)[2] is None


def test_rows_that_share_most_values_were_not_interpolated():
    r = np.random.default_rng(0)
    y = np.arange(900) < 800
    table = measured(r, 12).iloc[r.integers(0, 12, 900)].assign(a=r.normal(size=900), y=y)
    assert not Findings(intake(table, "y")).interpolated


def test_sparse_serial_numbers_are_left_out_and_amounts_are_not():
    r = np.random.default_rng(0)
    serial = np.sort(r.choice(25_000, 600, replace=False))
    assert intake(survey(r).assign(n=serial), "y").columns["n"].left_out
    amount = survey(r).assign(n=serial, y=lambda t: t.y + serial / 5000)
    assert not intake(amount, "y").columns["n"].left_out
