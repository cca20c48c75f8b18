"""A background event loop with a workspace's open connections. On it, a deadline can cover a whole exchange."""

import logging
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, ExitStack, suppress
from threading import Lock, local
from typing import Any, TypeVar

from anyio.from_thread import start_blocking_portal

T = TypeVar("T")
LIBRARIES = {"httpx2", "httpcore2", "mcp", "client", "asyncio"}  # "client" is a logger of mcp
_thread = local()


def silence_libraries() -> None:
    """Drop what the libraries imported so far log on a Network's thread. The program's own use of them is unchanged.

    They log whole URLs, headers and whatever a server prints, and any of these may hold a secret.
    """
    for name in list(logging.root.manager.loggerDict):
        if name.partition(".")[0] in LIBRARIES:
            logging.getLogger(name).addFilter(_is_from_elsewhere)


def _is_from_elsewhere(_: logging.LogRecord) -> bool:
    return not hasattr(_thread, "is_network")


class Network:
    def __init__(self) -> None:
        self._loop = ExitStack()
        self.portal = self._loop.enter_context(start_blocking_portal())
        self.portal.call(setattr, _thread, "is_network", True)
        self._open: dict[object, tuple[Any, ExitStack]] = {}
        self._lock = Lock()

    def connection(self, key: object, connect: Callable[[], AbstractAsyncContextManager[T]]) -> T:
        """What `connect` gave the first time for `key`. It stays open until it is dropped."""
        with self._lock:
            if key not in self._open:
                stack, unopened = ExitStack(), connect()
                silence_libraries()
                self._open[key] = stack.enter_context(self.portal.wrap_async_context_manager(unopened)), stack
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
