// The ledger's records. Kinds that are not named here are told, filtered and searched by their fields.

const run = JSON.parse(byId("run").textContent);
const DAY_MS = 86_400_000;
const BOOKKEEPING = /^(run\.clock-advanced|resident\.(woke|attached)|episode\.(checked|judged)|endpoint\.message-.*)$/;
const MODEL_CALL = /^resident\.inference-/;
const TROUBLE = /-(failed|refused|dropped|interrupted|signaled)$/;

function* stringsIn(value) {
  if (typeof value === "string") yield value;
  else if (value && typeof value === "object") for (const inner of Object.values(value)) yield* stringsIn(inner);
}

function spelledOut(kind, event) {
  const fields = Object.entries(event).filter(([, value]) => value !== null);
  const told = fields.map(([name, value]) => `${name} ${typeof value === "string" ? value : JSON.stringify(value)}`);
  return told.length ? `${kind}: ${told.join(", ")}` : kind;
}

const records = JSON.parse(byId("records").textContent).map(([line, story, sentence]) => {
  const kind = line.tag.split("/")[0];
  const inner = (kind.startsWith("episode.branch-") && line.event.kind?.split("/")[0]) || kind;
  const told = sentence ? !MODEL_CALL.test(inner) : TROUBLE.test(inner) || (story && !BOOKKEEPING.test(inner));
  const { number, event } = line;
  return { line, number, event, kind, sentence, plumbing: !told, ms: Date.parse(line.at), town: townOf(line) };
});

function townOf(line) {
  return line.town ?? line.event.town ?? "";
}

const story = records.filter((record) => !record.plumbing);
const textOf = (record) => record.sentence ?? spelledOut(record.kind, record.event);
const actorOf = ({ event }) => event.actor ?? event.resident ?? event.agent ?? event.object?.maker;
const people = [...new Set(records.map(actorOf))].filter((name) => typeof name === "string");
const hues = new Map(people.map((name, index) => [name, (250 + index * 137.5) % 360]));

/** Whether the record names `name` in any field: as the one who acts, is addressed or hears. */
function involves(record, name) {
  for (const text of stringsIn(record.event)) if (text === name) return true;
  return false;
}

function clockOf({ ms, line }) {
  return `Day ${Math.floor((ms - Date.parse(run.firstDay)) / DAY_MS) + 1} ${line.at.slice(11, 19)}`;
}

function spanText(ms) {
  const parts = [
    [Math.floor(ms / DAY_MS), "d"],
    [Math.floor(ms / 3_600_000) % 24, "h"],
    [Math.floor(ms / 60_000) % 60, "min"],
    [(ms % 60_000) / 1000, "s"],
  ];
  return parts.flatMap(([count, unit]) => (count ? `${count} ${unit}` : [])).join(" ");
}

/** The index in `list` of the last record at or before `number`, or -1. */
function indexAt(list, number) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle].number <= number) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

function tinted(node, name) {
  if (hues.has(name)) node.style.setProperty("--hue", hues.get(name));
  return node;
}
