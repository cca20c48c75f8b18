// For writing episodes: import { episode } from "gym".

import type { Scene, Speech } from "resident";

export type { Scene, Speech };
export type Duration = `${number}${"s" | "m" | "h" | "d"}`;

export interface Check {
  name: string;
  passed: boolean;
  saw?: unknown;
}

export interface Participant {
  readonly name: string;
  scene(): Promise<Scene>;
}

/** Someone whom the episode drives. What the town refuses rejects with a CapabilityError. */
export interface Actor extends Participant {
  speak(text: string): Promise<void>;
  move(to: string): Promise<void>;
  /** The speech that has reached this actor since the last call. */
  hear(): Promise<Speech[]>;
}

/** Someone with a mind of their own, who acts while the clock advances. */
export interface Resident extends Participant {
  /** The speech that this resident's mind has been shown since the last call. */
  heard(): Promise<Speech[]>;
}

/** A route joins two places both ways; `places` adds those on no route. docs/town.md describes the rest. */
export interface Plan {
  name?: string;
  capabilities?: ("letters" | "sub-places" | "objects" | "making" | "exchanges" | "stoops" | "access")[];
  routes?: [string, string][];
  places?: string[];
  access?: Record<string, { mode: "public" | "requestable" | "private" | "closed"; controller: string }>;
  pools?: { place: string; material: string; capacity: number; refill?: number; every_s?: number }[];
  recipes?: Record<string, Record<string, number>>;
  stoops?: { name: string; place: string; capacity: number }[];
}

export interface Gym {
  town(plan: Plan): Promise<void>;
  actor(name: string, options: { at: string }): Promise<Actor>;
  /** The mind must be in the contract's `uses`. */
  resident(name: string, options: { at: string; mind: `routine:${string}` }): Promise<Resident>;
  /** Let time pass, and residents act. Returns the new instant. */
  advance(by: Duration): Promise<string>;
  /** Record a check under a name of its own. If it fails, `saw` is shown beside it. */
  check(name: string, passed: boolean, saw?: unknown): void;
}

function bind(host: Host, checks: Check[]): Gym {
  const participant = (who: string): Participant => ({ name: who, scene: () => host.call("gym.scene", { who }) });
  return {
    town: (plan) => host.call("gym.town", plan),
    async actor(who, options) {
      await host.call("gym.actor", { name: who, ...options });
      return {
        ...participant(who),
        speak: (text) => host.call("gym.speak", { who, text }),
        move: (to) => host.call("gym.move", { who, to }),
        hear: () => host.call("gym.hear", { who }),
      };
    },
    async resident(who, options) {
      await host.call("gym.resident", { name: who, ...options });
      return { ...participant(who), heard: () => host.call("gym.heard", { who }) };
    },
    advance: async (by) => (await host.call("gym.advance", { by })).now,
    check(name, passed, saw) {
      // Types are not checked at submit, and a forgotten `await` or an empty array would count as true.
      if (typeof passed !== "boolean") throw new TypeError(`The check "${name}" needs true or false.`);
      checks.push(passed ? { name, passed } : { name, passed, saw });
    },
  };
}

/** Make an episode. Its output is its checks. */
export function episode(story: (gym: Gym) => Promise<void>) {
  return async (_input: unknown, host: Host): Promise<{ checks: Check[] }> => {
    const checks: Check[] = [];
    await story(bind(host, checks));
    return { checks };
  };
}
