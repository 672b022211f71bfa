import numpy as np
import pandas as pd
import pytest

import mlwidgets as mlw
from explorers import act, drawn


def features(rng, rows=1500):
    table = pd.DataFrame(rng.uniform(0, 100, (rows, 4)), columns=["a", "floor area", "class", "d"])
    return table.assign(town=rng.choice(["Ash", "Birch", "O'Hare", "Dale"], rows))


def spots_of(table, **options):
    w = mlw.explore(table, "y", **{"model": "least_squares"} | options)
    spots = w.weak_spots()
    assert list(spots) == ["segment", "query", "rows", "error", "rest"]
    assert spots["error"].is_monotonic_decreasing
    for spot in spots.itertuples():
        assert len(w.data.query(spot.query)) == spot.rows
    return w, spots


@pytest.mark.parametrize(
    "where", ["`floor area` > 80", "`class` < 50 and town == 'Dale'", 'town == "O\'Hare"']
)
def test_a_planted_segment_is_found_with_its_error(where):
    rng = np.random.default_rng(1)
    table = features(rng)
    noisy = table.eval(where)
    table["y"] = table["a"] + rng.normal(0, np.where(noisy, 5, 1))
    w, spots = spots_of(table)
    found = w.data.eval(spots["query"][0])
    assert (found & noisy).sum() / (found | noisy).sum() > 0.8
    assert spots["error"][0] == pytest.approx(5, rel=0.15)
    assert spots["rest"][0] == pytest.approx(1, rel=0.35)


@pytest.mark.parametrize("seed", range(4))
def test_even_noise_gives_none(seed):
    rng = np.random.default_rng(seed)
    table = features(rng)
    for noise in rng.normal(size=len(table)), rng.standard_t(2, len(table)):
        assert spots_of(table.assign(y=table["a"] + noise))[1].empty
    assert spots_of(table.assign(y=rng.choice(["p", "q"], len(table))), model="logistic")[1].empty


def test_a_few_rows_that_dominate_are_named_by_what_they_share():
    rng = np.random.default_rng(2)
    table = features(rng, 3000)
    table["y"] = table["a"] + rng.normal(size=len(table))
    table.loc[:5, ["d", "y"]] += np.array([[130, 40 * sign] for sign in (1, -1) * 3])
    spots = spots_of(table)[1]
    assert spots["segment"][0].startswith("d over")
    assert "of the squared error" in spots["segment"][0]
    assert spots["rows"][0] < 12


def test_classes_are_searched_one_by_one_and_a_click_selects_the_rows():
    rng = np.random.default_rng(3)
    table = features(rng).rename(columns={"d": 7})
    hidden = (table["town"] == "Ash") & (rng.random(len(table)) < 0.3)
    table["y"] = np.where((table["a"] > 70) | hidden, "left", "stayed")
    w, spots = spots_of(table, model="logistic", features=["a", "town", 7])
    assert spots["segment"][0].startswith("y = left, where")
    assert spots["error"][0] > 0.8 > 0.3 > spots["rest"][0]
    drawn(w)
    assert spots["segment"][0] in w._screen.side.html
    act(w, "spot", spots["query"][0])
    assert w.selection.index.equals(w.data.query(spots["query"][0]).index)


def test_clusters_have_none():
    with pytest.raises(ValueError, match="need a target"):
        mlw.KMeansExplorer(mlw.datasets.customers(), n_clusters=3).weak_spots()


def test_ames_huge_houses_and_telco_long_contracts(reference):
    ames = mlw.explore(reference / "ames_housing.csv", "SalePrice", model="ridge").weak_spots()
    assert ames["rows"][0] < 20
    assert "of the squared error" in ames["segment"][0]
    telco = mlw.explore(reference / "Telco-Customer-Churn.csv", "Churn", model="logistic", C=1)
    worst = telco.weak_spots()["segment"][:3]
    assert (worst.str.contains("Churn = Yes") & worst.str.contains("Contract")).any()
