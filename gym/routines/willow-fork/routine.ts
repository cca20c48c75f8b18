import { closeBooks, episode } from "gym";
import { act, carryOn, read } from "resident";

const INVITATION = "Will you come to the Footbridge with me?";

export default episode(async (gym) => {
  await gym.town({ routes: [["Willow Court", "Footbridge"]] });
  const ivo = await gym.actor("Ivo", { at: "Willow Court" });
  const mara = await gym.resident("Mara", {
    at: "Willow Court",
    plans: carryOn("Mend the net, and then decide where to go.", 2 * 86_400, []),
    script: [read("places"), act("move", { to: "Footbridge" })],
    recast: true,
  });
  await ivo.speak("The willow is in leaf.");
  await gym.advance("47h");
  await gym.mark("before-return");
  const before = [await mara.standing(), await gym.audit()] as const;

  const keepAppointment = async () => {
    await gym.advance("1h");
    const heard = (await mara.heard()).map(({ text }) => text);
    return { heard, woken: await mara.activations(), standing: await mara.standing(), audit: await gym.audit() };
  };
  const quiet = await gym.branch("quiet", keepAppointment);
  const invited = await gym.branch("invitation", () => ivo.speak(INVITATION).then(keepAppointment));
  const both = [quiet.value, invited.value];

  gym.check("Both branches begin with the same records", quiet.prefix === invited.prefix, [quiet.prefix, invited.prefix]);
  gym.check("Their stories then part", quiet.digest !== invited.digest, quiet.digest);
  const heard = both.map((branch) => branch.heard);
  const oneMore = heard[0].length === 1 && `${heard[1]}` === `${[...heard[0], INVITATION]}`;
  gym.check("She hears one more utterance with the invitation, and only there", oneMore, heard);
  const onTime = both.every(({ woken }) => woken.length === 1 && woken[0].at === before[0].appointment);
  gym.check("In each, she wakes once, at the same appointment", onTime, both.map(({ woken }) => woken));
  const sound = both.every(({ audit }) => audit.off_clock_rows === 0 && Object.keys(audit.refused).every((status) => +status < 500));
  gym.check("Each branch stays on the controlled clock, and its town never fails", sound, both.map(({ audit }) => audit));
  const after = [await mara.standing(), await gym.audit()];
  gym.check("Neither touches the town or the hearth that it came from", JSON.stringify(before) === JSON.stringify(after), after);

  await closeBooks(gym, mara);
  if (!mara.scripted) return;
  const walked = both.every(({ standing }) => standing.place === "Footbridge" && standing.turns === 2);
  gym.check("In each, she reads and walks to the Footbridge", walked, both.map(({ standing }) => standing));
});
