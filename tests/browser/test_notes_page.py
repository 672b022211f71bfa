from playwright.sync_api import expect


def test_a_click_applies_a_fix_and_clears_its_note(lab):
    output = lab.run(
        "import mlwidgets as mlw\nw = mlw.explore(mlw.datasets.dating(), 'liking', scale=None)\nw"
    )
    lab.settle()
    before = lab.eval("w.scores['cv']['accuracy']")
    expect(output.locator(".mlw-banner-line")).to_contain_text("dominates the distance")
    output.get_by_role("button", name="Notes").click()
    warning = output.locator(".mlw-note.mlw-alert")
    expect(warning).to_contain_text("dominates the distance")
    warning.get_by_role("button", name="Scale the columns").click()
    lab.until("w.scale == 'standard'")
    lab.settle()
    expect(warning).to_have_count(0)
    after = lab.eval("w.scores['cv']['accuracy']")
    assert after > before + 0.05
    expect(output.locator(".mlw-scores")).to_contain_text(f"{after:.1%}")
