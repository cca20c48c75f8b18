// Lists the members one page at a time, so that the page stays fast with ten thousand of them.
const PAGE = 25;
const rows = JSON.parse(document.getElementById("rows").textContent);
const form = document.getElementById("choice");
const { state, cell, check } = form.elements;
const [earlier, later, shown] = ["earlier", "later", "shown"].map((id) => document.getElementById(id));
const label = (select, number) => select.options[number + 1].textContent;
let start = 0;

function fits([itsCell, , itsState, , , failing]) {
  const stateFits = state.value === "unpassed" ? itsState !== "passed" : !state.value || itsState === state.value;
  return stateFits && (!cell.value || itsCell === +cell.value) && (!check.value || failing.includes(+check.value));
}

function line([itsCell, seed, itsState, fault, cause, failing, report]) {
  const row = Object.assign(document.createElement("tr"), { className: itsState });
  const link = report ? Object.assign(document.createElement("a"), { href: report, textContent: `seed ${seed}` }) : `seed ${seed}`;
  const blame = fault && cause !== "failed_check" ? [`${fault}: ${cause}`] : [];
  const why = [...blame, ...failing.map((number) => `✗ ${label(check, number)}`)].join("\n");
  for (const content of [link, label(cell, itsCell), itsState, why]) row.insertCell().append(content);
  return row;
}

function show(from) {
  const chosen = rows.filter(fits);
  start = from;
  const page = chosen.slice(start, start + PAGE);
  document.querySelector("#members tbody").replaceChildren(...page.map(line));
  const [first, last, total] = [start + 1, start + page.length, chosen.length].map((count) => count.toLocaleString("en"));
  shown.textContent = page.length ? `${first} to ${last} of ${total}` : "No member matches.";
  earlier.disabled = !start;
  later.disabled = start + PAGE >= chosen.length;
}

form.addEventListener("change", () => show(0));
earlier.addEventListener("click", () => show(start - PAGE));
later.addEventListener("click", () => show(start + PAGE));
document.addEventListener("click", ({ target: { dataset } }) => {
  if (!dataset.cell) return;
  state.value = dataset.check ? "failed" : "unpassed";
  cell.value = dataset.cell;
  check.value = dataset.check ?? "";
  show(0);
});
if (!rows.some(fits)) state.value = "";
show(0);
