"""Serving an app on a real socket, from the run's own event loop."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import uvicorn
from starlette.types import ASGIApp

from workbench.listening import listen


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # Ctrl-C is the run's to handle


@asynccontextmanager
async def serving(app: ASGIApp) -> AsyncIterator[str]:
    """Yields the address."""
    # A participant may be silent for any length of real time, and must not find its connection closing under it.
    config = uvicorn.Config(app, log_config=None, lifespan="off", server_header=False, timeout_keep_alive=86_400)
    config.load()
    server = _Server(config)
    server.lifespan = config.lifespan_class(config)
    with listen("127.0.0.1", 0) as listener:
        await server.startup([listener])
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            # Server.shutdown would sleep for a tenth of a second.
            for listening in server.servers:
                listening.close()
            for connection in list(server.server_state.connections):
                connection.transport.close()
            await asyncio.gather(*server.server_state.tasks, return_exceptions=True)
            await asyncio.sleep(0)
