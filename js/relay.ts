/** Applies many widgets' updates from one message, so that they reach the screen in one frame. */

import type { AnyModel } from "@anywidget/types";
import type { PanelState, Relayed } from "./protocol.ts";

type State = Record<string, unknown>;
type Serializers = Record<string, { deserialize?: (value: unknown, manager: unknown) => unknown }>;
type Target = { set_state(state: State): void; constructor: { serializers?: Serializers } };

export function relay(model: AnyModel<PanelState>): void {
  const manager = model.widget_manager;
  let queue = Promise.resolve();

  const prepared = async ([id, state]: [string, State]): Promise<[Target, State]> => {
    const target = (await manager.get_model(id)) as unknown as Target;
    for (const [name, value] of Object.entries(state)) {
      const read = target.constructor.serializers?.[name]?.deserialize;
      if (read) state[name] = await read(value, manager);
    }
    return [target, state];
  };

  model.on("msg:custom", (message: Partial<Relayed>, buffers: DataView[]) => {
    if (!message.updates) return;
    const updates = JSON.parse(message.updates, (_, value) => {
      const view = buffers[value?.__buffer__];
      if (!view) return value;
      return new DataView(view.buffer.slice(view.byteOffset, view.byteOffset + view.byteLength));
    });
    queue = queue
      .then(() => Promise.all((updates as [string, State][]).map(prepared)))
      .then((ready) => {
        for (const [target, state] of ready) target.set_state(state);
      })
      .catch(console.error);
  });
  model.send({ relay: true });
}
