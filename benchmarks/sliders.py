"""From a jump or a drag of the main slider to the painted frame, in a real JupyterLab."""

import statistics

from benchmarks.browser import FRAMES, NO_FRAMES, PEER, SLIDERS, fresh, pressing, timed_input
from benchmarks.tables import NAMES, shape
from benchmarks.timing import Result
from gallery import wait_for_frames

SHAPES = ((1_000, 3, False), (7_000, 20, True), (3_000, 80, True))
JUMPS = (0.85, 0.15, 0.7, 0.3, 0.55)  #: Shares of the slider's track.
SLOW_LINE = """() => {
  const send = WebSocket.prototype.send;
  WebSocket.prototype.send = function (data) { setTimeout(() => send.call(this, data), 100); };
  window.mend = () => { WebSocket.prototype.send = send; };
}"""
BUSY = """(code) => void jupyterapp.shell.currentWidget.sessionContext.session.kernel
  .requestExecute({code, silent: true})"""
LOOP = "import os\nwhile not os.path.exists('go'): sum(range(10**5))\nos.remove('go')"
#: The values that the slider takes, and the places at which a frame shows the curve's cursor.
COUNT = """(slider) => {
  const [root, crossed, painted] = [slider.closest(".mlw"), new Set(), new Set()];
  const box = slider.parentElement.querySelector(".mlw-value");
  const cursor = () => root.querySelector(".mlw-curve .mlw-layers").innerHTML;
  const [first, value] = [cursor(), box.value];
  root.addEventListener("input", () => box.value !== value && crossed.add(box.value));
  const look = () => {
    if (cursor() !== first) painted.add(cursor());
    if (slider.isConnected) requestAnimationFrame(look);
  };
  look();
  window.counted = () => [painted.size, crossed.size];
}"""


def opened(lab, model):
    name, start = SLIDERS[model]
    out = lab.run(f"w = mlw.explore(df, target({model!r}), model={model!r}, {name}={start}); w")
    lab.settle()
    return out.locator(f".mlw-param-{name} .mlw-slider")


def jumping(lab, slider):
    """The median seconds for a click on the track, and the values that the clicks gave."""
    box, seconds = slider.locator("..").locator(".mlw-value"), []
    values, ends = [box.input_value()], [float(slider.get_attribute(e)) for e in ("min", "max")]
    for share in JUMPS:
        if slider.get_attribute("step") == "1" and (
            round(ends[0] + share * (ends[1] - ends[0])) == int(values[-1])
        ):
            continue
        seconds.append(timed_input(lab, lambda share=share: lab.click_at(slider, share, 0.5)))
        lab.settle()
        values.append(box.input_value())
    return statistics.median(seconds), values


def dragging(lab, slider):
    """How many values were painted, and how many crossed, in a drag of a second or two."""
    slider.scroll_into_view_if_needed()
    box, mouse = slider.bounding_box(), lab.page.mouse
    left, middle = box["x"] + 4, box["y"] + box["height"] / 2
    mouse.click(left, middle)
    lab.page.wait_for_timeout(300)
    slider.evaluate(COUNT)
    mouse.down()
    for step in range(1, 61):
        mouse.move(left + (box["width"] - 8) * step / 60, middle)
        lab.page.wait_for_timeout(8)
    lab.page.wait_for_timeout(34)
    counted = lab.page.evaluate("counted()")
    mouse.up()
    return counted


def hindered(lab, slider):
    """A drag with 100 ms added to the connection, while the kernel runs a loop."""
    lab.page.evaluate(BUSY, LOOP)
    lab.page.evaluate(SLOW_LINE)
    try:
        return dragging(lab, slider)
    finally:
        lab.page.wait_for_timeout(150)
        lab.page.evaluate("mend()")
        (lab.server.root / "go").touch()
        lab.settle()


def run(lab):
    for size in SHAPES:
        for model in SLIDERS:
            fresh(lab, model, *size)
            what, slider = f"{NAMES.get(model, model)}, {shape(*size)}", opened(lab, model)
            if slider.is_disabled():  # least squares, where curved terms would be too many
                continue
            wait_for_frames(lab)
            ahead = lab.eval("w._state.result('frames').seconds")
            warm, values = jumping(lab, slider)
            drag = hindered(lab, slider)

            lab.exec(f"w.close(); {NO_FRAMES}")
            cold, _ = jumping(lab, slider := opened(lab, model))
            cold_drag = dragging(lab, slider)
            lab.exec(f"w.close(); {FRAMES}")

            out = lab.run(f"peers.stepping({model!r}, df, [{', '.join(values)}])")
            peer = pressing(lab, out.locator(".noUi-handle"), len(values) - 1)
            yield Result(what, warm, PEER, peer, at_least=8, column="Jump")
            yield Result(what, drag[0], "", drag[1], 0.95, unit="share", column="Drag, hindered")
            yield Result(what, ahead, at_most=3, column="Frames")
            yield Result(what, cold, PEER, peer, column="Jump, cold")
            yield Result(what, cold_drag[0], "", cold_drag[1], unit="share", column="Drag, cold")
