"""The grants that a routine will need, as far as its contract and fixtures tell, and whether it has them."""

from collections.abc import Iterator, Sequence
from typing import Any

from workbench.capabilities import files, http, mcp, provider
from workbench.capabilities.http_client import SAFE_METHODS
from workbench.errors import Denied
from workbench.fixtures.calls import Call
from workbench.routines.task import Contract
from workbench.workspace import Workspace


def missing_grants(space: Workspace, contract: Contract, fixtures: Sequence[Call]) -> Iterator[str]:
    """Each message ends with the command or the step that would mend it."""
    with space.store.read() as connection:
        granted = provider.listed(connection, space.project.id)
    for name in contract.capabilities:
        kind = name.partition(".")[0]
        if name in space.capabilities or not (name in files.VERBS or name == "http.request" or kind == "mcp"):
            continue
        uses = {_use(name, call.input) for call in fixtures if call.name == name and isinstance(call.input, dict)}
        if kind == "mcp":
            uses = {(name, False)}
        if uses:
            yield from filter(None, (_denial(space, contract.name, kind, *use) for use in sorted(uses)))
            continue
        # No fixture says which grant it uses, so any one that would allow the call is enough.
        targets = [grant.name for grant in granted if grant.kind() == kind]
        denials = [_denial(space, contract.name, kind, target, name == "files.write") for target in targets]
        if not targets:
            yield f"It declares {name}, and this project has no {kind} grant. See `workbench grant {kind} --help`."
        elif all(denials):
            yield f"It declares {name}, and no {kind} grant allows that. {denials[0]}"


def _denial(space: Workspace, routine: str, kind: str, target: str, writes: bool) -> str | None:
    try:
        if kind == "mcp":
            mcp.granted_tool(space, routine, target)
        elif kind == "files":
            files.granted_folder(space, routine, target, writes)
        else:
            http.granted_service(space, routine, target, writes)
    except Denied as denial:
        return denial.message
    return None


def _use(name: str, call_input: dict[str, Any]) -> tuple[str, bool]:
    if name == "http.request":
        return str(call_input.get("service")), str(call_input.get("method", "GET")).upper() not in SAFE_METHODS
    return str(call_input.get("root")), name == "files.write"
