import { act, carryOn, type Decision, wait } from "resident";
import { type Errand, named, seconds } from "./notes";

/** Go where the latest request says, when it says. */
export function minding({ now, scene, activity, notes, patron }: Errand): Decision {
  const { at, text } = notes.findLast(({ from }) => from === patron)!;
  const [to, left] = [named(text, scene.routes), (seconds(text) ?? 0) - (Date.parse(now) - Date.parse(at)) / 1000];
  if (!to) return wait();
  return left > 0 ? carryOn(activity!, Math.ceil(left)) : act("move", { to });
}
