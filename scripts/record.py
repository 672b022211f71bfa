"""Make the recording and the screenshots of the README and the manual from a real JupyterLab.

Run it as ``.venv/bin/python scripts/record.py``.
"""

import io
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image

ROOT = Path(__file__).parent.parent
IMAGES = ROOT / "docs/images"
sys.path[:0] = [str(ROOT / "tests" / folder) for folder in ("browser", "support")]

from gallery import wait_for_frames  # noqa: E402
from lab import open_lab  # noqa: E402

CALLS = {
    "classify": 'mlw.explore(mlw.datasets.dating(), target="liking")',
    "additive": 'mlw.explore(mlw.datasets.houses(), target="price", model="additive")',
    "forecast": 'mlw.explore(mlw.datasets.sales(), target="units", horizon=4)',
}
STEP, PAUSE = 130, 1300  # milliseconds
# Screenshots leave out the pointer, so the page is given one.
POINTER = """() => {
  const ring = document.body.appendChild(document.createElement("div"));
  ring.style = `position: fixed; z-index: 9999; width: 28px; height: 28px; margin: -14px;
    border-radius: 50%; background: #0003; pointer-events: none; left: -99px`;
  addEventListener("pointermove", ({x, y}) => {
    Object.assign(ring.style, {left: `${x}px`, top: `${y}px`});
  }, true);
}"""


class Film:
    """One frame for each move of the mouse, taken once the page has settled."""

    def __init__(self, lab, widget):
        self.lab, self.widget, self.box = lab, widget, widget.bounding_box()
        self.frames, self.durations = [], []

    def frame(self, duration):
        self.lab.settle()
        picture = self.lab.page.screenshot(clip=self.box)
        self.frames.append(Image.open(io.BytesIO(picture)).convert("RGB"))
        self.durations.append(duration)

    def drag(self, selector, *corners, steps=6):
        """Drag through corners, given as fractions of the element's box."""
        box, mouse = self.widget.locator(selector).bounding_box(), self.lab.page.mouse
        corners = np.multiply(corners, (box["width"], box["height"])) + np.r_[box["x"], box["y"]]
        mouse.move(*corners[0])
        mouse.down()
        for start, end in pairwise(corners):
            for place in np.linspace(start, end, steps + 1)[1:]:
                mouse.move(*place)
                self.frame(STEP)
            self.durations[-1] = PAUSE // 2
        mouse.up()

    def click(self, name):
        self.widget.get_by_role("button", name=name, exact=True).click()
        self.frame(PAUSE)

    def save(self, path):
        """One palette for every frame, so that only the pixels that change are stored."""
        strip = Image.fromarray(np.vstack(self.frames)).quantize(255)
        width, height = self.frames[0].size
        tops = range(0, strip.height, height)
        first, *rest = (strip.crop((0, top, width, top + height)) for top in tops)
        first.save(path, save_all=True, append_images=rest, duration=self.durations, loop=0)


def record(lab, widget):
    lab.page.evaluate(POINTER)
    film = Film(lab, widget)
    film.frame(PAUSE)
    film.drag(".mlw-curve .mlw-pad", (0.6, 0.6), (0.01, 0.6), (0.97, 0.6), (0.5, 0.6))
    film.drag(".mlw-main .mlw-pad", (0.37, 0.68), (0.6, 0.5), (0.22, 0.62))
    film.click("none")
    film.click("z-score")
    film.save(IMAGES / "demo.gif")


def main():
    with open_lab() as lab:
        for name, call in CALLS.items():
            widget = lab.run(f"import mlwidgets as mlw\nw = {call}\nw").locator(".mlw")
            wait_for_frames(lab)
            if name == "classify":
                record(lab, widget)
            else:
                lab.shot(widget, IMAGES / f"{name}.png")
            if faults := lab.faults():
                sys.exit("\n".join(faults))
            lab.reset()


if __name__ == "__main__":
    main()
