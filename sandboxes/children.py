"""Starting a child process, and ending one."""

import os
import signal
import sys
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from subprocess import Popen

ENVIRONMENT = {"TZ": "UTC", "LC_ALL": "en_US.UTF-8", "MALLOC_ARENA_MAX": "2"}


def interrupt(*_: object) -> None:
    """Act as Ctrl-C would, even in a background job that ignores it."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, None)


def launch(module: str, library: str, *arguments: int) -> "Popen[bytes]":
    """Call `module`'s main(requests, replies, *arguments). It can import this package and `library`."""
    import subprocess
    from importlib.util import find_spec
    from pathlib import Path

    specs = [find_spec(name) for name in ("sandboxes", library)]
    installed = os.pathsep.join(str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin)
    return subprocess.Popen(
        [sys.executable, "-I", "-S", __file__, installed, module, *map(str, arguments)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        bufsize=0,
        env=ENVIRONMENT,
        cwd="/",
        start_new_session=True,  # keeps Ctrl-C away: the host decides what an interruption ends
    )


if __name__ == "__main__":
    import resource

    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.path += sys.argv[1].split(os.pathsep)
    requests, replies = os.fdopen(0, "rb", 0), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(2, 1)  # whatever a library prints must stay out of the frames
    try:
        import_module(sys.argv[2]).main(requests, replies, *map(int, sys.argv[3:]))
    except (EOFError, BrokenPipeError):
        os._exit(0)
