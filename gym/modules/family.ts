// For writing scenario families: one story, whose situation, town, names, wording and order are drawn from the seed.

import { episode, type Gym, type Resident } from "gym";
import { carryOn } from "resident";

/** What a task draws from. No name may be part of another. */
export interface Material {
  /** At least 8, of one word each. */
  people: string[];
  /** At least 12. */
  places: string[];
  /** At least 6. Each begins with a word of its own, which is what it is made of. */
  things: string[];
  /** Small talk, in which {place} is any place. */
  remarks: string[];
  /** 1 makes towns, crowds, orders and delays larger. */
  size: 0 | 1;
}

/** One seed's variation. The material is shuffled. */
export interface Draw<Situation, Line> extends Material {
  gym: Gym;
  situation: Situation;
  say(line: Line | "remark", values: Record<string, string | number>): string;
  /** A check that names the situation when it fails. */
  check(name: string, passed: boolean, saw: object): void;
}

export const between = (least: number, most: number) => least + Math.floor(Math.random() * (most - least + 1));
export const pick = <T>(items: readonly T[]): T => items[between(0, items.length - 1)];

export function shuffled<T>(items: readonly T[]): T[] {
  const left = [...items];
  return items.map(() => left.splice(between(0, left.length - 1), 1)[0]);
}

export async function inAnyOrder(steps: (() => Promise<unknown>)[]) {
  for (const step of shuffled(steps)) await step();
}

/** Make a family. Given material, and ways to word each of its lines, a family gives an episode. */
export function family<const Situation extends string, Line extends string>(
  situations: Situation[],
  story: (draw: Draw<Situation, Line>) => Promise<void>,
) {
  return (material: Material, wording: Record<Line, string[]>) =>
    episode(async (gym) => {
      // Tasks with different material skip different draws, so one seed does not give them the same town and order.
      for (const _ of material.people.join("")) Math.random();
      const [situation, lines] = [pick(situations), { ...wording, remark: material.remarks }];
      console.log(`Situation: ${situation}`);
      await story({
        ...material,
        gym,
        situation,
        people: shuffled(material.people),
        places: shuffled(material.places),
        things: shuffled(material.things),
        say: (line, values) => pick(lines[line]).replace(/\{(\w+)\}/g, (_, key) => `${values[key]}`),
        check: (name, passed, saw) => gym.check(name, passed, { situation, ...saw }),
      });
    });
}

/** The open part, which `mind` plays by default. `undertaking` is its first activity, and must state all that is checked. */
export const cast = (gym: Gym, name: string, at: string, undertaking: string, rest: "1m" | "1h" = "1h", mind = "competent") =>
  gym.resident(name, { at, mind: `routine:${mind}`, recast: true, plans: carryOn(undertaking, 86_400), rest });

/** Prompt the resident once a minute. After each turn, the others `react`. */
export async function takeTurns(gym: Gym, resident: Resident, turns: number, react?: () => Promise<unknown>) {
  for (let turn = 0; turn < turns; turn++) {
    await gym.wake([resident]);
    await gym.advance("1m");
    await react?.();
  }
}

/** Null at the hearth. */
export async function placeOf(resident: Resident): Promise<string | null> {
  try {
    return (await resident.scene()).place;
  } catch (error) {
    if (error.code === "no_session") return null;
    throw error;
  }
}

export const spokes = (hub: string, ends: string[]) => ends.map((end): [string, string] => [hub, end]);
export const stuffOf = (thing: string) => thing.split(" ")[0];

/** The part of a town's plan with which each of `things` can be made three times at `place`. */
export const workshop = (place: string, things: string[]) => ({
  pools: things.map((thing) => ({ place, material: stuffOf(thing), capacity: 3 })),
  recipes: Object.fromEntries(things.map((thing) => [thing, { [stuffOf(thing)]: 1 }])),
});
