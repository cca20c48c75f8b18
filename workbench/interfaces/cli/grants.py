"""Commands that give routines the right to reach something, and take it back."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from workbench.base.terminal import new_app
from workbench.errors import Refusal
from workbench.interfaces.cli.app import app, command

if TYPE_CHECKING:
    from workbench import Workbench

grant = new_app("Let the project's routines reach something.")
app.add_typer(grant, name="grant")

Label = Annotated[str, Argument(help="The name by which routines ask for it.")]
Write = Annotated[bool, Option("--write", help="Allow changes too.")]
Routines = Annotated[list[str] | None, Option("--routine", metavar="NAME", help="Only for this routine. Repeatable.")]
Bearer = Annotated[str | None, Option(metavar="VARIABLE", help="Send its value as a bearer token.")]
Words = list[str] | None


def _pairs(given: Words, form: str) -> dict[str, str]:
    if not all(pair.partition("=")[0] and "=" in pair for pair in given or []):
        raise Refusal("invalid_input", f"An option is not in the form {form}. Correct it.")
    return dict(pair.split("=", 1) for pair in given or [])


@command(group=grant)
def files(bench: "Workbench", root: Label, folder: Path, write: Write = False, routines: Routines = None) -> object:
    """Let routines read a folder."""
    return bench.grant_files(root, folder, write=write, routines=routines or [])


@command(group=grant)
def http(
    bench: "Workbench",
    service: Label,
    url: str,
    write: Write = False,
    bearer_env: Bearer = None,
    basic_env: Annotated[str | None, Option(metavar="VARIABLE", help="Log in with its value, USER:PASSWORD.")] = None,
    header_env: Annotated[Words, Option(metavar="HEADER=VARIABLE", help="Send a secret in a header.")] = None,
    query_env: Annotated[Words, Option(metavar="NAME=VARIABLE", help="Send a secret in the query.")] = None,
    routines: Routines = None,
) -> object:
    """Let routines send GET and HEAD requests under a URL."""
    return bench.grant_http(
        service,
        url,
        write=write,
        bearer_env=bearer_env,
        basic_env=basic_env,
        header_env=_pairs(header_env, "HEADER=VARIABLE"),
        query_env=_pairs(query_env, "NAME=VARIABLE"),
        routines=routines or [],
    )


@command(group=grant)
def mcp(
    bench: "Workbench",
    server: Label,
    words: Annotated[Words, Argument(metavar="[-- COMMAND...]", help="What starts the server.")] = None,
    url: Annotated[str | None, Option(help="The server's address, in place of a command.")] = None,
    tool: Annotated[Words, Option(metavar="NAME", help="A tool that may change something. Repeatable.")] = None,
    read_tool: Annotated[Words, Option(metavar="NAME", help="A tool that only reads. Repeatable.")] = None,
    env: Annotated[Words, Option(metavar="NAME=VALUE", help="A setting for the command. It is stored.")] = None,
    secret_env: Annotated[Words, Option(metavar="VARIABLE", help="A secret that is passed to the command.")] = None,
    bearer_env: Bearer = None,
    routines: Routines = None,
) -> object:
    """Let routines call named tools of an MCP server."""
    return bench.grant_mcp(
        server,
        words or [],
        url=url,
        tools=tool or [],
        read_tools=read_tool or [],
        env=_pairs(env, "NAME=VALUE"),
        secret_env=secret_env or [],
        bearer_env=bearer_env,
        routines=routines or [],
    )


@command()
def grants(bench: "Workbench") -> object:
    """List the project's grants."""
    return bench.grants()


@command()
def revoke(bench: "Workbench", kind: Annotated[str, Argument(help="files, http or mcp.")], name: str) -> object:
    """Take a grant back."""
    return bench.revoke(kind, name)
