"""Commands that serve agents and teams."""

from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from workbench.cli.app import app, command
from workbench.cli.revising import AuthorCommand, Model
from workbench.cli.terminal import new_app, print_json, say
from workbench.errors import missing_extra

if TYPE_CHECKING:
    from workbench import Workbench

token = new_app("Tokens for the HTTP API and the web pages.")
app.add_typer(token, name="token")


@command(sandbox=True)
def mcp(bench: "Workbench") -> object:
    """Serve an agent over MCP, on standard input and output."""
    try:
        import anyio

        from workbench.mcp_server.server import AgentServer
    except ModuleNotFoundError:
        raise missing_extra("The MCP server", "mcp") from None
    anyio.run(AgentServer(bench).serve)
    return 0


@command(sandbox=True)
def serve(
    bench: "Workbench",
    host: Annotated[str, Option(help="The address to listen on. It speaks plain HTTP.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any that is free.")] = 8765,
    allow_host: Annotated[
        list[str] | None, Option(metavar="NAME", help="Another name to answer to. Repeatable.")
    ] = None,
    author: AuthorCommand = None,
    model: Model = None,
) -> object:
    """Serve the HTTP API and the web pages."""
    import sys

    from workbench.authors import choose_author
    from workbench.listening import listen, run_server
    from workbench.web.app import create_app

    served = create_app(bench, choose_author(author, model), [host, *(allow_host or [])])
    with listen(host, port) as listener:
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if "--json" in sys.argv:
            print_json({"url": url, "token": served.state.token})
            sys.stdout.flush()
        else:
            say(f"Serving {bench.project.folder}. This link signs you in, until the server stops:")
            say(f"  {url}/sign-in?token={served.state.token}")
        run_server(served, listener)
    return 0


@command(group=token)
def create(
    bench: "Workbench",
    name: str,
    scope: Annotated[Literal["run", "author", "admin"], Option(help="What its holder may do.")] = "run",
) -> object:
    """Make a token. It is shown only now."""
    return bench.create_token(name, scope)


@command("list", group=token)
def list_tokens(bench: "Workbench") -> object:
    """List the project's tokens."""
    return bench.tokens()


@command(group=token)
def revoke(bench: "Workbench", name: str) -> object:
    """Void a token at once."""
    return bench.revoke_token(name)
