/** Asks the kernel for what it has sent since the last message that came, as some hosts drop any
 * from a background thread. Mirrors widgets/shell/relay.py. */

import type { Relayed } from "./protocol.ts";

/** Milliseconds of silence before the first question and the last: [usually, after a loss]. */
const FIRST = [400, 30];
const LAST = [4000, 500];

type Ask = (heard: number, lossy: boolean) => void;

/** Return what hears each message, which says whether any has been lost. */
export function keepUp(heard: number, ask: Ask, signal: AbortSignal) {
  let lossy = false;
  let greeted = false;
  let timer = 0;
  let patience = 0;
  signal.addEventListener("abort", () => clearTimeout(timer));
  return ({ since, count, busy, repeated }: Relayed): boolean => {
    if (since === undefined || count === undefined || signal.aborted) return lossy;
    const isBehind = since > heard;
    if (!greeted && (isBehind || !repeated)) return lossy; // Its greeting's answer holds everything.
    const foundLoss = !lossy && greeted && (isBehind || (Boolean(repeated) && count > heard));
    greeted = true;
    lossy ||= foundLoss;
    const isNews = count > heard || !repeated;
    patience = isNews ? FIRST[+lossy] : Math.min(1.5 * patience, LAST[+lossy]);
    if (!isBehind) heard = Math.max(heard, count);
    // Only the answer to its own question may end the asking.
    if (isBehind || foundLoss || busy || repeated) clearTimeout(timer);
    if (isBehind || foundLoss) ask(heard, lossy);
    else if (busy) timer = setTimeout(() => ask(heard, lossy), patience);
    return lossy;
  };
}
