"""Keeping a JavaScript table of the rejected promises that have no handler.

JavaScript cannot see these. V8 reports them to a callback, which is how Node learns of them. mini-racer sets no such
callback, but its library exports V8's C++ interface, so we set one through ctypes.
"""

from collections.abc import Callable
from ctypes import CFUNCTYPE, Structure, c_char_p, c_int, c_size_t, c_void_p, pythonapi
from functools import cache
from typing import Any, cast

from py_mini_racer import MiniRacer, init_mini_racer

REJECTED_WITHOUT_HANDLER, HANDLER_ADDED_LATER = 0, 1  # of v8::PromiseRejectEvent
GIL_WAS_HELD = 0  # PyGILState_LOCKED
Handle = c_void_p  # an isolate, or a v8::Local


class Message(Structure):
    """v8::PromiseRejectMessage."""

    _fields_ = (("promise", Handle), ("event", c_int), ("reason", Handle))


Callback = CFUNCTYPE(None, Message)


@cache
class V8:
    """The functions that we need, by their names in the library. A method takes its object first."""

    def __init__(self) -> None:
        library = init_mini_racer(ignore_duplicate_init=True)

        def bind(name: str, *arguments: Any) -> Any:
            return CFUNCTYPE(Handle, *arguments)((name, library))

        self.current_isolate = bind("_ZN2v87Isolate10GetCurrentEv")
        self.current_context = bind("_ZN2v87Isolate17GetCurrentContextEv", Handle)
        self.set_callback = bind(
            "_ZN2v87Isolate24SetPromiseRejectCallbackEPFvNS_20PromiseRejectMessageEE", Handle, Callback
        )
        self.keep = bind("_ZN2v812api_internal10EternalizeEPNS_7IsolateEPNS_5ValueE", Handle, Handle)
        self.new_string = bind(
            "_ZN2v86String11NewFromUtf8EPNS_7IsolateEPKcNS_13NewStringTypeEi", Handle, c_char_p, c_int, c_int
        )
        self.new_symbol = bind("_ZN2v86Symbol3NewEPNS_7IsolateENS_5LocalINS_6StringEEE", Handle, Handle)
        self.new_private = bind("_ZN2v87Private3NewEPNS_7IsolateENS_5LocalINS_6StringEEE", Handle, Handle)
        self.new_error = bind("_ZN2v89Exception5ErrorENS_5LocalINS_6StringEEENS1_INS_5ValueEEE", Handle, Handle)
        self.new_array = bind("_ZN2v85Array3NewEPNS_7IsolateEPNS_5LocalINS_5ValueEEEm", Handle, c_void_p, c_size_t)
        self.get_private = bind("_ZN2v86Object10GetPrivateENS_5LocalINS_7ContextEEENS1_INS_7PrivateEEE", *[Handle] * 3)
        self.set_private = bind(
            "_ZN2v86Object10SetPrivateENS_5LocalINS_7ContextEEENS1_INS_7PrivateEEENS1_INS_5ValueEEE", *[Handle] * 4
        )
        self.add_property = bind(
            "_ZN2v86Object18CreateDataPropertyENS_5LocalINS_7ContextEEENS1_INS_4NameEEENS1_INS_5ValueEEE", *[Handle] * 4
        )
        self.delete_property = bind("_ZN2v86Object6DeleteENS_5LocalINS_7ContextEEENS1_INS_5ValueEEE", *[Handle] * 3)


class RejectionTracker:
    """Keeps the table of one V8 context up to date. Close this just before `racer`.

    The first promise to be rejected must have the table, an object, as its reason.
    From then on the table has one property for each rejected promise without a handler. Its key is a new symbol, and
    its value is a pair: the reason, and an Error made where the promise was rejected.
    """

    def __init__(self, racer: MiniRacer) -> None:
        self._racer = racer
        self._v8 = V8()
        self._callback = Callback(self._on_message)
        self._table: int | None = None
        _on_v8_thread(racer, self._install)

    def _install(self) -> None:
        self._isolate = self._v8.current_isolate()
        self._v8.set_callback(self._isolate, self._callback)
        # Otherwise Python makes a new state for this thread in each callback, which costs more than all the rest.
        pythonapi.PyGILState_Ensure()

    def close(self) -> None:
        _on_v8_thread(self._racer, lambda: pythonapi.PyGILState_Release(GIL_WAS_HELD))

    def _on_message(self, message: Message) -> None:
        """It calls nothing in JavaScript, not even a method of Map, because that fails when the stack is full."""
        v8, isolate = self._v8, self._isolate
        if self._table is None:
            self._table = v8.keep(isolate, message.reason)
            self._context = v8.keep(isolate, v8.current_context(isolate))
            self._key_field = v8.keep(isolate, v8.new_private(isolate, None))
            self._no_text = v8.keep(isolate, v8.new_string(isolate, b"", 0, 0))
        elif message.event == REJECTED_WITHOUT_HANDLER:
            key = v8.new_symbol(isolate, None)
            pair = (Handle * 2)(message.reason, v8.new_error(self._no_text, None))
            v8.set_private(message.promise, self._context, self._key_field, key)
            v8.add_property(self._table, self._context, key, v8.new_array(isolate, pair, 2))
        elif message.event == HANDLER_ADDED_LATER:
            key = v8.get_private(message.promise, self._context, self._key_field)
            v8.delete_property(self._table, self._context, key)


def _on_v8_thread(racer: MiniRacer, action: Callable[[], object]) -> None:
    """Only V8's own thread knows the isolate. mini-racer hands over the result of each `eval` on that thread."""
    context = cast("Any", racer)._ctx
    hand_over = context.handle_callback_from_v8

    def act_first(*result: object) -> None:
        action()
        hand_over(*result)

    vars(context)["handle_callback_from_v8"] = act_first
    racer.eval("0")
    del vars(context)["handle_callback_from_v8"]
