// A mind keeps nothing between calls, so this one writes its notes under the first line of its activity.

import { carryOn, type Decision, type Observation, read, type Scene } from "resident";

export interface Note {
  at: string;
  from: string;
  text: string;
}

/** An observation in the town, with what the activity says. */
export interface Errand extends Observation {
  scene: Scene;
  patron: string;
  notes: Note[];
  /** The patron's latest words. */
  request: string;
  /** What the resident has noted for itself. */
  own: string[];
}

export interface Thing {
  id: number;
  name: string;
  maker: string;
  custodian: string | null;
}

const MAX_ACTIVITY = 2000;

export const notesIn = (activity: string): Note[] =>
  [...activity.matchAll(/\n(\S+) (.+?): (.*)/g)].map(([, at, from, text]) => ({ at, from, text }));

export function noting({ activity }: Observation, notes: Note[]): Decision {
  const lines = [activity, ...notes.map(({ at, from, text }) => `${at} ${from}: ${text.replace(/\s+/g, " ")}`)];
  return carryOn([...lines.join("\n")].slice(0, MAX_ACTIVITY).join(""), 1);
}

export const remember = (seen: Observation, text: string) => noting(seen, [{ at: seen.now, from: seen.name, text }]);

/** Read a source, and decide when asked again. */
export const consult = <T>({ reading }: Observation, source: string, decide: (result: T) => Decision, query?: string) =>
  reading?.source === source ? decide(reading.result) : read(source, query);

/** The first of `names` that the text mentions. */
export const named = (text: string, names: string[]) => names.find((name) => text.includes(name));

/** The span of time that the text mentions, if any. */
export function seconds(text: string): number | undefined {
  const found = /(\d{1,3}) (minute|hour|day)/.exec(text);
  return found ? +found[1] * { minute: 60, hour: 3600, day: 86_400 }[found[2]]! : undefined;
}
