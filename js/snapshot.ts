/** Writes a widget's snapshot into the open notebook, where the front end gives a way to it. */

import type { Model } from "./protocol.ts";

/** Mirrors widgets/notebook/snapshot.py. */
interface Snapshot {
  snapshot: string;
  data: Record<string, string>;
}

/** The little that is used of JupyterLab's `INotebookModel` and `IOutputAreaModel`. */
interface Outputs {
  length: number;
  get(index: number): Pick<Snapshot, "data"> & { metadata: Record<string, unknown> };
  set(index: number, output: object): void;
}
interface Layout {
  widget_manager?: { context?: { model?: { cells?: Iterable<{ outputs?: Outputs }> } } };
}

export function writeSnapshots(model: Model): void {
  // The manager that anywidget hands out is a stand-in; another widget's model has the real one.
  const cells = () => (model.get("layout") as Layout)?.widget_manager?.context?.model?.cells;
  if (!cells()) return;
  model.on("msg:custom", ({ snapshot, data }: Partial<Snapshot>) => {
    if (!snapshot || !data) return;
    for (const { outputs } of cells() ?? []) {
      for (let index = 0; outputs && index < outputs.length; index++) {
        const { metadata, data: old } = outputs.get(index);
        const differs = Object.keys(data).some((type) => old[type] !== data[type]);
        if (metadata.mlwidgets === snapshot && differs)
          outputs.set(index, { output_type: "display_data", data, metadata });
      }
    }
  });
  model.send({ snapshots: true });
}
