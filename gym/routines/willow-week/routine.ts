import { type Activation, closeBooks, type Duration, episode, type Standing, stood } from "gym";
import { act, carryOn, read, wait } from "resident";

const [COURT, BRIDGE, MARKET] = ["Willow Court", "Footbridge", "Market Hall"];
const ELSEWHERE = "Is anybody about?";

export default episode(async (gym) => {
  await gym.town({ routes: [[COURT, BRIDGE], [BRIDGE, MARKET], [MARKET, COURT]] });
  const ivo = await gym.actor("Ivo", { at: COURT });
  const mara = await gym.resident("Mara", {
    at: COURT,
    plans: carryOn("Watch how high the river stands.", 2 * 86_400),
    script: [
      act("move", { to: BRIDGE }),
      act("speak", { text: "The river is high today." }),
      wait(),
      wait(),
      read("recall", "market"),
      act("move", { to: MARKET }),
      act("go-home"),
    ],
    recast: true,
    rest: "12h",
  });
  const standings: Standing[] = [];
  let [now, ivoAt] = ["", COURT];
  /** Returns where Mara then is. What only the town can offer is skipped once she has gone home. */
  const pass = async (span: Duration) => {
    now = await gym.advance(span);
    standings.push(await mara.standing());
    return standings.at(-1)!.place;
  };
  const sayAt = async (place: string, text: string) => {
    if (place !== ivoAt) await ivo.move((ivoAt = place));
    await ivo.speak(text);
  };

  await ivo.speak("The river is worth seeing from the Footbridge.");
  await pass("1d");
  await ivo.write(mara, "The market opens on Saturday. Shall we meet there?");
  await pass("12h");
  await mara.restart();
  let place = await pass("36h");
  if (place) await sayAt(place === COURT ? MARKET : COURT, ELSEWHERE);
  if ((place = await pass("1h"))) await sayAt(place, "There you are. How is the river?");
  await pass("47h");
  await ivo.write(mara, "It is Saturday. I have kept you a seat.");
  if (await pass("2d")) await gym.wake([mara]);

  const [woken, heard] = [await mara.activations(), await mara.heard()];
  gym.check("Seven days pass", Date.parse(now) - Date.now() === 7 * 86_400_000, now);
  gym.check("Speech at another place does not reach her", !heard.some(({ text }) => text === ELSEWHERE), heard);
  const followed = standings.every(({ appointment, queued }) => (appointment ? `${queued}` >= appointment && !!queued : !queued));
  gym.check("The queue holds her current appointment, and no stale one", followed, standings);

  const audit = await closeBooks(gym, mara);
  const attended = woken.filter(stood).flatMap(({ letters }) => letters);
  gym.check("A letter is acknowledged when, and only when, she decides", `${audit.acknowledged}` === `${attended}`, audit);
  if (!mara.scripted) return;
  const told = ({ why, read, action, choice }: Activation) => [why, read, action ?? choice].filter(Boolean).join(" ");
  const week = woken.map(told).join(", ");
  const expected = "speech move, mail speak, return wait, speech wait, mail recall move, prompt go-home";
  gym.check("She wakes six times, for the right reasons", week === expected, week);
  gym.check("Both letters are acknowledged", audit.letters === 2 && audit.acknowledged.length === 2, audit);
  gym.check("She retires once", `${audit.retired}` === "Mara", audit.retired);
});
