/** Shows the kernel's markup in panes, and reports the actions of their elements. */

import type { InitializeProps, RenderProps } from "@anywidget/types";
import { watchAttention } from "./attention.ts";
import { listenToInputs } from "./inputs.ts";
import { shieldKeys } from "./keys.ts";
import { listenToPad, watchPadSize } from "./pad.ts";
import { disconnect, patch } from "./patch.ts";
import type { Model, Pane, Report, State } from "./protocol.ts";
import { type Relay, relayOf } from "./relay.ts";
import { deliver, showWaiting } from "./reply.ts";
import { writeSnapshots } from "./snapshot.ts";

/** The widget manager marks each view whose kernel has gone. */
const DISCONNECTED = ".jupyter-widgets-disconnected";

/** Fill an element with a pane. Returns what brings it up to date, given whether a kernel listens. */
function mount(el: HTMLElement, pane: Pane, relay: Relay, sent: Map<Element, number>) {
  let drawn = "";
  let wasBehind = false;
  const children = pane.children.map((child) => {
    const inner = el.appendChild(document.createElement("div"));
    inner.classList.add(...child.classes);
    return mount(inner, child, relay, sent);
  });
  return (connected: boolean): void => {
    const text = String(relay.shown[pane.name] ?? "");
    if (children.length) {
      for (const name of drawn.split(" ")) if (name && text !== drawn) el.classList.remove(name);
      for (const name of text.split(" ")) if (name && text !== drawn) el.classList.add(name);
      for (const draw of children) draw(connected);
    } else {
      const behind = connected && relay.answered < (sent.get(el) ?? 0);
      // Once the kernel has answered, fields go back to their markup even if that is the same.
      if (text !== drawn || (wasBehind && !behind) || !connected) patch(el, text, behind);
      if (!connected) disconnect(el);
      wasBehind = behind;
      const busy = String(
        pane.name === "status" ? connected && relay.answered < relay.sent : behind,
      );
      if (el.dataset.busy !== busy) el.dataset.busy = busy;
    }
    drawn = text;
  };
}

async function render({ model, el }: RenderProps<State>) {
  const source = model.get("source");
  const relay = relayOf(source ? ((await model.widget_manager.get_model(source)) as Model) : model);
  const listening = new AbortController();
  const { signal } = listening;
  /** The stamp of each pane's last action, and the buttons that wait for a reply. */
  const [sent, waiting] = [new Map<Element, number>(), new Map<number, HTMLElement>()];
  /** Names the last press of the pointer or a key: all that it changes is one step of Undo. */
  let press: number | undefined;
  const connected = () => !(relay.isGone || el.closest(DISCONNECTED));

  const report: Report = (element, value, passing = false) => {
    if (!connected()) return;
    const stamp = Math.max(Date.now(), relay.sent + 1, relay.answered + 1);
    const { action, arg, reply } = element.dataset;
    const message = { action, arg: arg && JSON.parse(arg), value, stamp, press };
    if (passing) return relay.send(message);
    sent.set(element.closest(".mlw-part") ?? el, stamp);
    if (reply !== undefined) {
      waiting.set(stamp, element);
      relay.replies.set(stamp, (answer, data) => {
        relay.replies.delete(stamp);
        waiting.delete(stamp);
        showWaiting(element, false);
        deliver(element, data, answer.filename);
      });
    }
    relay.act(message);
  };

  const drawPanes = mount(el, model.get("tree"), relay, sent);
  const watchSize = watchPadSize(el, report, signal);
  let queued = false;
  const draw = () => {
    queued = false;
    for (const [stamp, button] of waiting) {
      showWaiting(button, stamp > relay.answered && connected()); // an error brings no reply
    }
    drawPanes(connected());
    watchSize();
  };
  const changed = () => {
    if (!queued) queueMicrotask(draw);
    queued = true;
  };
  const pressed = (event: Event) => {
    if (!(event as KeyboardEvent).repeat) press = event.timeStamp;
  };
  for (const type of ["pointerdown", "keydown"]) {
    el.addEventListener(type, pressed, { capture: true, signal });
  }
  const tell = (message: object) => connected() && relay.send(message);
  if (relay.shown.frames_key !== undefined) watchAttention(el, relay.attention, tell, signal);
  shieldKeys();
  // The message says nothing, but finds out before any click whether the kernel is there.
  el.addEventListener("pointerenter", () => tell({}), { signal });
  listenToInputs(el, report, signal);
  listenToPad(el, report, signal);
  relay.addEventListener("change", changed, { signal });
  draw();
  return () => listening.abort();
}

function initialize({ model }: InitializeProps<State>) {
  if (model.get("source")) return;
  writeSnapshots(model);
  const { closing } = relayOf(model);
  return () => closing.abort();
}

export default { initialize, render };
