/** What a panel and the kernel say to each other. Mirrors widgets/shell/panel.py. */

export interface PanelState {
  html: string;
  /** The stamp of the last action that `html` answers. */
  seen: number;
  /** Whether this panel carries the snapshots, and the updates of the other widgets. */
  relays?: boolean;
  /** Whether it tells the kernel where the user's attention is. */
  attentive: boolean;
  layout: unknown;
  /** Shared with the relay whose frames it may show. */
  group: string;
  /** Of a relay: the key of the frames that are true now. */
  frames_key: string;
}

/** Mirrors views/backends/relay.py. Its data is JSON of each widget's id and its changed state. */
export interface Relayed {
  /** Whether the data is frames instead, as deflated JSON. */
  frames?: boolean;
  /** It holds all that came after message `since`, up to message `count`. */
  since?: number;
  count?: number;
  /** Whether the kernel may have more to send. */
  busy?: boolean;
  /** Whether it answers a question. */
  repeated?: boolean;
}

export interface Answer {
  stamp: number;
  filename: string | null;
}

/** Report an element's action. A `passing` one, such as a hover, expects no redraw. */
export type Report = (element: HTMLElement, value?: unknown, passing?: boolean) => number;

export function closest(event: Event, selector: string): HTMLElement | null {
  return event.target instanceof Element ? event.target.closest<HTMLElement>(selector) : null;
}
