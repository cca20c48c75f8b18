"""Sharing, acceptance and exclusion."""

from collections.abc import Iterator

from workbench.interfaces.cli.views.registry import count, view
from workbench.operations.shares import Accepted, Excluded, Shared


@view.register
def _(result: Shared) -> Iterator[str]:
    yield f"{result.name} is {'shared with every project of this store' if result.shared else 'not shared'}."


@view.register
def _(result: Accepted) -> Iterator[str]:
    if result.allowed:
        yield f"An agent's versions of {result.name} may now use {', '.join(result.allowed)}."
    if result.probes:
        left = count(result.probes.allowed - result.probes.used, "more time")
        yield f"Agents may probe the withheld cases of {result.name} {left}."
    if not (result.allowed or result.probes):
        yield f"{result.name} may call {', '.join(result.capabilities) or 'nothing'}, under this project's grants."


@view.register
def _(result: Excluded) -> Iterator[str]:
    yield f"{result.name} is {'excluded from' if result.excluded else 'available in'} this project."
