import { episode, type Speech } from "gym";

const texts = (heard: Speech[]) => heard.map((speech) => speech.text).join(" ");

export default episode(async (gym) => {
  await gym.town({ places: ["Footbridge"] });
  const mara = await gym.actor("Mara", { at: "Footbridge" });
  const ivo = await gym.actor("Ivo", { at: "Footbridge" });
  const expectHeard = async (name: string, listener: typeof ivo, expected: string) => {
    const heard = texts(await listener.hear());
    gym.check(name, heard === expected, heard);
  };

  const slow = await gym.link(mara, ivo, { delay: "30s" });
  await mara.speak("First.");
  await slow.heal();
  await mara.speak("Second.");
  await ivo.speak("Pardon?");
  await expectHeard("A fault on one direction leaves the other alone", mara, "Pardon?");
  await gym.advance("29s");
  await expectHeard("Delayed speech is not early, and is not overtaken", ivo, "");
  await gym.advance("1s");
  await expectHeard("It arrives on time and in order", ivo, "First. Second.");

  const held = await gym.link(mara, ivo, { hold: true });
  const letter = await mara.write(ivo, "I will wait for you at the bridge.");
  await gym.advance("1d");
  const early = await ivo.letters();
  gym.check("A held letter does not arrive", early.length === 0, early.length);
  await held.heal();
  const late = (await ivo.letters()).map(({ id }) => id);
  gym.check("It arrives once, on release", `${late}` === `${letter}`, late);

  const down = await gym.link(mara, ivo, { disable: true });
  await mara.speak("Lost.");
  await down.heal();
  await mara.speak("Found.");
  await expectHeard("Dropped speech stays lost once the link is up", ivo, "Found.");
});
