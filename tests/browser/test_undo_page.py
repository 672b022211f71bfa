"""The auto mark, Undo by mouse and keys, and work that follows the user's attention."""

from playwright.sync_api import expect

from gallery import wait_for_frames

CELL = "import mlwidgets as mlw\nw = mlw.explore(mlw.datasets.dating()[:150], 'liking')\nw"
HOLD = "import pathlib, time\nwhile not pathlib.Path('go').exists(): time.sleep(0.02)"
REQUEST = """(code) => void jupyterapp.shell.currentWidget.sessionContext.session.kernel
  .requestExecute({code, silent: true})"""


def test_a_drag_is_given_undone_redone_and_handed_back_to_the_curve(lab):
    out = lab.run(CELL)
    lab.settle()
    control, chosen = out.locator(".mlw-param-n_neighbors"), str(lab.eval("w.n_neighbors"))
    mark, box, slider = (control.locator(f".mlw-{part}") for part in ("auto", "value", "slider"))
    undo, redo = (out.locator(".mlw-undoing").get_by_text(name) for name in ("Undo", "Redo"))
    expect(mark).to_have_attribute("aria-pressed", "true")
    expect(undo).to_be_disabled()

    lab.drag(slider, (0.5, 0.5), (0.97, 0.5))
    lab.settle()
    expect(mark).to_have_attribute("aria-pressed", "false")
    given = box.input_value()
    assert given != chosen
    undo.click()
    expect(box).to_have_value(chosen)
    expect(mark).to_have_attribute("aria-pressed", "true")
    expect(undo).to_be_disabled()
    redo.click()
    expect(box).to_have_value(given)

    slider.press("ArrowLeft")
    lab.until(f"w.n_neighbors == {given} - 1")
    lab.settle()
    slider.press("Control+z")
    expect(box).to_have_value(given)
    mark.click()
    expect(box).to_have_value(chosen)
    assert "n_neighbors" not in lab.eval("repr(w)")
    assert lab.page.locator(".jp-Notebook .jp-Cell .mlw-frame").count() == 1


def test_no_frame_of_the_old_metric_is_shown_and_none_is_drawn_out_of_view(lab):
    out = lab.run(CELL)
    wait_for_frames(lab)
    scores = out.locator(".mlw-scores .mlw-chief .mlw-figure-value")
    before = scores.inner_text()
    lab.page.evaluate(REQUEST, HOLD + "\npathlib.Path('go').unlink()")
    try:
        out.get_by_label("Metric").select_option("log_loss")
        out.locator(".mlw-param-n_neighbors .mlw-slider").press("End")
        lab.page.wait_for_timeout(200)
        assert scores.inner_text() == before
    finally:
        (lab.server.root / "go").touch()
    expect(scores).not_to_contain_text("%")

    out.evaluate("(node) => { node.style.display = 'none'; }")
    lab.until("not w._state.in_view")
    out.evaluate("(node) => { node.style.display = ''; }")
    lab.until("w._state.in_view")
