/** Applies many widgets' updates at once, from one message of the kernel or from a frame. */

import type { AnyModel } from "@anywidget/types";
import { type Action, type Batch, extended, frameFor, moves } from "./frames.ts";
import type { PanelState, Relayed } from "./protocol.ts";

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
    (await manager.get_model(id).catch(() => CLOSED)) as unknown as Target;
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

  const prepared = async ([id, state]: [string, State]): Promise<[Target, State]> => {
    const target = await find(id);
    for (const [name, value] of Object.entries(state)) {
      const read = target.constructor.serializers?.[name]?.deserialize;
      if (read) state[name] = await read(value, manager);
    }
    return [target, state];
  };

  const update = async (json: string, buffers: DataView[]) => {
    const updates: [string, State][] = JSON.parse(json, (_, value) => {
      const view = buffers[value?.__buffer__];
      if (!view) return value;
      return new DataView(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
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

  const extend = async (packed: DataView) => {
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

  model.on("msg:custom", ({ updates, batch }: Relayed, buffers: DataView[]) => {
    const next = () => {
      if (updates) return update(updates, buffers);
      if (batch) return extend(buffers[0]);
    };
    queue = queue.then(next).catch(console.error);
  });
  model.on("comm_live_update", release);
  players.set(model.get("group"), play);
  model.send({ relay: true });
  return () => players.delete(model.get("group"));
}
