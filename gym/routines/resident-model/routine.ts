import { closeBooks, episode } from "gym";
import { act, carryOn, read } from "resident";

export default episode(async (gym) => {
  await gym.town({ routes: [["Willow Court", "Footbridge"]] });
  const ivo = await gym.actor("Ivo", { at: "Willow Court" });
  const mara = await gym.resident("Mara", {
    at: "Willow Court",
    plans: carryOn("Sketch the willow, and then decide where to go.", 2 * 86_400),
    script: [read("places"), act("go-home")],
    recast: true,
  });
  await ivo.do("open-place", { name: "willow bench", lifetime_s: 86_400 });

  const { sources, appointment } = await mara.standing();
  gym.check("Her sources are those of a plain town", `${sources}` === "recall,measure,places,travel", sources);

  await gym.advance("47h");
  const scenes = [await mara.scene(), await mara.scene({ direct: true })];
  gym.check("Her signed scene is the town's own", JSON.stringify(scenes[0]) === JSON.stringify(scenes[1]), scenes);
  gym.check("The expired bench is in neither", !scenes.some(({ routes }) => routes.includes("willow bench")), scenes);

  await gym.advance("1h");
  const woken = await mara.activations();
  const onTime = woken.length === 1 && woken[0].at === appointment && woken[0].why.includes("return");
  gym.check("She wakes once, at her appointment", onTime, woken);

  const { retired } = await closeBooks(gym, mara);
  if (mara.scripted) gym.check("She reads, and retires once", woken[0]?.read === "places" && `${retired}` === "Mara", woken);
});
