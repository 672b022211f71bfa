/** Keep the focus and the keys of a widget away from the notebook around it. */

import { closest } from "./protocol.ts";

const LET_THROUGH = /^(F\d+|Escape|Tab)$/;
const PARTS = ".mlw-part, .mlw";

/** Each widget loads a copy of this module, and one set of listeners serves the window. */
const shared = globalThis as { mlwShielded?: boolean };

export function shieldKeys(): void {
  if (shared.mlwShielded) return;
  shared.mlwShielded = true;
  window.addEventListener("mousedown", takeFocus, true);
  window.addEventListener("keydown", shield, true);
  window.addEventListener("keyup", shield, true);
}

/** The parts that an event is in, outermost first. */
const partsOf = (event: Event) =>
  event
    .composedPath()
    .filter((node): node is HTMLElement => node instanceof HTMLElement && node.matches(PARTS))
    .reverse();

/** After a click on a blank spot, VS Code would give the focus, and the keys, to the first menu. */
function takeFocus(event: Event): void {
  for (const part of partsOf(event)) part.tabIndex = -1;
}

function shield(event: KeyboardEvent): void {
  const [part] = partsOf(event);
  if (!part) return;
  // Jupyter's shortcuts, such as "d d" to delete the cell, spare only a focused element that is
  // marked by the time the key reaches the document. Saving is let through.
  const saves = event.key === "s" && (event.ctrlKey || event.metaKey);
  (event.target as Element).toggleAttribute("data-lm-suppress-shortcuts", !saves);
  part.addEventListener(event.type as "keydown" | "keyup", hold);
}

/** In VS Code any key that leaves an output is a shortcut, and Delete removes the cell. */
function hold(event: KeyboardEvent): void {
  if (event.type === "keydown") undoOrRedo(event);
  if (event.ctrlKey || event.metaKey || LET_THROUGH.test(event.key)) return;
  event.stopPropagation();
  const stray = closest(event, "button, summary, .mlw-pad, input:not([type=text])");
  if (event.type === "keydown" && event.key.startsWith("Arrow") && stray) event.preventDefault();
}

/** Press Undo for Ctrl+Z, and Redo with Shift, unless the keys are meant for a text box. */
function undoOrRedo(event: KeyboardEvent): void {
  const chord = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  if (!chord || closest(event, "input[type=text]")) return;
  const button = `.mlw-undoing [data-action=${event.shiftKey ? "redo" : "undo"}]`;
  (closest(event, ".mlw-sandbox") ?? closest(event, ".mlw-frame"))
    ?.querySelector<HTMLElement>(button)
    ?.click();
  event.preventDefault();
  event.stopPropagation();
}
