"""A host that drops what background threads send, as Colab does, and any message over 5 MB.

`make floors` runs this in Notebook 6, on Colab's widget libraries.
"""

from importlib.metadata import version

import pytest
from playwright.sync_api import expect

from classic import Classic
from lab import TIMEOUT, Server

DROP = """
import threading
session, dropped, sizes = get_ipython().kernel.session, [], []
def send(stream, kind, content=None, *more, real=session.send, **named):
    is_output = isinstance(kind, str) and kind.startswith(("comm_", "update_display"))
    if is_output and threading.current_thread() is not threading.main_thread():
        return dropped.append(kind)
    if is_output:
        buffers = sum(memoryview(each).nbytes for each in named.get("buffers") or ())
        sizes.append(len(session.pack(content)) + buffers * 4 / 3)
    return real(stream, kind, content, *more, **named)
session.send = send
import bqplot as bq, mlwidgets as mlw
"""
RESTORE = """del session.send
for name in {'w', 'board', 'sandbox'} & {*globals()}: globals().pop(name).close()"""
HOLD = """() => {
  const [send, held] = [WebSocket.prototype.send, []];
  WebSocket.prototype.send = function (data) { held.push([this, data]); };
  window.release = () => {
    WebSocket.prototype.send = send;
    for (const [socket, data] of held) socket.send(data);
  };
}"""
PATIENT = {"timeout": TIMEOUT * 1000}


@pytest.fixture(scope="module")
def classic(browser):
    with Server("classic") as server, Classic(browser, server) as opened:
        yield opened


@pytest.fixture
def host(request):
    host = request.getfixturevalue("classic" if version("notebook").startswith("6.") else "lab")
    host.exec(DROP)
    yield host
    sizes, dropped = host.eval("[sizes, dropped]")
    host.exec(RESTORE)
    assert dropped
    assert max(sizes) < 5e6
    assert host.faults() == []


def test_an_explorer_answers_the_page_and_python(host):
    out = host.run("w = mlw.KNNExplorer(mlw.datasets.dating()[:60], 'liking', n_neighbors=5)\nw")
    verdict, state = out.locator(".mlw-verdict"), out.locator(".mlw-state")
    expect(verdict).to_contain_text("of 5 neighbours", **PATIENT)
    expect(out.locator(".mlw-curve")).to_contain_text("Best k is", **PATIENT)
    expect(out.locator(".mlw-main .mlw-axis-label").first).to_have_text("flight miles")
    figure = host.run("w.figure()")
    expect(figure.locator(".curve")).to_have_count(5)

    slider = out.locator(".mlw-param-n_neighbors .mlw-slider")
    slider.hover()
    host.until("bool(w._state.framed) and not w._screen.relay._batches")
    host.page.evaluate(HOLD)
    try:
        slider.press("ArrowRight")
        expect(verdict).to_contain_text("of 6 neighbours")  # from a frame, with no kernel
    finally:
        host.page.evaluate("release()")
    expect(figure.locator(".curve")).to_have_count(6, **PATIENT)
    host.exec("w.n_neighbors = 12")
    expect(verdict).to_contain_text("of 12 neighbours")
    out.get_by_role("button", name="Importance").click()
    expect(out.locator(".mlw-drawer")).to_contain_text("ice cream", **PATIENT)
    expect(state).to_have_attribute("data-busy", "false", **PATIENT)
    expect(out.locator("[class^=mlw-saved]")).to_contain_text("n_neighbors=12")


def test_an_explorer_that_is_opened_in_the_background_arrives(host):
    out = host.run(
        "board = mlw.compare(mlw.datasets.iris(), 'species', models=['knn', 'tree'])\nboard"
    )
    expect(out.locator(".mlw-state")).to_have_text("up to date", **PATIENT)
    for name in ("neighbours", "tree", "neighbours"):
        out.locator(".mlw-board [data-action=open]", has_text=name).first.click()
        expect(out.locator(".mlw-header option:checked").first).to_contain_text(
            name, ignore_case=True, **PATIENT
        )
        expect(out.locator(".mlw-main .mlw-axis-label").first).to_contain_text("petal")

    out = host.run("sandbox = mlw.Sandbox(n_samples=40)\nsandbox")
    expect(out.locator(".mlw-fitted + .mlw .mlw-verdict")).to_be_visible(**PATIENT)
    image = out.locator(".mlw-main image").first
    before = image.get_attribute("href")
    out.get_by_role("button", name="Draw class 2").click()
    expect(out.locator("[data-tool=draw]").first).to_be_attached(**PATIENT)
    pad, layers = (out.locator(f".mlw-main .mlw-{name}") for name in ("pad", "layers"))
    assert layers.bounding_box() == pad.bounding_box()
    host.click_at(pad, 0.85, 0.85)
    expect(out.locator(".mlw-header").first).to_contain_text("41 rows", **PATIENT)
    expect(image).not_to_have_attribute("href", before, **PATIENT)


def test_large_files_travel_both_ways_in_pieces(host):
    out = host.run("w = mlw.RidgeExplorer(mlw.datasets.six_houses(), 'price', alpha=1)\nw")
    header, row = host.eval("w.data[w.features].head(1).to_csv(index=False)").splitlines()
    remark = "é" * 3000
    content = "\n".join([f"{header},remark", *[f"{row},{remark}"] * 1000]).encode()
    sent = []
    host.page.expose_function("measured", sent.append)
    host.page.evaluate("""() => {
      const send = window.send = WebSocket.prototype.send;
      WebSocket.prototype.send = function (data) {
        measured(new Blob([data]).size);
        send.call(this, data);
      };
    }""")
    out.get_by_role("button", name="Save").click()
    with host.page.expect_download() as download:
        file = {"name": "new.csv", "mimeType": "text/csv", "buffer": content}
        out.get_by_label("Score a file").set_input_files(file)
    host.page.evaluate("void (WebSocket.prototype.send = window.send)")
    assert download.value.path().read_text("utf-8").count(remark) == 1000
    assert sum(sent) > 8e6 and max(sent) < 5e6
