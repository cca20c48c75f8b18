import json
import threading
from contextlib import contextmanager
from functools import partial

import httpx2
import pytest
import uvicorn
from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from workbench.base.servers import listen
from workbench.interfaces.web.app import create_app


@contextmanager
def served(bench, **options):
    """Yields a client of the real server, with an admin's token."""
    app = create_app(bench, **options)
    server = uvicorn.Server(uvicorn.Config(app, log_config=None, lifespan="off"))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        url, headers = f"http://127.0.0.1:{listener.getsockname()[1]}", {"authorization": f"Bearer {app.state.token}"}
        try:
            with httpx2.Client(base_url=url, headers=headers, trust_env=False, verify=False, timeout=60) as client:
                client.token = app.state.token
                yield client
        finally:
            server.should_exit = server.force_exit = True
            thread.join()


@pytest.fixture
def serve():
    return served


@pytest.fixture
def http(bench):
    with served(bench) as client:
        yield client


class Agent:
    """The SDK's real client, talking to `workbench mcp` over stdio."""

    def __init__(self, portal, client):
        self.portal, self.client = portal, client

    def texts(self, tool, **arguments):
        self.last = self.portal.call(partial(self.client.call_tool, tool, arguments))
        return [block.text for block in self.last.content]

    def __call__(self, tool, **arguments):
        return json.loads(self.texts(tool, **arguments)[0])

    def tools(self):
        return {tool.name: tool for tool in self.portal.call(self.client.list_tools).tools}


@pytest.fixture
def connect(bench, warm_commands):
    @contextmanager
    def connected(**options):
        command = str(warm_commands / "workbench")
        process = StdioServerParameters(command=command, args=["mcp"], env={"WORKBENCH_STORE": str(bench.location)})
        with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(process, **options)) as client:
            yield Agent(portal, client)

    return connected


@pytest.fixture
def agent(connect):
    with connect() as connected:
        yield connected
