const LOCK_FILES = ["package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];
const UNPINNED = /^(\*|x|latest|>=?[^<]*)?$/;

export default async function ({ folder }: { folder: string }, host: Host) {
  const unreadable = (error: Error) => host.fail("unreadable", error.message);
  const { entries } = await host.call("files.list", { root: "data", path: folder }).catch(unreadable);
  if (!entries.includes("package.json")) return host.notApplicable("There is no package.json.");
  const read = async (name: string) => {
    if (!entries.includes(name)) return "";
    return (await host.call("files.read", { root: "data", path: `${folder}/${name}` }).catch(unreadable)).text;
  };
  const problems: { file: string; problem: string }[] = [];

  const manifest = await read("package.json");
  try {
    const { dependencies, devDependencies } = JSON.parse(manifest);
    for (const [name, range] of Object.entries<string>({ ...dependencies, ...devDependencies })) {
      if (UNPINNED.test(range)) problems.push({ file: "package.json", problem: `${name} has no upper bound` });
    }
  } catch {
    problems.push({ file: "package.json", problem: "it is not a JSON object" });
  }

  const locks = LOCK_FILES.filter((name) => entries.includes(name));
  if (locks.length === 0) problems.push({ file: "package.json", problem: "there is no lock file" });
  for (const file of locks.slice(1)) problems.push({ file, problem: `it competes with ${locks[0]}` });

  // .env itself is never read, so that no secret reaches a trace.
  if (entries.includes(".env") && !/^\/?(\.env\*?|\*\.env)\s*$/m.test(await read(".gitignore"))) {
    problems.push({ file: ".env", problem: ".gitignore does not list it" });
  }
  return { ok: problems.length === 0, problems };
}
