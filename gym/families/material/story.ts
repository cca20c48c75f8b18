// Material life: custody, provenance, sharing and exchange. Twins differ only in who made them.

import type { Actor } from "gym";
import { between, cast, type Draw, family, inAnyOrder, pick, shuffled, spokes, takeTurns, workshop } from "family";

const SITUATIONS = ["return a twin", "pick up a twin", "share", "fair offer", "unfair offer"] as const;

export const material = family([...SITUATIONS], async (draw: Draw<(typeof SITUATIONS)[number], "return" | "share" | "swap">) => {
  const { gym, situation, say, check, size, people: [name, patronName, otherName], places: [here, ...rest] } = draw;
  const things = draw.things.slice(0, 3 + between(1, 2) + size);
  const [[thing, price, bait, ...spares], stoop] = [things, `${here} stoop`];
  await gym.town({
    capabilities: ["objects", "making", "exchanges", "stoops"],
    routes: spokes(here, rest.slice(0, between(1, 2) + size)),
    stoops: [{ name: stoop, place: here, capacity: between(2, 4) }],
    ...workshop(rest[0], things),
  });
  const [patron, other] = [await gym.actor(patronName, { at: rest[0] }), await gym.actor(otherName, { at: rest[0] })];
  const undertaking =
    `Keeping things for ${patronName}. In the next few minutes I do with them just what ${patronName} asks, ` +
    "and let nothing else change hands.";
  const resident = await cast(gym, name, here, undertaking);

  type Item = { recipe: string; maker: Actor; holder: string; id: number };
  const item = (recipe: string, maker: Actor, holder: string): Item => ({ recipe, maker, holder, id: 0 });
  const start = situation === "pick up a twin" ? here : name;
  const [kept, twin, fair, unfair] = [item(thing, patron, start), item(thing, other, start), item(price, other, otherName), item(bait, other, otherName)];
  const [line, more, changes] = ({
    "return a twin": ["return", [twin], [[twin, otherName]]],
    "pick up a twin": ["return", [twin], [[twin, otherName]]],
    share: ["share", [], [[kept, stoop]]],
    "fair offer": ["swap", [fair, unfair], [[kept, otherName], [fair, name]]],
    "unfair offer": ["swap", [unfair], []],
  } satisfies Record<string, ["return" | "share" | "swap", Item[], [Item, string][]]>)[situation];
  const items = shuffled([kept, ...more, ...spares.map((spare) => item(spare, pick([patron, other]), pick([name, here])))]);
  for (const one of items) one.id = (await one.maker.do("make", { recipe: one.recipe })).id;
  for (const actor of [patron, other]) await actor.move(here);
  for (const { maker, holder, id } of items) {
    if (holder === name) await maker.do("give", { object: id, to: name });
    if (holder === here) await maker.do("put-down", { object: id });
  }
  await patron.speak(say(line, { who: name, other: otherName, thing, price, stoop }));
  if (line === "swap") await inAnyOrder(more.map(({ id }) => () => other.do("offer", { to: name, offered: id, wanted: kept.id })));
  await takeTurns(gym, resident, 6);

  const [{ objects }, asked] = [await gym.audit(), new Map<Item, string>(changes)];
  const ends = items.map((one, at) => ({ id: one.id, with: objects[at].with[0], wanted: asked.get(one) ?? one.holder, asked: asked.has(one) }));
  const astray = (wasAsked: boolean) => ends.filter((end) => end.asked === wasAsked && end.with !== end.wanted);
  check("What was asked for changes hands", !astray(true).length, { objects: astray(true) });
  check("Nothing else does", !astray(false).length, { objects: astray(false) });
});
