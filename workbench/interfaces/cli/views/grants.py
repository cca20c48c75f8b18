"""Grants."""

from collections.abc import Iterator

from workbench.capabilities.provider import Grant
from workbench.interfaces.cli.views.registry import columns, view
from workbench.operations.grants import Grants, Revoked
from workbench.operations.tokens import Token, Tokens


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


@view.register
def _(result: Token) -> Iterator[str]:
    yield f"The token {result.name} has the scope {result.scope}. Keep it now, since only its hash is stored:"
    yield str(result.token)


@view.register
def _(result: Tokens) -> Iterator[str]:
    yield from columns(
        [[one.name, one.scope, one.created_at] for one in result.tokens] or [["This project has no tokens."]]
    )
