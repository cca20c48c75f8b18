// Makes one of everything twice. What both sets lead to is shared, and so could carry state between runs.
const thrown = (action) => {
  try {
    action();
  } catch (error) {
    return error;
  }
};
const make = (source, host) => {
  const segments = new Intl.Segmenter().segment("a"), captured = {}, url = new URL("https://a.test/?a=1");
  Error.captureStackTrace(captured);
  return [
    Object.getPrototypeOf(globalThis), segments, segments[Symbol.iterator](), captured, new Error(),
    [].values(), ""[Symbol.iterator](), new Map().keys(), new Set().keys(), "a".matchAll(/a/g),
    [].values().map(String), Iterator.from({ next() {} }), new Intl.DateTimeFormat().format, new Intl.Collator().compare,
    source(async function () {}), source((function* () {})()), source((async function* () {})()),
    (function () { return arguments; })(), Promise.withResolvers(), Proxy.revocable({}, {}), new WeakRef({}),
    url, url.searchParams, url.searchParams.keys(), new TextEncoder(), new TextDecoder("utf-16le"),
    structuredClone([new Map(), new Set(), new Date(0), /a/, new RangeError(), new Uint8Array(1), new DOMException()]),
    thrown(() => atob("*")), thrown(() => structuredClone(make)), thrown(() => new URL("")), thrown(() => new TextDecoder("no")),
    thrown(() => new TextDecoder("utf-8", { fatal: true }).decode(new Uint8Array([255]))), thrown(() => host.call("a.b", NaN)),
    Temporal.Duration.from("P1D"), new DisposableStack(), host.call("a.b"),
  ];
};

function reachable(roots) {
  const found = new Set(roots);
  const add = (value) => Object(value) === value && found.add(value);
  for (const object of found) {
    add(Object.getPrototypeOf(object));
    for (const key of Reflect.ownKeys(object)) {
      const { value, get, set } = Object.getOwnPropertyDescriptor(object, key);
      [value, get, set].forEach(add);
      if (get && set && key !== "caller" && key !== "arguments") thrown(() => add(get.call(object)));
    }
  }
  return found;
}

export default async (_, host) => {
  const [first, second] = [0, 1].map(() => reachable(make((value) => value, host)));
  const shared = [...first.intersection(second)];
  // Object.isFrozen overlooks an array's length.
  const frozen = (object) =>
    !Object.isExtensible(object) &&
    Reflect.ownKeys(object).every((key) => {
      const { writable, configurable } = Object.getOwnPropertyDescriptor(object, key);
      return !writable && !configurable;
    });
  const name = (object) => (typeof object === "function" ? object.name : `${object.constructor?.name}.prototype`);
  await host.call("a.b");
  return { shared: shared.length, changeable: shared.filter((object) => !frozen(object)).map(name).sort() };
};
