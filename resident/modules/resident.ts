// For writing minds and effectors: import { act, wait, effector } from "resident".

export interface Scene {
  place: string;
  /** The others who are here. */
  present: string[];
  /** The places one hop away. */
  routes: string[];
}

export interface Speech {
  from: string;
  place: string;
  text: string;
  at: string;
}

export interface Letter {
  id: number;
  from: string;
  text: string;
  at: string;
}

export type Reason = "prompt" | "return" | "change" | "speech" | "mail" | "gift";

/** A mind's input. */
export interface Observation {
  name: string;
  now: string;
  /** How often the mind has been asked before. */
  turn: number;
  why: Reason[];
  /** Null at the hearth. */
  scene: Scene | null;
  /** What has been said in the resident's presence since its last decision, oldest first. */
  heard: Speech[];
  letters: Letter[];
  /** The names of new gifts. */
  gifts: string[];
  activity: string | null;
  returns_at: string | null;
  /** What came of the last decision. */
  last: string | null;
  sources: Record<string, string>;
  actions: Record<string, { description: string; input: unknown }>;
  reading: { source: string; query: string; result: any } | null;
}

/** A mind's output. */
export type Decision =
  | { choice: "act"; action: string; input: unknown }
  | { choice: "continue"; activity: string; return_in_s: number; wake_on?: ("speech" | "mail")[] }
  | { choice: "finish" }
  | { choice: "wait" }
  | { choice: "read"; source: string; query?: string };

/** Decide to run the effector named `action`. */
export const act = (action: string, input: unknown = {}): Decision => ({ choice: "act", action, input });
/** Take up a private activity. Until the return, only what `wake_on` lists wakes the resident; by default, both. */
export const carryOn = (activity: string, return_in_s: number, wake_on?: ("speech" | "mail")[]): Decision => ({
  choice: "continue",
  activity,
  return_in_s,
  wake_on,
});
export const finish = (): Decision => ({ choice: "finish" });
export const wait = (): Decision => ({ choice: "wait" });
/** Read one source, and be asked again. */
export const read = (source: string, query?: string): Decision => ({ choice: "read", source, query });

/** The town, as the resident. A refusal rejects with a CapabilityError. */
export interface World {
  do<Verb extends keyof Verbs>(verb: Verb, input?: Verbs[Verb]): Promise<any>;
  speak(text: string): Promise<{ place: string }>;
  move(to: string): Promise<{ session: number; place: string }>;
  scene(): Promise<Scene>;
}

/** Make an effector. A refusal that `body` does not catch ends the run as `failed`, with the town's code. */
export function effector<Input, Output>(body: (input: Input, world: World, host: Host) => Promise<Output>) {
  return async (input: Input, host: Host): Promise<Output> => {
    const world: World = {
      do: (verb, given) => host.call(`world.${verb}`, given ?? {}),
      speak: (text) => host.call("world.speak", { text }),
      move: (to) => host.call("world.move", { to }),
      scene: () => host.call("world.scene"),
    };
    try {
      return await body(input, world, host);
    } catch (error) {
      if (typeof error?.code === "string") host.fail(error.code, error.message);
      throw error;
    }
  };
}

// `python -m resident.typings` writes the rest of this file from the request classes in engine/protocol/.

/** The town's requests, and their inputs. docs/town.md gives their results and refusals. */
export interface Verbs {
  "accept": { exchange: number };
  "admissions": { after?: number };
  "admit": { place: string; actor: string };
  "cancel": { exchange: number };
  "carried": { by?: string; after?: number };
  "decline": { exchange: number };
  "deny": { place: string; actor: string };
  "depart": { to: string; session?: number };
  "enter": { place: string };
  "exchanges": { status?: "open" | "completed" | "declined" | "cancelled"; after?: number };
  "give": { object: number; to: string };
  "leave": { session?: number };
  "leave-on-stoop": { stoop: string; object: number };
  "lying": { after?: number };
  "make": { recipe: string; name?: string };
  "me": { [key: string]: never };
  "move": { to: string };
  "offer": { to: string; offered: number; wanted: number };
  "open-place": { name: string; lifetime_s: number };
  "pick-up": { object: number };
  "places": { after?: number };
  "put-down": { object: number };
  "request-access": { place: string };
  "revoke": { place: string; actor: string };
  "scene": { [key: string]: never };
  "set-access": { place: string; mode: "public" | "requestable" | "private" | "closed" };
  "speak": { text: string };
  "stoops": { [key: string]: never };
  "take": { entry: number };
  "towns": { [key: string]: never };
  "withdraw": { entry: number };
  "workshop": { [key: string]: never };
  "write": { to: string; text: string };
}
