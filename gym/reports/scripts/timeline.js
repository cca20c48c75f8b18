// The timeline shows the records that match its filters, one page at a time.

const PAGE = 200;
const LONG_GAP_MS = 10 * 60_000;
const timeline = { shown: story, page: -1, list: byId("moments") };

/** A record's words, with the speech in them set apart. */
function wordsOf(record) {
  const [text, quoted] = [textOf(record), `“${record.event.text}”`];
  const at = text.indexOf(quoted);
  if (at < 0) return [text];
  return [text.slice(0, at), element("bdi", "speech", quoted), text.slice(at + quoted.length)];
}

const branchLabel = ({ branch }) => branch && element("small", "where", `branch ${branch}`);

function rowOf(record, previous) {
  const when = element("span", "when", clockOf(record));
  const verdict = record.check && `check ${record.check.passed ? "passed" : "failed"}`;
  let tone = "";
  if (record.plumbing) tone = "plumbing";
  else if (TROUBLE.test(record.kind)) tone = "trouble";
  const town = plans.length > 1 && record.town && element("small", "where", record.town);
  const row = element("li", verdict ?? tone, when, element("div", "told", branchLabel(record), town, ...wordsOf(record)));
  Object.assign(row, { id: `row-${record.number}`, role: "option" });
  Object.assign(row.dataset, { tag: `${record.kind}/`, number: record.number });
  if (previous?.ms === record.ms) when.classList.add("same");
  if (record.ms - previous?.ms >= LONG_GAP_MS) row.dataset.gap = `${spanText(record.ms - previous.ms)} later`;
  return tinted(row, actorOf(record));
}

function turnTo(page) {
  const { shown, list } = timeline;
  const [start, rows] = [page * PAGE, shown.slice(page * PAGE, (page + 1) * PAGE)];
  timeline.page = page;
  list.replaceChildren(...rows.map((record, at) => rowOf(record, rows[at - 1])));
  list.scrollTop = 0;
  const range = shown.length > PAGE ? `${(start + 1).toLocaleString("en")} to ${(start + rows.length).toLocaleString("en")} of ` : "";
  byId("count").textContent = shown.length ? range + counted(shown.length, "record") : "No record matches.";
  byId("pages").hidden = shown.length <= PAGE;
}

function markTimeline(record) {
  const { list, shown } = timeline;
  const page = Math.floor(Math.max(0, indexAt(shown, record.number)) / PAGE);
  if (page !== timeline.page) turnTo(page);
  let last = null;
  for (const row of list.children) {
    row.ariaSelected = +row.dataset.number === record.number;
    if (row.dataset.number <= record.number) last = row;
  }
  list.setAttribute("aria-activedescendant", last?.id ?? "");
  if (last) reveal(list, last);
}

/** Apply the filters to the records `among`, if given. Otherwise apply them to the story, or to all records. */
function filterTimeline(among) {
  const [actor, kind, words] = [people[byId("actor").value], byId("kind").value, byId("search").value.toLowerCase()];
  timeline.shown = (among ?? (kind || byId("plumbing").checked ? records : story)).filter(
    (record) =>
      (!kind || record.kind === kind) &&
      (actor === undefined || involves(record, actor)) &&
      (!words || textOf(record).toLowerCase().includes(words)),
  );
  timeline.page = -1;
}

function offerFilters() {
  people.forEach((name, at) => byId("actor").add(new Option(visible(name), at)));
  const kinds = [...Map.groupBy(records, ({ kind }) => kind)].sort(([one], [other]) => one.localeCompare(other));
  for (const [kind, all] of kinds) {
    const group = byId(all.every(({ plumbing }) => plumbing) ? "plumbing-kinds" : "story-kinds");
    group.append(new Option(`${kind} (${all.length.toLocaleString("en")})`, kind));
  }
  byId("folded").textContent = `(${(records.length - story.length).toLocaleString("en")})`;
}
