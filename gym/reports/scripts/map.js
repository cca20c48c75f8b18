// The map: a card for each place, a line for each route, and people and objects where they are.

const MOST_CHIPS = 12; // in one list; the one who acts is always among them
// A cell's width and height, as in run.css.
const ROOMY = [170, 120];
const TIGHT = [136, 84];
const LEAST_ZOOM = 0.65;
const DOORS = { public: "open", requestable: "on request", private: "private", closed: "closed" };
const SVG = "http://www.w3.org/2000/svg";

const plans = [...everyPlace()].map(([name, graph], _, all) => {
  const lines = document.createElementNS(SVG, "svg");
  const cards = new Map([...graph.keys()].map((place) => [place, element("div", "place")]));
  const grid = element("div", "town", lines);
  lines.ariaHidden = "true";
  for (const card of cards.values()) grid.append(card);
  const heading = element("h3", "town-name", name);
  byId("towns").append(all.length > 1 ? heading : "", grid);
  return { name, heading, grid, lines, cards, cells: cellsOf(graph) };
});

/** Fit each town: swap rows and columns if that helps, use smaller cells, and zoom out to LEAST_ZOOM. The rest scrolls. */
function fitTowns() {
  const { clientWidth, clientHeight } = byId("map");
  const fit = (across, down, [width, height]) => Math.min(1, clientWidth / across / width, clientHeight / plans.length / down / height);
  for (const { grid, cards, cells } of plans) {
    const [columns, rows] = [0, 1].map((axis) => cells.reduce((most, cell) => Math.max(most, cell[axis]), 0));
    const best = (cell) => Math.max(fit(rows, columns, cell), fit(columns, rows, cell));
    const cell = grid.classList.toggle("tight", best(ROOMY) < 0.9) ? TIGHT : ROOMY;
    const swapped = fit(rows, columns, cell) > fit(columns, rows, cell);
    grid.style.zoom = Math.max(LEAST_ZOOM, best(cell));
    [...cards.values()].forEach((card, at) => (card.style.gridArea = (swapped ? cells[at] : cells[at].toReversed()).join(" / ")));
  }
}

/** Zoom out if full cards make the map too tall. It never zooms in again, so the map stays still while time passes. */
function shrinkToHeight() {
  const map = byId("map");
  for (const { grid } of plans) {
    const spare = Math.min(0, map.clientHeight - map.scrollHeight) / plans.length;
    if (spare) grid.style.zoom = Math.max(LEAST_ZOOM, grid.style.zoom * (1 + spare / grid.getBoundingClientRect().height));
  }
}

function chips(items, draw) {
  const more = items.length > MOST_CHIPS && element("li", "more", `and ${(items.length - MOST_CHIPS).toLocaleString("en")} more`);
  return items.length > 0 && element("ul", "chips", ...items.slice(0, MOST_CHIPS).map(draw), more);
}

function chip(key, className, ...children) {
  const made = element("li", className, ...children);
  made.dataset.key = key;
  return made;
}

function occupants(name, town, record) {
  const actor = actorOf(record);
  const first = (list = [], test) => (list.length > MOST_CHIPS ? list.toSorted((one, other) => test(other) - test(one)) : list);
  const standing = Map.groupBy(town.people.keys(), (person) => town.people.get(person));
  const carried = Map.groupBy(town.objects.values(), (object) => object.custodian);
  const [lying, left] = ["place", "stoop"].map((key) => Map.groupBy(carried.get(null) ?? [], (object) => object[key]));
  const thing = ({ id, name: label }) => chip(`object ${inTown(name, id)}`, "object", element("bdi", "", label));
  const things = (list) => chips(first(list, ({ id }) => id === record.event.object?.id), thing);
  const person = (who) => {
    const className = who === actor ? "person acting" : "person";
    return tinted(chip(`person ${who}`, className, element("b", "", who), things(carried.get(who))), who);
  };
  const persons = (list) => chips(first(list, (who) => who === actor), person);
  const pool = (one) => element("li", "pool", element("bdi", "", one.material), ` ${one.refillTo(record.ms).amount}/${one.capacity}`);
  const stoop = ({ name: label, capacity }) =>
    element("li", "stoop", element("bdi", "", label), ` ${left.get(label)?.length ?? 0}/${capacity}`, things(left.get(label)));
  const at = (place) => [
    persons(standing.get(place)),
    things(lying.get(place)),
    chips(town.pools.get(place) ?? [], pool),
    chips(first(town.stoops.get(place), (one) => left.has(one.name)), stoop),
  ];
  return { standing, persons, at };
}

