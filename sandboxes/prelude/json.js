// Turning a routine's values into JSON text. Whatever JSON would change in silence is refused, with its path.

const MAX_DEPTH = 200;
const { stringify, parse } = JSON;
const { keys, hasOwn, getPrototypeOf, defineProperty, freeze } = Object;
const { isArray } = Array;
const tagOf = Function.prototype.call.bind(Object.prototype.toString);

class NotJson {
  #brand;
  constructor(code, problem) {
    this.code = code;
    this.problem = problem;
    this.path = [];
  }
  static is = (thrown) => typeof thrown === "object" && thrown !== null && #brand in thrown;
}

const notJson = (problem) => new NotJson("invalid_output", problem);

// A copy made of plain data only. Getters and toJSON run once, here. `walk.room` bounds shared references.
function plain(value, key, walk) {
  if (typeof value === "object" && value !== null && typeof value.toJSON === "function") {
    if (value instanceof Date && Number.isNaN(+value)) throw notJson("an invalid Date");
    value = value.toJSON(`${key}`);
  }
  if ((walk.room -= typeof value === "string" ? value.length + 1 : 1) < 0) throw new NotJson("output_limit", "too large");
  switch (typeof value) {
    case "string":
      if (value.isWellFormed()) return value;
      throw notJson("text with half a surrogate pair");
    case "number":
      if (Number.isFinite(value)) return value;
      throw notJson(`${value}`);
    case "boolean":
      return value;
    case "object":
      return value === null ? null : plainContainer(value, walk);
    case "undefined":
      throw notJson("undefined");
    default:
      throw notJson(typeof value === "bigint" ? "a BigInt" : `a ${typeof value}`);
  }
}

function plainContainer(value, walk) {
  const { ancestors } = walk;
  if (ancestors.includes(value)) throw notJson("a cycle");
  if (ancestors.push(value) > MAX_DEPTH) throw notJson(`nested more than ${MAX_DEPTH} deep`);
  const list = isArray(value);
  if (!list && getPrototypeOf(value) !== Object.prototype && tagOf(value) !== "[object Object]") {
    throw notJson(`an instance of ${tagOf(value).slice(8, -1)}`);
  }
  const copy = list ? [] : {};
  let key;
  try {
    if (list) {
      for (key = 0; key < value.length; key++) copy[key] = plain(value[key], key, walk);
    } else {
      const names = walk.sorted ? keys(value).sort() : keys(value);
      for (let index = 0; index < names.length; index++) {
        const item = value[(key = names[index])];
        if (item === undefined) continue;
        if (!key.isWellFormed()) throw notJson("a key with half a surrogate pair");
        walk.room -= key.length;
        const member = plain(item, key, walk);
        if (key === "__proto__") defineProperty(copy, key, { value: member, enumerable: true });
        else copy[key] = member;
      }
    }
  } catch (thrown) {
    if (NotJson.is(thrown)) thrown.path.unshift(key);
    throw thrown;
  }
  ancestors.pop();
  return copy;
}

const copyOf = (value, room, sorted = false) => plain(value, "", { room, sorted, ancestors: [] });

// Both are plain data.
function equal(left, right) {
  if (typeof left !== "object" || typeof right !== "object" || left === null || right === null) return left === right;
  if (isArray(left) !== isArray(right)) return false;
  const names = keys(left);
  for (let index = 0; index < names.length; index++) {
    const name = names[index];
    if (!hasOwn(right, name) || !equal(left[name], right[name])) return false;
  }
  return names.length === keys(right).length;
}

function fitsUtf8(text, bytes) {
  if (text.length * 3 <= bytes) return true;
  for (let index = 0; index < text.length && bytes >= 0; index++) {
    const unit = text.charCodeAt(index);
    bytes -= unit < 0x80 ? 1 : unit < 0x800 || (unit & 0xf800) === 0xd800 ? 2 : 3;
  }
  return bytes >= 0;
}
