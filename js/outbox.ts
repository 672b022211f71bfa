/** Sends every panel's messages in order. One that a frame has answered lets it be painted first. */

/** Each panel loads a copy of this module, so what is waiting is kept on the window. */
const shared = globalThis as { mlwOutbox?: (() => void)[] };
shared.mlwOutbox ??= [];
const waiting = shared.mlwOutbox;

function flush(): void {
  for (const send of waiting.splice(0)) send();
}

/** The kernel's answer would take a core from the browser just as it draws. */
export function post(send: () => void, answered: boolean): void {
  waiting.push(send);
  if (!answered) flush();
  else if (waiting.length === 1) requestAnimationFrame(flush);
}
