"""A tuning outlives a reload, a restart and a night."""

import json

from playwright.sync_api import expect

CELL = "import mlwidgets as mlw\nw = mlw.explore(n_neighbors=9)\nw"
KEEPING = "import os; os.environ['MLWIDGETS_AUTOSAVE'] = '{}'"


def tune(lab, out, k):
    box = out.locator(".mlw-param-n_neighbors .mlw-value")
    box.fill(str(k))
    box.press("Enter")
    assert lab.until(f"w.n_neighbors == {k}")
    expect(out.locator("[class^=mlw-saved]")).to_contain_text(f"n_neighbors={k}")


def test_reload_tune_save_restart_reopen(lab):
    lab.exec(KEEPING.format(1))
    out = lab.run(CELL)
    lab.settle()
    tune(lab, out, 15)
    lab.reload()
    tune(lab, out, 22)
    assert lab.faults() == []
    lab.reopen()
    # The widget manager of a closing tab logs that its connection has gone.
    assert all("Could not send widget sync" in fault for fault in lab.faults())
    tune(lab, out, 31)
    score = f"{100 * lab.eval('''w.scores.loc['accuracy', 'cv']'''):.1f}%"
    lab.restart()
    lab.reload()

    saved = out.locator("[class^=mlw-saved]")
    expect(saved).to_be_visible()
    for words in ("n_neighbors=31", score, "Snapshot taken on"):
        expect(saved).to_contain_text(words)
    notebook = json.loads((lab.server.root / lab._call("path")).read_text("utf-8"))
    outputs = notebook["cells"][-1]["outputs"]
    assert "image/png" in outputs[1]["data"]
    assert json.dumps(outputs).count("n_neighbors=") == json.dumps(outputs).count("n_neighbors=31")
    assert [fault for fault in lab.faults() if "model not found" not in fault] == []

    lab.exec(KEEPING.format(1))
    try:
        out = lab.run(CELL)
        banner = out.locator(".mlw-banner-line")
        expect(banner).to_contain_text("n_neighbors = 31")
        assert lab.eval("w.n_neighbors") == 9
        banner.get_by_role("button", name="Restore").click()
        expect(out.locator(".mlw-scores")).to_contain_text(score)
        expect(banner).to_have_count(0)
        assert lab.eval("w.n_neighbors") == 31
    finally:
        lab.exec(KEEPING.format(0))


def test_the_save_drawer_downloads_and_restores_a_tuning(lab, tmp_path):
    out = lab.run(CELL)
    out.get_by_role("button", name="Save", exact=True).click()
    with lab.page.expect_download() as download:
        out.get_by_role("button", name="Tuning (JSON)").click()
    download.value.save_as(path := tmp_path / download.value.suggested_filename)
    for k in (20, 21):  # The same file can be chosen twice.
        tune(lab, out, k)
        out.get_by_label("Restore a tuning").set_input_files(path)
        assert lab.until("w.n_neighbors == 9")
        expect(out.locator(".mlw-param-n_neighbors .mlw-value")).to_have_value("9")
