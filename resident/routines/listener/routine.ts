import { act, type Decision, type Observation, wait } from "resident";

// It never asks a question or names a place, so two listeners cannot keep each other talking.
export default function ({ scene, heard }: Observation): Decision {
  for (const speech of heard.toReversed()) {
    if (speech.place !== scene?.place) continue;
    const [named] = scene.routes.filter((place) => speech.text.includes(place)).sort((a, b) => b.length - a.length);
    if (named) return act("move", { to: named });
    if (speech.text.trimEnd().endsWith("?")) return act("speak", { text: `I hear you, ${speech.from}.` });
  }
  return wait();
}
