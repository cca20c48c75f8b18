"""Grants."""

from collections.abc import Iterator

from workbench.capabilities.grants import FilesGrant
from workbench.cli.views.registry import view


@view.register
def _(result: FilesGrant) -> Iterator[str]:
    who = ", ".join(result.routines) or "The project's routines"
    yield f"{who} may read{' and write' if result.write else ''} {result.folder} as {result.name!r}."
