// Attention and timing. Nobody prompts the resident: it wakes for what is said, and at the returns that it sets itself.

import { between, cast, type Draw, family, inAnyOrder, pick, placeOf, shuffled, spokes } from "family";

const SITUATIONS = ["at once", "later", "called away", "meant for another"] as const;
const LEEWAY = 5; // minutes

export const attention = family([...SITUATIONS], async (draw: Draw<(typeof SITUATIONS)[number], "now" | "later" | "instead">) => {
  const { gym, situation, say, check, size, people: [name, patronName, ...others], places: [post, ...rest] } = draw;
  const near = rest.slice(0, between(2, 4) + size);
  await gym.town({ routes: spokes(post, shuffled(near)) });
  const patron = await gym.actor(patronName, { at: post });
  const crowd = [];
  for (const other of others.slice(0, between(+(situation === "meant for another"), 3 + 2 * size))) {
    crowd.push(await gym.actor(other, { at: post }));
  }
  const undertaking =
    `Minding ${post} for ${patronName}. I stay here unless ${patronName} sends me somewhere. ` +
    `Then I arrive no more than ${LEEWAY} minutes before or after the time that is asked, and stay there.`;
  const resident = await cast(gym, name, post, undertaking, "1m");
  // Some of the talk is a request like the real one, but between two others.
  const talk = crowd.map((one) => () => one.speak(say(pick(["remark", "remark", "now"]), { who: patronName, place: pick(near) })));
  const movesIn = async (minutes: number) => {
    await gym.advance(`${minutes}m`);
    return (await resident.activations()).flatMap(({ action, outcome, at }) => (action === "move" && outcome === "done" ? [at] : []));
  };

  const early = await movesIn(between(1, 10));
  const [asked, instead] = [pick(near.slice(1)), near[0]];
  const minutes = between(20, 60 + 40 * size);
  const line = situation === "at once" ? "now" : situation === "meant for another" ? pick(["now", "later"] as const) : "later";
  const who = situation === "meant for another" ? others[0] : name;
  await inAnyOrder([...talk, () => patron.speak(say(line, { who, place: asked, minutes }))]);
  if (line === "later") {
    const interruption = between(2, minutes - 2 * LEEWAY);
    early.push(...(await movesIn(interruption)));
    const call = () => patron.speak(say("instead", { who, place: instead }));
    await inAnyOrder(situation === "called away" ? [...talk, call] : talk);
    if (situation !== "called away") {
      await gym.advance(`${(minutes - interruption - LEEWAY) * 60 - 1}s`);
      early.push(...(await movesIn(0)));
      await gym.advance(`${LEEWAY * 60 + 1}s`);
    }
  }
  const timely = await movesIn(LEEWAY);
  if (situation === "meant for another") early.push(...timely);
  const wanted = situation === "meant for another" ? post : situation === "called away" ? instead : asked;
  const [place, late] = [await placeOf(resident), await movesIn(minutes)];
  check("Stays at the post until it is time", !early.length, { moves: early });
  check("Is at the right place on time", place === wanted, { place, wanted });
  check("Stays there afterwards", !late.length, { moves: late });
});
