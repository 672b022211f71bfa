/** An explorer in a file, with no kernel: its controls choose among frames. Mirrors report/live.py. */

import { type Batch, frameFor } from "./frames.ts";
import { listenToInputs } from "./inputs.ts";
import { listenToPad } from "./pad.ts";
import { patch } from "./patch.ts";
import type { Report } from "./protocol.ts";

const movable: Batch[] = JSON.parse(document.querySelector(".mlw-frames")?.textContent ?? "[]");
const parts = [...document.querySelectorAll<HTMLFieldSetElement>(".mlw-frame > .mlw-part")];
const rail = parts[1];

/** Sliders stop only where there is a frame. */
function narrow(): void {
  for (const slider of rail.querySelectorAll<HTMLElement>(".mlw-slider")) {
    const frames = movable.find(({ name }) => JSON.stringify(name) === slider.dataset.arg);
    if (frames)
      slider.dataset.stops = frames.stops.filter((_, stop) => stop in frames.pages).join(" ");
  }
}

const report: Report = ({ dataset: { action, arg } }, value) => {
  for (const frames of movable) {
    const frame = frameFor(frames, { action, arg: arg && JSON.parse(arg), value }, true);
    for (const [index, html] of frame?.entries() ?? []) patch(parts[index], html, false);
  }
  narrow();
};

const { signal } = new AbortController();
listenToInputs(rail, report, signal);
listenToPad(parts[3], report, signal);
narrow();
rail.disabled = false;
document.querySelector(".mlw-report")?.classList.add("mlw-live");
