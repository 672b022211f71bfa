/** What all views of a screen show: the kernel's values, or a frame that is ahead of them. */

import { type Action, type Batch, extended, frameFor, moves } from "./frames.ts";
import { keepUp } from "./pending.ts";
import type { Answer, Model, Relayed, Values } from "./protocol.ts";
import { receive, sendInPieces } from "./wire.ts";

/** Each widget loads a copy of this module, so the relays are kept on the window. */
const shared = globalThis as { mlwRelays?: WeakMap<object, Relay> };
shared.mlwRelays ??= new WeakMap();
const relays = shared.mlwRelays;

/** A model comes in many wrappings, but has one layout. */
export function relayOf(model: Model): Relay {
  const relay = relays.get(model.get("layout")) ?? new Relay(model);
  relays.set(model.get("layout"), relay);
  return relay;
}

export class Relay extends EventTarget {
  readonly closing = new AbortController();
  /** The views that are on screen, and whether the kernel last heard that any is. */
  readonly attention = { inView: new Set<HTMLElement>(), told: undefined as boolean | undefined };
  /** The buttons that wait for a reply, by stamp. */
  readonly replies = new Map<number, (answer: Answer, data: Uint8Array) => void>();
  shown: Values;
  /** The stamp of the last action that expects a redraw. */
  sent = 0;
  /** VS Code marks no view when its kernel goes. The only sign is that a message cannot be sent. */
  isGone = false;
  #model: Model;
  #truth: Values;
  #frames: Batch | undefined;
  #held: object[] = [];
  /** While a frame is ahead of the kernel, its action's stamp. */
  #ahead = 0;
  /** The stamp of an unanswered action that may void the frames, such as a change of metric. */
  #unsettled = 0;
  #inner = "";

  constructor(model: Model) {
    super();
    this.#model = model;
    this.shown = this.#truth = model.get("values");
    const heard = this.#truth.count;
    const ask = (heard: number, lossy: boolean) => this.send({ heard, lossy });
    const hear = keepUp(heard, ask, this.closing.signal);
    let unpacking = Promise.resolve();
    receive<Relayed & Answer>(model, (message, data) => {
      if (message.stamp) return this.replies.get(message.stamp)?.(message, data);
      if (message.frames) unpacking = unpacking.then(() => this.#extend(data)).catch(console.error);
      else this.#update({ ...JSON.parse(new TextDecoder().decode(data)), count: message.count });
      if (hear(message) || message.repeated) this.#checkInner();
    });
    model.on("change:values", () => {
      if (model.get("values").count > this.#truth.count) this.#update(model.get("values"));
    });
    model.on("comm_live_update", () => this.#show(this.#truth, 0));
    this.send({ hello: true, heard, lossy: false });
  }

  get answered(): number {
    return this.shown.answered ?? 0;
  }

  send(message: object): void {
    try {
      for (const each of [...this.#held.splice(0), message]) sendInPieces(this.#model, each);
    } catch {
      this.isGone = true;
      this.#show(this.#truth, 0);
    }
  }

  /** Send an action. One that a frame answers lets that be painted first. */
  act(action: Action & { stamp: number }): void {
    const frames = this.#frames;
    this.sent = action.stamp;
    if (frames && !moves(frames, action)) this.#unsettled = action.stamp;
    const isTrue = frames && !this.#unsettled && frames.key === this.#truth.frames_key;
    const frame = isTrue && frameFor(frames, action);
    if (!frame) {
      this.send(action);
      this.#show(this.shown, this.#ahead);
      return;
    }
    const texts = frames.targets.map((name, index) => [name, frame[index]]);
    this.#show({ ...this.shown, ...Object.fromEntries(texts) }, action.stamp);
    if (this.#held.push(action) > 1) return;
    const flush = () => this.#held.length && this.send(this.#held.pop() as object);
    requestAnimationFrame(() => setTimeout(flush));
  }

  #show(values: Values, ahead: number): void {
    [this.shown, this.#ahead] = [values, ahead];
    this.dispatchEvent(new Event("change"));
  }

  #update(news: Values): void {
    this.#truth = { ...this.#truth, ...news };
    // Jupyter saves a notebook's widgets from their models.
    Object.assign(this.#model.get("values"), this.#truth);
    const answered = this.#truth.answered ?? 0;
    if (answered >= this.#unsettled) this.#unsettled = 0;
    if (answered >= this.#ahead) this.#show(this.#truth, 0);
  }

  async #extend(packed: Uint8Array): Promise<void> {
    const text = new Blob([packed as BlobPart])
      .stream()
      .pipeThrough(new DecompressionStream("deflate"));
    this.#frames = extended(this.#frames, await new Response(text).json());
  }

  /** Ask for an explorer whose opening may have been missed. */
  async #checkInner(): Promise<void> {
    const inner = this.#truth.inner ?? "";
    if (inner === this.#inner) return;
    this.#inner = inner;
    const lacks = [];
    for (const id of inner.split(" ").filter(Boolean)) {
      const found = Promise.resolve(this.#model.widget_manager.get_model(id));
      if (!(await found.catch(() => {}))) lacks.push(id);
    }
    this.send({ lacks });
  }
}