function doorOf(town, place) {
  const { mode, controller } = town.doors.get(place) ?? {};
  return mode && element("p", `door ${mode}`, element("b", "", DOORS[mode]), " · ", element("bdi", "", controller));
}

function drawRoutes({ lines, cards }, routes) {
  const centre = ({ offsetLeft, offsetTop, offsetWidth, offsetHeight }) => [offsetLeft + offsetWidth / 2, offsetTop + offsetHeight / 2];
  const cell = ({ style }) => [+style.gridColumnStart, +style.gridRowStart];
  const drawn = document.createDocumentFragment();
  for (const route of routes) {
    const ends = route.map((place) => cards.get(place));
    const [[[x, y], [toX, toY]], [[column, row], [toColumn, toRow]]] = [ends.map(centre), ends.map(cell)];
    // A long route is curved. A straight line would seem to connect the places that it crosses.
    const curve = Math.max(Math.abs(column - toColumn), Math.abs(row - toRow)) > 1 ? 170 / Math.hypot(toX - x, toY - y) : 0;
    const path = drawn.appendChild(document.createElementNS(SVG, "path"));
    path.setAttribute("d", `M${x} ${y}Q${(x + toX) / 2 + (y - toY) * curve} ${(y + toY) / 2 + (toX - x) * curve} ${toX} ${toY}`);
    path.dataset.route = route.join(" to ");
  }
  lines.replaceChildren(drawn);
}

/** Run `change`, and slide each chip from where it was. */
function sliding(change) {
  const spots = () => new Map([...byId("map").querySelectorAll("[data-key]")].map((one) => [one.dataset.key, [one, one.getBoundingClientRect()]]));
  const before = matchMedia("(prefers-reduced-motion)").matches ? new Map() : spots();
  change();
  const moved = new Set();
  for (const [key, [node, to]] of spots()) {
    const from = before.get(key)?.[1];
    if (!from || (from.x === to.x && from.y === to.y) || moved.has(node.parentNode.parentNode)) continue;
    moved.add(node);
    const offset = [from.x - to.x, from.y - to.y].map((by) => `${by / (node.closest(".town")?.style.zoom ?? 1)}px`);
    node.animate({ translate: [offset.join(" "), "0 0"] }, { duration: 280, easing: "ease-out" });
  }
}

function drawMap(record) {
  const towns = townsAfter(record);
  const present = new Set([...towns.values()].flatMap(({ people }) => [...people.keys()].filter((who) => people.get(who))));
  const bubble = record.kind === "town.spoke" && tinted(element("p", "bubble", `“${record.event.text}”`), actorOf(record));
  sliding(() => {
    const away = [];
    for (const plan of plans) {
      const town = towns.get(plan.name) ?? new Town();
      plan.heading.classList.toggle("not-started", !town.places.size);
      const { standing, persons, at } = occupants(plan.name, town, record);
      const scene = !record.town || record.town === plan.name ? town.people.get(actorOf(record)) : null;
      for (const [place, card] of plan.cards) {
        const marks = [!town.places.has(place) && "absent", town.subPlaces.has(place) && "temporary", place === scene && "scene"];
        card.className = ["place", ...marks].filter(Boolean).join(" ");
        const hub = place === town.hub && element("p", "hub", "the way to other towns");
        card.replaceChildren(...[element("h3", "", place), hub, doorOf(town, place), ...at(place), place === scene && bubble].filter(Boolean));
      }
      away.push(persons(standing.get(null)?.filter((who) => !present.has(who))));
    }
    byId("away").replaceChildren(...(away.some(Boolean) ? [element("h3", "", "Not in a town"), ...away.filter(Boolean)] : []));
    shrinkToHeight();
  });
  for (const plan of plans) drawRoutes(plan, towns.get(plan.name)?.routes ?? []);
  const scene = byId("map").querySelector(".scene");
  if (scene) reveal(byId("map"), scene);
}
