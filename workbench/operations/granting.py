"""Giving a project's routines the right to reach something."""

from collections.abc import Sequence
from pathlib import Path

from workbench.capabilities import grants
from workbench.capabilities.grants import FilesGrant
from workbench.errors import Refusal
from workbench.workspace import Workspace


def grant_files(
    space: Workspace, root: str, folder: str | Path, *, write: bool = False, routines: Sequence[str] = ()
) -> FilesGrant:
    """Let routines read `folder` under the name `root`. It replaces an earlier grant of that name."""
    project, path = space.project, Path(folder).expanduser().resolve()
    if not path.is_dir():
        raise Refusal("not_found", f"{path} is not a folder. Name one that exists.")
    # A folder inside the project moves with it.
    stored = path.relative_to(project.folder) if path.is_relative_to(project.folder) else path
    grant = FilesGrant(name=root, routines=sorted(set(routines)), folder=str(stored), write=write)
    with space.store.write() as connection:
        grants.keep(connection, project.id, grant)
    return grant
