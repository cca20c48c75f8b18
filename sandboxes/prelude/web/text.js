import * as library from "@kayahr/text-encoding/no-encodings";
import "@kayahr/text-encoding/encodings/utf-16be";
import "@kayahr/text-encoding/encodings/utf-16le";
import "@kayahr/text-encoding/encodings/windows-1252";

// The library's instances lead to its shared tables, so they stay in private fields.
class TextEncoder {
  #encoder = new library.TextEncoder();
  get encoding() {
    return this.#encoder.encoding;
  }
  encode(text = "") {
    return this.#encoder.encode(`${text}`.toWellFormed());
  }
  encodeInto(text, bytes) {
    return this.#encoder.encodeInto(`${text}`.toWellFormed(), bytes);
  }
}

class TextDecoder {
  #decoder;
  constructor(label, options) {
    this.#decoder = new library.TextDecoder(label, options);
  }
  get encoding() {
    return this.#decoder.encoding;
  }
  get fatal() {
    return this.#decoder.fatal;
  }
  get ignoreBOM() {
    return this.#decoder.ignoreBOM;
  }
  decode(bytes, options) {
    return this.#decoder.decode(bytes, options);
  }
}

Object.assign(globalThis, { TextEncoder, TextDecoder });
