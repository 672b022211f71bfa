/** Messages to and from the kernel, in pieces that every host lets through. Mirrors panel.py. */

import type { AnyModel } from "@anywidget/types";
import type { PanelState } from "./protocol.ts";

type Model = AnyModel<PanelState>;

/** In characters. Even at three bytes each, a message is under Databricks' limit of 5 MB. */
const PIECE = 1_500_000;

/** Each panel loads a copy of this module, so what they share is kept on the window. */
const shared = globalThis as { mlwWire?: [(() => void)[], WeakMap<object, Set<string>>] };
shared.mlwWire ??= [[], new WeakMap()];
/** The messages that are waiting and, as a reopened tab has a new manager, by widget manager the
 * groups of panels whose kernel has gone. */
const [waiting, gone] = shared.mlwWire;

/** VS Code marks no view when its kernel goes. The only sign is that a message cannot be sent. */
export const isGone = (model: Model) => gone.get(model.widget_manager)?.has(model.get("group"));
export const GONE = "mlw-gone";

export function send(model: Model, message: object): void {
  const text = JSON.stringify(message);
  try {
    if (text.length <= PIECE) model.send(message);
    else {
      for (let at = 0; at < text.length; at += PIECE) {
        model.send({ piece: text.slice(at, at + PIECE), at, last: at + PIECE >= text.length });
      }
    }
  } catch {
    const groups = gone.get(model.widget_manager) ?? new Set<string>();
    gone.set(model.widget_manager, groups.add(model.get("group")));
    window.dispatchEvent(new Event(GONE));
  }
}

function flush(): void {
  for (const each of waiting.splice(0)) each();
}

/** Send every panel's actions in order. One that a frame has `answered` lets it be painted first. */
export function post(model: Model, message: object, answered: boolean): void {
  waiting.push(() => send(model, message));
  if (!answered) flush();
  else if (waiting.length === 1) requestAnimationFrame(flush);
}

/** Hear each message that has data, once all its pieces are in. */
export function receive<T>(model: Model, listener: (message: T, data: Uint8Array) => void): void {
  let data = new Uint8Array();
  model.on("msg:custom", (message: T & { at?: number; size: number }, [piece]: DataView[] = []) => {
    if (message.at === undefined) return;
    if (message.at === 0) data = new Uint8Array(message.size);
    if (message.size !== data.length) return; // It began before this listener came.
    data.set(new Uint8Array(piece.buffer, piece.byteOffset, piece.byteLength), message.at);
    if (message.at + piece.byteLength === message.size) listener(message, data);
  });
}
