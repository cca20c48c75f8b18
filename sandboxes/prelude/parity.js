// Where we cannot give Node's answer, we throw, so that no routine goes on with another one.

function refuseProperty(object, name, message) {
  const refuse = () => {
    throw new TypeError(message);
  };
  defineProperty(object, name, { get: refuse, set: refuse, enumerable: false });
}

// They remember the last match of any code in the context, which may be ours, a web global's or another run's.
function refuseLastMatch() {
  for (const name of Object.getOwnPropertyNames(RegExp)) {
    if (!Object.getOwnPropertyDescriptor(RegExp, name).get) continue;
    refuseProperty(RegExp, name, `RegExp.${name} is not available in a routine. Use the result of match() or exec().`);
  }
}

// The compiler puts this in place of `import.meta`.
const importMeta = { __proto__: null, main: false };
for (const name of ["url", "dirname", "filename", "resolve"]) {
  refuseProperty(importMeta, name, `import.meta.${name} is not available, because a routine is not a file. Import the data, or use files.read.`);
}

// This V8 has data for fewer languages than Node has, and would use English for the others.
function refuseMissingLanguages() {
  const { DateTimeFormat, getCanonicalLocales } = Intl;
  const usable = new Set();

  function check(locales) {
    if (locales === undefined || usable.has(locales)) return;
    const tags = getCanonicalLocales(locales), found = DateTimeFormat.supportedLocalesOf(tags)[0];
    if (usable.has(found)) return;
    // A few languages are listed, but have only placeholders.
    const hasData = found !== undefined && new DateTimeFormat(found, { month: "long", calendar: "gregory" }).format(0) !== "M01";
    // "default" and "und" name no language, so they get English in Node too.
    const wanted = found ?? tags.find((tag) => tag !== "und" && tag.split("-")[0].length <= 3);
    if (wanted && !hasData) {
      throw new RangeError(`A routine has no data for the locale "${wanted}". Use another locale, or format the value yourself.`);
    }
    if (found !== undefined) usable.add(found);
    if (typeof locales === "string") usable.add(locales);
  }

  for (const name of ["Collator", "DateTimeFormat", "DisplayNames", "DurationFormat", "ListFormat", "NumberFormat", "RelativeTimeFormat"]) {
    const Native = Intl[name];
    Intl[name] = Native.prototype.constructor = new Proxy(Native, {
      apply(_, self, parts) {
        check(parts[0]);
        return Reflect.apply(Native, self, parts);
      },
      construct(_, parts, heir) {
        check(parts[0]);
        return Reflect.construct(Native, parts, heir === Intl[name] ? Native : heir);
      },
    });
  }
  const temporalTypes = Object.getOwnPropertyNames(Temporal).map((name) => Temporal[name]);
  for (const { prototype = {} } of [Number, BigInt, Date, ...temporalTypes]) {
    for (const name of ["toLocaleString", "toLocaleDateString", "toLocaleTimeString"].filter((name) => hasOwn(prototype, name))) {
      const native = prototype[name];
      prototype[name] = function (locales, options) {
        check(locales);
        return native.call(this, locales, options);
      };
    }
  }
  const { localeCompare } = String.prototype;
  String.prototype.localeCompare = function (other, locales, options) {
    if (locales === undefined && options === undefined) return localeCompare.call(this, other);
    check(locales);
    return localeCompare.call(this, other, locales, options);
  };
}

// A stored version holds its own copy of the web globals, so a correction made here reaches every version.
function correctWebGlobals() {
  for (const name of ["URL", "URLSearchParams", "TextEncoder", "TextDecoder"]) {
    if (!globalThis[name]) continue;
    defineProperty(globalThis[name], "name", { value: name });
    defineProperty(globalThis[name].prototype, Symbol.toStringTag, { value: name });
  }
  if (!globalThis.TextDecoder) return;
  const { decode } = TextDecoder.prototype;
  TextDecoder.prototype.decode = function (bytes, options) {
    if (bytes === undefined || ArrayBuffer.isView(bytes) || bytes instanceof ArrayBuffer || bytes instanceof SharedArrayBuffer) {
      return decode.call(this, bytes, options);
    }
    throw new TypeError("TextDecoder.decode takes bytes, such as a Uint8Array.");
  };
}
