"""The frame around every subcommand: --json, --project, opening the workbench, printing, and the exit status."""

import gc
import inspect
import sys
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

from workbench.base.command_help import ShowVersion, grouped
from workbench.base.garbage_collector import uncollected
from workbench.base.terminal import Json, ProjectFolder, new_app, print_json, say
from workbench.errors import HostFailure, Refusal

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
T = TypeVar("T")


@app.callback(cls=grouped(SECTIONS))
def before_the_command(
    context: typer.Context, as_json: Json = False, project: ProjectFolder = None, version: ShowVersion = False
) -> None:
    context.obj = as_json, project


def command(
    name: str | None = None, *, sandbox: bool = False, group: typer.Typer = app
) -> Callable[[Callable[..., Any]], None]:
    """Register a function of a Workbench. It returns a result to print, or its exit status if it has printed."""

    def register(function: Callable[..., Any]) -> None:
        _, *parameters = inspect.signature(function).parameters.values()

        def framed(
            *, context: typer.Context, as_json: Json = False, project: ProjectFolder = None, **arguments: Any
        ) -> int:
            as_json, project = as_json or context.obj[0], project or context.obj[1]
            from sandboxes.pool import Pool

            with closing(Pool()) as pool:
                if sandbox:
                    pool.warm()  # it starts while the imports below are loading
                with uncollected():
                    from workbench import Workbench

                    gc.freeze()  # nor at exit
                with Workbench.open(project=project, pool=pool) as bench:
                    try:
                        return present(function(bench, **arguments), as_json)
                    except KeyboardInterrupt as interruption:
                        if notes := "\n".join(getattr(interruption, "__notes__", [])):
                            say(notes, error=True)
                            if as_json:
                                print_json(HostFailure("interrupted", notes).document())
                        raise

        *common, _ = inspect.signature(framed).parameters.values()
        own = [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in parameters]
        framed.__signature__ = inspect.Signature([*own, *common])  # type: ignore[attr-defined]
        framed.__annotations__ = {parameter.name: parameter.annotation for parameter in [*own, *common]}
        group.command(name or function.__name__, help=function.__doc__)(framed)

    return register


def json_option(text: str | None, option: str) -> Any:
    """JSON as it was typed, or from the file named after an @."""
    from workbench.base.documents import parse_json, read_text
    from workbench.routines.routine import MAX_INPUT_MB

    if text is not None and text.startswith("@"):
        option, text = text[1:], read_text(Path(text[1:]), "invalid_input", MAX_INPUT_MB)
    return None if text is None else parse_json(text, "invalid_input", option)


def present(result: Any, as_json: bool) -> int:
    from workbench.interfaces.cli.views import exit_status, view

    if isinstance(result, int):
        return result
    if as_json:
        print_json(result)
    else:
        say("\n".join(view(result)))
    return exit_status(result)


def swapping(bench: "Workbench", expect: str | None, swap: Callable[[str | None], T]) -> T:
    """At a terminal, a swap without --expect shows the active version, asks, and swaps against the one it showed."""
    try:
        return swap(expect)
    except Refusal as refusal:
        from workbench.base.json_values import short

        name, active = refusal.details.get("name", ""), refusal.details.get("active")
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
