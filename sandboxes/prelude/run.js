// One run of a routine. It goes in rounds: drain the microtasks, answer all pending calls in call order, repeat.

const MAX_LOG = 65536;
const MAX_MESSAGE = 4000;
const STOPPED = freeze({ name: "Stopped", message: "The run has ended." });

// What the watchdog reads while V8 is busy: four counters, then the log and the ending as UTF-16.
const RUN = 0, LOG_END = 1, ENDING_END = 2;
const shared = new SharedArrayBuffer(1 << 24);
const counters = new Int32Array(shared, 0, 4);
const lastWords = new Uint16Array(shared, 16);

function leaveWords(text, start, counter) {
  if (start + text.length > lastWords.length) return;
  for (let index = 0; index < text.length; index++) lastWords[start + index] = text.charCodeAt(index);
  counters[counter] = start + text.length;
}

const quote = (text) => stringify(`${text}`.toWellFormed());
const shortened = (text) => (text.length > MAX_MESSAGE ? `${text.slice(0, MAX_MESSAGE)}…` : text);
const errorOutcome = (code, message) => `{"status":"error","code":"${code}","message":${quote(shortened(message))}}`;

const codeOf = (thrownText) => (thrownText === "RangeError: Array buffer allocation failed" ? "memory" : "exception");

function stackOf(thrown) {
  try {
    return typeof thrown.stack === "string" ? thrown.stack.slice(-MAX_MESSAGE) : "";
  } catch {
    return "";
  }
}

// Looks up the recorded answer to a call: the next in the list, or any that is equal.
function answersFrom(calls, inOrder) {
  if (inOrder) {
    let next = 0;
    return (name, input) => {
      const call = calls[next++];
      return call !== undefined && call.name === name && equal(input, call.input) ? call : undefined;
    };
  }
  const keyOf = (name, input) => stringify([name, copyOf(input, Infinity, true)]);
  const table = new Map(calls.map((call) => [keyOf(call.name, call.input), stringify(call)]));
  return (name, input) => {
    const call = table.get(keyOf(name, input));
    return call && parse(call);
  };
}

// Each rejected promise that has no handler now, as a pair of its reason and an Error from where it was rejected.
// rejections.py keeps it up to date, and learns of it from this first rejection.
const unhandled = { __proto__: null };
Promise.reject(unhandled);

class Run {
  pending = [];
  failures = undefined; // what we know of each failed call, by its Error
  round = 0;
  answered = 0;
  log = "";
  returned = undefined;
  ending = undefined;
  rejectedBeforeEnding = [];
  random = undefined;

  constructor(limits, now, seed, lookUp) {
    this.limits = limits;
    this.now = now;
    this.seed = seed;
    this.lookUp = lookUp;
  }

  async start(instantiate, input) {
    ownKeys(unhandled).forEach((key) => delete unhandled[key]);
    try {
      const main = instantiate(Object.create(globalThis), importMeta);
      if (typeof main !== "function") throw new TypeError("The default export of a routine must be a function.");
      const output = await main(input, this.host());
      if (this.ending === undefined) this.returned = `{"status":"completed","output":${this.encode(output, "output")}}`;
    } catch (thrown) {
      if (this.ending !== undefined) return;
      const message = display(thrown);
      this.end(errorOutcome(codeOf(message), message), stackOf(thrown));
    }
  }

  host() {
    return {
      call: (name, input = {}) => this.call(name, input),
      notApplicable: (reason) => this.leave(`{"status":"not_applicable","reason":${this.words(reason)}}`),
      needsAgent: (reason, context = null) =>
        this.leave(`{"status":"needs_agent","reason":${this.words(reason)},"context":${this.encode(context, "context")}}`),
      fail: (code, message) => this.leave(`{"status":"failed","code":${this.words(code)},"message":${this.words(message)}}`),
    };
  }

  call(name, input) {
    if (this.ending !== undefined) throw STOPPED;
    if (typeof name !== "string" || !name.isWellFormed()) throw new TypeError("host.call takes a capability's name first.");
    try {
      input = copyOf(input, this.limits.memory_mb * 2 ** 20);
    } catch (thrown) {
      throw NotJson.is(thrown) ? new TypeError(`The input of ${name} is not JSON: ${pathOf("input", thrown)} is ${thrown.problem}.`) : thrown;
    }
    if (this.answered + this.pending.length >= this.limits.calls) {
      this.stop(errorOutcome("call_limit", `The routine made more than ${this.limits.calls} calls. Make fewer, or raise limits.calls.`));
    }
    const answer = this.lookUp?.(name, input);
    // A stack costs more than the call, so only those that may need explaining get one.
    const stack = answer === undefined || answer.error ? new Error().stack : "";
    return new Promise((resolve, reject) => this.pending.push({ name, input, answer, stack, resolve, reject }));
  }

