"""What all subcommands share: --json, --project, opening the workbench, printing, and the exit status."""

import gc
import inspect
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from workbench.base.command_help import ShowVersion, grouped
from workbench.base.garbage_collector import uncollected
from workbench.base.terminal import Json, ProjectFolder, new_app, print_json, say
from workbench.errors import HostFailure, Refusal
from workbench.interfaces.cli.text import short

if TYPE_CHECKING:
    from workbench import Workbench

# The order of --help. A command that is not named here is listed last.
SECTIONS = {
    "Everyday commands": ["new", "test", "push", "run", "list", "search", "show", "status", "history", "undo"],
    "Projects and folders": ["init", "move", "pull", "diff", "types"],
    "Access to files and services": ["grant", "grants", "revoke"],
    "Cases from real runs": ["record", "freeze", "replay", "audit", "traces", "prune"],
    "The steps of a push": ["prepare", "submit", "evaluate", "activate"],
    "Changing an active routine": ["revise", "apply", "improve", "pause", "resume", "restore"],
    "Agents and servers": ["mcp", "serve", "token"],
    "Sharing": ["share", "unshare", "accept", "exclude", "include", "export", "import"],
    "The store and this machine": ["backup", "verify", "doctor"],
}

app = new_app("Freeze cases, evaluate TypeScript against them in a sandbox, and run only what passed.")
Name = Annotated[str, typer.Argument(help="The routine's name.")]
Expect = Annotated[str | None, typer.Option(metavar="VERSION", help="The version that you expect to be active.")]
Input = Annotated[str | None, typer.Option("--input", metavar="JSON", help="The input, or @FILE. Default: null.")]
Version = Annotated[str, typer.Argument(help="A version's ID, or a prefix of it.")]
Run = Annotated[str, typer.Argument(help="A run's ID, or a prefix of it.")]
Force = Annotated[bool, typer.Option("--force", help="Overwrite the file.")]
AuthorCommand = Annotated[
    str | None, typer.Option("--author", metavar="COMMAND", help="A command that reads a prompt, and prints source.")
]
Model = Annotated[str | None, typer.Option(metavar="ID", help="A model at OPENAI_BASE_URL.")]
T = TypeVar("T")
View = Callable[[T], Iterable[str]]  # a result as lines of text for people
COMMON_PARAMETERS = [
    inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=typer.Context),
    inspect.Parameter("as_json", inspect.Parameter.KEYWORD_ONLY, annotation=Json, default=False),
    inspect.Parameter("project", inspect.Parameter.KEYWORD_ONLY, annotation=ProjectFolder, default=None),
]


@app.callback(cls=grouped(SECTIONS))
def before_the_command(
    context: typer.Context, as_json: Json = False, project: ProjectFolder = None, version: ShowVersion = False
) -> None:
    context.obj = as_json, project


def _status_of_passed(result: object) -> int:
    return 0 if getattr(result, "passed", True) else 1


def command(
    name: str | None = None,
    *,
    view: View[T] | None,
    status: Callable[[T], int] = _status_of_passed,
    sandbox: bool = False,
    group: typer.Typer = app,
) -> Callable[[Callable[..., T | int]], None]:
    """Make a command of a function whose first parameter is the Workbench. Typer reads its other parameters.

    The function's result is printed as JSON or through `view`, and `status` gives the exit status for it. A function
    that does its own printing returns the exit status instead. With `sandbox`, a worker is started early.
    """

    def register(function: Callable[..., T | int]) -> None:
        def run_command(*, context: typer.Context, as_json: bool, project: str | None, **arguments: Any) -> int:
            json_first, project_first = context.obj  # as they were given before the command's name
            as_json = as_json or json_first
            with _opened(project or project_first, sandbox) as bench, _reporting_interruption(as_json):
                result = function(bench, **arguments)
                if isinstance(result, int):
                    return result
                assert view, "a command without a view returns its exit status"
                present(result, view, as_json)
                return status(result)

        # Typer must see the function's own parameters, and then --json and --project.
        _bench, *own = inspect.signature(function).parameters.values()
        parameters = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in own] + COMMON_PARAMETERS
        run_command.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run_command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        group.command(name or function.__name__, help=function.__doc__)(run_command)

    return register


@contextmanager
def _opened(project: str | None, sandbox: bool) -> Iterator["Workbench"]:
    from sandboxes.pool import Pool

    with closing(Pool()) as pool:
        if sandbox:
            pool.warm()  # it starts while the imports below are loading
        with uncollected():
            from workbench import Workbench

            gc.freeze()  # so that what was imported is not collected at exit either
        with Workbench.open(project=project, pool=pool) as bench:
            yield bench


@contextmanager
def _reporting_interruption(as_json: bool) -> Iterator[None]:
    """Print what an interrupted run had written. The run leaves that as notes on the exception."""
    try:
        yield
    except KeyboardInterrupt as interruption:
        if notes := "\n".join(getattr(interruption, "__notes__", [])):
            say(notes, error=True)
            if as_json:
                print_json(HostFailure("interrupted", notes).document())
        raise


def present(result: T, view: View[T], as_json: bool) -> None:
    """Print a result, as JSON or through its view."""
    if as_json:
        print_json(result)
    else:
        say("\n".join(view(result)))


def json_option(text: str | None, option: str) -> Any:
    """Parse an option's JSON, which is either the text itself or in the file that it names after an @."""
    from workbench.base.documents import parse_json, read_text
    from workbench.routines.routine import MAX_INPUT_MB

    if text is None:
        return None
    if text.startswith("@"):
        file = text[1:]
        return parse_json(read_text(Path(file), "invalid_input", MAX_INPUT_MB), "invalid_input", file)
    return parse_json(text, "invalid_input", option)


def confirm_and_swap(bench: "Workbench", expect: str | None, swap: Callable[[str | None], T]) -> T:
    """Call `swap` with the expected version.

    If it is refused for lack of --expect at a terminal, show the active version and ask. Then try again, expecting the
    version that was shown.
    """
    try:
        return swap(expect)
    except Refusal as refusal:
        name = refusal.details.get("name", "")
        active = refusal.details.get("active")
        if expect is not None or not active or not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        last = next(event for event in reversed(bench.history(name).events) if event.action not in ("stage", "probe"))
        say(
            f"{name} has version {short(active)} active (last change: {last.action} by {last.actor}, {last.at}).",
            error=True,
        )
        print("Replace it? [y/N] ", end="", file=sys.stderr, flush=True)
        if sys.stdin.readline().strip().lower() not in ("y", "yes"):
            raise
    return swap(active)
