import { act, type Decision, wait } from "resident";
import { consult, type Errand, named, remember, type Thing } from "./notes";

const CALLED_OFF = /cancel|\boff\b|no longer|scrap/i;

/** Work out what is still wanted, make it all, and then deliver it. */
export function making(errand: Errand): Decision {
  const { name, scene, patron, notes, request, own } = errand;
  if (CALLED_OFF.test(request)) return wait();
  const said = notes.filter(({ from }) => from === patron).map(({ text }) => text);
  if (notes.at(-1)!.from !== name) {
    return consult(errand, "making", ({ recipes }: { recipes: object }) => {
      // A revision names what it drops and what it adds, so a thing that is named twice is no longer wanted.
      const wanted = Object.keys(recipes).filter((recipe) => said.filter((text) => text.includes(recipe)).length % 2);
      return remember(errand, wanted.join(", "));
    });
  }
  const decide = (things: Thing[]) => {
    const wanted = own.at(-1)!.split(", ");
    const recipe = wanted.find((one) => !things.some((thing) => thing.name === one));
    if (recipe) return act("make", { recipe });
    const to = named(said[0], scene.routes);
    if (to) return act("move", { to });
    const ready = things.find((thing) => thing.custodian === name);
    return ready ? act("give", { object: ready.id, to: patron }) : wait();
  };
  return consult(errand, "objects", decide, patron);
}
