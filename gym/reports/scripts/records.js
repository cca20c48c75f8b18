// The ledger's records. A kind that is not named here is shown, filtered and searched by its fields.

const run = JSON.parse(byId("run").textContent);
const DAY_MS = 86_400_000;
const BOOKKEEPING = /^(run\.clock-advanced|resident\.(woke|attached)|episode\.(checked|judged)|endpoint\.message-.*)$/;
const IN_BRANCH = /^episode\.branch-(story|operation)\//;
const MODEL_CALL = /^resident\.inference-/;
const TROUBLE = /-(failed|refused|dropped|interrupted|signaled)$/;

/** Yield `value` and everything inside it. It does not look inside a part for which `isWhole` is true. */
function* partsOf(value, isWhole) {
  yield value;
  if (value && typeof value === "object" && !isWhole?.(value)) for (const inner of Object.values(value)) yield* partsOf(inner, isWhole);
}

function spelledOut(kind, event) {
  const fields = Object.entries(event).filter(([, value]) => value !== null);
  const texts = fields.map(([name, value]) => `${name} ${typeof value === "string" ? value : JSON.stringify(value)}`);
  return texts.length ? `${kind}: ${texts.join(", ")}` : kind;
}

const records = JSON.parse(byId("records").textContent).map(([line, inDigest, sentence]) => {
  // A branch's record is shown as the one that it wraps, on the branch's own clock.
  const wrapped = IN_BRANCH.test(line.tag) ? line.event : null;
  const [tag, event, at] = wrapped ? [wrapped.kind, wrapped.body, wrapped.at] : [line.tag, line.event, line.at];
  const kind = tag.split("/")[0];
  // "Plumbing" is the page's name for the technical records, which the timeline hides by default.
  const isShown = sentence ? !MODEL_CALL.test(kind) : TROUBLE.test(kind) || (inDigest && !BOOKKEEPING.test(kind));
  return { line, number: line.number, inDigest, event, kind, sentence, plumbing: !isShown, ms: Date.parse(at), branch: wrapped?.branch };
});

const story = records.filter((record) => !record.plumbing);
const textOf = (record) => record.sentence ?? spelledOut(record.kind, record.event);
const actorOf = ({ event }) => event.actor ?? event.resident ?? event.agent ?? event.object?.maker;
const people = [...new Set(records.map(actorOf))].filter((name) => typeof name === "string");
const hues = new Map(people.map((name, index) => [name, (250 + index * 137.5) % 360]));

/** Whether the record names `name` in any field: as the one who acts, is addressed or hears. */
function involves(record, name) {
  for (const part of partsOf(record.event)) if (part === name) return true;
  return false;
}

function clockOf({ ms }) {
  return `Day ${Math.floor((ms - Date.parse(run.firstDay)) / DAY_MS) + 1} ${new Date(ms).toISOString().slice(11, 19)}`;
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

/** Whether `record` is outside all branches, or in `branch`. One branch never sees another's records. */
const isSeenFrom = (branch, record) => record.branch === undefined || record.branch === branch;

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
