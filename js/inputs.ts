/** Buttons, menus, text boxes and sliders. */

import { closest, type Report } from "./protocol.ts";

const STEPS: Record<string, number> = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 };

/** Keys count in ones on a slider of whole numbers that ends below this power of ten. */
const COUNTED = 2.4;

/** A logarithmic slider's position is the logarithm of its value. */
const position = (slider: HTMLInputElement, value: number) =>
  slider.dataset.log ? Math.log10(value) : value;
const stopsOf = (slider: HTMLInputElement) => slider.dataset.stops?.split(" ").map(Number);

function sliderValue(slider: HTMLInputElement): number {
  const stops = stopsOf(slider);
  if (stops) {
    const away = stops.map((stop) => Math.abs(position(slider, stop) - slider.valueAsNumber));
    return stops[away.indexOf(Math.min(...away))];
  }
  if (!slider.dataset.log) return slider.valueAsNumber;
  const value = 10 ** slider.valueAsNumber;
  return slider.dataset.log === "whole" ? Math.round(value) : Number(value.toPrecision(2));
}

/** Move a slider by one key press, and return its value. */
function step(slider: HTMLInputElement, direction: number): number {
  const [stops, value] = [stopsOf(slider), sliderValue(slider)];
  if (slider.dataset.log === "whole" && (!stops || Number(slider.max) < COUNTED)) {
    const next = Math.round(10 ** slider.valueAsNumber) + direction;
    slider.valueAsNumber = Math.log10(Math.max(1, next));
    return Math.round(10 ** slider.valueAsNumber);
  }
  if (stops) {
    slider.valueAsNumber = position(slider, stops[stops.indexOf(value) + direction] ?? value);
  } else if (slider.dataset.log) {
    slider.valueAsNumber += direction / 10;
  } else {
    slider.stepUp(direction);
  }
  return sliderValue(slider);
}

export function listenToInputs(root: HTMLElement, report: Report, signal: AbortSignal): void {
  const slid = (slider: HTMLInputElement, value = sliderValue(slider)) => {
    const box = slider.parentElement?.querySelector<HTMLInputElement>(".mlw-value");
    if (box) box.value = String(value);
    report(slider, value);
  };
  const on = <K extends keyof HTMLElementEventMap>(
    type: K,
    listener: (event: HTMLElementEventMap[K]) => void,
  ) => root.addEventListener(type, listener, { signal });

  let clicked = "";
  on("click", (event) => {
    const button = closest(event, "button[data-action]");
    if (!button) return;
    // The page may have moved another button under the pointer between the clicks of a double one.
    const meant = `${button.dataset.action} ${button.dataset.arg}`;
    if (event.detail < 2) clicked = meant;
    if (meant === clicked) report(button);
  });

  // In a full rail, the settings would open out of sight.
  on("click", (event) => {
    const last = closest(event, ".mlw-more > summary")?.parentElement?.lastElementChild;
    if (last) requestAnimationFrame(() => last.scrollIntoView({ block: "nearest" }));
  });

  on("input", ({ target }) => {
    if (!(target instanceof HTMLInputElement)) return;
    if (target.type === "range") slid(target);
    if (target.type === "text") target.dataset.editing = "";
    if ("live" in target.dataset) report(target, target.value);
  });

  on("change", ({ target }) => {
    if (target instanceof HTMLSelectElement) report(target, target.value);
    if (!(target instanceof HTMLInputElement)) return;
    delete target.dataset.editing;
    if (target.type === "checkbox") report(target, target.checked);
    if (target.type === "text" && !("live" in target.dataset)) report(target, target.value);
    if (target.type === "range") slid(target);
    if (target.type === "file") upload(target, report);
  });

  on("focusout", ({ target }) => {
    if (target instanceof HTMLElement) delete target.dataset.editing;
  });

  on("keydown", (event) => {
    const { target, key } = event;
    if (key === "Escape" && target instanceof HTMLInputElement && target.type === "text") {
      target.value = "live" in target.dataset ? "" : target.defaultValue;
      if ("live" in target.dataset) report(target, "");
      target.blur();
    }
    if (key in STEPS && target instanceof HTMLInputElement && target.type === "range") {
      event.preventDefault();
      slid(target, step(target, STEPS[key]));
    }
  });
}

/** Reports the chosen file's name, and its bytes as a `data:` address. */
function upload(input: HTMLInputElement, report: Report): void {
  const file = input.files?.[0];
  if (!file) return;
  input.value = ""; // so that the same file can be chosen again
  if (file.size > Number(input.dataset.most)) {
    report(input, { name: file.name, size: file.size });
    return;
  }
  const reader = new FileReader();
  reader.onload = () => report(input, { name: file.name, size: file.size, data: reader.result });
  reader.readAsDataURL(file);
}
