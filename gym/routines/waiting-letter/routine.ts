import { episode } from "gym";

export default episode(async (gym) => {
  await gym.town({ routes: [["Willow Court", "Footbridge"]] });
  const mara = await gym.actor("Mara", { at: "Willow Court" });
  const ivo = await gym.actor("Ivo", { at: "Footbridge" });
  const pending = async (reader = ivo) => (await reader.letters()).map(({ id }) => id);

  const letter = await mara.write(ivo, "The pears are ready. Bring a basket.");
  const { session } = await ivo.do("me");
  await ivo.do("leave", { session });
  await gym.advance("1d");
  const back = await ivo.do("enter", { place: "Willow Court" });
  gym.check("Ivo returns under a new session", back.session !== session, back);

  const [first, second, others] = [await pending(), await pending(), await pending(mara)];
  gym.check("The letter has waited for him", `${first}` === `${letter}`, first);
  gym.check("Reading does not use it up", `${second}` === `${letter}`, second);
  gym.check("Nobody else is offered it", others.length === 0, others);

  await ivo.acknowledge(letter);
  const left = await pending();
  gym.check("Once it is acknowledged, his mailbox is empty", left.length === 0, left);
});
