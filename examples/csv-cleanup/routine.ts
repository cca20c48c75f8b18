import { format, parse } from "./csv";

type Input = { path: string; separator?: string; encoding?: string };

export default async function ({ path, separator = ",", encoding }: Input, host: Host) {
  const { text } = await host.call("files.read", { root: "data", path, encoding }).catch((error) => {
    return error.code === "not_text" ? host.needsAgent(error.message) : host.fail("unreadable", error.message);
  });
  const stated = /^sep=([,;\t])\r?\n/.exec(text); // Excel's way to say it
  const parsed = stated ? parse(text.replace(/.*/, ""), stated[1]) : parse(text, separator);
  if (typeof parsed === "number") return host.fail("bad_quote", `A quote on line ${parsed} is not closed.`);
  const [header, ...rows] = parsed.map((row) => row.map((cell) => cell.trim())).filter((row) => row.some(Boolean));
  if (!header) return host.notApplicable("The file is empty.");
  if (header.length === 1 && /[,;\t]/.test(header[0])) {
    return host.needsAgent("The header is one cell. Give the file's `separator`.", { header: header[0] });
  }
  const uneven = rows.find((row) => row.length !== header.length);
  if (uneven) return host.needsAgent(`A row does not have the header's ${header.length} cells.`, { row: uneven });
  const unique = [...new Map(rows.map((row) => [JSON.stringify(row), row])).values()];
  return { csv: format([header, ...unique]), rows: unique.length, duplicates: rows.length - unique.length };
}
