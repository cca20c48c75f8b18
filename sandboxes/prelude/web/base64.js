import atob from "core-js-pure/stable/atob";
import btoa from "core-js-pure/stable/btoa";
import DOMException from "core-js-pure/stable/dom-exception";

Object.assign(globalThis, { atob, btoa, DOMException });
