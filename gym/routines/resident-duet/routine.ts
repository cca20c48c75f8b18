import { closeBooks, episode } from "gym";
import { act, read, wait } from "resident";

export default episode(async (gym) => {
  await gym.town({ routes: [["Worktable", "Willow Court"]] });
  const cast = (name: string, text: string) => {
    const script = [act("speak", { text }), read("measure", "12 / 2"), wait()];
    return gym.resident(name, { at: "Worktable", script, recast: true, rest: "1m" });
  };
  const both = [await cast("Mara", "There are twelve pegs."), await cast("Ivo", "Then we share them.")];
  const witness = await gym.actor("Nell", { at: "Worktable" });

  await gym.wake(both);
  await gym.advance("1m");
  const [mara, ivo] = [await both[0].activations(), await both[1].activations()];
  const waves = mara.flatMap((hers) => ivo.filter(({ at }) => at === hers.at).map((his) => [hers, his]));
  const overlapped = waves.length > 0 && waves.every(([hers, his]) => his.began < hers.ended && hers.began < his.ended);
  gym.check("In each wave, both begin before either ends", overlapped, waves);
  gym.check("They commit in roster order", waves.every(([hers, his]) => hers.ended < his.ended), waves);

  const [said, ...heard] = [await witness.hear(), await both[0].heard(), await both[1].heard()];
  const audit = await closeBooks(gym, ...both);
  if (!both.every(({ scripted }) => scripted)) return;
  gym.check("There are two waves", waves.length === 2, waves);
  gym.check("Each speaks once", audit.speech === 2 && `${said.map(({ from }) => from)}` === "Mara,Ivo", said);
  gym.check("Each hears the other", `${heard.map((page) => page.map(({ from }) => from))}` === "Ivo,Mara", heard);
  gym.check("Both read the measure source", mara[1]?.read === "measure" && ivo[1]?.read === "measure", waves);
  gym.check("Each keeps a session of its own", `${audit.sessions}` === "Ivo,Mara,Nell", audit.sessions);
});
