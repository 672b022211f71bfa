import html
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.cluster import DBSCAN
from sklearn.naive_bayes import GaussianNB

import mlwidgets as mlw


def report(w, tmp_path):
    w.to_html(tmp_path / "report.html")
    return html.unescape((tmp_path / "report.html").read_text(encoding="utf-8"))


def words(page):
    return re.sub("<[^>]*>", "", page.partition("<h1")[2].partition("<fieldset")[0])


@pytest.fixture
def staff():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"bonus": rng.uniform(1e3, 9e3, 80), "age": rng.uniform(20, 60, 80)})
    return table.assign(salary=30_000 + 5 * table["bonus"] + rng.normal(0, 900, 80)).round(2)


def test_it_leads_with_words_and_folds_the_code(staff, tmp_path):
    w = mlw.explore(staff, "salary", model="least_squares")
    page = report(w, tmp_path)
    text, scores = words(page), w.scores.loc["rmse"]
    assert "Predicting salary" in text
    assert f"{1 - scores['test'] / scores['baseline']:.0%} less error" in text
    assert "tested on 20 that it had never seen: a random quarter" in text
    assert "What drives itbonus" in text
    assert "No part of the table stands out" in text
    assert page.index("<summary>Code") < page.index("sklearn")


def test_a_costed_model_is_judged_in_money(tmp_path):
    rng = np.random.default_rng(1)
    table = pd.DataFrame({"use": rng.normal(size=400)})
    table["left"] = table["use"] + rng.normal(size=400) > 1.5
    costs = {"false_negative": 100, "false_positive": 5}
    w = mlw.explore(table, "left", model="logistic", C=1, costs=costs)
    assert w.scores.loc["accuracy", "test"] < w.scores.loc["accuracy", "baseline"]
    cost = w.scores.loc["cost"]
    assert f"saves {1000 * (cost['baseline'] - cost['test']):,.0f} for" in words(
        report(w, tmp_path)
    )


def test_it_holds_no_row_and_no_path(staff, tmp_path):
    folder = tmp_path / "private-folder"
    folder.mkdir()
    staff[:60].to_csv(folder / "staff.csv", index=False)
    staff[60:].to_csv(folder / "later.csv", index=False)
    model = {"model": "least_squares"}
    for w in (
        mlw.explore(staff[["bonus", "age"]].to_numpy(), staff["salary"].to_numpy(), **model),
        mlw.explore(folder / "staff.csv", "salary", test=str(folder / "later.csv"), **model),
        mlw.explore(
            pd.DataFrame({"x": [1, 2, 4, 7, 8, 9, 12, 13], "y": [71234.5, 3, 5, 7, 9, 1, 2, 4.5]}),
            "y",
            **model,
        ),
    ):
        page = report(w, tmp_path).replace(",", "")
        assert "private-folder" not in page
        assert "71234.5" not in page
        assert not [cell for cell in staff[["bonus", "salary"]].stack() if f"{cell:.2f}" in page]


def test_the_typical_row_has_a_gap_where_most_rows_do(staff, tmp_path):
    staff["car"] = ["estate", "estate", "coupe", *[None] * 7] * 8
    staff["desk"] = ["window", "window", "window", "door", None] * 16
    page = report(mlw.explore(staff, "salary", model="least_squares"), tmp_path)
    assert re.findall('mlw-given">(.*?)<', page)[2:4] == ["(missing)", "window"]


def test_it_quotes_no_stray_value_and_its_script_still_gives_the_model(staff, tmp_path):
    df = staff.astype({"age": object})
    df.loc[7, "age"], df.loc[9, "bonus"], df.loc[11, "salary"] = "on sick leave", 7654321, 198765
    w = mlw.explore(df, "salary", model="least_squares", test=0)
    cells = "sick leave", "7654321", "198765", "row 9", "row 11"
    assert all(cell in str(w.notes).replace(",", "") for cell in cells)
    page = report(w, tmp_path)
    assert not [cell for cell in cells if cell in page.replace(",", "")]
    assert "The score is decided by [withheld]: the cross-validated error" in words(page)
    exec(re.findall("<pre.*?>(.*?)</pre>", page, re.S)[1], names := {"df": df})
    np.testing.assert_allclose(names["predict"](df), w.to_frame()["predicted"])


def test_its_dots_do_not_follow_the_rows(staff, tmp_path):
    page = report(mlw.explore(staff, "salary", model="least_squares", features=["bonus"]), tmp_path)
    drawn = re.findall(r' d="((?:M[-\d.]+,[-\d.]+(?:h.01|L[-\d.]+,[-\d.]+)){20,})"', page)
    assert drawn
    for path in drawn:
        across = [float(x) for x in re.findall(r"M([-\d.]+)", path)]
        assert across == sorted(across)


def test_an_open_question_gives_both_scores_and_its_answer_is_recorded(tmp_path):
    rng = np.random.default_rng(0)
    event, end = rng.exponential(2000, 300), rng.uniform(1500, 3000, 300)
    df = pd.DataFrame({"age": rng.normal(size=300), "futime": np.minimum(event, end).round()})
    w = mlw.explore(df.assign(died=event < end), "died", model=GaussianNB())
    note = w.notes[0]
    page = report(w, tmp_path)
    assert "without futime</div>" in page
    assert f"Still open. {note.text}" in words(page)
    page = report(w.set_params(**note.question.confirm.changes), tmp_path)
    assert "without futime" not in page
    assert '"futime" is said to be known before the outcome' in page


def test_it_gives_the_share_of_noise(staff, tmp_path):
    w = mlw.explore(staff, model=DBSCAN(eps=0.35))
    assert f"{(w.labels == -1).mean():.0%} of the rows are noise" in words(report(w, tmp_path))
