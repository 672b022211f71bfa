"""The header's menu starts a search, and the page ends on its winner."""

from playwright.sync_api import expect


def test_the_menu_starts_a_search(lab):
    out = lab.run(
        "import mlwidgets as mlw\nw = mlw.explore(mlw.datasets.houses()[:80], 'price')\nw"
    )
    lab.settle()
    out.get_by_label("Model in use").select_option(label="Best of a search")
    expect(out.get_by_text("slightly optimistic")).to_be_visible(timeout=120_000)
    lab.settle()
    assert lab.eval("any(note.kind == 'search' for note in w.notes)")
