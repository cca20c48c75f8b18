"""A small process that cleans up after its owner, even one that was killed. sandboxes.children starts it as a script.

Most owners clean up by themselves, so it imports almost nothing until it has work to do.
"""

import os
import sys
import time

COMMAND_SECONDS = 120


def guard(pipe: int) -> None:
    """Read tasks until the owner ends, then do those that are left. A line is + or -, followed by a task as JSON."""
    tasks: dict[bytes, None] = {}
    for line in os.fdopen(pipe, "rb"):
        if line.startswith(b"-"):
            tasks.pop(line[1:], None)
        elif line.endswith(b"\n"):
            tasks[line[1:]] = None
    if tasks:
        _clean_up(list(tasks))


def _clean_up(lines: list[bytes]) -> None:
    import json
    import signal
    import subprocess
    from contextlib import suppress

    tasks = [json.loads(line) for line in lines]
    for group in (subject for kind, subject in tasks if kind == "kill"):
        with suppress(OSError):
            os.killpg(group, signal.SIGKILL)
    folders = [subject for kind, subject in tasks if kind == "remove"]
    for pause in 0, 0.1, 1:  # a child's own children die a moment later, and may write until then
        if folders:
            time.sleep(pause)
            folders = [folder for folder in folders if not remove_folder(folder)]
    for command in (subject for kind, subject in reversed(tasks) if kind == "run"):
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run(command, timeout=COMMAND_SECONDS)


def remove_folder(folder: str) -> bool:
    """Remove a folder, even if a child has made parts of it read-only. Returns whether it is gone."""
    import shutil
    from contextlib import suppress
    from pathlib import Path

    def make_writable(path: Path) -> None:
        with suppress(OSError):
            if path.is_dir() and not path.is_symlink():
                path.chmod(0o700)
                for inner in path.iterdir():
                    make_writable(inner)

    shutil.rmtree(folder, ignore_errors=True)
    if os.path.lexists(folder):
        make_writable(Path(folder))
        shutil.rmtree(folder, ignore_errors=True)
    return not os.path.lexists(folder)


def wrap(owner: int, command: list[str]) -> None:
    """Run `command`. When it ends, or the owner does, kill this process group."""
    import signal
    import subprocess
    import threading

    def kill_group() -> None:
        os.killpg(os.getpid(), signal.SIGKILL)

    def follow_owner() -> None:
        while os.getppid() == owner:
            time.sleep(0.5)
        kill_group()

    signal.signal(signal.SIGTERM, lambda *_: None)  # the command gets it too, and may need time to end
    threading.Thread(target=follow_owner, daemon=True).start()
    try:
        subprocess.run(command)
    except OSError as error:
        sys.exit(str(error))
    kill_group()


if __name__ == "__main__":
    if sys.argv[1] == "guard":
        guard(int(sys.argv[2]))
    else:
        wrap(int(sys.argv[2]), sys.argv[3:])
