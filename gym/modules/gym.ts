// For writing episodes: import { episode } from "gym".

import type { Scene, Speech } from "resident";

export type { Scene, Speech };
export type Duration = `${number}${"ms" | "s" | "m" | "h" | "d"}`;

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
  /** Send a letter. Returns its ID. */
  write(to: Participant, text: string): Promise<number>;
  /** The letters that are pending for this actor. */
  letters(): Promise<Letter[]>;
  acknowledge(...letters: number[]): Promise<void>;
  /** Open a conversation with any others, wherever they are. */
  open(...others: Participant[]): Promise<Socket>;
  /** This actor's side of a conversation that another has opened. */
  socket(of: Socket): Socket;
}

export interface Letter {
  id: number;
  from: string;
  text: string;
  at: string;
}

export type Part = { type: "text"; text: string } | { type: "data"; data: unknown };

export interface Message {
  id: number;
  from: string;
  parts: Part[];
  at: string;
}

export interface Socket {
  readonly conversation: number;
  send(...parts: (string | Part)[]): Promise<void>;
  /** The next message. Time passes until it comes; if it cannot, this rejects with `no_message`. */
  receive(within?: Duration): Promise<Message>;
  /** Every message that has arrived and not been received. No time passes. */
  arrived(): Promise<Message[]>;
}

export type Fault = { disable: true } | { hold: true } | { delay: Duration } | { jitter: Duration } | { loss: number };

/** A fault holds until it is healed. */
export interface Lease {
  heal(): Promise<void>;
}

/** Someone with a mind of their own, who acts while the clock advances. */
export interface Resident extends Participant {
  /** The speech that this resident's mind has been shown since the last call. */
  heard(): Promise<Speech[]>;
}

/** A route joins two places both ways; `places` adds those on no route. docs/town.md describes the rest. */
export interface Plan {
  name?: string;
  capabilities?: ("letters" | "conversations" | "sub-places" | "objects" | "making" | "exchanges" | "stoops" | "access")[];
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
  /** Put a fault on what one participant sends to another: speech, letters and conversations alike. */
  link(from: Participant, to: Participant, fault: Fault): Promise<Lease>;
  /** Between the groups, messages are dropped; or with `hold`, they wait until it heals. */
  partition(groups: Participant[][], options?: { hold: boolean }): Promise<Lease>;
  /** Record a check under a name of its own. If it fails, `saw` is shown beside it. */
  check(name: string, passed: boolean, saw?: unknown): void;
}

function bind(host: Host, checks: Check[]): Gym {
  const participant = (who: string): Participant => ({ name: who, scene: () => host.call("gym.scene", { who }) });
  const names = (group: Participant[]) => group.map(({ name }) => name);
  const lease = (fault: unknown): Lease => ({ heal: () => host.call("gym.heal", fault) });
  const socket = (who: string, conversation: number): Socket => ({
    conversation,
    send(...given) {
      const parts = given.map((part) => (typeof part === "string" ? { type: "text", text: part } : part));
      return host.call("gym.send", { who, conversation, parts });
    },
    receive: (within) => host.call("gym.receive", { who, conversation, within }),
    arrived: () => host.call("gym.arrived", { who, conversation }),
  });
  return {
    town: (plan) => host.call("gym.town", plan),
    async actor(who, options) {
      await host.call("gym.actor", { name: who, ...options });
      return {
        ...participant(who),
        speak: (text) => host.call("gym.speak", { who, text }),
        move: (to) => host.call("gym.move", { who, to }),
        hear: () => host.call("gym.hear", { who }),
        write: async (to, text) => (await host.call("gym.write", { who, to: to.name, text })).letter,
        letters: () => host.call("gym.letters", { who }),
        acknowledge: (...letters) => host.call("gym.acknowledge", { who, letters }),
        open: async (...others) => socket(who, (await host.call("gym.open", { who, participants: names(others) })).conversation),
        socket: (of) => socket(who, of.conversation),
      };
    },
    async resident(who, options) {
      await host.call("gym.resident", { name: who, ...options });
      return { ...participant(who), heard: () => host.call("gym.heard", { who }) };
    },
    advance: async (by) => (await host.call("gym.advance", { by })).now,
    link: async (from, to, fault) => lease(await host.call("gym.link", { from: from.name, to: to.name, ...fault })),
    partition: async (groups, options) => lease(await host.call("gym.partition", { groups: groups.map(names), ...options })),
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
