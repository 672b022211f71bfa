/** Asks the kernel for what it has sent since the last message that came, as some hosts drop any
 * from a background thread. Mirrors views/backends/relay.py. */

import type { Relayed } from "./protocol.ts";

/** Milliseconds of silence before the first question and the last: [usually, after a loss]. */
const FIRST = [400, 30];
const LAST = [4000, 500];

export function keepUp(ask: (heard: number, lossy: boolean) => void, signal: AbortSignal) {
  let heard = 0;
  let lossy = false;
  let timer = 0;
  let patience = 0;
  signal.addEventListener("abort", () => clearTimeout(timer));
  return ({ since, count, busy, repeated }: Relayed): void => {
    if (since === undefined || count === undefined || signal.aborted) return;
    const isBehind = since > heard;
    if (isBehind && !heard) return; // The answer to its greeting will hold everything.
    const foundLoss = !lossy && heard > 0 && (isBehind || (Boolean(repeated) && count > heard));
    lossy ||= foundLoss;
    const isNews = count > heard || !repeated;
    patience = isNews ? FIRST[+lossy] : Math.min(1.5 * patience, LAST[+lossy]);
    if (!isBehind) heard = Math.max(heard, count);
    // Only the answer to its own question may end the asking.
    if (isBehind || foundLoss || busy || repeated) clearTimeout(timer);
    if (isBehind || foundLoss) ask(heard, lossy);
    else if (busy) timer = setTimeout(() => ask(heard, lossy), patience);
  };
}
