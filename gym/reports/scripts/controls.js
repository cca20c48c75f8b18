// The page has one current record. The slider, the timeline or the URL chooses it, and the map shows it.

const STEP_MS = 900;
const slider = byId("time");
let current = null;
let evidence = null;
let playing = null;

function show(record) {
  current = record;
  slider.value = indexAt(story, record.number);
  slider.ariaValueText = `${clockOf(record)}. ${textOf(record)}`;
  byId("clock").replaceChildren(element("span", "", branchLabel(record), clockOf(record)));
  byId("now").replaceChildren(element("span", "", ...wordsOf(record)));
  const [what, number] = record.check ? ["check", run.checks.indexOf(record.check) + 1] : ["record", record.number];
  Object.assign(byId("link"), { href: `#${what}-${number}`, textContent: `Link to ${what} ${number}` });
  byId("raw").textContent = visible(JSON.stringify(record.line, null, 2));
  drawMap(record);
  markTimeline(record);
}

function refilter() {
  filterTimeline(evidence);
  markTimeline(current);
}

/** Filter the timeline to a check's evidence, or clear that filter. Returns the first record to show. */
function showEvidence(check) {
  const { rule, found, first } = check ? evidenceOf(check) : {};
  evidence = found;
  byId("filters").reset();
  byId("focus").hidden = !check;
  if (check) {
    byId("focus").className = check.passed ? "passed" : "failed";
    byId("focus-name").replaceChildren(element("bdi", "", `${check.passed ? "✓" : "✗"} ${check.name}`));
    byId("focus-rule").textContent = rule;
    byId("focus-saw").hidden = !("saw" in check);
    byId("focus-saw").lastElementChild.textContent = visible(JSON.stringify(check.saw ?? null, null, 2));
  }
  refilter();
  return first;
}

function follow(address) {
  const [, what, number] = address.match(/^#(check|record)-(\d+)$/) ?? [];
  const target = what && (what === "check" ? run.checks : records)[number - 1];
  if (!target) return;
  play(false);
  const first = showEvidence(what === "check" ? target : null);
  if (target.plumbing) {
    byId("plumbing").checked = true;
    refilter();
  }
  show(first ?? target);
  byId("timeline").scrollIntoView({ block: "nearest" });
  timeline.list.focus({ preventScroll: true });
}

function play(on) {
  clearInterval(playing);
  playing = null;
  byId("play").textContent = on ? "Pause" : "Play";
  if (!on) return;
  if (+slider.value === story.length - 1) show(story[0]);
  playing = setInterval(() => {
    const next = story[indexAt(story, current.number) + 1];
    if (next) show(next);
    else play(false);
  }, STEP_MS);
}

function step(by) {
  const { shown } = timeline;
  const at = indexAt(shown, current.number);
  const from = by < 0 && shown[at] !== current ? at + 1 : at;
  if (shown.length) show(shown[Math.max(0, Math.min(shown.length - 1, from + by))]);
}

function listen() {
  const keys = { ArrowUp: -1, ArrowDown: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };
  timeline.list.onkeydown = (event) => {
    if (!(event.key in keys) || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    step(keys[event.key]);
  };
  timeline.list.onclick = ({ target }) => {
    const row = target.closest("li");
    if (row) show(timeline.shown[indexAt(timeline.shown, +row.dataset.number)]);
  };
  slider.oninput = () => show(story[slider.value]);
  byId("play").onclick = () => play(!playing);
  byId("earlier").onclick = () => show(timeline.shown[Math.max(0, timeline.page - 1) * PAGE]);
  byId("later").onclick = () => show(timeline.shown[(timeline.page + 1) * PAGE] ?? timeline.shown.at(-1));
  byId("filters").oninput = refilter;
  byId("filters").onsubmit = (event) => event.preventDefault();
  byId("unfocus").onclick = () => {
    history.pushState(null, "", "#timeline");
    showEvidence(null);
    timeline.list.focus();
  };
  // A link to the current URL fires no hashchange event, so handle the click.
  for (const link of document.querySelectorAll(".checks a")) {
    link.addEventListener("click", () => {
      if (link.hash === location.hash) follow(link.hash);
    });
  }
  onhashchange = () => follow(location.hash);
  onresize = () => {
    fitTowns();
    drawMap(current);
  };
}

if (records.length) {
  byId("replay").hidden = false;
  byId("no-town").hidden = plans.length > 0;
  slider.max = Math.max(0, story.length - 1);
  slider.disabled = byId("play").disabled = story.length < 2;
  const span = spanText(records.reduce((last, { ms }) => Math.max(last, ms), 0) - records[0].ms);
  byId("extent").textContent = `${counted(records.length, "record")} ${span ? `over ${span}` : "at one instant"}`;
  offerFilters();
  fitTowns();
  listen();
  // Start at the first record after the town is set up.
  show(story.find(({ kind }) => !/^town\.(laid-out|entered)$/.test(kind)) ?? story.at(-1) ?? records[0]);
  follow(location.hash);
}
