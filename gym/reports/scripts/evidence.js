// The evidence of a check: the moment at which it was made, and the records of what it saw.

const ENDS_ACTIVATION = /^resident\.(decided|discarded|mind-failed)$/;

/** The check, as a line of the timeline. It comes between two records, so its number ends in .5. */
function markOf(check) {
  const { position, at, branch } = check.made ?? {};
  const after = check.made ? records.filter(({ inDigest }) => inDigest)[position - 1] : records.at(-1);
  const sentence = `${check.passed ? "✓" : "✗"} ${check.name}`;
  return { line: check, number: (after?.number ?? 0) + 0.5, event: {}, kind: "check", sentence, ms: at ? Date.parse(at) : after.ms, branch, check };
}

/** A key that identifies `part`, if it is a speech, letter, message or activation. Otherwise null. */
function keyOfSeen(part) {
  if (typeof part?.at !== "string") return null;
  const ms = Date.parse(part.at);
  if ("began" in part) return ["activation", ms, part.began];
  if ("conversation" in part) return ["message", part.conversation, part.id];
  if ("from" in part) return "id" in part ? ["letter", part.from, part.id] : ["speech", ms, part.from, part.text];
  return null;
}

/** Yield each record with the keys that can match it in a check's `saw`: its own key, and its text or error code. */
function* keyed(among) {
  // An activation's `began` counts wakings and decisions. A branch continues from the count outside it.
  const [counts, activations] = [new Map(), new Map()];
  for (const record of among) {
    const { kind, event, ms, branch } = record;
    const ends = ENDS_ACTIVATION.test(kind);
    if (kind === "resident.woke" || ends) counts.set(branch, (counts.get(branch) ?? counts.get(undefined) ?? 0) + 1);
    if (kind === "resident.woke") activations.set(event.resident, ["activation", ms, counts.get(branch)]);
    if (ends || /^resident\.(consulted|action-failed)$/.test(kind)) yield [record, activations.get(event.resident), event.reason];
    if (kind === "episode.actor-refused") yield [record, event.code];
    if (kind === "town.message-committed") yield [record, ["message", event.conversation, event.message], ...event.parts.map(({ text }) => text)];
    if (kind === "town.letter-sent") yield [record, ["letter", event.actor, event.letter]];
    if (kind === "town.spoke") yield [record, ["speech", ms, event.actor, event.text], event.text];
  }
}

function evidenceOf(check) {
  const mark = markOf(check);
  // A check outside a branch may have seen what any closed branch returned.
  const before = story.filter((record) => record.number < mark.number && (!mark.branch || isSeenFrom(mark.branch, record)));
  const parts = [...partsOf(check.saw, keyOfSeen)];
  const saw = new Set(parts.map((part) => (typeof part === "string" ? part : keyOfSeen(part))).filter(Boolean).map((key) => JSON.stringify(key)));
  const isSeen = ([, ...keys]) => keys.some((key) => saw.has(JSON.stringify(key)));
  const held = new Set([...keyed(records)].filter(isSeen).map(([record]) => record));
  const seen = before.filter((record) => held.has(record));
  const where = check.made ? `Made on ${clockOf(mark)}, at step ${check.made.step}.` : "The episode did not say when it was made.";
  const rule = `${where} Showing ${seen.length ? "the records of what it saw" : "the story up to it"}.`;
  return { rule, found: [...(seen.length ? seen : before), mark], first: seen[0] ?? mark };
}
