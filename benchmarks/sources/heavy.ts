// Builds a megabyte of JSON, parses it, searches it with regular expressions, and sorts it.
export default function (rows: number) {
  let state = 1;
  const next = () => (state = (state * 48271) % 2147483647);
  const made = Array.from({ length: rows }, (_, id) => ({ id, line: `GET /item/${next()} ${200 + (next() % 4) * 100} took ${next() % 900}ms` }));
  const text = JSON.stringify(made);
  let total = 0;
  for (let round = 0; round < 4; round++) {
    const parsed: typeof made = JSON.parse(text);
    for (const { line } of parsed) total += Number(/took (\d+)ms/.exec(line)![1]) + line.replace(/\d+/g, "#").split(/\s/).length;
    total += [...text.matchAll(/ 5\d\d /g)].length;
    total += parsed.sort((a, b) => (a.line < b.line ? -1 : 1))[0].id;
  }
  return total;
}
