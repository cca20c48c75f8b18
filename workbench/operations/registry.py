"""Declaring an operation, and finding those that are declared.

    @operation(remote="show", scope="run", reads_only=True)
    def show(space: Workspace, name: Remote[Text]) -> Shown:
        '''The first paragraph is what HTTP and MCP callers read.'''

Without `remote`, only Python and the command line have the operation. With it, HTTP and MCP callers can give the
parameters that are marked `Remote` or `RemoteAs`, and no others. So a new parameter is local until someone marks it.
"""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any, Generic, Literal, NamedTuple, TypeVar, get_args

from msgspec import NODEFAULT, Meta, Struct

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., object])

Scope = Literal["run", "author", "admin"]
SCOPES: tuple[Scope, ...] = get_args(Scope)  # each scope includes those before it


class Operation(NamedTuple):
    function: Callable[..., object]
    remote: str | None  # its name over HTTP and MCP
    scope: Scope  # what an HTTP token needs. MCP leaves out the operations that need "admin"
    reads_only: bool  # MCP clients may call such a tool without asking their user


_declared: dict[str, Operation] = {}  # by the function's name


def operation(*, remote: str | None = None, scope: Scope = "admin", reads_only: bool = False) -> Callable[[F], F]:
    """Declare a function, whose first parameter is the workspace, as an operation."""

    def declare(function: F) -> F:
        for other in _declared.values():
            if other.function.__name__ == function.__name__ or (remote and other.remote == remote):
                taken_by = f"{other.function.__module__}.{other.function.__name__}"
                raise TypeError(f"The operation {function.__name__} has the same name as {taken_by}. Choose another.")
        _declared[function.__name__] = Operation(function, remote, scope, reads_only)
        return function

    return declare


def all_operations() -> dict[str, Operation]:
    """The operations, by function name. This imports every module of the package, so a quick command must avoid it."""
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        import_module(f"{__package__}.{module.name}")
    return _declared


class RemoteAs:
    """Marks a parameter that remote callers give under another name, or with a narrower type or another default."""

    def __init__(self, name: str, kind: Any, default: Any = NODEFAULT) -> None:
        self.name = name
        self.kind = kind
        self.default = default


REMOTE = "remote"
Remote = Annotated[T, REMOTE]  # marks a parameter that remote callers give as it is

Text = Annotated[str, Meta(min_length=1, max_length=200)]
Expect = Annotated[str | None, RemoteAs("expected_version", Text | None, default=None)]
RequiredExpect = Annotated[str | None, RemoteAs("expected_version", Text)]
Offset = Annotated[int, Meta(ge=0, le=10**9)]
PageSize = Annotated[int, Meta(ge=1, le=500)]
PAGE_SIZE = 50


class Page(Struct, Generic[T]):
    """One page of a list. `next_offset` is null on the last page."""

    items: list[T]
    total: int
    next_offset: int | None


def page(items: list[T], offset: int, total: int) -> Page[T]:
    """Make a page of `items`, which start at `offset` in a list of `total` items."""
    end = offset + len(items)
    return Page(items, total, end if end < total else None)
