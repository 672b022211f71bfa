"""Advice arrives without moving the page, and one click takes it or undoes it."""

from playwright.sync_api import expect

SWITCH = "import os; os.environ['MLWIDGETS_ADVICE'] = '{}'"
CELL = """import numpy as np, pandas as pd, mlwidgets as mlw
rng = np.random.default_rng(0)
df = pd.DataFrame(rng.normal(size=(150, 2)), columns=["a", "b"])
w = mlw.explore(df.assign(y=2 * df.b + df.a**2 + 0.2 * rng.normal(size=150)), "y")
w"""


def test_it_arrives_in_place_and_is_taken_undone_and_dismissed(lab):
    lab.exec(SWITCH.format(1))
    try:
        out = lab.run(CELL)
    finally:
        lab.exec(SWITCH.format(0))
    line, scores = out.locator(".mlw-banner-line"), out.locator(".mlw-scores")
    expect(line).to_be_visible()

    def drop():
        return out.evaluate(
            "(out) => out.querySelector('.mlw-rail').offsetTop"
            " - out.querySelector('.mlw-banner').offsetTop"
        )

    height = drop()
    expect(line).to_contain_text("less error with curved terms", timeout=120_000)
    assert drop() == height > 0
    before, promised = lab.eval("w.scores.loc['rmse', 'cv'], w.advice[0].fix.score")
    expect(line).to_contain_text(f"{before:#.3g} → {promised:#.3g}")

    line.get_by_role("button", name="more idea").click()
    expect(out.locator(".mlw-idea")).to_have_count(lab.eval("len(w.advice)"))
    line.get_by_role("button", name="Apply").click()
    expect(scores).to_contain_text(f"{promised:.3g}")
    assert drop() == height
    line.get_by_role("button", name="Undo").click()
    expect(scores).to_contain_text(f"{before:.3g}")
    line.get_by_role("button", name="Dismiss").click()
    expect(line).to_have_count(0)
