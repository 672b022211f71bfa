/** Messages to and from the kernel, in pieces that every host lets through. Mirrors relay.py. */

import type { Model } from "./protocol.ts";

/** In characters. Even at three bytes each, a message is under Databricks' limit of 5 MB. */
const PIECE = 1_500_000;

export function sendInPieces(model: Model, message: object): void {
  const text = JSON.stringify(message);
  if (text.length <= PIECE) model.send(message);
  else {
    for (let at = 0; at < text.length; at += PIECE) {
      model.send({ piece: text.slice(at, at + PIECE), at, last: at + PIECE >= text.length });
    }
  }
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
