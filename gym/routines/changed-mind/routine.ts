import { closeBooks, episode, stood } from "gym";
import { act } from "resident";

const [COURT, BRIDGE] = ["Willow Court", "Footbridge"];

export default episode(async (gym) => {
  await gym.town({ routes: [[COURT, BRIDGE]] });
  const mara = await gym.actor("Mara", { at: COURT });
  const tam = await gym.actor("Tam", { at: COURT });
  const script = [
    act("speak", { text: "Take the ladder, Mara." }),
    act("write", { to: "Mara", text: "You had gone. The ladder is yours." }),
    act("speak", { text: "It is by the gate, Mara." }),
  ];
  const ivo = await gym.resident("Ivo", { at: COURT, script, recast: true, rest: "1h" });

  await mara.write(ivo, "May I borrow your ladder?");
  await mara.speak("Did you get my note?");
  await mara.meanwhile(ivo, "move", { to: BRIDGE });
  await gym.advance("5s");
  const [[first], early] = [await ivo.activations(), await gym.audit()];
  gym.check("He does not speak to someone who has left", early.speech === 1, first);
  gym.check("The letter is acknowledged only if his decision stood", early.acknowledged.length === +stood(first), early);

  await gym.advance("1m");
  const [second] = await ivo.activations();
  const again = first.outcome !== "discarded" || (second?.why.includes("change") && `${second.letters}` === "1");
  gym.check("After a discard he thinks again, with the letter", again === true, second);

  await mara.move(COURT);
  await mara.speak("Where do you keep it?");
  await tam.meanwhile(ivo, "move", { to: BRIDGE });
  await gym.wake([ivo]);
  const [third] = await ivo.activations();

  const audit = await closeBooks(gym, ivo);
  if (!ivo.scripted) return; // another mind may well address Tam
  gym.check("His first decision is discarded", first.reason === "person_left", first);
  gym.check("He writes instead, and acknowledges", second?.action === "write" && `${audit.acknowledged}` === "1", second);
  gym.check("A passer-by discards nothing", third.outcome === "done" && third.action === "speak", third);
});
