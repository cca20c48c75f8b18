// After lockDown, no run can leave a trace for the next, so they can share one context.

const { ownKeys, getOwnPropertyDescriptor, isExtensible } = Reflect;

function removePowers() {
  for (const name of ["eval", "WebAssembly", "__core-js_shared__", "__timer_manager", "setTimeout", "clearTimeout"]) {
    if (!Reflect.deleteProperty(globalThis, name)) globalThis[name] = undefined;
  }
  delete Atomics.wait;
  delete Atomics.waitAsync;
  delete Intl.v8BreakIterator;
  for (const sample of [function () {}, async function () {}, function* () {}, async function* () {}]) {
    const prototype = getPrototypeOf(sample);
    const refuse = function () {
      throw new EvalError("A routine cannot make code from text.");
    };
    Object.defineProperties(refuse, { name: { value: prototype.constructor.name }, prototype: { value: prototype } });
    defineProperty(prototype, "constructor", { value: refuse });
  }
  globalThis.Function = Function.prototype.constructor;
}

// A frozen prototype forbids `this.name = ...` on its heirs too, unless the property is an accessor.
function allowOverride(prototype, name, value) {
  const accessor = {
    get: () => value,
    set(own) {
      defineProperty(this, name, { value: own, writable: true, enumerable: true, configurable: true });
    },
  };
  defineProperty(prototype, name, accessor);
  return accessor;
}

// Where packages really override, short of the properties that V8's fast paths depend on.
function overridableIn(object) {
  const errors = object === Error.prototype || getPrototypeOf(object) === Error.prototype;
  if (errors || object === Object.prototype || object === Function.prototype || object === Date.prototype) return () => true;
  if (object === Array.prototype) return (key) => key === "toString" || key === "toLocaleString";
  if (object === Promise.prototype) return (key) => key === "catch" || key === "finally";
  const typedArrays = object === getPrototypeOf(Int8Array) || object === getPrototypeOf(Int8Array.prototype);
  return (key) => typedArrays && key !== "constructor";
}

// Shared objects that no chain of properties leads to from the global object.
function unnamedIntrinsics() {
  const segments = new Intl.Segmenter().segment("");
  const stack = getOwnPropertyDescriptor(new Error(), "stack");
  const captured = {};
  Error.captureStackTrace(captured);
  const iterators = [[], "", new Map(), new Set(), segments].map((iterable) => iterable[Symbol.iterator]());
  const others = ["".matchAll(/a/g), [].values().drop(0), Iterator.from({ next() {} }), segments];
  if (globalThis.URLSearchParams) others.push(new URLSearchParams().entries());
  const functions = [async function () {}, function* () {}, async function* () {}];
  return [stack, getOwnPropertyDescriptor(captured, "stack"), ...[...iterators, ...others, ...functions].map(getPrototypeOf)];
}

// Returns a test of whether a run has changed the little that had to stay changeable.
function lockDown(extraRoots) {
  removePowers();
  const reached = new Set([globalThis, ...unnamedIntrinsics(), ...extraRoots]);
  const reach = (value) => {
    if (typeof value === "function" || (typeof value === "object" && value !== null)) reached.add(value);
  };
  for (const object of reached) {
    reach(getPrototypeOf(object));
    const overridable = overridableIn(object);
    for (const key of ownKeys(object)) {
      let descriptor = getOwnPropertyDescriptor(object, key);
      reach(descriptor.value);
      if (descriptor.writable && typeof key === "string" && overridable(key)) descriptor = allowOverride(object, key, descriptor.value);
      reach(descriptor.get), reach(descriptor.set);
    }
  }
  // Object.freeze on these three costs ordinary code a factor of ten: in `list[i] = x`, and in regular expressions.
  for (const prototype of [Object.prototype, Array.prototype, RegExp.prototype]) reached.delete(prototype);
  reached.forEach(freeze);
  freezeByHand(Object.prototype, []);
  // Redefining these two would switch off the fast paths of map, filter, slice and spread.
  const guarded = ["constructor", Symbol.iterator];
  freezeByHand(Array.prototype, guarded);
  const arrayChanged = watchProperties(Array.prototype, guarded), regExpChanged = watchObject(RegExp.prototype);
  return () => arrayChanged() || regExpChanged();
}

function freezeByHand(object, except) {
  for (const key of ownKeys(object)) {
    const descriptor = getOwnPropertyDescriptor(object, key);
    if (!descriptor.writable || except.includes(key)) continue;
    // Added anew, a property stays a constant to the optimizer.
    Reflect.deleteProperty(object, key);
    defineProperty(object, key, { ...descriptor, writable: false });
  }
  Object.seal(object);
}

// The watchers run after a routine, so they use nothing that they watch: no iteration, no map, no regular expression.
function watchProperties(object, names) {
  const before = names.map((name) => getOwnPropertyDescriptor(object, name));
  return () => {
    for (let index = 0; index < names.length; index++) {
      const was = before[index], is = getOwnPropertyDescriptor(object, names[index]);
      if (is.value !== was.value || is.get !== was.get || is.set !== was.set) return true;
      if (is.writable !== was.writable || is.enumerable || is.configurable !== was.configurable) return true;
    }
    return false;
  };
}

function watchObject(object) {
  const names = ownKeys(object), prototype = getPrototypeOf(object), propertiesChanged = watchProperties(object, names);
  return () => {
    const current = ownKeys(object);
    if (current.length !== names.length || current.some((name, index) => name !== names[index])) return true;
    return getPrototypeOf(object) !== prototype || !isExtensible(object) || propertiesChanged();
  };
}
