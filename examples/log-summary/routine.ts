type Input = { folder: string; top?: number };

const LEVEL = /\b(DEBUG|INFO|WARN(?:ING)?|ERROR|FATAL|CRITICAL)\b[\]:]?\s*(.*)/;
const SERIOUS = ["ERROR", "FATAL", "CRITICAL"];

export default async function ({ folder, top = 3 }: Input, host: Host) {
  const unreadable = (error: Error) => host.fail("unreadable", error.message);
  const { entries } = await host.call("files.list", { root: "data", path: folder }).catch((error) => {
    return error.code === "not_found" ? host.notApplicable(`There is no folder ${folder}.`) : unreadable(error);
  });
  const names = entries.filter((name: string) => name.endsWith(".log"));
  const levels: Record<string, number> = {};
  const errors = new Map<string, number>();
  for (const name of names) {
    const { text } = await host.call("files.read", { root: "data", path: `${folder}/${name}` }).catch(unreadable);
    for (const line of text.split("\n")) {
      const found = LEVEL.exec(line);
      if (!found) continue;
      const level = found[1].replace("WARNING", "WARN");
      levels[level] = (levels[level] ?? 0) + 1;
      if (!SERIOUS.includes(level)) continue;
      // Messages that differ only in their numbers are one error.
      const message = found[2].trim().replace(/\d+/g, "N");
      errors.set(message, (errors.get(message) ?? 0) + 1);
    }
  }
  const ranked = [...errors].sort(([a, often], [b, rarely]) => rarely - often || a.localeCompare(b));
  return { files: names.length, levels, errors: ranked.slice(0, top).map(([message, count]) => ({ message, count })) };
}
