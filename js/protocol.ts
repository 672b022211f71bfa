/** What the page and the kernel say to each other. Mirrors widgets/shell/relay.py. */

import type { AnyModel } from "@anywidget/types";

export interface Pane {
  name: string;
  classes: string[];
  children: Pane[];
}

/** Each pane's markup by its name, and these. */
export type Values = Record<string, unknown> & {
  count: number;
  /** The stamp of the last action that the markup answers. */
  answered?: number;
  /** Of an explorer: the key of the frames that are true now. */
  frames_key?: string;
  /** The ids of the widgets of an explorer that is shown below the panes. */
  inner?: string;
};

export type State = { tree: Pane; source: string; values: Values; layout: object };
export type Model = AnyModel<State>;

/** Its data is JSON of the values that have changed. */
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
export type Report = (element: HTMLElement, value?: unknown, passing?: boolean) => void;

export function closest(event: Event, selector: string): HTMLElement | null {
  return event.target instanceof Element ? event.target.closest<HTMLElement>(selector) : null;
}
