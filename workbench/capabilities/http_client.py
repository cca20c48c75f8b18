"""A workspace's open connections, and one HTTP exchange that stays under a granted base URL."""

import logging
import re
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import AbstractAsyncContextManager, ExitStack, aclosing, suppress
from dataclasses import dataclass, field
from email.utils import parsedate_to_datetime
from threading import Lock, Thread, local
from typing import Any, TypeVar
from urllib.parse import unquote

import anyio
import httpx2
from anyio.from_thread import BlockingPortal

from workbench.base.documents import MB
from workbench.capabilities.provider import NothingDone
from workbench.capabilities.providers.http import READING_METHODS
from workbench.errors import CapabilityError, Denied

T = TypeVar("T")
LIBRARIES = {"httpx2", "httpcore2", "mcp", "client", "asyncio"}  # "client" is a logger of mcp
_thread = local()
MAX_RESPONSE_MB = 32
MAX_REDIRECTS = 5
MAX_RETRIES = 3
USUAL_HEADERS = {"user-agent": "routine-workbench", "accept": "*/*", "accept-encoding": "gzip"}
# Some servers take a backslash for a slash, and ignore what follows a semicolon.
CLIMBING = re.compile(r"[/\\]\.\.\s*([/\\;\0]|$)")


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
    """An event loop in a thread of its own, and the connections that are open in it."""

    def __init__(self) -> None:
        # Not start_blocking_portal: in a forked process, its clean-up waits for ever for a thread that is not there.
        started: Future[BlockingPortal] = Future()
        self._thread = Thread(target=_run_loop, args=[started], daemon=True)
        self._thread.start()
        self.portal = started.result()
        self._open: dict[object, tuple[Any, ExitStack]] = {}
        self._lock = Lock()

    def connection(self, key: object, connect: Callable[[], AbstractAsyncContextManager[T]]) -> T:
        """The connection for `key`. `connect` opens it on first use, and it stays open until it is dropped."""
        with self._lock:
            if key not in self._open:
                stack = ExitStack()
                unopened = connect()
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
        self._thread.join()


def _run_loop(started: Future[BlockingPortal]) -> None:
    async def serve() -> None:
        async with BlockingPortal() as portal:
            started.set_result(portal)
            await portal.sleep_until_stopped()

    _thread.is_network = True
    try:
        anyio.run(serve)
    except Exception as error:
        if not started.done():
            started.set_exception(error)


@dataclass
class Service:
    """A granted base URL, with the secrets that are added to each request."""

    name: str
    base: httpx2.URL
    secret_headers: dict[str, str] = field(repr=False)
    secret_query: dict[str, str] = field(repr=False)

    def locate(self, path: str, query: Mapping[str, Any]) -> httpx2.URL:
        """The URL of `path`, which is relative to the base URL, or a whole URL as in a Link header. Raises Denied."""
        whole = re.match(r"[A-Za-z][\w+.-]*://|//", path)
        joint = "" if path[:1] in ("", "?") else "/"
        try:
            if whole:
                url = self.base.join(path)
            else:
                url = httpx2.URL(f"{self.base}".rstrip(joint) + joint + path.removeprefix("/"))
            if query:
                url = url.copy_merge_params(query)
        except (httpx2.InvalidURL, ValueError) as error:
            raise CapabilityError("invalid_input", f"The `path` does not make a URL: {error}") from None
        self.check_inside(url, f"The path {path[:200]!r}")
        return url

    def check_inside(self, url: httpx2.URL, what: str) -> None:
        path, base = (f"{each.raw_path.decode().partition('?')[0].rstrip('/')}/" for each in (url, self.base))
        same_origin = (url.scheme, url.netloc, url.userinfo) == (self.base.scheme, self.base.netloc, b"")
        if not (same_origin and path.startswith(base)) or CLIMBING.search(unquote(unquote(unquote(path)))):
            raise Denied(
                f"{what} leads outside the URL granted as {self.name!r}. Grant the other place as a service of its own."
            )


@dataclass
class Exchange:
    """One request, with its redirects and its retries after a rate limit."""

    service: Service
    method: str
    url: httpx2.URL
    headers: dict[str, str]
    content: bytes | None
    allows: Callable[[int], bool]
    seconds: float
    sent: bool = False

    def complete(self, network: Network) -> tuple[httpx2.Response, bytes]:
        client = network.connection("http", lambda: httpx2.AsyncClient(timeout=None))
        try:
            return network.portal.call(self._follow, client)
        except TimeoutError:
            message = f"{self.service.name} took more than {self.seconds:g} s. Try again, or raise `timeout_ms`."
            raise CapabilityError("timed_out", message) from None
        except (httpx2.HTTPError, httpx2.InvalidURL) as error:
            kind = NothingDone if isinstance(error, httpx2.ConnectError) and not self.sent else CapabilityError
            raise kind(
                "unreachable", f"The request to {self.service.name} failed: {error or type(error).__name__}"
            ) from None

    async def _follow(self, client: httpx2.AsyncClient) -> tuple[httpx2.Response, bytes]:
        redirects = retries = 0
        with anyio.fail_after(self.seconds) as scope:
            while True:
                response, data = await self._send(client)
                wait = _wait_asked(response, retries) if self.method in READING_METHODS else None
                if wait is not None and retries < MAX_RETRIES and anyio.current_time() + wait < scope.deadline:
                    retries += 1
                    await anyio.sleep(wait)
                elif self._is_redirected(response) and redirects < MAX_REDIRECTS:
                    redirects += 1
                    self.url = self.url.join(response.headers["location"])
                    self.service.check_inside(self.url, "A redirect")
                    if response.status_code == 303 and self.method != "HEAD":
                        self.method, self.content = "GET", None
                else:
                    return response, data

    def _is_redirected(self, response: httpx2.Response) -> bool:
        # After a 301 or a 302 nobody knows whether a write was made, so the redirect is not followed.
        unclear = response.status_code in (301, 302) and self.method not in READING_METHODS
        return response.has_redirect_location and not unclear and not self.allows(response.status_code)

    async def _send(self, client: httpx2.AsyncClient) -> tuple[httpx2.Response, bytes]:
        service = self.service
        url = self.url.copy_merge_params(service.secret_query) if service.secret_query else self.url
        # Built here and not by the client, so that no cookie passes from one call to another.
        headers = USUAL_HEADERS | self.headers | service.secret_headers
        request = httpx2.Request(self.method, url, headers=headers, content=self.content)
        async with aclosing(await client.send(request, stream=True)) as response:
            self.sent = True
            data = bytearray()
            async for chunk in response.aiter_bytes():
                data += chunk
                if len(data) > MAX_RESPONSE_MB * MB:
                    raise CapabilityError(
                        "too_large", f"The response is larger than {MAX_RESPONSE_MB} MB. Ask for smaller pages."
                    )
        return response, bytes(data)


def _wait_asked(response: httpx2.Response, retries: int) -> float | None:
    """Seconds to wait before trying again, if the response says that a rate limit was exceeded."""
    asked = response.headers.get("retry-after", "")
    if response.status_code != 429 and not (asked and response.status_code in (403, 503)):
        return None
    with suppress(ValueError):
        return max(float(asked), 0)
    with suppress(ValueError, OverflowError):
        return max(parsedate_to_datetime(asked).timestamp() - time.time(), 0)
    return 0.5 * 2.0**retries
