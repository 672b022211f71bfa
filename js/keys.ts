/** Keep the keys that work a control away from the notebook around it. */

import { closest } from "./protocol.ts";

const LET_THROUGH = /^(F\d+|Escape|Tab)$/;

export function shieldKeys(root: HTMLElement, signal: AbortSignal): void {
  // Jupyter's shortcuts, such as "d d" to delete the cell, spare only a focused element that is
  // marked by the time the key reaches the document. Saving is let through.
  const mark = ({ target, key, ctrlKey, metaKey }: KeyboardEvent) => {
    if (!(target instanceof Element && root.contains(target))) return;
    target.toggleAttribute("data-lm-suppress-shortcuts", !(key === "s" && (ctrlKey || metaKey)));
  };
  window.addEventListener("keydown", mark, { capture: true, signal });

  // In VS Code any key that leaves an output is a shortcut, and Delete removes the cell.
  const hold = (event: KeyboardEvent) => {
    if (event.type === "keydown") undoOrRedo(root, event);
    if (event.ctrlKey || event.metaKey || LET_THROUGH.test(event.key)) return;
    event.stopPropagation();
    const stray = closest(event, "button, summary, .mlw-pad, input:not([type=text])");
    if (event.type === "keydown" && event.key.startsWith("Arrow") && stray) event.preventDefault();
  };
  for (const type of ["keydown", "keyup"] as const) root.addEventListener(type, hold, { signal });
}

/** Press Undo for Ctrl+Z, and Redo with Shift, unless the keys are meant for a text box. */
function undoOrRedo(root: HTMLElement, event: KeyboardEvent): void {
  const chord = (event.ctrlKey || event.metaKey) && event.key.toLowerCase() === "z";
  if (!chord || closest(event, "input[type=text]")) return;
  const button = `.mlw-undoing [data-action=${event.shiftKey ? "redo" : "undo"}]`;
  (root.closest(".mlw-sandbox") ?? root.closest(".mlw-frame"))
    ?.querySelector<HTMLElement>(button)
    ?.click();
  event.preventDefault();
  event.stopPropagation();
}
