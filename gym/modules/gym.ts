// For writing episodes: import { episode } from "gym".

import type { Decision, Letter, Reason, Scene, Speech, Verbs } from "resident";

export type { Letter, Scene, Speech };
export type Duration = `${number}${"ms" | "s" | "m" | "h" | "d"}`;

export interface Check {
  name: string;
  passed: boolean;
  saw?: unknown;
}

export interface Participant {
  readonly name: string;
  /** With `direct`, from the rule itself and not through its route. */
  scene(options?: { direct: boolean }): Promise<Scene>;
}

/** Someone whom the episode drives. What the town refuses rejects with a CapabilityError. */
export interface Actor extends Participant {
  /** Any of the town's requests. */
  do<Verb extends keyof Verbs>(verb: Verb, input?: Verbs[Verb]): Promise<any>;
  /** Make the request later: after the resident has next observed and decided, and before it acts. */
  meanwhile<Verb extends keyof Verbs>(deciding: Resident, verb: Verb, input: Verbs[Verb]): Promise<void>;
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

export interface Activation {
  at: string;
  why: Reason[];
  /** The letters that the mind was shown. */
  letters: number[];
  /** Positions among the run's wakings and decisions, which show what overlapped. */
  began: number;
  ended: number;
  read?: string;
  choice?: "act" | "continue" | "finish" | "wait";
  action?: string;
  outcome: "done" | "refused" | "discarded" | "undecided";
  reason?: string;
}

export interface Standing {
  /** Null at the hearth. */
  place: string | null;
  sources: string[];
  /** How often the mind has been asked. */
  turns: number;
  /** The return that the resident publishes, and the one that the run has queued. */
  appointment: string | null;
  queued: string | null;
}

/** Where a host is killed, on a command's way from the resident to the town and back to the hearth. */
export type Point = "before-request" | "before-commit" | "after-commit" | "after-checkpoint";

export interface History {
  /** Each time that the queue offered a return. */
  offers: { appointment: string; at: string; outcome: "processed" | "already_processed" }[];
  crashes: Point[];
  model_calls: number;
}

/** What a branch's story returned, and the digests of the story that it began with and of its whole story. */
export interface Branch<Value> {
  value: Value;
  prefix: string;
  digest: string;
}

/** Someone with a mind of their own, who acts while the clock advances. */
export interface Resident extends Participant {
  /** False if the operator has cast another mind. Then check what must hold whatever it chooses. */
  readonly scripted: boolean;
  /** The speech that this resident's mind has been shown since the last call. */
  heard(): Promise<Speech[]>;
  /** Its activations since the last call. */
  activations(): Promise<Activation[]>;
  standing(): Promise<Standing>;
  /** Stop its host and start another. `portable` says that the stopped hearth's package rebuilt its state. */
  restart(): Promise<{ portable: boolean }>;
  /** Kill its host once, when it next sends the command `on`. Without `on`: after its next decision's checkpoint. */
  crash(at: Point, on?: keyof Verbs | "arrive"): Promise<void>;
  history(): Promise<History>;
  /** Leave a private file at its hearth. */
  gift(name: string, text: string): Promise<void>;
}

export type Role = ({ mind: `routine:${string}` } | { script: Decision[] }) & {
  at: string;
  /** Whether the operator may cast another mind. */
  recast?: boolean;
  /** The effectors that any mind in this part may choose. By default, all that the episode `uses`. */
  actions?: string[];
  /** A `carryOn` that the resident has already decided on. */
  plans?: Decision;
  /** The least time from an activation to a return, which bounds what a restless mind can cost. */
  rest?: Duration;
};

/** The town's books. The records count rows by status, accepted commands by path, and refusals by HTTP status. */
export interface Audit {
  sessions: string[];
  retired: string[];
  speech: number;
  letters: number;
  acknowledged: number[];
  objects: { name: string; with: string[] }[];
  exchanges: Record<string, number>;
  admissions: Record<string, number>;
  stoop_entries: Record<string, number>;
  receipts: number;
  accepted: Record<string, number>;
  refused: Record<string, number>;
  off_clock_rows: number;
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

/** The commands that a node accepted, and its failures. `signed` counts them by path. */
export interface Traffic {
  signed: Record<string, number>;
  unsigned: number;
  server_errors: number;
}

/** A federation's books, from each node's own database. A town that has not started is null. */
export interface Travels {
  directory: Traffic & {
    travels: { travel: string; traveller: string; source: string; destination: string; status: "started" | "departed" | "arrived" }[];
    /** The town of each who has travelled, or null on the way. */
    whereabouts: Record<string, string | null>;
  };
  towns: Record<string, null | (Traffic & {
    sessions: string[];
    handoffs: { travel: string; status: "traveling" | "arrived" }[];
    departures: number;
    arrivals: number;
    off_clock_rows: number;
  })>;
}

export interface Gym {
  town(plan: Plan): Promise<void>;
  /** In place of `town`: a directory and towns, each a process. Residents begin in the first. It has no actors or links. */
  federation(towns: { plan: Plan; hub: string; later?: boolean }[]): Promise<void>;
  /** Start a town that was marked `later`. Those who are on their way there arrive. */
  startTown(name: string): Promise<void>;
  travels(): Promise<Travels>;
  actor(name: string, options: { at: string }): Promise<Actor>;
  /** Its effectors, and a routine that is its mind, must be in the contract's `uses`. */
  resident(name: string, role: Role): Promise<Resident>;
  /** Activate residents now, as one wave. With `overlap`, each commits when it is ready, and the digest may vary. */
  wake(residents: Resident[], options?: { overlap: boolean }): Promise<void>;
  /** Ask for speech without a credential. Returns the refusal's code, if any. */
  eavesdrop(): Promise<string | null>;
  audit(): Promise<Audit>;
  /** Let time pass, and residents act. Returns the new instant. */
  advance(by: Duration): Promise<string>;
  /** Put a fault on what one participant sends to another: speech, letters and conversations alike. */
  link(from: Participant, to: Participant, fault: Fault): Promise<Lease>;
  /** Between the groups, messages are dropped; or with `hold`, they wait until it heals. */
  partition(groups: Participant[][], options?: { hold: boolean }): Promise<Lease>;
  /** Name this step, for `gym --stop-at` and `gym fork --at`. */
  mark(name: string): Promise<void>;
  /** Play `story` in a copy of the town and its hearths. Afterwards, all is as it was before. */
  branch<Value>(name: string, story: () => Promise<Value>): Promise<Branch<Value>>;
  /** Record a check under a name of its own. If it fails, `saw` is shown beside it. */
  check(name: string, passed: boolean, saw?: unknown): void;
}

function bind(host: Pick<Host, "call">, keep: (check: Check) => void): Gym {
  const participant = (who: string): Participant => ({
    name: who,
    scene: (options) => host.call("gym.scene", { who, ...options }),
  });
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
    federation: (towns) => host.call("gym.federation", { towns }),
    startTown: (name) => host.call("gym.start-town", { name }),
    travels: () => host.call("gym.travels"),
    async actor(who, options) {
      await host.call("gym.actor", { name: who, ...options });
      return {
        ...participant(who),
        do: (verb, input) => host.call(`gym.${verb}`, { ...input, who }),
        meanwhile: ({ name }, verb, input) => host.call("gym.meanwhile", { who, during: name, verb, input }),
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
    async resident(who, role) {
      const { scripted } = await host.call("gym.resident", { name: who, ...role });
      return {
        ...participant(who),
        scripted,
        heard: () => host.call("gym.heard", { who }),
        activations: () => host.call("gym.activations", { who }),
        standing: () => host.call("gym.standing", { who }),
        restart: () => host.call("gym.restart", { who }),
        crash: (at, on) => host.call("gym.crash", { who, at, on }),
        history: () => host.call("gym.history", { who }),
        gift: (name, text) => host.call("gym.gift", { who, name, text }),
      };
    },
    wake: (residents, options) => host.call("gym.wake", { who: names(residents), ...options }),
    eavesdrop: async () => (await host.call("gym.eavesdrop")).refused,
    audit: () => host.call("gym.audit"),
    advance: async (by) => (await host.call("gym.advance", { by })).now,
    link: async (from, to, fault) => lease(await host.call("gym.link", { from: from.name, to: to.name, ...fault })),
    partition: async (groups, options) => lease(await host.call("gym.partition", { groups: groups.map(names), ...options })),
    mark: (name) => host.call("gym.mark", { name }),
    async branch(name, story) {
      await host.call("gym.branch", { name });
      const rejoin = () => host.call("gym.rejoin");
      const told = Promise.resolve().then(story); // one that is not async may throw at once
      const value = await told.catch((error) => rejoin().then(() => Promise.reject(error)));
      return { value, ...(await rejoin()) };
    },
    check(name, passed, saw) {
      // Types are not checked at submit, and a forgotten `await` or an empty array would count as true.
      if (typeof passed !== "boolean") throw new TypeError(`The check "${name}" needs true or false.`);
      keep(passed ? { name, passed } : { name, passed, saw });
    },
  };
}

const MAX_SAW = 600_000; // characters in all; at up to 6 bytes each, they fit the default limit of an output
const MAX_DEPTH = 100;

/** What a check saw, as data that JSON can hold. Otherwise the output would be refused, and the failure lost. */
function asJson(value: any, room: { left: number }, ancestors: unknown[] = []): unknown {
  try {
    if (ancestors.includes(value)) value = "[a cycle]";
    if (typeof value?.toJSON === "function") value = value.toJSON();
    room.left -= typeof value === "string" ? value.length + 1 : 5;
    if (typeof value === "string" && room.left >= 0) return value.toWellFormed();
    if (room.left < 0 || ancestors.length > MAX_DEPTH) return "[too large]";
    if (value === null || value === undefined || typeof value === "boolean" || Number.isFinite(value)) return value;
    const inner = (item: unknown) => asJson(item, room, [...ancestors, value]);
    if (Array.isArray(value) || value instanceof Set || value instanceof Map) {
      const items = [];
      for (const item of value) if (room.left >= 0) items.push(inner(item) ?? null);
      return items;
    }
    if (Object.prototype.toString.call(value) !== "[object Object]") return inner(String(value));
    const entries = [];
    for (const key of Object.keys(value)) if (room.left >= 0) entries.push([inner(key), inner(value[key])]);
    return Object.fromEntries(entries);
  } catch {
    return "[a value that cannot be shown]";
  }
}

/** Make an episode. Its output is its checks. */
export function episode(story: (gym: Gym) => Promise<void>) {
  return async (_input: unknown, host: Host): Promise<{ checks: Check[] }> => {
    const checks: Check[] = [];
    const steps: number[] = [];
    let step = 0;
    const call = (name: string, input?: unknown) => {
      const answer = host.call(name, input);
      step++; // only now, since input that is not JSON throws, and is no call
      return answer;
    };
    let ended = false;
    const keep = (check: Check) => {
      if (ended) throw new Error(`The check "${check.name}" was made after the episode had ended`);
      checks.push(check);
      steps.push(step);
    };
    try {
      await story(bind({ call }, keep));
    } catch (error) {
      // A failed check is a failure whatever follows it. Often the story threw only because of what that check found.
      if (checks.every((check) => check.passed)) throw error;
      console.log(`After a failed check, the episode threw ${error}`);
      keep({ name: "The episode reaches its end", passed: false });
    }
    ended = true;
    // For the report. In the output, it would break the episode's cases whenever a check was moved.
    console.log(`The checks were made at steps ${JSON.stringify(steps)}`);
    const room = { left: MAX_SAW };
    return { checks: checks.map((check) => (check.saw === undefined ? check : { ...check, saw: asJson(check.saw, room) })) };
  };
}

/** The code with which a call is refused, or null if it goes through. */
export const refusal = (call: Promise<unknown>): Promise<string | null> => call.then(() => null, (error) => error.code);

/** Whether an activation's decision was recorded, whatever the town then made of it. */
export const stood = ({ outcome }: Activation) => outcome === "done" || outcome === "refused";

/** Restart each resident, and check what must hold at the end of any episode, whatever the minds chose. */
export async function closeBooks(gym: Gym, ...residents: Resident[]): Promise<Audit> {
  const audit = await gym.audit();
  for (const resident of residents) {
    const { name } = resident;
    const [before, { portable }, after] = [await resident.standing(), await resident.restart(), await resident.standing()];
    const atHome = after.place === null;
    const attached = atHome ? audit.retired.includes(name) && !audit.sessions.includes(name) : audit.sessions.includes(name);
    gym.check(`${name} has one attachment: a session, or the hearth after retiring`, attached, audit);
    const same = portable && JSON.stringify(before) === JSON.stringify(after);
    gym.check(`${name} restarts from the hearth unchanged, and the mind is not asked`, same, { portable, before, after });
    const fitting = after.sources.includes("gifts") === atHome && after.sources.includes("places") !== atHome;
    gym.check(`${name}'s sources are those of that attachment`, fitting, after);
  }
  gym.check("Every row is on the controlled clock", audit.off_clock_rows === 0, audit.off_clock_rows);
  gym.check("The town never fails", Object.keys(audit.refused).every((status) => +status < 500), audit.refused);
  return audit;
}
