"""Clicking a row for its reasons, the Effects drawer, and scoring a file."""

import pandas as pd
import pytest
from playwright.sync_api import expect


def test_a_clicked_row_is_explained_and_a_file_is_scored(lab, tmp_path):
    out = lab.run(
        "import mlwidgets as mlw, numpy as np, pandas as pd\n"
        "rng = np.random.default_rng(0)\n"
        "df = pd.DataFrame(rng.integers(1e6, 9e6, (60, 7)), columns=list('abcdefg'))\n"
        "df['y'] = df @ np.arange(700, 0, -100) + rng.normal(0, 2e8, 60)\n"
        "w = mlw.explore(df, 'y', model='least_squares')\nw"
    )
    lab.settle()
    cloud, why = "w._state.seen.cloud", out.locator(".mlw-why")
    row, x, y = lab.eval(
        f"[float(v[{cloud}.y.argmax()]) for v in ({cloud}.rows, {cloud}.x, {cloud}.y)]"
    )
    row = int(row)
    lab.click_at(out.locator(".mlw-main .mlw-pad"), x, 1 - y)
    expect(why).to_contain_text(f"row {row} · actual")
    price = f"{lab.eval(f'float(w.predict(df)[{row}])'):,.0f}"
    expect(why.locator(".mlw-prediction")).to_have_text(price)

    why.get_by_role("button", name="2 others").click()
    expect(why.locator("input")).to_have_count(7)
    box = why.get_by_label("Probe g, typed")
    expect(box).to_have_value(str(lab.eval(f"int(df['g'][{row}])")))
    cut = "all => all.filter(each => each.scrollWidth > each.clientWidth).length"
    assert why.locator("input, .mlw-share, .mlw-label").evaluate_all(cut) == 0
    box.fill("1234567")
    box.press("Enter")
    expect(why.locator(".mlw-prediction")).not_to_have_text(price)
    expect(box).to_have_value("1234567")
    why.get_by_role("button", name="reset").click()
    expect(why.locator(".mlw-prediction")).to_have_text(price)

    out.locator(".mlw-tab", has_text="Effects").click()
    expect(out.locator(".mlw-effects figure")).to_have_count(6)

    out.locator(".mlw-tab", has_text="Save").click()
    out.get_by_label("top three reasons").check()
    lab.until("w._state.reasons")
    (path := tmp_path / "new.csv").write_text(lab.eval("df.head(3).to_csv(index=False)"))
    with lab.page.expect_download() as download:
        out.get_by_label("Score a file").set_input_files(path)
    assert download.value.suggested_filename == "new-predictions.csv"
    scored = pd.read_csv(download.value.path())
    assert scored["predicted"].tolist() == pytest.approx(lab.eval("w.predict(df[:3]).tolist()"))
    assert scored["reason_3"].notna().all()


def test_a_button_says_that_its_file_is_on_the_way(lab):
    out = lab.run("import mlwidgets as mlw\nw = mlw.explore(n_neighbors=9)\nw")
    lab.settle()
    out.locator(".mlw-tab", has_text="Save").click()
    lab.settle()
    button, working = out.get_by_text("Tuning (JSON)"), out.locator("[data-flash='Working…']")
    gate = lab.server.root / "gate"
    lab.page.evaluate(
        "(code) => { driver.call(60, 'execute', code, {}) }",
        f"import os, time\nwhile not os.path.exists({str(gate)!r}): time.sleep(0.02)",
    )
    with lab.page.expect_download():
        try:
            button.click()
            expect(working).to_have_text("Tuning (JSON)")
        finally:
            gate.touch()
    expect(working).to_have_count(0)

    unfit = {"name": "new.csv", "mimeType": "text/csv", "buffer": b"other,names\n1,2\n"}
    out.get_by_label("Score a file").set_input_files(unfit)
    expect(out.get_by_role("alert")).to_be_visible()
    expect(working).to_have_count(0)
