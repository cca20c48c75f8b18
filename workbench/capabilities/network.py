"""A background event loop with a workspace's open connections. On it, a deadline can cover a whole exchange."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, ExitStack, suppress
from threading import Lock
from typing import Any, TypeVar

from anyio.from_thread import start_blocking_portal

T = TypeVar("T")


class Network:
    def __init__(self) -> None:
        self._loop = ExitStack()
        self.portal = self._loop.enter_context(start_blocking_portal())
        self._open: dict[object, tuple[Any, ExitStack]] = {}
        self._lock = Lock()

    def connection(self, key: object, connect: Callable[[], AbstractAsyncContextManager[T]]) -> T:
        """What `connect` gave the first time for `key`. It stays open until it is dropped."""
        with self._lock:
            if key not in self._open:
                stack = ExitStack()
                self._open[key] = stack.enter_context(self.portal.wrap_async_context_manager(connect())), stack
            found: T = self._open[key][0]
            return found

    def drop(self, key: object) -> None:
        with self._lock:
            _, stack = self._open.pop(key, (None, ExitStack()))
        with suppress(Exception):  # a broken connection may fail again as it closes
            stack.close()

    def close(self) -> None:
        for key in list(self._open):
            self.drop(key)
        self.portal.call(self.portal.stop, True)
        self._loop.close()
