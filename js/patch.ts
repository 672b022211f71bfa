/** Bring the page in line with new markup, without disturbing what the user is doing. */

import morphdom from "morphdom";

const OUTDATED = "mlw-outdated";
const isField = (node: Element) =>
  node instanceof HTMLInputElement || node instanceof HTMLSelectElement;
const meaning = ({ dataset }: HTMLElement) => `${dataset.action} ${dataset.arg}`;

/** Whether a field shows something else than its markup says. */
function isAltered(field: HTMLInputElement | HTMLSelectElement): boolean {
  if (field instanceof HTMLSelectElement) return !field.selectedOptions[0]?.defaultSelected;
  if (field.type === "checkbox") return field.checked !== field.defaultChecked;
  return field.value !== field.defaultValue;
}

/** While the kernel is `behind`, fields keep the newer values that the user gave them. */
export function patch(root: HTMLElement, html: string, behind: boolean): void {
  const next = document.createElement("div");
  next.innerHTML = html;
  const holders = focusHolders(root);
  const altered = [...root.querySelectorAll<HTMLInputElement>("input, select")].filter(isAltered);
  morphdom(root, next, {
    childrenOnly: true,
    getNodeKey: (node) => (node instanceof HTMLElement ? node.dataset.key : undefined),
    onBeforeNodeDiscarded: (node) => !(node instanceof HTMLElement && "local" in node.dataset),
    onBeforeElUpdated(from, to) {
      if (to.classList.contains(OUTDATED)) {
        // One outdated result is as good as another, and swapping them would flicker.
        const isNews = from.hasChildNodes() && !from.classList.contains(OUTDATED);
        if (isNews) from.classList.add(OUTDATED);
        return false;
      }
      if (from instanceof HTMLDetailsElement) to.toggleAttribute("open", from.open);
      if (from.dataset.flash) to.dataset.flash = from.dataset.flash;
      if (from === holders[0] && from.tabIndex < 0) to.tabIndex = -1;
      if (from.isEqualNode(to) && !altered.some((field) => from.contains(field))) return false;
      const inUse = "editing" in from.dataset || from.matches(".mlw-slider:active");
      return !(isField(from) && (behind || inUse) && meaning(from) === meaning(to));
    },
  });
  keepFocus(holders);
}

/** The focused element and those around it, innermost first, if it is in `root`. */
function focusHolders(root: HTMLElement): HTMLElement[] {
  const holders = [];
  let node = document.activeElement;
  for (; node instanceof HTMLElement && root.contains(node); node = node.parentElement) {
    holders.push(node);
  }
  return holders;
}

/** A control that was moved gets the focus back. One that is disabled or gone hands it outwards. */
function keepFocus(holders: HTMLElement[]): void {
  for (const node of holders) {
    if (!node.isConnected || node.matches(":disabled")) continue;
    if (node.tabIndex < 0) node.tabIndex = -1;
    if (node !== document.activeElement) node.focus({ preventScroll: true });
    if (node === document.activeElement) return;
  }
}

/** With no kernel, the controls keep the values that the scores are for. */
export function disconnect(root: HTMLElement): void {
  for (const field of root.querySelectorAll("input, select, button")) {
    field.setAttribute("disabled", "");
  }
  for (const line of root.querySelectorAll<HTMLElement>(".mlw-state, .mlw-advice, .mlw-recall")) {
    line.textContent = "disconnected: run the cell again";
    line.dataset.busy = "false";
    line.classList.add("mlw-gone");
  }
}
