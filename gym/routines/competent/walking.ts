import { act, type Decision, wait } from "resident";
import { consult, type Errand, remember } from "./notes";

type Place = { name: string; access: string; routes: string[] };

/** The first hop of a shortest way, found by searching outwards from the goal. */
function firstHop(places: Place[], goal: Place | undefined, here: string): Place | undefined {
  const reached = new Set(goal ? [goal] : []);
  for (const place of reached) {
    if (place.routes.includes(here)) return place;
    for (const next of places) if (place.routes.includes(next.name)) reached.add(next);
  }
}

/** Take the shortest open way. Ask once at a door that takes requests, and note it if it then stays shut. */
export function walking(errand: Errand): Decision {
  const { scene, request, own: shut, last } = errand;
  if (request.includes(scene.place)) return wait();
  return consult(errand, "places", (places: Place[]) => {
    const open = places.filter(({ name, access }) => /public|requestable/.test(access) && !shut.includes(name));
    const next = firstHop(open, open.find(({ name }) => request.includes(name)), scene.place);
    if (!next) return wait();
    if (last?.startsWith("move failed")) return remember(errand, next.name);
    const mustAsk = next.access === "requestable" && !last?.startsWith("request-access");
    return mustAsk ? act("request-access", { place: next.name }) : act("move", { to: next.name });
  });
}
