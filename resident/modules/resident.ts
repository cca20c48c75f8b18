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

/** A mind's input. */
export interface Observation {
  name: string;
  scene: Scene;
  /** What has been said in the resident's presence since its last decision, oldest first. */
  heard: Speech[];
}

/** A mind's output. */
export type Decision = { choice: "act"; action: string; input: unknown } | { choice: "wait" };

/** Decide to run the effector named `action`. */
export const act = (action: string, input: unknown): Decision => ({ choice: "act", action, input });
export const wait = (): Decision => ({ choice: "wait" });

/** The town, as the resident. A refusal rejects with a CapabilityError. */
export interface World {
  speak(text: string): Promise<{ place: string }>;
  move(to: string): Promise<{ session: number; place: string }>;
  scene(): Promise<Scene>;
}

/** Make an effector. A refusal that `body` does not catch ends the run as `failed`, with the town's code. */
export function effector<Input, Output>(body: (input: Input, world: World, host: Host) => Promise<Output>) {
  return async (input: Input, host: Host): Promise<Output> => {
    const world: World = {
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
