"""What all our commands share: one JSON document or safe text on standard output, and the exit statuses."""

import os
import re
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Annotated, Any, NoReturn, TextIO

import typer

from sandboxes.interrupts import interrupt_on_termination, interrupted
from workbench.errors import HostFailure, Refusal, WorkbenchError

Json = Annotated[bool, typer.Option("--json", help="Print one JSON document, and nothing else.")]
ProjectFolder = Annotated[str | None, typer.Option("--project", metavar="FOLDER", help="The project to work in.")]
CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_BREAKS = str.maketrans({"\n": "\\n", "\u2028": "\\u2028", "\u2029": "\\u2029"})
EXIT_SECONDS = 1
_reserved: list[TextIO] = []


def new_app(summary: str) -> typer.Typer:
    # Plain help, because importing rich would triple the time that --help takes.
    return typer.Typer(help=summary, add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)


def say(text: str, error: bool = False) -> None:
    """Print text that may be a user's or a routine's, without letting it drive the terminal."""
    safe = CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    print(safe, file=sys.stderr if error else sys.stdout, flush=True)


def say_lines(*lines: str) -> None:
    """Print lines. A line break inside one is escaped, so that someone's speech or name cannot look like our output."""
    say("\n".join(line.translate(_BREAKS) for line in lines))


def answer(as_json: bool, text: str, **document: object) -> int:
    """Print `document` as JSON, or else `text`. Returns the exit status 0."""
    if as_json:
        print_json(document)
    else:
        say(text)
    return 0


def nearby(path: str | Path) -> str:
    """The path relative to the working folder, if it is inside that folder."""
    return str(Path(path).relative_to(Path.cwd()) if Path(path).is_relative_to(Path.cwd()) else path)


@contextmanager
def only_json() -> Iterator[None]:
    """Reserve standard output for `print_json`. Everything else that the block prints goes to standard error."""
    _reserved.append(sys.stdout)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        _reserved.pop()


def print_json(document: Any, **streamed: Iterable[Any]) -> None:
    """Print one JSON document. `streamed` adds lists to an object, without holding them in memory."""
    from msgspec.json import encode

    out = _reserved[0].buffer if _reserved else sys.stdout.buffer
    write = out.write
    try:
        text = encode(document)
    except UnicodeEncodeError:  # a path that is not UTF-8. The work is done, so it is too late to refuse it
        import json

        from msgspec import to_builtins

        text = json.dumps(to_builtins(document)).encode()
    write(text[:-1] if streamed else text)
    for name, items in streamed.items():
        write(b",%b:[" % encode(name))
        for position, item in enumerate(items):
            write(b"," + encode(item) if position else encode(item))
        write(b"]")
    write(b"}\n" if streamed else b"\n")
    out.flush()


def run_app(app: typer.Typer, name: str, arguments: list[str]) -> NoReturn:
    """Run one of `app`'s commands, and exit. A command returns its exit status, or raises WorkbenchError."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    interrupt_on_termination()
    interrupted.clear()
    try:
        status = app(arguments, name, standalone_mode=False)
        sys.stdout.flush()
    except WorkbenchError as error:
        status = report(error)
    except typer.TyperException as error:
        used = getattr(getattr(error, "ctx", None), "command_path", name)
        status = report(Refusal("invalid_input", f"{error.format_message()} See `{used} --help`."))
    except UnicodeEncodeError as error:
        at = error.object[max(error.start - 40, 0) : error.end + 40]
        status = report(Refusal("invalid_input", f"A path or an argument is not UTF-8: {at!a}. Rename it."))
    except (typer.Abort, KeyboardInterrupt):
        status = 130
    except (BrokenPipeError, SystemExit):  # typer turns the first into the second, with a misleading status of 1
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    except Exception as error:
        status = report(_host_failure(error))
    if interrupted.is_set():  # an ordinary exit waits for the threads that a mind has started, and they may be blocked
        deadline = threading.Timer(EXIT_SECONDS, os._exit, [status])
        deadline.daemon = True
        deadline.start()
    sys.exit(status)


def _host_failure(error: Exception) -> HostFailure:
    import traceback

    from workbench.base.atomic_files import NO_SPACE

    if isinstance(error, OSError) and error.errno in NO_SPACE:
        what = error.filename or "A file"
        return HostFailure("host_failed", f"{what} cannot be written: {error.strerror}. Free some space.")
    traceback.print_exc()
    return HostFailure("host_failed", f"{type(error).__name__}: {error}")


def _as_option(name: str, value: Any) -> str:
    import json
    import shlex

    option = f"--{name.replace('_', '-')}"
    if value is True:
        return option
    text = value if isinstance(value, str) else json.dumps(value)
    return f"{option} {shlex.quote(text)}"


def report(error: WorkbenchError) -> int:
    """Print an error, and return its exit status."""
    message = error.worded(_as_option)
    if "--json" in sys.argv:
        print_json(error.document(message))
    else:
        say(f"{error.code}: {message}", error=True)
    return error.exit_status
