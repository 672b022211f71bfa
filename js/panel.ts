/** A panel: shows the kernel's markup, and reports the actions of its elements. */

import type { InitializeProps, RenderProps } from "@anywidget/types";
import { watchAttention } from "./attention.ts";
import { listenToInputs } from "./inputs.ts";
import { shieldKeys } from "./keys.ts";
import { listenToPad, watchPadSize } from "./pad.ts";
import { disconnect, patch } from "./patch.ts";
import type { Answer, PanelState, Report } from "./protocol.ts";
import { players, relay } from "./relay.ts";
import { deliver, showWaiting } from "./reply.ts";
import { writeSnapshots } from "./snapshot.ts";
import { GONE, isGone, post, receive, send } from "./wire.ts";

/** The widget manager marks each view whose kernel has gone. */
const DISCONNECTED = ".jupyter-widgets-disconnected";

function render({ model, el }: RenderProps<PanelState>) {
  let sent = 0;
  let queued = false;
  /** Names the last press of the pointer or a key: all that it changes is one step of Undo. */
  let press: number | undefined;
  const waiting = new Map<number, HTMLElement>();
  const behind = () => model.get("seen") < sent;

  const connected = () => !(isGone(model) || el.closest(DISCONNECTED));

  const report: Report = (element, value, passing = false) => {
    const stamp = Math.max(Date.now(), sent + 1, model.get("seen") + 1);
    const { action, arg, reply } = element.dataset;
    if (!connected()) return stamp;
    if (!passing) {
      sent = stamp;
      el.dataset.busy = "true";
    }
    if (reply !== undefined) waiting.set(stamp, element);
    showWaiting(element, true);
    const message = { action, arg: arg && JSON.parse(arg), value };
    const played = !passing && players.get(model.get("group"))?.(message, stamp);
    post(model, { ...message, stamp, press }, Boolean(played));
    return stamp;
  };

  const listening = new AbortController();
  const pressed = (event: Event) => {
    if (!(event as KeyboardEvent).repeat) press = event.timeStamp;
  };
  for (const type of ["pointerdown", "keydown"]) {
    el.addEventListener(type, pressed, { capture: true, signal: listening.signal });
  }
  if (model.get("attentive")) {
    const tell = (action: string, value?: boolean) =>
      connected() && send(model, { action, value, stamp: 0 });
    watchAttention(el, model.get("group"), tell, listening.signal);
  }
  const watchSize = watchPadSize(el, report, listening.signal);
  const draw = () => {
    queued = false;
    for (const [stamp, button] of waiting) {
      showWaiting(button, stamp > model.get("seen") && connected()); // an error brings no reply
    }
    patch(el, model.get("html"), behind() && connected());
    const busy = String(behind() && connected());
    if (el.dataset.busy !== busy) el.dataset.busy = busy;
    if (!connected()) disconnect(el);
    watchSize();
  };
  const changed = () => {
    if (!queued) queueMicrotask(draw);
    queued = true;
  };
  const answered = (answer: Answer, data: Uint8Array) => {
    const button = waiting.get(answer.stamp);
    waiting.delete(answer.stamp);
    if (!button) return;
    showWaiting(button, false);
    deliver(button, data, answer.filename);
  };

  shieldKeys();
  // The message says nothing, but finds out before any click whether the kernel is there.
  el.addEventListener("pointerenter", () => connected() && send(model, {}), listening);
  window.addEventListener(GONE, changed, listening);
  listenToInputs(el, report, listening.signal);
  listenToPad(el, report, listening.signal);
  model.on("change:html", changed);
  model.on("change:seen", changed);
  model.on("comm_live_update", changed);
  receive(model, answered);
  draw();
  return () => listening.abort();
}

function initialize({ model }: InitializeProps<PanelState>) {
  if (!model.get("relays")) return;
  writeSnapshots(model);
  return relay(model);
}

export default { initialize, render };
