"""Giving a project's routines the right to reach something, and taking it back.

Each provider's `make_grant` becomes an operation here, named `grant_KIND`.
"""

from collections.abc import Callable
from functools import reduce, wraps
from operator import or_
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from msgspec import Struct

from workbench.capabilities import grants, registry
from workbench.capabilities.provider import Grant
from workbench.capabilities.providers import files, http, mcp
from workbench.database import remove
from workbench.errors import Refusal
from workbench.operations.registry import operation
from workbench.store import tables
from workbench.workspace import Workspace

P = ParamSpec("P")
G = TypeVar("G", bound=Grant)
if TYPE_CHECKING:
    AnyGrant = Grant
else:
    AnyGrant = reduce(or_, registry.grant_types().values())  # so that the HTTP API's schema has every kind's fields


class Grants(Struct):
    grants: list[AnyGrant]


class Revoked(Struct):
    revoked: AnyGrant


def grant_operation(make_grant: Callable[Concatenate[Workspace, P], G]) -> Callable[Concatenate[Workspace, P], G]:
    """Make an operation of a provider's `make_grant`.

    The operation stores the grant in place of any of the same kind and name, and returns it as it is listed.
    """

    @wraps(make_grant)
    def store_grant(space: Workspace, /, *arguments: P.args, **options: P.kwargs) -> G:
        grant = make_grant(space, *arguments, **options)
        project = space.project
        with space.store.write() as connection:
            grants.keep(connection, project.id, grant)
        return grant.shown(space.actor == "agent")

    return store_grant


# These lines only give type checkers the signatures. `__getattr__` finds the operation of any other provider.
grant_files = grant_operation(files.grant_files)
grant_http = grant_operation(http.grant_http)
grant_mcp = grant_operation(mcp.grant_mcp)


def __getattr__(name: str) -> Callable[..., Grant]:
    for kind, make_grant in registry.grant_makers().items():
        if name == f"grant_{kind}":
            return grant_operation(make_grant)
    raise AttributeError(f"No provider has the operation {name}.")


@operation(remote="grants", scope="author", reads_only=True)
def list_grants(space: Workspace) -> Grants:
    """What the project's routines may reach. Only a person can grant, with the `workbench grant` command."""
    project = space.project
    with space.store.read() as connection:
        return Grants([grant.shown(space.actor == "agent") for grant in grants.listed(connection, project.id)])


@operation()
def revoke(space: Workspace, kind: str, name: str) -> Revoked:
    """Take a grant back. That takes effect at the next call, also in runs that have already started."""
    project = space.project
    with space.store.write() as connection:
        for grant in grants.listed(connection, project.id):
            if (grant.kind(), grant.name) == (kind, name):
                remove(connection, tables.grants, project=project.id, kind=kind, name=name)
                return Revoked(grant.shown(space.actor == "agent"))
    advice = "`workbench grants` lists those it has."
    raise Refusal("not_found", f"This project has no {kind} grant named {name!r}. {advice}")
