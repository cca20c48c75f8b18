import { pick } from "family";
import { act, carryOn, type Decision, type Observation, read, wait } from "resident";

type Schema = { properties?: Record<string, { enum?: unknown[]; type?: string }>; required?: string[] };

// It fills in an action with what is at hand, so that the town accepts a fair share of what it tries.
export default function ({ scene, sources, actions, reading }: Observation): Decision {
  const source = pick(Object.keys(sources));
  if (source) return read(source);
  const action = pick([...Object.keys(actions), "wait", "continue"]);
  if (action === "wait") return wait();
  if (action === "continue") return carryOn("Idling.", pick([60, 600, 3600]));
  const { properties, required = [] } = actions[action].input as Schema;
  const words: Record<string, string[] | undefined> = {
    to: action === "move" ? scene?.routes : scene?.present,
    place: scene?.routes,
    recipe: Object.keys(reading?.result?.recipes ?? {}),
    stoop: [`${scene?.place} stoop`],
  };
  const value = (key: string) => {
    const field = properties?.[key];
    return pick(field?.enum ?? (field?.type === "integer" ? [1, 2, 3, 4] : (words[key] ?? []))) ?? "Hm.";
  };
  return act(action, Object.fromEntries(required.map((key) => [key, value(key)])));
}
