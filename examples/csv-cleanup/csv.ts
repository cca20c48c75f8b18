/** Rows of cells, by RFC 4180. Returns the line number instead, where a quote is never closed. */
export function parse(text: string, separator: string): string[][] | number {
  const cell = new RegExp(`[ ]*"([^"]*(?:""[^"]*)*)"[ ]*(?=[${separator}\\r\\n]|$)|(?![ ]*")[^${separator}\\r\\n]*`, "y");
  const rows: string[][] = [[]];
  for (let at = 0; at <= text.length; ) {
    cell.lastIndex = at;
    const found = cell.exec(text);
    if (!found) return text.slice(0, at).split("\n").length;
    rows.at(-1)!.push(found[1]?.replaceAll('""', '"') ?? found[0]);
    at = cell.lastIndex;
    if (text[at] !== separator) rows.push([]);
    at += text.startsWith("\r\n", at) ? 2 : 1;
  }
  return rows;
}

// A quote opens a cell only at the cell's start. Elsewhere it is text, such as an inch mark.
const QUOTED = /"(?<=(?:^|[,;\t|\r\n]) *")[^"]*(?:""[^"]*)*"/g;
const ROW = new RegExp(`(?:[^"\\r\\n]+|${QUOTED.source}|")+`, "g");

/** The first 100 rows that are not blank, each with the possible separators that stand in it outside quotes. */
export function firstRows(text: string): { line: string; separators: string[] }[] {
  const lines = text.matchAll(ROW).map(([line]) => line).filter((line) => /[^ ,;|\t"]/.test(line));
  return lines.take(100).toArray().map((line) => {
    const unquoted = line.replace(QUOTED, "");
    return { line: line.trim(), separators: [",", ";", "\t", "|"].filter((one) => unquoted.includes(one)) };
  });
}

export function format(rows: string[][]): string {
  const quoted = (cell: string) => (/[",\r\n]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell);
  return rows.map((row) => `${row.map(quoted).join(",")}\n`).join("");
}
