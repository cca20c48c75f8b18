import { firstRows, format, parse } from "./csv";

type Input = { path: string; separator?: string; encoding?: string };

export default async function ({ path, separator, encoding }: Input, host: Host) {
  const { text } = await host.call("files.read", { root: "data", path, encoding }).catch((error) => {
    return error.code === "not_text" ? host.needsAgent(error.message) : host.fail("unreadable", error.message);
  });
  const stated = /^sep=([,;\t])\r?\n/.exec(text); // Excel's way to say it
  const table = stated ? text.replace(/.*/, "") : text;
  const given = stated?.[1] ?? separator;
  // A comma proves nothing beside another separator: in "item;price, net" it is part of a cell, as it is in "1,50".
  const sample = firstRows(table);
  const { line, separators } = sample[0] ?? { line: "", separators: [] };
  const doubtful = given ? separators.length > 0 && !separators.includes(given) : separators.some((one) => one !== ",");
  if (doubtful) {
    const advice = "Give the file's `separator`. If the first row is a title, remove it.";
    return host.needsAgent(`The header has ${JSON.stringify(separators)}. ${advice}`, { header: line });
  }
  // The first row may be a title, so the rows below it count too.
  const others = sample.filter((row) => row.separators.some((one) => one !== ","));
  if (!given && others.length >= Math.max(2, sample.length / 2)) {
    const advice = "Give the file's `separator`, and remove any title above the header.";
    return host.needsAgent(`Many rows have ${JSON.stringify(others[0].separators)}. ${advice}`, { row: others[0].line });
  }
  const parsed = parse(table, given ?? ",");
  if (typeof parsed === "number") return host.fail("bad_quote", `A quote on line ${parsed} is not closed.`);
  const [header, ...rows] = parsed.map((row) => row.map((cell) => cell.trim())).filter((row) => row.some(Boolean));
  if (!header) return host.notApplicable("The file is empty.");
  const uneven = rows.find((row) => row.length !== header.length);
  if (uneven) return host.needsAgent(`A row does not have the header's ${header.length} cells.`, { row: uneven });
  // Only the first column may lack a name, as it does in a file from pandas.
  if (header.some((name, at) => at > 0 && !name && rows.some((row) => row[at]))) {
    return host.needsAgent("A column has no name. If the first row is a title, remove it.", { row: header });
  }
  const unique = [...new Map(rows.map((row) => [JSON.stringify(row), row])).values()];
  return { csv: format([header, ...unique]), rows: unique.length, duplicates: rows.length - unique.length };
}
