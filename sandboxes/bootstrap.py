"""How a V8 worker or a schema checker starts: in a Python that sees neither the user's environment nor their code."""

import os
import signal
import sys
from importlib import import_module

ENVIRONMENT = {"TZ": "UTC", "LC_ALL": "en_US.UTF-8", "MALLOC_ARENA_MAX": "2"}


def isolated_command(module: str, library: str, *arguments: int) -> list[str]:
    """A command that calls `module`'s main(requests, replies, *arguments). It can import `sandboxes` and `library`."""
    from importlib.util import find_spec
    from pathlib import Path

    specs = [find_spec(name) for name in ("sandboxes", library)]
    installed = os.pathsep.join(str(Path(spec.origin).parents[1]) for spec in specs if spec and spec.origin)
    return [sys.executable, "-I", "-S", __file__, installed, module, *map(str, arguments)]


if __name__ == "__main__":
    import resource

    # systemd sends SIGTERM to every process of a service at once, but a server still has runs to finish.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sys.path += sys.argv[1].split(os.pathsep)
    requests, replies = os.fdopen(0, "rb", 0), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(2, 1)  # whatever a library prints must stay out of the frames
    try:
        import_module(sys.argv[2]).main(requests, replies, *map(int, sys.argv[3:]))
    except (EOFError, BrokenPipeError):
        os._exit(0)
