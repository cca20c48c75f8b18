// The worker's only way in. It assigns and reads properties here, which is cheaper than calling functions.

const SLICE_MS = 20;
const SLICE_CHARACTERS = 1 << 20;
const realNow = Date.now;
const { waitAsync, notify } = Atomics;
const compile = Function;
const bell = new Int32Array(new SharedArrayBuffer(4));

let run, limits, instantiate, isTainted, batchReport;

// A woken waiter resolves in a task of its own, which V8 runs only when no microtask is left.
function drained() {
  const { value } = waitAsync(bell, 0, 0);
  notify(bell, 0);
  return value;
}

function installGlobals() {
  installClock(() => run.now ?? run.stop(errorOutcome("clock_not_set", "The routine, or a package that it imports, read the clock. Give the case a `now`.")));
  hideCollection();
  refuseLastMatch();
  refuseMissingLanguages();
  correctWebGlobals();
  Math.random = () => (run.random ??= randomStream(run.seed))();
  for (const name of keys(console)) console[name] = () => {};
  for (const name of ["log", "info", "warn", "error", "debug", "dir", "table", "trace"]) console[name] = (...values) => run.write(values);
  console.assert = (holds, ...values) => void (holds || run.write(["Assertion failed", ...values]));
  delete console.context;
  // Only the routine's own frames, which are the same in a batch and in a live run.
  Error.stackTraceLimit = 20;
  Error.prepareStackTrace = (error, sites) =>
    sites.reduce(
      (text, site) => (site.getScriptNameOrSourceURL() === "routine.js" ? `${text}\n    at ${site}` : text),
      Error.prototype.toString.call(error),
    );
}

// Runs jobs until the slice is used up, so that a death costs the others little and outputs do not pile up.
async function runBatch(text) {
  const reports = [];
  const started = realNow();
  let size = 0;
  for (const [input, now, seed, inOrder, calls] of parse(text)) {
    counters[LOG_END] = counters[ENDING_END] = 0;
    counters[RUN] = reports.length;
    run = new Run(limits, now, seed, answersFrom(calls, inOrder));
    run.start(instantiate, input);
    await drained();
    while (run.waiting && run.pending.every((call) => call.answer)) {
      run.answer();
      await drained();
    }
    if (!run.waiting && run.rejection) {
      run.endByRejection();
      await drained();
    }
    const report = run.report(true);
    reports.push(report);
    run = undefined;
    if (isTainted()) return `![${reports}]`;
    if ((size += report.length) > SLICE_CHARACTERS || realNow() - started > SLICE_MS) break;
  }
  return ` [${reports}]`;
}

const mailbox = {
  shared,
  set lock(_) {
    installGlobals();
    isTainted = lockDown([STOPPED, NotJson, importMeta]);
  },
  set program(text) {
    let javascript;
    [javascript, limits] = parse(text);
    try {
      // mini-racer declares __TimerManager where it cannot be deleted, so a parameter hides it.
      instantiate = compile("globalThis,__importMeta,__TimerManager", `"use strict";\n${javascript}\n//# sourceURL=routine.js`);
    } catch (thrown) {
      const message = display(thrown);
      instantiate = () => {
        throw message;
      };
    }
  },
  set batch(text) {
    batchReport = runBatch(text);
  },
  get batchReport() {
    const promise = batchReport;
    batchReport = undefined;
    return promise;
  },
  set start(text) {
    const [input, now, seed] = parse(text);
    run = new Run(limits, now, seed);
    run.start(instantiate, input);
  },
  set resume(text) {
    if (text === "null") run.end(errorOutcome("abandoned", ""), "");
    else run.answer(parse(text));
  },
  set endByRejection(_) {
    run.endByRejection();
  },
  // A report's first character is "!" when the context must not be used again. Null asks for endByRejection first.
  get report() {
    if (!run.waiting && run.rejection) return null;
    const report = run.report(!run.waiting);
    if (run.waiting) return ` ${report}`;
    run = undefined;
    return (isTainted() ? "!" : " ") + report;
  },
};
