"""What every operation works in: a store, a project, a pool of workers, and who is acting."""

import copy
import inspect
import os
import threading
from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self, TypeVar, cast

from sandboxes.pool import Pool
from sandboxes.schemas import close_checkers
from workbench.database import Database, database_url
from workbench.errors import Refusal
from workbench.store import open_store, projects, store_location
from workbench.store.projects import Project

if TYPE_CHECKING:
    from workbench.routines.routine import Routine
    from workbench.routines.task import Task

Actor = Literal["person", "agent", "improvement", "recovery", "release"]
Capability = Callable[[Any], Any]


class Closable(Protocol):
    def close(self) -> None: ...


R = TypeVar("R", bound=Closable)


class Workspace:
    def __init__(
        self,
        store: str | Path | None = None,
        project: str | Path | None = None,
        *,
        capabilities: Mapping[str, Capability] | None = None,
        actor: Actor = "person",
        pool: Pool | None = None,
    ) -> None:
        named = project or os.environ.get("WORKBENCH_PROJECT")
        self.location = store or store_location()
        self.folder = Path(named or ".").expanduser().resolve()
        self.capabilities = dict(capabilities or {})
        self.actor = actor
        self.reads_folders = True  # whether a name may mean a folder on this machine
        self.pool = pool or Pool()
        self.loaded: dict[str, Routine] = {}  # checked and passing, by version
        self.access_by_task: dict[str, set[str]] = {}  # by task, what its cases show that the routine reaches
        self.read_only: set[str] = set()  # the bound capabilities that change nothing
        # By process ID. A forked process has none of its parent's threads, so it must not use or close its resources.
        self._resources: dict[int, dict[type, Closable]] = {}
        self._locks: dict[int, threading.Lock] = {}
        self._named = bool(named)
        self._owns_pool = pool is None
        self._project: Project | None = None

    @cached_property
    def store(self) -> Database:
        return open_store(self.location)

    @property
    def project(self) -> Project:
        """Raises Refusal where no project is registered."""
        if project := self._project or self._find_project():
            return project
        advice = "Run `workbench init` there, or `workbench move OLD_FOLDER` if it has moved."
        refusal = Refusal("unknown_project", f"{self.folder} is not in a registered project. {advice}")
        raise refusal.suggesting("To name another, add {}.", project="FOLDER")

    def _find_project(self) -> Project | None:
        self._project = projects.find(self.store, self.folder, exact=self._named)
        return self._project

    def _default_project(self) -> tuple[Path, bool]:
        """The folder to register, and whether the project covers its subfolders."""
        root = self.folder if self._named else projects.enclosing_repository(self.folder)
        return root or self.folder, root is not None

    def _register(self, folder: Path, covers_subfolders: bool) -> Project:
        self._project = projects.register(self.store, folder, covers_subfolders)
        return self._project

    def init(self) -> Project:
        """Register the folder, with its subfolders, as a project."""
        return self._register(self.folder, covers_subfolders=True)

    def move(self, old_folder: str | Path) -> Project:
        """Make this folder the home of the project that was at `old_folder`."""
        self._project = projects.move(self.store, Path(old_folder).expanduser().resolve(), self.folder)
        return self._project

    def ensure_project(self) -> Project:
        """Where there is no project, register the enclosing repository, or else the working folder alone."""
        return self._project or self._find_project() or self._register(*self._default_project())

    def existing_project(self) -> Project | None:
        """The project, if there is one. This registers nothing, and creates no store."""
        url = database_url(self.location)
        stored = url.drivername != "sqlite" or Path(url.database or "").exists()
        return self._project or (self._find_project() if stored else None)

    def source_root(self) -> Path:
        """The folder that a routine may import from."""
        project = self.existing_project()
        return Path(project.folder) if project else self._default_project()[0]

    def for_remote(self, actor: Actor) -> Self:
        """The same store, project and workers, for a caller elsewhere or with fewer rights. Do not close it."""
        _ = self.project  # found once here, so that the copy shares it
        remote = copy.copy(self)
        remote.actor, remote.reads_folders = actor, False
        return remote

    def seen(self, task: "Task") -> "Task":
        """As much of a task as the actor may see."""
        return task.visible() if self.actor == "agent" else task

    def bind(self, name: str, capability: Capability, *, read_only: bool = False) -> None:
        """Answer the calls to `name` with a function of the call's input. It may raise CapabilityError or Denied."""
        if inspect.iscoroutinefunction(capability):
            raise TypeError(f"{name} is bound to an async function. Bind a plain one, which may call asyncio.run.")
        self.capabilities[name] = capability
        if read_only:
            self.read_only.add(name)
        else:
            self.read_only.discard(name)

    def resource(self, kind: type[R]) -> R:
        """The workspace's one instance of `kind`, made on first use and closed with it."""
        with self._locks.setdefault(os.getpid(), threading.Lock()):
            resources = self._resources.setdefault(os.getpid(), {})
            if kind not in resources:
                resources[kind] = kind()
            return cast("R", resources[kind])

    def close(self) -> None:
        resources = self._resources.get(os.getpid(), {})
        while resources:
            resources.popitem()[1].close()
        if self._owns_pool:
            self.pool.close()
        close_checkers()
        if "store" in vars(self):
            self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self.close()
