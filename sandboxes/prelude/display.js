// Values as lines for people to read.

function display(value) {
  try {
    return shown(value, []);
  } catch {
    return "[a value that cannot be shown]";
  }
}

function shown(value, ancestors) {
  if (typeof value === "function") return `[function ${value.name}]`;
  if (typeof value !== "object" || value === null || value instanceof RegExp) return String(value);
  if (ancestors.includes(value)) return "[a cycle]";
  if (ancestors.length > 5) return "…";
  const inner = (item) => (typeof item === "string" ? stringify(item) : shown(item, [...ancestors, value]));
  if (value instanceof Error) return `${value}${value.cause === undefined ? "" : ` (caused by ${inner(value.cause)})`}`;
  if (typeof value.toJSON === "function") return inner(value.toJSON());
  const list = isArray(value) || value instanceof Map || value instanceof Set;
  const items = (list ? Iterator.from(value) : keys(value).values()).take(101).toArray();
  const parts = items.map((item, index) => (index === 100 ? "…" : list ? inner(item) : `${item}: ${inner(value[item])}`));
  return list ? `[${parts.join(", ")}]` : `{${parts.join(", ")}}`;
}

function logLine(values) {
  if (typeof values[0] === "string" && values.length > 1) {
    values[0] = values[0].replace(/%[sdifoOj]/g, (mark) => (values.length > 1 ? display(values.splice(1, 1)[0]) : mark));
  }
  return values.map(display).join(" ");
}
