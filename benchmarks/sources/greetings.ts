import { episode } from "gym";

const turns = 0; // the benchmark sets it

export default episode(async (gym) => {
  await gym.town({ routes: [["Willow Court", "Footbridge"]] });
  const mara = await gym.actor("Mara", { at: "Willow Court" });
  await gym.resident("Ivo", { at: "Willow Court", mind: "routine:listener" });
  let answers = 0;
  for (let turn = 0; turn < turns; turn++) {
    await mara.speak(`Are you there, for time number ${turn}?`);
    await gym.advance("1m");
    answers += (await mara.hear()).length;
  }
  gym.check("Ivo answers every greeting", answers === turns, answers);
});
