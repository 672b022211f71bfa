/** Pages that the kernel drew ahead, one for each stop of a slider. Mirrors views/frames.py. */

/** A `null` stop is no number, and one with a `null` place is not on the curve. */
export interface Batch {
  key: string;
  name: string;
  stops: (number | null)[];
  places: (number | null)[];
  targets: string[];
  first: number;
  pieces: string[];
  frames: Record<number, number[][]>;
  complete: boolean;
}

export type Action = { action?: string; arg?: unknown; value?: unknown };

/** The reel that a batch continues or begins. */
export function extended(reel: Batch | undefined, batch: Batch): Batch {
  if (reel?.key !== batch.key) return batch;
  const pieces = reel.pieces.slice(0, batch.first).concat(batch.pieces);
  return { ...batch, first: reel.first, pieces, frames: { ...reel.frames, ...batch.frames } };
}

function stopOf(reel: Batch, { action, arg, value }: Action): number {
  if (action === "set" && arg === reel.name) return reel.stops.indexOf(Number(value));
  const { phase, x } = (value ?? {}) as { phase?: string; x: number };
  if (action !== "curve" || (phase !== "press" && phase !== "drag")) return -1;
  const away = reel.places.map((place) => (place === null ? Infinity : Math.abs(place - x)));
  return away.indexOf(Math.min(...away));
}

/** The text for each target that answers an action, if that frame has come. */
export function frameFor(reel: Batch, action: Action): string[] | undefined {
  const frame = reel.first === 0 ? reel.frames[stopOf(reel, action)] : undefined;
  return frame?.map((text) => text.map((piece) => reel.pieces[piece]).join("<"));
}
