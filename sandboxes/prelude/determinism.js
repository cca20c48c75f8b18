// The clock and the random numbers belong to the run, and garbage collection cannot be observed.

// sfc32, seeded from both halves of a 53-bit integer.
function randomStream(seed) {
  let a = 0x9e3779b9 | 0, b = seed | 0, c = (seed / 2 ** 32) | 0, counter = 1;
  const next = () => {
    const sum = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return sum;
  };
  for (let round = 0; round < 15; round++) next();
  return () => ((next() >>> 5) * 2 ** 26 + (next() >>> 6)) / 2 ** 53;
}

function installClock(now) {
  const NativeDate = Date;
  const RunDate = function Date(...parts) {
    if (!new.target) return new NativeDate(now()).toString();
    if (parts.length === 0) parts = [now()];
    return new.target === RunDate ? new NativeDate(...parts) : Reflect.construct(NativeDate, parts, new.target);
  };
  const hidden = (value) => ({ value, writable: true, configurable: true });
  Object.defineProperties(RunDate, {
    length: { value: NativeDate.length },
    prototype: { value: NativeDate.prototype },
    now: hidden(() => now()),
    parse: hidden(NativeDate.parse),
    UTC: hidden(NativeDate.UTC),
  });
  globalThis.Date = NativeDate.prototype.constructor = RunDate;

  const formats = Intl.DateTimeFormat.prototype;
  const { formatToParts } = formats;
  const boundFormat = Object.getOwnPropertyDescriptor(formats, "format").get;
  defineProperty(formats, "format", {
    get() {
      const format = boundFormat.call(this);
      return (date = now()) => format(date);
    },
  });
  formats.formatToParts = function (date = now()) {
    return formatToParts.call(this, date);
  };

  const instant = () => Temporal.Instant.fromEpochMilliseconds(now());
  const zoned = (zone = "UTC") => instant().toZonedDateTimeISO(zone);
  Object.assign(Temporal.Now, {
    instant,
    zonedDateTimeISO: zoned,
    plainDateTimeISO: (zone) => zoned(zone).toPlainDateTime(),
    plainDateISO: (zone) => zoned(zone).toPlainDate(),
    plainTimeISO: (zone) => zoned(zone).toPlainTime(),
  });
}

// The standard allows an engine that never collects.
function hideCollection() {
  globalThis.WeakRef = class WeakRef {
    #target;
    constructor(target) {
      this.#target = target;
    }
    deref() {
      return this.#target;
    }
  };
  globalThis.FinalizationRegistry = class FinalizationRegistry {
    register() {}
    unregister() {
      return false;
    }
  };
}
