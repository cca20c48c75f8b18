"""Giving a project's routines the right to reach something, and taking it back."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from workbench.base.redaction import MARK, credentials_in, redacted
from workbench.capabilities import provider
from workbench.capabilities.provider import AnyGrant, FilesGrant, G, HttpGrant, McpGrant
from workbench.database import remove
from workbench.errors import Refusal
from workbench.store import tables
from workbench.store.projects import stored_path
from workbench.workspace import Workspace


class Grants(Struct):
    grants: list[AnyGrant]


class Revoked(Struct):
    revoked: AnyGrant


def grant_files(
    space: Workspace, root: str, folder: str | Path, *, write: bool = False, routines: Sequence[str] = ()
) -> FilesGrant:
    """Let routines read `folder` under the name `root`. Like the other grants, it replaces one of the same name."""
    path = Path(folder).expanduser()
    if not path.is_dir():
        raise Refusal("not_found", f"{path} is not a folder. Name one that exists.")
    return _keep(
        space, FilesGrant(name=root, routines=list(routines), folder=stored_path(space.project, path), write=write)
    )


def grant_http(
    space: Workspace,
    service: str,
    url: str,
    *,
    write: bool = False,
    bearer_env: str | None = None,
    basic_env: str | None = None,
    header_env: Mapping[str, str] | None = None,
    query_env: Mapping[str, str] | None = None,
    routines: Sequence[str] = (),
) -> HttpGrant:
    """Let routines send requests under `url`. Each `_env` names the environment variable that holds a secret."""
    if bearer_env and basic_env:
        raise Refusal("invalid_input", "A request has one Authorization header. Give a bearer token or a basic login.")
    grant = HttpGrant(
        name=service,
        routines=list(routines),
        url=_checked_url(url),
        write=write,
        bearer_env=bearer_env,
        basic_env=basic_env,
        header_env=dict(header_env or {}),
        query_env=dict(query_env or {}),
    )
    return _keep(space, grant)


def grant_mcp(
    space: Workspace,
    server: str,
    command: Sequence[str] = (),
    *,
    url: str | None = None,
    tools: Sequence[str] = (),
    read_tools: Sequence[str] = (),
    env: Mapping[str, str] | None = None,
    secret_env: Sequence[str] = (),
    bearer_env: str | None = None,
    routines: Sequence[str] = (),
) -> McpGrant:
    """Let routines call the named tools of the server that `command` starts, or that is at `url`."""
    if not re.fullmatch(r"[\w-]+", server, re.ASCII):
        raise Refusal("invalid_input", f"{server!r} cannot name a server. Use letters, digits, dashes and underscores.")
    if bool(command) == bool(url):
        raise Refusal("invalid_input", "Give either the command that starts the server, or its URL.")
    if not tools and not read_tools:
        raise Refusal(
            "invalid_input",
            "No tool is named. Name each with --tool or --read-tool (`tools` or `read_tools` in Python).",
        )
    grant = McpGrant(
        name=server,
        routines=list(routines),
        command=list(command),
        url=url and _checked_url(url),
        tools=list(tools),
        read_tools=[tool for tool in read_tools if tool not in tools],
        env=dict(env or {}),
        secret_env=list(secret_env),
        bearer_env=bearer_env,
    )
    return _keep(space, grant)


def _checked_url(url: str) -> str:
    try:
        parts = urlsplit(url)
        plain = parts.hostname and parts.port != 0 and not re.search(r"[\s?#]", url) and "@" not in parts.netloc
    except ValueError:
        plain = False
    if not plain or parts.scheme not in ("http", "https"):
        advice = "Give a base such as https://api.example.com/v1, and name secrets by their environment variables."
        raise Refusal("invalid_input", f"The URL must be http or https, with no login, query or fragment. {advice}")
    return url


def _keep(space: Workspace, grant: G) -> G:
    project = space.project
    with space.store.write() as connection:
        provider.keep(connection, project.id, grant)
    return _shown(space, grant)


def _shown(space: Workspace, grant: G) -> G:
    """Without the credentials in its URL, command or settings. An agent is not told how a tool server is reached."""
    if isinstance(grant, HttpGrant):
        return replace(grant, url=redacted(grant.url, credentials_in([grant.url])))
    if not isinstance(grant, McpGrant):
        return grant
    if space.actor == "agent":
        return replace(grant, command=[MARK] if grant.command else [], url=grant.url and MARK, env={})
    found = credentials_in([*grant.command, grant.url or ""], grant.env)
    return replace(
        grant,
        command=[redacted(word, found) for word in grant.command],
        url=grant.url and redacted(grant.url, found),
        env={name: redacted(value, found) for name, value in grant.env.items()},
    )


def list_grants(space: Workspace) -> Grants:
    project = space.project
    with space.store.read() as connection:
        return Grants([_shown(space, grant) for grant in provider.listed(connection, project.id)])


def revoke(space: Workspace, kind: str, name: str) -> Revoked:
    """Take a grant back. It holds from the next call on, in runs that are under way too."""
    project = space.project
    with space.store.write() as connection:
        for grant in provider.listed(connection, project.id):
            if (grant.kind(), grant.name) == (kind, name):
                remove(connection, tables.grants, project=project.id, kind=kind, name=name)
                return Revoked(_shown(space, grant))
    raise Refusal(
        "not_found", f"This project has no {kind} grant named {name!r}. `workbench grants` lists those it has."
    )
