/** Keep the keys that work a control away from the notebook around it. */

import { closest } from "./protocol.ts";

export function shieldKeys(root: HTMLElement, signal: AbortSignal): void {
  // Jupyter's shortcuts, such as "d d" to delete the cell, spare only a focused element that is
  // marked by the time the key reaches the document. Saving is let through.
  const mark = ({ target, key, ctrlKey, metaKey }: KeyboardEvent) => {
    if (!(target instanceof Element && root.contains(target))) return;
    target.toggleAttribute("data-lm-suppress-shortcuts", !(key === "s" && (ctrlKey || metaKey)));
  };
  window.addEventListener("keydown", mark, { capture: true, signal });

  // VS Code would move to another cell, or start editing this one.
  const hold = (event: KeyboardEvent) => {
    const arrow = event.key.startsWith("Arrow");
    if (arrow || event.key === "Enter" || event.key === " ") event.stopPropagation();
    if (arrow && closest(event, "button, summary, input:not([type=text])")) event.preventDefault();
  };
  root.addEventListener("keydown", hold, { signal });
}
