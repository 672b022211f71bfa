"""A call list is checked by group, and again a month later."""

from zipfile import ZipFile

from playwright.sync_api import expect

CELL = """import numpy as np, pandas as pd, mlwidgets as mlw
r = np.random.default_rng(0)
df = pd.DataFrame({"charges": r.normal(65, 20, 1200).round(2), "months": r.integers(0, 72, 1200)})
df["contract"] = r.choice(["monthly", "one year", "two years"], 1200, p=[0.5, 0.3, 0.2])
df["senior"] = r.choice(["no", "yes"], 1200, p=[0.8, 0.2])
risk = df.charges / 20 - df.months / 25 + (df.contract == "monthly") + (df.senior == "yes")
df["left"] = np.where(risk + r.normal(size=1200) > 3.6, "yes", "no")
new = df[900:].assign(charges=df.charges * 1.3, contract=df.contract.replace("monthly", "one year"))
w = mlw.explore(df[:900], "left", model="logistic")
w"""


def test_scores_by_group_and_a_scored_file(lab, tmp_path):
    out = lab.run(CELL)
    lab.settle()
    out.get_by_label("Scores by").select_option("senior")
    called = lab.eval("f\"{w.scores_by('senior').loc['yes', 'selected']:.0%}\"")
    expect(out.locator(".mlw-by-level tr", has_text="yes").last).to_contain_text(called)

    out.locator(".mlw-tab", has_text="Save").click()
    (path := tmp_path / "may.csv").write_text(lab.eval("new.to_csv(index=False)"))
    with lab.page.expect_download():
        out.get_by_label("Score a file").set_input_files(path)
    expect(out.locator(".mlw-scored")).to_contain_text("2 columns have moved")
    expect(out.locator(".mlw-drift")).to_have_count(2)
    lab.settle()
    lab.shot(out, tmp_path / "scored.png")


def test_the_positive_class_the_top_rows_the_refit_and_the_zip(lab, tmp_path):
    lab.exec(CELL.replace('"yes", "no")', '"left", "stayed")').rpartition("w = ")[0])
    out = lab.run(
        "df = df.rename(columns={'left': 'outcome'})\n"
        "df['day'] = pd.date_range('2021', periods=1200)\n"
        "costs = {'true_positive': -90, 'false_positive': 15}\n"
        "w = mlw.explore(df, 'outcome', model='logistic', C=1, time='day', costs=costs)\nw"
    )
    lab.settle()
    header = out.locator(".mlw-header")
    expect(header).to_contain_text("fitted on all, until 2024-04-14")
    expect(out.get_by_label("Positive class")).to_have_value("left")
    expect(header).to_contain_text("calling everyone")
    lab.shot(out, tmp_path / "cost.png")

    out.get_by_role("button", name="Gains").click()
    out.get_by_label("Top rows").fill("200")
    out.get_by_label("Top rows").press("Enter")
    lab.until("abs((w.to_frame().predicted == 'left').sum() - 200) < 30")
    expect(out.locator(".mlw-rates")).to_contain_text("Earns")
    lab.settle()
    lab.shot(out, tmp_path / "gains.png")

    out.get_by_label("Refit on all rows").uncheck()
    expect(header).to_contain_text("fitted on 900, until 2023-06-19")
    out.get_by_label("Positive class").select_option("stayed")
    lab.until("w.positive == 'stayed'")
    out.locator(".mlw-tab", has_text="Save").click()
    with lab.page.expect_download() as download:
        out.get_by_role("button", name="ZIP").click()
    with ZipFile(download.value.path()) as archive:
        assert 'positive    "stayed"' in archive.read("README.md").decode()
    out.get_by_role("button", name="Regions").click()
    lab.settle()
    lab.shot(out, tmp_path / "save.png")
