"""The MCP and HTTP servers, and the tokens for HTTP."""

import os
import signal
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from workbench.base.terminal import new_app, print_json, say
from workbench.errors import missing_extra
from workbench.interfaces.cli.app import AuthorCommand, Model, app, command
from workbench.interfaces.cli.text import columns

if TYPE_CHECKING:
    from workbench import Workbench
    from workbench.operations.live_runs import LiveRuns
    from workbench.operations.tokens import Token, Tokens

ANSWER_SECONDS = 0.3  # the time that the last runs' answers get to be sent

token = new_app("Tokens for the HTTP API and the web pages.")
app.add_typer(token, name="token")


@command(view=None, sandbox=True)
def mcp(bench: "Workbench") -> int:
    """Serve an agent over MCP, on standard input and output."""
    try:
        import anyio

        from workbench.interfaces.mcp import AgentServer
    except ModuleNotFoundError:
        raise missing_extra("The MCP server", "mcp") from None
    anyio.run(_serve_agent, bench, AgentServer(bench).serve)
    return 0


async def _serve_agent(bench: "Workbench", serve_agent: Callable[[], Awaitable[None]]) -> None:
    """Serve until the input ends or a signal comes. In both cases, the runs in progress finish first."""
    import anyio
    from anyio.to_thread import run_sync

    from workbench.operations.live_runs import LiveRuns

    live_runs = bench.resource(LiveRuns)

    async def stop_on(signals: AsyncIterator[int]) -> None:
        await anext(signals)
        await run_sync(_announce_stop, live_runs)
        while live_runs.in_progress:
            with anyio.move_on_after(0.05):
                if await anext(signals) == signal.SIGINT:
                    os._exit(130)
        await anyio.sleep(ANSWER_SECONDS)
        bench.close()
        os._exit(130)  # an ordinary exit would wait for the thread that reads the input

    with anyio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, signal.SIGHUP) as signals:
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(stop_on, signals)
            await serve_agent()
            tasks.cancel_scope.cancel()


def _announce_stop(live_runs: "LiveRuns") -> None:
    for running in live_runs.stop():
        with suppress(OSError):  # the terminal may have gone
            say(f"Waiting for {running}. Ctrl-C ends it now.{running.listed_writes()}", error=True)


@command(view=None, sandbox=True)
def serve(
    bench: "Workbench",
    host: Annotated[str, Option(help="The address to listen on. The server has no TLS.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 chooses a free port.")] = 8765,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another Host name to accept. Repeatable.")
    ] = None,
    author: AuthorCommand = None,
    model: Model = None,
) -> int:
    """Serve the HTTP API and the web pages."""
    from workbench.acceptance.authors import choose_author
    from workbench.base.servers import listen, run_server
    from workbench.interfaces.web.app import create_app
    from workbench.operations.live_runs import LiveRuns

    live_runs = bench.resource(LiveRuns)
    served = create_app(bench, choose_author(author, model), [host, *(allow_host or [])])
    with listen(host, port) as listener:
        address = f"[{host}]" if ":" in host else host
        url = f"http://{address}:{listener.getsockname()[1]}"
        if "--json" in sys.argv:
            print_json({"url": url, "token": served.state.token})
            sys.stdout.flush()
        else:
            say(f"Serving {bench.project.folder}. This link signs you in, until the server stops:")
            say(f"  {url}/sign-in?token={served.state.token}")
        run_server(served, listener, on_stop=partial(_announce_stop, live_runs))
    return 0


def view_token(result: "Token") -> Iterator[str]:
    yield f"The token {result.name} has the scope {result.scope}. Keep it now, since only its hash is stored:"
    yield str(result.token)


@command(view=view_token, group=token)
def create(
    bench: "Workbench",
    name: str,
    scope: Annotated[Literal["run", "author", "admin"], Option(help="What its holder may do.")] = "run",
) -> "Token":
    """Make a token. It is shown only now."""
    return bench.create_token(name, scope)


def view_tokens(result: "Tokens") -> Iterator[str]:
    yield from columns([[one.name, one.scope, one.created_at] for one in result.tokens])
    if not result.tokens:
        yield "This project has no tokens."


@command("list", view=view_tokens, group=token)
def list_tokens(bench: "Workbench") -> "Tokens":
    """List the project's tokens."""
    return bench.tokens()


@command(view=view_tokens, group=token)
def revoke(bench: "Workbench", name: str) -> "Tokens":
    """Revoke a token. It stops working at once."""
    return bench.revoke_token(name)
