/** Pages that the kernel drew ahead, one for each stop of a control. Mirrors views/frames.py. */

/** A stop with a `null` place is not on the curve. */
export interface Batch {
  key: string;
  name: string;
  stops: (number | string)[];
  places: (number | null)[];
  first: number;
  pieces: string[];
  pages: Record<number, number[][]>;
  /** The pane for each text of a page. */
  targets: string[];
}

export type Action = { action?: string; arg?: unknown; value?: unknown };

/** Add a batch to the frames that it continues, or begin anew with it. */
export function extended(frames: Batch | undefined, batch: Batch): Batch {
  if (frames?.key !== batch.key) return batch;
  const pieces = frames.pieces.slice(0, batch.first).concat(batch.pieces);
  return { ...batch, first: frames.first, pieces, pages: { ...frames.pages, ...batch.pages } };
}

/** Return whether an action moves the control that these frames are of. */
export function moves(frames: Batch, { action, arg }: Action): boolean {
  const name = action === "pick" ? (arg as string[])[0] : (arg ?? frames.name);
  return name === frames.name && ["pick", "choose", "set", "curve"].includes(String(action));
}

/** Return the stop that an action asks for. With no kernel, the nearest with a frame will do. */
function stopOf(frames: Batch, { action, arg, value }: Action, alone: boolean): number {
  const nearest = (among: unknown[], to: number) => {
    const away = among.map((at, stop) =>
      typeof at === "number" && (!alone || stop in frames.pages) ? Math.abs(at - to) : Infinity,
    );
    return away.indexOf(Math.min(...away));
  };
  if (!moves(frames, { action, arg })) return -1;
  const wanted = action === "pick" ? (arg as string[])[1] : value;
  if (action === "pick" || action === "choose") return frames.stops.indexOf(String(wanted));
  if (action === "set") {
    return alone ? nearest(frames.stops, Number(wanted)) : frames.stops.indexOf(Number(wanted));
  }
  const { phase, x } = (value ?? {}) as { phase?: string; x: number };
  const down = action === "curve" && (phase === "press" || phase === "drag");
  return down ? nearest(frames.places, x) : -1;
}

/** Return the text for each target that answers an action, if that frame has come. */
export function frameFor(frames: Batch, action: Action, alone = false): string[] | undefined {
  const frame = frames.first === 0 ? frames.pages[stopOf(frames, action, alone)] : undefined;
  return frame?.map((text) => text.map((piece) => frames.pieces[piece]).join("<"));
}
