// Where everyone and everything is after a record. Names and objects' numbers belong to their town.

const inTown = (town, name) => `${town}\n${name}`;

class Town {
  places = new Map(); // name -> {parent, expires}
  routes = [];
  people = new Map(); // name -> place
  objects = new Map(); // id -> {name, custodian, place, stoop}

  /** Those inside a sub-place, and what lies there, return to its parent. */
  close(name) {
    const parent = this.places.get(name)?.parent;
    if (!parent) return;
    this.places.delete(name);
    this.routes = this.routes.filter((route) => !route.includes(name));
    for (const [person, place] of this.people) if (place === name) this.people.set(person, parent);
    for (const object of this.objects.values()) if (object.place === name) object.place = parent;
  }
}

const arrive = (town, { actor, place }) => town.people.set(actor, place);
// A stoop is where the one who reached it stands.
const attach = (town, { actor, object }) =>
  town.objects.set(object.id, { ...object, place: object.stoop ? town.people.get(actor) : object.place });

const CHANGES = new Map([
  ["town.laid-out", (town, { places, routes }) => {
    for (const name of places) town.places.set(name, {});
    town.routes = town.routes.concat(routes);
  }],
  ["town.sub-place-opened", (town, { place, parent, expires }) => {
    town.places.set(place, { parent, expires: Date.parse(expires) });
    town.routes.push([parent, place]);
  }],
  ["town.sub-place-expired", (town, { place }) => town.close(place)],
  ["town.entered", arrive],
  ["town.moved", arrive],
  ["town.left", (town, { actor }) => town.people.set(actor, null)],
  ["town.made", attach],
  ["town.object-moved", attach],
]);
const changes = records.filter(({ kind }) => CHANGES.has(kind));

function townsAfter(record) {
  const towns = new Map();
  for (const { number, town, kind, event } of changes) {
    if (number > record.number) break;
    if (!towns.has(town)) towns.set(town, new Town());
    CHANGES.get(kind)(towns.get(town), event);
  }
  // A town records an expiry only at its next request.
  for (const town of towns.values()) {
    for (const [name, { expires }] of town.places) if (expires <= record.ms) town.close(name);
  }
  return towns;
}

/** For each town, the neighbours of every place that it ever has. */
function everyPlace() {
  const towns = new Map();
  for (const { town, kind, event } of changes) {
    const opened = kind === "town.sub-place-opened";
    if (!opened && kind !== "town.laid-out") continue;
    const graph = towns.get(town) ?? towns.set(town, new Map()).get(town);
    for (const name of opened ? [event.parent, event.place] : event.places) graph.set(name, graph.get(name) ?? new Set());
    for (const [one, other] of opened ? [[event.parent, event.place]] : event.routes) {
      graph.get(one).add(other);
      graph.get(other).add(one);
    }
  }
  return towns;
}
