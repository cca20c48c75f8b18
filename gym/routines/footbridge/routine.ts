import { episode, type Speech } from "gym";

const only = (heard: Speech[], from: string, place: string) =>
  heard.length === 1 && heard[0].from === from && heard[0].place === place;

export default episode(async (gym) => {
  await gym.town({ routes: [["Willow Court", "Footbridge"]] });
  const mara = await gym.actor("Mara", { at: "Willow Court" });
  const ivo = await gym.resident("Ivo", { at: "Willow Court", mind: "routine:listener" });
  const say = async (text: string) => {
    await mara.speak(text);
    await gym.advance("1m");
    return { byIvo: await ivo.heard(), byMara: await mara.hear() };
  };

  let heard = await say("Is anyone here?");
  gym.check("Ivo hears Mara at Willow Court", only(heard.byIvo, "Mara", "Willow Court"), heard.byIvo);
  gym.check("Ivo answers", only(heard.byMara, "Ivo", "Willow Court"), heard.byMara);

  await say("Go on to the Footbridge.");
  const { place } = await ivo.scene();
  gym.check("Ivo walks to the Footbridge", place === "Footbridge", place);

  heard = await say("Can you still hear me?");
  gym.check("Speech left behind does not reach Ivo", heard.byIvo.length === 0, heard.byIvo);

  await mara.move("Footbridge");
  heard = await say("And now?");
  gym.check("Ivo hears Mara again once she follows", only(heard.byIvo, "Mara", "Footbridge"), heard.byIvo);
  gym.check("Ivo answers at the Footbridge", only(heard.byMara, "Ivo", "Footbridge"), heard.byMara);

  const refused = await gym.eavesdrop();
  gym.check("Nobody listens without a credential", refused === "unauthorized", refused);
});
