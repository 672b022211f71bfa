/** Bring the page in line with new markup, without disturbing what the user is doing. */

import morphdom from "morphdom";

const isField = (node: Element) =>
  node instanceof HTMLInputElement || node instanceof HTMLSelectElement;

/** While the kernel is `behind`, fields keep the newer values that the user gave them. */
export function patch(root: HTMLElement, html: string, behind: boolean): void {
  const next = document.createElement("div");
  next.innerHTML = html;
  morphdom(root, next, {
    childrenOnly: true,
    getNodeKey: (node) => (node instanceof HTMLElement ? node.dataset.key : undefined),
    onBeforeNodeDiscarded: (node) => !(node instanceof HTMLElement && "local" in node.dataset),
    onBeforeElUpdated(from, to) {
      if (from instanceof HTMLDetailsElement) to.toggleAttribute("open", from.open);
      if (from.dataset.flash) to.dataset.flash = from.dataset.flash;
      const inUse = "editing" in from.dataset || from.matches(".mlw-slider:active");
      return !(isField(from) && (behind || inUse));
    },
  });
}
