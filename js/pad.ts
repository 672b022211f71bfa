/** The pointer and the keyboard over a chart. Mirrors Gesture in widgets/shell/gesture.py. */

import { closest, type Report } from "./protocol.ts";

type Place = { x: number; y: number };

const KEYS: Record<string, [string, number, number]> = {
  ArrowLeft: ["nudge", -1, 0],
  ArrowRight: ["nudge", 1, 0],
  ArrowDown: ["nudge", 0, -1],
  ArrowUp: ["nudge", 0, 1],
  "+": ["scale", 1, 0],
  "=": ["scale", 1, 0],
  "-": ["scale", -1, 0],
};
const HOVER_MS = 40;
const RESIZE_MS = 100;
const NOTICEABLE = 0.1;
const within = (value: number) => Math.min(1, Math.max(0, value));

function place(pad: HTMLElement, event: MouseEvent): Place {
  const box = pad.getBoundingClientRect();
  return {
    x: within((event.clientX - box.left) / box.width),
    y: within((box.bottom - event.clientY) / box.height),
  };
}

function outline(rectangle: HTMLElement, a: Place, b: Place): void {
  const sides = [
    1 - Math.max(a.y, b.y),
    1 - Math.max(a.x, b.x),
    Math.min(a.y, b.y),
    Math.min(a.x, b.x),
  ];
  rectangle.style.inset = sides.map((side) => `${100 * side}%`).join(" ");
}

/** Markers are shaped for the size in `data-size`. Call the result after each change of markup. */
export function watchPadSize(root: HTMLElement, report: Report, signal: AbortSignal): () => void {
  let watched: HTMLElement | null = null;
  let timer = 0;
  const measure = () => {
    if (signal.aborted || !watched?.dataset.size) return;
    const { width, height } = watched.getBoundingClientRect();
    const [across, up] = watched.dataset.size.split(" ").map(Number);
    const change = Math.max(Math.abs(width / across - 1), Math.abs(height / up - 1));
    if (width && height && change > NOTICEABLE) report(watched, { phase: "resize", width, height });
  };
  const sizes = new ResizeObserver(() => {
    clearTimeout(timer);
    timer = setTimeout(measure, RESIZE_MS);
  });
  signal.addEventListener("abort", () => sizes.disconnect());
  return () => {
    const pad = root.querySelector<HTMLElement>(".mlw-pad[data-size]");
    if (pad === watched) return;
    sizes.disconnect();
    if (pad) sizes.observe(pad);
    watched = pad;
  };
}

export function listenToPad(root: HTMLElement, report: Report, signal: AbortSignal): void {
  let start: Place | null = null;
  let rectangle: HTMLElement | null = null;
  let hovering = 0;

  const send = (pad: HTMLElement, phase: string, at: Place, shift = false) => {
    clearTimeout(hovering);
    const { width, height } = pad.getBoundingClientRect();
    const gesture = { phase, ...at, x0: start?.x ?? 0, y0: start?.y ?? 0, width, height, shift };
    report(pad, gesture, phase === "hover" || phase === "leave");
  };
  const on = <K extends keyof HTMLElementEventMap>(
    type: K,
    listener: (pad: HTMLElement, event: HTMLElementEventMap[K]) => void,
  ) => {
    const delegate = (event: HTMLElementEventMap[K]) => {
      const pad = closest(event, ".mlw-pad");
      if (pad) listener(pad, event);
    };
    root.addEventListener(type, delegate, { signal });
  };
  const finish = (pad: HTMLElement, event: PointerEvent) => {
    if (!start) return;
    send(pad, rectangle ? "box" : "release", place(pad, event), event.shiftKey);
    rectangle?.remove();
    start = rectangle = null;
  };

  on("pointerdown", (pad, event) => {
    if (event.button !== 0) return;
    pad.setPointerCapture(event.pointerId);
    start = place(pad, event);
    if (pad.dataset.pointer !== "box") return send(pad, "press", start, event.shiftKey);
    send(pad, "leave", start);
    rectangle = pad.appendChild(document.createElement("div"));
    rectangle.className = "mlw-rectangle";
    rectangle.dataset.local = "";
    outline(rectangle, start, start);
  });

  on("pointermove", (pad, event) => {
    const at = place(pad, event);
    if (start && rectangle) outline(rectangle, start, at);
    else if (start) send(pad, "drag", at, event.shiftKey);
    else if (pad.dataset.action === "main") {
      clearTimeout(hovering);
      hovering = setTimeout(() => send(pad, "hover", at), HOVER_MS);
    }
  });

  on("pointerup", finish);
  on("pointercancel", finish);
  on("pointerout", (pad) => send(pad, "leave", { x: 0, y: 0 }));
  on("dblclick", (pad, event) => send(pad, "double", place(pad, event)));
  // A shifted click would otherwise select a range of cells.
  on("mousedown", (_, event) => event.shiftKey && event.preventDefault());

  on("keydown", (pad, event) => {
    if (!(event.key in KEYS) || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const [phase, x, y] = KEYS[event.key];
    send(pad, phase, { x, y }, event.shiftKey);
  });
}
