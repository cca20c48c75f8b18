// The module, not its "stable" entry: that one would clone a Map into the library's own class.
import "core-js-pure/modules/web.structured-clone";
import DOMException from "core-js-pure/stable/dom-exception";
import installed from "core-js-pure/internals/path";

Object.assign(globalThis, { structuredClone: installed.structuredClone, DOMException });
