/** Tells the kernel where the user's attention is, so that idle work is done only where it helps. */

import { closest } from "./protocol.ts";

const SETTLE_MS = 200;

export function watchAttention(
  view: HTMLElement,
  all: { inView: Set<HTMLElement>; told?: boolean },
  tell: (message: object) => void,
  signal: AbortSignal,
): void {
  let intersects = false;
  const look = () => {
    if (intersects && !document.hidden) all.inView.add(view);
    else all.inView.delete(view);
    setTimeout(() => {
      const value = all.inView.size > 0;
      if (signal.aborted || all.told === value) return;
      all.told = value;
      tell({ action: "in_view", value });
    }, SETTLE_MS);
  };
  const observer = new IntersectionObserver((entries) => {
    intersects = entries[entries.length - 1].isIntersecting;
    look();
  });
  observer.observe(view);
  document.addEventListener("visibilitychange", look, { signal });
  signal.addEventListener("abort", () => {
    observer.disconnect();
    all.inView.delete(view);
  });

  const approach = (event: Event) => {
    const control = closest(event, "[data-framed], .mlw-curve .mlw-pad");
    const from = (event as PointerEvent).relatedTarget as Node | null;
    if (control && !control.contains(from)) tell({ action: "approach" });
  };
  for (const type of ["pointerover", "focusin"]) {
    view.addEventListener(type, () => tell({ action: "touch" }), { signal, once: true });
    view.addEventListener(type, approach, { signal });
  }
}
