/** Pages that the kernel drew ahead, one for each stop of a control. Mirrors views/frames.py. */

/** A stop with a `null` place is not on the curve. */
export interface Batch {
  key: string;
  name: string;
  stops: (number | string)[];
  places: (number | null)[];
  first: number;
  pieces: string[];
  frames: Record<number, number[][]>;
}

export type Action = { action?: string; arg?: unknown; value?: unknown };

/** The reel that a batch continues or begins. */
export function extended(reel: Batch | undefined, batch: Batch): Batch {
  if (reel?.key !== batch.key) return batch;
  const pieces = reel.pieces.slice(0, batch.first).concat(batch.pieces);
  return { ...batch, first: reel.first, pieces, frames: { ...reel.frames, ...batch.frames } };
}

/** The stop that an action asks for. With no kernel, the nearest one that has a frame will do. */
function stopOf(reel: Batch, { action, arg, value }: Action, alone: boolean): number {
  const nearest = (among: unknown[], to: number) => {
    const away = among.map((at, stop) =>
      typeof at === "number" && (!alone || stop in reel.frames) ? Math.abs(at - to) : Infinity,
    );
    return away.indexOf(Math.min(...away));
  };
  const [name, wanted] = action === "pick" ? (arg as string[]) : [arg ?? reel.name, value];
  if (name !== reel.name) return -1;
  if (action === "pick" || action === "choose") return reel.stops.indexOf(String(wanted));
  if (action === "set") {
    return alone ? nearest(reel.stops, Number(wanted)) : reel.stops.indexOf(Number(wanted));
  }
  const { phase, x } = (value ?? {}) as { phase?: string; x: number };
  const down = action === "curve" && (phase === "press" || phase === "drag");
  return down ? nearest(reel.places, x) : -1;
}

/** The text for each target that answers an action, if that frame has come. */
export function frameFor(reel: Batch, action: Action, alone = false): string[] | undefined {
  const frame = reel.first === 0 ? reel.frames[stopOf(reel, action, alone)] : undefined;
  return frame?.map((text) => text.map((piece) => reel.pieces[piece]).join("<"));
}
