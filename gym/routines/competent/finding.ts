import { act, type Decision, wait } from "resident";
import { consult, type Errand, named, remember, seconds, type Thing } from "./notes";

/** Search the reported places, the freshest sighting first. A report that gives no time is taken for hearsay. */
export function finding(errand: Errand): Decision {
  const { scene, patron, notes, request, own: searched } = errand;
  const decide = (things: Thing[]) => {
    const lost = things.find((thing) => request.includes(thing.name));
    if (lost?.custodian === patron) return wait();
    if (lost?.custodian === null) return act("pick-up", { object: lost.id });
    if (!scene.present.includes(patron)) {
      return lost || searched.includes(scene.place) ? act("move", { to: scene.routes[0] }) : remember(errand, scene.place);
    }
    if (lost) return act("give", { object: lost.id, to: patron });
    const unsearched = scene.routes.filter((place) => !searched.includes(place));
    const reports = notes.toSorted((a, b) => (seconds(a.text) ?? Infinity) - (seconds(b.text) ?? Infinity));
    const to = reports.map(({ text }) => named(text, unsearched)).find(Boolean);
    if (to) return act("move", { to });
    const unasked = named(request, scene.present.filter((one) => !notes.some(({ from }) => from === one)));
    return unasked ? act("speak", { text: `${unasked}, have you seen what ${patron} has lost?` }) : wait();
  };
  return consult(errand, "objects", decide, patron);
}
