// The records behind a check. A check is code, so they are found by what it saw or names, and the page says which.

function mentions(text, name) {
  const escaped = name.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
  return new RegExp(`(?<![\\p{L}\\p{N}])${escaped}(?![\\p{L}\\p{N}])`, "u").test(text);
}

function evidenceOf(check) {
  const own = records.findLast(({ kind, event }) => kind === "episode.checked" && event.name === check.name);
  const before = story.filter(({ number }) => !own || number < own.number);
  const saw = new Set(stringsIn(check.saw));
  const names = [...people, ...plans.flatMap(({ cards }) => [...cards.keys()])];
  const named = [...new Set(names)].filter((name) => check.name.includes(name) && mentions(check.name, name));
  const rules = [
    ["the records whose words or instant it saw", ({ line, event }) => saw.has(line.at) || saw.has(event.text)],
    [`the records that name ${named.join(" or ")}`, (record) => named.some((name) => involves(record, name))],
  ];
  const [rule, test] = rules.find(([, test]) => before.some(test)) ?? ["all that happened before it", () => true];
  return { rule, found: [...before.filter(test), ...(own ? [own] : [])] };
}
