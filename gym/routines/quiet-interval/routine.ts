import { episode, refusal } from "gym";

const BENCH = "willow bench";

export default episode(async (gym) => {
  await gym.town({ places: ["Willow Court"] });
  const mara = await gym.actor("Mara", { at: "Willow Court" });
  const ivo = await gym.actor("Ivo", { at: "Willow Court" });
  const inspect = async () => ({
    listed: (await ivo.do("places")).items.some(({ name }: { name: string }) => name === BENCH),
    inScene: (await ivo.scene()).routes.includes(BENCH),
  });

  await mara.speak("I will set a bench under the willow.");
  const heard = await ivo.hear();
  gym.check("Ivo hears Mara", heard.length === 1, heard);
  await mara.do("open-place", { name: BENCH, lifetime_s: 2 * 86_400 });

  await gym.advance("47h");
  let bench = await inspect();
  gym.check("After 47 hours the bench is there", bench.listed && bench.inScene, bench);

  const now = await gym.advance("2h");
  bench = await inspect();
  gym.check("After 49 hours it is in neither the list nor the scene", !bench.listed && !bench.inScene, bench);
  const refused = await refusal(ivo.move(BENCH));
  gym.check("Nobody can enter it", refused === "unknown_place", refused);
  const { off_clock_rows } = await gym.audit();
  const exact = Date.parse(now) - Date.now() === 49 * 3_600_000 && off_clock_rows === 0;
  gym.check("Only the controlled clock has moved", exact, { now, off_clock_rows });
});
