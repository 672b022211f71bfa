import numpy as np
import pandas as pd
import pytest

from file_checks import notes, reread, script
from intake_checks import assert_same
from mlwidgets.data.files.reader import load

rng = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "region": np.repeat(["R1", "R2", "R3", "R4"], 5),
        "ads": rng.normal(50, 10, 20).round(1),
        "sales": rng.integers(900, 5000, 20),
    }
)


def total(part, label, how="sum"):
    return part[["ads", "sales"]].agg([how]).assign(region=label)[list(TABLE)]


def subtotalled(label="{} Total", how="sum", order=1):
    groups = TABLE.groupby("region")
    return [
        x for name, part in groups for x in [part, total(part, label.format(name), how)][::order]
    ]


@pytest.mark.parametrize(
    "label", ["{} Total", "Subtotal", "Sous-total {}", "{} Ergebnis", "ИТОГО {}", "{}小计"]
)
@pytest.mark.parametrize("order", [1, -1])
def test_subtotals_below_or_above_their_rows(label, order, save):
    path = save(pd.concat(subtotalled(label, order=order)).to_csv(index=False))
    assert_same(reread(path), TABLE)
    assert "of totals were skipped" in notes(path)


def test_averages(save):
    assert_same(reread(save(pd.concat(subtotalled("{} Avg", "mean")).to_csv(index=False))), TABLE)


def test_nested_totals_in_a_workbook(tmp_path):
    parts = subtotalled()
    parts.insert(4, total(TABLE[:10], "West Total"))
    parts += [total(TABLE[10:], "East Total"), total(TABLE, "Grand Total")]
    pd.concat(parts).to_excel(tmp_path / "t.xlsx", index=False)
    assert_same(reread(tmp_path / "t.xlsx"), TABLE)
    assert '.str.contains("Total", na=False)]' in script(load(tmp_path / "t.xlsx"))


def test_totals_written_with_separators(save):
    table = pd.concat(subtotalled())
    table["sales"] = table["sales"].map("${:,}".format)
    assert_same(reread(save(table.to_csv(index=False))), TABLE)


def test_a_name_like_a_total_among_real_totals(save):
    parts = subtotalled()
    parts[2] = parts[2].assign(region=["R2", "Total Wine", "R2", "R2", "R2"])
    frame = reread(save(pd.concat(parts).to_csv(index=False)))
    assert frame["sales"].tolist() == TABLE["sales"].tolist()


@pytest.mark.parametrize("name", ["Total", "Total Recall", "Sum 41", "Mean Girls", "Average"])
@pytest.mark.parametrize("seed", range(5))
def test_names_that_do_not_add_up_are_rows(name, seed, save):
    rng = np.random.default_rng(seed)
    names = rng.choice([name, "Shell", "BP"], 60)
    table = pd.DataFrame({"firm": names, "stars": rng.integers(1, 4, 60), "year": 2020})
    assert len(reread(save(table.to_csv(index=False)))) == 60


def test_one_row_that_happens_to_match_is_a_row(save):
    text = "film,year,stars\nUp,2000,3\nHer,2008,5\nMean Girls,2004,4\nJaws,1975,5\n"
    assert len(reread(save(text))) == 4


@pytest.mark.parametrize(("last", "rows"), [("Totale,9", 3), ("Итого,9", 3), ("Media,7", 4)])
def test_a_last_row_is_a_total_if_it_adds_up(last, rows, save):
    assert len(reread(save(f"sector,n\nEnergy,2\nFood,3\nSteel,4\n{last}\n"))) == rows