  answer(answers) {
    const calls = this.pending;
    this.pending = [];
    this.answered += calls.length;
    this.round++;
    for (let index = 0; index < calls.length; index++) {
      const { result, error } = answers ? answers[index] : calls[index].answer;
      if (error === undefined) calls[index].resolve(result);
      else {
        const reason = capabilityError(error, calls[index]);
        (this.failures ??= new WeakMap()).set(reason, { name: calls[index].name, message: error.message, round: this.round });
        calls[index].reject(reason);
      }
    }
  }

  words(value) {
    return this.encode(display(value ?? "").toWellFormed(), "text");
  }

  encode(value, what) {
    const { output_kb } = this.limits;
    try {
      const text = stringify(copyOf(value, output_kb * 1024));
      if (fitsUtf8(text, output_kb * 1024)) return text;
    } catch (thrown) {
      if (!NotJson.is(thrown)) throw thrown;
      if (thrown.code === "invalid_output") {
        this.stop(errorOutcome(thrown.code, `${pathOf(what, thrown)} is ${thrown.problem}, which JSON cannot hold. Return plain data.`));
      }
    }
    this.stop(errorOutcome("output_limit", `The ${what} is larger than ${output_kb} KB. Return less, or raise limits.output_kb.`));
  }

  write(values) {
    if (this.ending !== undefined || this.log.length > MAX_LOG) return;
    const line = logLine(values).slice(0, MAX_LOG - this.log.length);
    let entry = `${this.log ? "," : ""}${quote(line)}`;
    if (this.log.length + entry.length > MAX_LOG) entry += `,"(the log is cut here)"`;
    leaveWords(entry, this.log.length, LOG_END);
    this.log += entry;
  }

  // An ending that the routine chose. It has had no chance to await every call that failed in this round.
  leave(outcome) {
    if (this.ending === undefined) {
      this.rejectedBeforeEnding = ownKeys(unhandled).filter((key) => this.failures?.get(unhandled[key][0])?.round !== this.round);
    }
    this.stop(outcome);
  }

  // The first ending stands, whatever the routine does with the throw.
  stop(outcome) {
    this.end(outcome, new Error().stack);
    throw STOPPED;
  }

  end(outcome, stack) {
    if (this.ending !== undefined) return;
    this.ending = `"outcome":${outcome},"stack":${quote(stack)},"answered":${this.answered}`;
    leaveWords(this.ending, this.log.length, ENDING_END);
  }

  // Once the microtasks have drained: does the run go on, given answers?
  get waiting() {
    return this.ending === undefined && this.returned === undefined && this.pending.length > 0;
  }

  // Once the run is over: the first rejection that decides its outcome, if there is one.
  // Node would decide after each round, but a routine may start several jobs and await them one by one.
  get rejection() {
    const candidates = this.ending === undefined ? ownKeys(unhandled) : this.rejectedBeforeEnding;
    return unhandled[candidates.find((key) => key in unhandled) ?? ""];
  }

  // Showing the reason can run the routine's code, so the microtasks must drain again before the report.
  endByRejection() {
    const { 0: reason, 1: site } = this.rejection;
    const failure = this.failures?.get(reason), text = display(reason), stack = `${stackOf(reason)}\n${stackOf(site)}`;
    const message = failure
      ? `${failure.name} failed, and nothing awaited it: ${failure.message}`
      : `${text} (in a promise that nothing awaited). Await every promise. In place of forEach(async ...), use for...of or Promise.all.`;
    this.ending = undefined;
    this.rejectedBeforeEnding = [];
    this.end(errorOutcome(codeOf(text), message), stack);
  }

  // It must not iterate or map over arrays, which a routine can take over until its context is checked.
  report(withLog) {
    const log = withLog && this.log ? `,"log":[${this.log}]` : "";
    if (this.waiting) {
      return `{"calls":${stringify(Array.from({ length: this.pending.length }, (_, at) => request(this.pending[at])))},"answered":${this.answered}${log}}`;
    }
    if (this.ending === undefined) {
      const call = this.pending[0];
      if (call) this.end(errorOutcome("stalled", `The routine returned while ${call.name} was pending. Await every call.`), call.stack);
      else if (this.returned === undefined) this.end(errorOutcome("stalled", "The routine waits on a promise that nothing can settle."), "");
      else return `{"outcome":${this.returned},"answered":${this.answered}${log}}`;
    }
    return `{${this.ending}${log}}`;
  }
}

const request = ({ name, input, stack }) => ({ name, input, stack: `${stack}`.toWellFormed() });

function capabilityError({ code, message }, call) {
  // Its stack is that of the call, so that an uncaught one points into the routine.
  return Object.assign(new Error(message), { code, stack: `Error: ${message}${call.stack.slice("Error".length)}` });
}

function pathOf(root, { path }) {
  const step = (key) => (typeof key === "string" && /^[A-Za-z_]\w*$/.test(key) ? `.${key}` : `[${stringify(key)}]`);
  return root + path.map(step).join("");
}
