"""Grants."""

from collections.abc import Iterator

from workbench.capabilities.grants import Grant
from workbench.cli.views.registry import view
from workbench.operations.granting import Grants, Revoked


@view.register
def _(result: Grant) -> Iterator[str]:
    secrets = f", with the secret in {', '.join(result.variables())}" if result.variables() else ""
    who = ", ".join(result.routines) or "every routine"
    yield f"{result.kind()} {result.name}: {who} may {result.right()}{secrets}."


@view.register
def _(result: Grants) -> Iterator[str]:
    for grant in result.grants:
        yield from view(grant)
    if not result.grants:
        yield "This project has no grants. See `workbench grant --help`."


@view.register
def _(result: Revoked) -> Iterator[str]:
    yield f"The {result.revoked.kind()} grant {result.revoked.name} is revoked."
