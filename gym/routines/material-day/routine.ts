import { type Activation, closeBooks, episode } from "gym";
import { act, read } from "resident";

const [TABLE, STOOP] = ["Worktable", "Worktable stoop"];
const MATERIAL = ["objects", "making", "exchanges", "access", "stoops"] as const;
const [CUP, HER_TOKEN, HIS_TOKEN] = [2, 3, 1];

export default episode(async (gym) => {
  await gym.town({
    capabilities: [...MATERIAL],
    routes: [[TABLE, "Studio"]],
    access: { Studio: { mode: "requestable", controller: "Ivo" } },
    pools: ["clay", "wood"].map((material) => ({ place: TABLE, material, capacity: 6 })),
    recipes: { "clay cup": { clay: 2 }, "wooden token": { wood: 1 } },
    stoops: [{ name: STOOP, place: TABLE, capacity: 2 }],
  });
  const ivo = await gym.actor("Ivo", { at: TABLE });
  const script = [
    [read("making"), act("make", { recipe: "clay cup" })],
    [act("make", { recipe: "wooden token" })],
    [read("objects"), act("give", { object: CUP, to: "Ivo" })],
    [read("exchanges"), act("offer", { to: "Ivo", offered: HER_TOKEN, wanted: HIS_TOKEN })],
    [read("stoops"), act("leave-on-stoop", { stoop: STOOP, object: HIS_TOKEN })],
    [read("access"), act("request-access", { place: "Studio" })],
    [act("move", { to: "Studio" })],
    [act("go-home")],
  ];
  const mara = await gym.resident("Mara", { at: TABLE, script: script.flat(), recast: true });
  const { sources } = await mara.standing();
  gym.check("She finds the five material sources", MATERIAL.every((name) => sources.includes(name)), sources);

  await ivo.do("make", { recipe: "wooden token", name: "oak token" });
  await ivo.speak("There is clay and wood here. Make what you like; I would swap my oak token.");
  const woken: Activation[] = [];
  // Ivo accepts any offer, takes what is left on the stoop, and denies any request.
  while (woken.length < script.length) {
    await gym.wake([mara]);
    woken.push(...(await mara.activations()));
    const { action, outcome } = woken.at(-1)!;
    if (outcome !== "done") continue;
    if (action === "offer") await ivo.do("accept", { exchange: (await ivo.do("exchanges")).items[0].id });
    if (action === "leave-on-stoop") await ivo.do("take", { entry: (await ivo.do("stoops")).stoops[0].entries[0].id });
    if (action === "request-access") await ivo.do("deny", { place: "Studio", actor: "Mara" });
    if (action === "go-home") break;
  }
  await mara.gift("pressed leaf", "A willow leaf, from Ivo.");

  const audit = await closeBooks(gym, mara);
  const count = (pattern: RegExp) => Object.entries(audit.accepted).reduce((sum, [path, n]) => sum + n * +pattern.test(path), 0);
  gym.check("Every object has exactly one attachment", audit.objects.every((one) => one.with.length === 1), audit.objects);
  gym.check("Every change has one receipt", audit.receipts === count(/./), audit);
  const moves = woken.filter(({ action }) => action === "move");
  gym.check("She never gets into the studio", moves.every(({ outcome }) => outcome === "refused"), moves);
  const last = await mara.standing();
  gym.check("The material sources stay in the town", MATERIAL.every((name) => last.sources.includes(name) === !!last.place), last);
  if (!mara.scripted) return;
  const consulted = woken.flatMap(({ read }) => read ?? []).sort();
  gym.check("She reads each of them", `${consulted}` === `${MATERIAL.toSorted()}`, consulted);
  const closed = JSON.stringify([audit.exchanges, audit.admissions, audit.stoop_entries]);
  gym.check("One exchange, one denial and one taken entry", closed === '[{"completed":1},{"denied":1},{"taken":1}]', closed);
  const refusedOnce = moves[0]?.reason === "space_access_required" && JSON.stringify(audit.refused) === '{"403":1}';
  gym.check("The door is the one refusal", refusedOnce, [moves, audit.refused]);
  gym.check("There are ten material changes", count(/making|objects|exchanges|stoops|access/) === 10, audit.accepted);
  gym.check("All three things end with Ivo", `${audit.objects.flatMap((one) => one.with)}` === "Ivo,Ivo,Ivo", audit.objects);
});
