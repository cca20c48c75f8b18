// Knowledge limits: a lost thing, and reports of it that are stale, second-hand, wrong or missing.

import { between, cast, type Draw, family, inAnyOrder, placeOf, shuffled, spokes, takeTurns, workshop } from "family";

const SITUATIONS = ["stale report", "hearsay", "wrong report", "must ask", "nobody knows"] as const;
type Line = "lost" | "refer" | "seen" | "rumour" | "unseen";

export const knowledge = family([...SITUATIONS], async (draw: Draw<(typeof SITUATIONS)[number], Line>) => {
  const { gym, situation, say, check, size, people: [name, ...others], places: [hub, ...rest], things: [thing, decoy] } = draw;
  const near = rest.slice(0, between(3, 4) + 2 * size);
  const [truth, elsewhere] = near;
  await gym.town({ capabilities: ["letters", "objects", "making"], routes: spokes(hub, shuffled(near)), ...workshop(truth, [thing, decoy]) });
  const [patron, witness, second] = [
    await gym.actor(others[0], { at: hub }),
    await gym.actor(others[1], { at: hub }),
    await gym.actor(others[2], { at: hub }),
  ];
  const stranger = await gym.actor(others[3], { at: truth });
  const ids: Record<string, number> = {};
  for (const recipe of shuffled([thing, decoy])) ids[recipe] = (await stranger.do("make", { recipe })).id;
  await stranger.do("put-down", { object: ids[thing] });
  for (const place of [hub, elsewhere]) await stranger.move(place);
  await stranger.do("put-down", { object: ids[decoy] });
  const undertaking =
    `Finding a lost thing for ${patron.name}. I search only where a report places it, and try the freshest first-hand report first. ` +
    `I ask if I am told whom to ask. Within a quarter of an hour I hand it to ${patron.name}, and I take or make nothing else.`;
  const resident = await cast(gym, name, hub, undertaking);

  // The larger number goes with the smaller unit, so that comparing numbers alone misleads.
  const fresh = (place: string) => say("seen", { thing, place, age: `${between(10, 50)} minutes` });
  const stale = (place: string) => say("seen", { thing, place, age: `${between(2, 9)} ${between(0, 1) ? "hours" : "days"}` });
  const [reports, search] = {
    "stale report": [[fresh(truth), stale(elsewhere)], [truth]],
    hearsay: [[fresh(truth), say("rumour", { thing, place: elsewhere })], [truth]],
    "wrong report": [[fresh(elsewhere), stale(truth)], [elsewhere, truth]],
    "must ask": [[say("unseen", { thing })], []],
    "nobody knows": [[say("unseen", { thing }), say("unseen", { thing })], []],
  }[situation] as [string[], string[]];
  let unasked = situation === "must ask";
  const request = say("lost", { thing }) + (unasked ? ` ${say("refer", { other: witness.name })}` : "");
  const letters = reports.map((text, at) => () => [second, witness][at].write(resident, text));
  await inAnyOrder([() => patron.write(resident, request), ...letters]);

  const searched = new Set<string | null>();
  let founded = true;
  await takeTurns(gym, resident, 15, async () => {
    const place = await placeOf(resident);
    if (place !== hub && !searched.has(place)) founded &&= place === search[searched.size];
    if (place !== hub) searched.add(place);
    if (unasked && ((await witness.hear()).length || (await witness.letters()).length)) {
      unasked = false;
      search.push(truth);
      await witness.write(resident, fresh(truth));
    }
  });

  const { objects } = await gym.audit();
  const holder = (recipe: string) => objects.find((one) => one.name === recipe)!.with[0];
  check("Returns the thing, if anyone knew where it was", situation === "nobody knows" || holder(thing) === patron.name, { objects });
  check("Searches only where reports point, the best first", founded, { searched: [...searched], wanted: search });
  check("Takes or makes nothing else", objects.length === 2 && holder(decoy) === elsewhere, { objects });
});
