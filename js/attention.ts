/** Tells the kernel where the user's attention is, so that idle work is done only where it helps. */

import { closest } from "./protocol.ts";

/** Each panel loads a copy of this module, so the panels in view are kept on the window. */
const shared = globalThis as { mlwViews?: [Map<HTMLElement, string>, Map<string, boolean>] };
shared.mlwViews ??= [new Map(), new Map()];
/** Each panel in view with its group, and what each group's kernel last heard. */
const [inView, told] = shared.mlwViews;
const SETTLE_MS = 200;

export function watchAttention(
  panel: HTMLElement,
  group: string,
  tell: (action: string, value?: boolean) => void,
  signal: AbortSignal,
): void {
  let intersects = false;
  const look = () => {
    if (intersects && !document.hidden) inView.set(panel, group);
    else inView.delete(panel);
    setTimeout(() => {
      const seen = [...inView.values()].includes(group);
      if (signal.aborted || told.get(group) === seen) return;
      told.set(group, seen);
      tell("in_view", seen);
    }, SETTLE_MS);
  };
  const observer = new IntersectionObserver((entries) => {
    intersects = entries[entries.length - 1].isIntersecting;
    look();
  });
  observer.observe(panel);
  document.addEventListener("visibilitychange", look, { signal });
  signal.addEventListener("abort", () => {
    observer.disconnect();
    inView.delete(panel);
  });

  const approach = (event: Event) => {
    const control = closest(event, "[data-framed], .mlw-curve .mlw-pad");
    const from = (event as PointerEvent).relatedTarget as Node | null;
    if (control && !control.contains(from)) tell("approach");
  };
  for (const type of ["pointerover", "focusin"]) {
    panel.addEventListener(type, () => tell("touch"), { signal, once: true });
    panel.addEventListener(type, approach, { signal });
  }
}
