/** Applies many widgets' updates at once, from one message of the kernel or from a frame. */

import type { AnyModel } from "@anywidget/types";
import { type Action, type Batch, extended, frameFor, moves } from "./frames.ts";
import { keepUp } from "./pending.ts";
import type { PanelState, Relayed } from "./protocol.ts";
import { receive, send } from "./wire.ts";

type State = Record<string, unknown>;
type Serializers = Record<string, { deserialize?: (value: unknown, manager: unknown) => unknown }>;
type Target = {
  get(name: string): unknown;
  set_state(state: State): void;
  constructor: { serializers?: Serializers };
};
/** Shows the frame for an action, if it has one. */
type Player = (action: Action, stamp: number) => boolean;

/** Each panel loads a copy of this module, so the relays' players are kept on the window. */
const shared = globalThis as { mlwPlayers?: Map<string, Player> };
shared.mlwPlayers ??= new Map();
export const players = shared.mlwPlayers;

const CLOSED = { get() {}, set_state() {} };

function stateOf(text: string): State {
  if (!text.startsWith("{")) return { html: text };
  return JSON.parse(text, (name, value) =>
    name === "tick_values" ? new Float64Array(value) : value,
  );
}

export function relay(model: AnyModel<PanelState>): () => void {
  const manager = model.widget_manager;
  /** A widget may be closed while a message about it is on its way. */
  const find = async (id: string) =>
    ((await Promise.resolve(manager.get_model(id)).catch(() => {})) ?? CLOSED) as unknown as Target;
  let queue = Promise.resolve();
  let frames: Batch | undefined;
  let targets: Target[] = [];
  let trueKey = model.get("frames_key");
  /** While a frame is ahead of the kernel: its action's stamp, and the kernel's own values. */
  let ahead = 0;
  /** The stamp of an unanswered action that may void the frames, such as a change of metric. */
  let unsettled = 0;
  const withheld = new Map<Target, State>();

  const release = () => {
    ahead = 0;
    for (const [target, state] of withheld) target.set_state(state);
    withheld.clear();
  };

  /** Ask for any children whose opening was missed. */
  const lacksAny = async (children: string[]) => {
    const lacks = [];
    for (const id of children.map((child) => child.replace("IPY_MODEL_", ""))) {
      if ((await find(id)) === CLOSED) lacks.push(id);
    }
    if (lacks.length) send(model, { lacks });
    return lacks.length > 0;
  };

  const prepared = async ([id, state]: [string, State]): Promise<[Target, State]> => {
    const target = await find(id);
    if (target !== CLOSED && state.children && (await lacksAny(state.children as string[]))) {
      delete state.children;
    }
    for (const [name, value] of Object.entries(state)) {
      const read = target.constructor.serializers?.[name]?.deserialize;
      if (read) state[name] = await read(value, manager);
    }
    return [target, state];
  };

  const update = async (json: Uint8Array) => {
    const updates: [string, State][] = JSON.parse(new TextDecoder().decode(json), (_, value) => {
      if (value?.__bytes__ === undefined) return value;
      return new DataView(Uint8Array.from(atob(value.__bytes__), (c) => c.charCodeAt(0)).buffer);
    });
    let caughtUp = false;
    for (const [target, state] of await Promise.all(updates.map(prepared))) {
      withheld.set(target, { ...withheld.get(target), ...state });
      if (typeof state.frames_key === "string") trueKey = state.frames_key;
      if (Number(state.answered) >= unsettled) unsettled = 0;
      caughtUp ||= Number(state.answered) >= ahead;
    }
    if (caughtUp || !ahead) release();
  };

  const extend = async (packed: Uint8Array) => {
    const text = new Blob([packed as BlobPart])
      .stream()
      .pipeThrough(new DecompressionStream("deflate"));
    const batch: Batch & { targets: string[] } = await new Response(text).json();
    targets = await Promise.all(batch.targets.map(find));
    frames = extended(frames, batch);
  };

  const play: Player = (action, stamp) => {
    if (frames && !moves(frames, action)) unsettled = stamp;
    const frame = !unsettled && frames?.key === trueKey && frameFor(frames, action);
    if (!frame) return false;
    ahead = stamp;
    frame.map(stateOf).forEach((state, index) => {
      const target = targets[index];
      const before = Object.keys(state).map((name) => [name, target.get(name)]);
      withheld.set(target, { ...Object.fromEntries(before), ...withheld.get(target) });
      target.set_state(state);
    });
    return true;
  };

  const closing = new AbortController();
  const hear = keepUp((heard, lossy) => send(model, { heard, lossy }), closing.signal);
  receive<Relayed>(model, (message, data) => {
    if (!message.frames && message.count === undefined) return;
    queue = queue.then(() => (message.frames ? extend : update)(data)).catch(console.error);
    hear(message);
  });
  model.on("comm_live_update", release);
  players.set(model.get("group"), play);
  send(model, { hello: true, heard: 0, lossy: false });
  return () => {
    closing.abort();
    players.delete(model.get("group"));
  };
}
