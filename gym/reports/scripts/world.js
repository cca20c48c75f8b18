// Where everyone and everything is after a record. Names and object IDs are unique only within a town.

const inTown = (town, name) => `${town}\n${name}`;

/** A pool of material. It is full at the start, and refills in whole periods, as in engine/rules/making.py. */
class Pool {
  constructor(plan, since) {
    Object.assign(this, plan, { amount: plan.capacity, since });
  }

  refillTo(ms) {
    const periods = Math.floor((ms - this.since) / (this.every_s * 1000));
    this.amount = Math.min(this.capacity, this.amount + periods * this.refill);
    this.since += periods * this.every_s * 1000;
    return this;
  }
}

class Town {
  places = new Set();
  subPlaces = new Map(); // name -> {parent, expires}
  routes = [];
  hub = null; // in a federation
  people = new Map(); // name -> place
  objects = new Map(); // id -> {name, custodian, place, stoop}
  doors = new Map(); // place -> {mode, controller}
  pools = new Map(); // place -> pools
  stoops = new Map(); // place -> stoops

  /** Move people and objects from expired sub-places to the parent. The town records an expiry only at its next request. */
  expireTo(ms) {
    for (const [name, { parent, expires }] of this.subPlaces) {
      if (expires > ms) continue;
      for (const byPlace of [this.places, this.subPlaces, this.doors]) byPlace.delete(name);
      this.routes = this.routes.filter((route) => !route.includes(name));
      for (const [person, place] of this.people) if (place === name) this.people.set(person, parent);
      for (const object of this.objects.values()) if (object.place === name) object.place = parent;
    }
  }
}

const arrive = (town, { actor, place }) => town.people.set(actor, place);
const attach = (town, { object }) => town.objects.set(object.id, { ...object });

const CHANGES = new Map([
  ["episode.town-planned", (town, { hub, access, pools, stoops }, ms) => {
    town.hub = hub;
    town.doors = new Map(Object.entries(access));
    town.pools = Map.groupBy(pools.map((plan) => new Pool(plan, ms)), ({ place }) => place);
    town.stoops = Map.groupBy(stoops, ({ place }) => place);
  }],
  ["town.laid-out", (town, { places, routes }) => {
    for (const name of places) town.places.add(name);
    town.routes = town.routes.concat(routes);
  }],
  ["town.sub-place-opened", (town, { place, parent, expires }) => {
    town.places.add(place);
    town.subPlaces.set(place, { parent, expires: Date.parse(expires) });
    town.routes.push([parent, place]);
  }],
  ["town.access-set", (town, { actor, place, mode }) => town.doors.set(place, { mode, controller: actor })],
  ["town.entered", arrive],
  ["town.moved", arrive],
  ["town.left", (town, { actor }) => town.people.set(actor, null)],
  ["town.made", (town, event, ms) => {
    attach(town, event);
    for (const pool of town.pools.get(event.place) ?? []) {
      if (Object.hasOwn(event.used, pool.material)) pool.refillTo(ms).amount -= event.used[pool.material];
    }
  }],
  ["town.object-moved", attach],
]);
const changes = records.filter(({ kind }) => CHANGES.has(kind));

/** A federation's records do not name their town. A person is in the first town until they arrive in another. */
function assignTowns() {
  const landed = new Map();
  let first;
  let latest = "";
  for (const record of records) {
    const { kind, event } = record;
    if (kind === "episode.town-planned") {
      first ??= event.town;
      latest = event.town;
    }
    if (kind === "town.landed") landed.set(event.actor, event.town);
    if (kind === "episode.town-planned" || kind === "town.laid-out") record.town = latest;
    else if (kind.startsWith("town.") && actorOf(record)) record.town = landed.get(actorOf(record)) ?? first ?? "";
  }
}
assignTowns();

function townsAfter(record) {
  const towns = new Map();
  for (const change of changes) {
    if (change.number > record.number) break;
    if (!isSeenFrom(record.branch, change)) continue;
    if (!towns.has(change.town)) towns.set(change.town, new Town());
    const town = towns.get(change.town);
    town.expireTo(change.ms);
    CHANGES.get(change.kind)(town, change.event, change.ms);
  }
  for (const town of towns.values()) town.expireTo(record.ms);
  return towns;
}

/** For each town, the neighbours of every place that it ever has. */
function everyPlace() {
  const towns = new Map();
  for (const { town, kind, event } of changes) {
    const opened = kind === "town.sub-place-opened";
    if (!opened && kind !== "town.laid-out") continue;
    if (!towns.has(town)) towns.set(town, new Map());
    const graph = towns.get(town);
    for (const name of opened ? [event.parent, event.place] : event.places) graph.set(name, graph.get(name) ?? new Set());
    for (const [one, other] of opened ? [[event.parent, event.place]] : event.routes) {
      graph.get(one).add(other);
      graph.get(other).add(one);
    }
  }
  return towns;
}
