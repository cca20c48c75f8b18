"""A disposable container, with Podman or Docker."""

import csv
import io
import os
import secrets
import shutil
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

MOUNT = "/runs"
Network = Literal["none", "outside", "host"]


class ContainerFailed(Exception):
    pass


@dataclass(frozen=True)
class Image:
    engine: str
    name: str

    def run(
        self, command: Sequence[str], folder: Path, given: bytes, variables: Iterable[str], network: Network
    ) -> int:
        """Only `folder` is mounted, and only `variables` enter, by name, so that no value shows in a process list."""
        mount = io.StringIO()
        csv.writer(mount, lineterminator="").writerow(["type=bind", f"source={folder.resolve()}", f"target={MOUNT}"])
        options = ["--rm", "--interactive", f"--name={self.name}", f"--mount={mount.getvalue()}", "--cap-drop=all"]
        options += ["--security-opt=no-new-privileges", "--security-opt=label=disable"]
        options += [f"--env={name}" for name in variables if name in os.environ]
        if network != "outside":
            options.append(f"--network={network}")
        if Path(self.engine).name == "docker":  # its root is the host's, and would own the files
            options.append(f"--user={os.getuid()}:{os.getgid()}")
        return subprocess.run([self.engine, "run", *options, self.name, *command], input=given).returncode


@contextmanager
def built(context: Path, base: str) -> Iterator[Image]:
    """The image is removed afterwards. The engine keeps its earlier layers, so the next build is quick."""
    if not (engine := shutil.which("podman") or shutil.which("docker")):
        raise ContainerFailed("A container needs Podman or Docker, and neither is on PATH. Install one.")
    image = Image(engine, f"routine-workbench-{secrets.token_hex(6)}")
    print(f"Building an image on {base} ...", file=sys.stderr)
    try:
        build = [engine, "build", f"--build-arg=BASE={base}", f"--tag={image.name}", str(context)]
        done = subprocess.run(build, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        if done.returncode:
            said = "\n".join(done.stdout.decode(errors="replace").splitlines()[-15:])
            advice = "Check that the engine runs, and that the base image has Python 3.11 or newer, with venv."
            raise ContainerFailed(f"{Path(engine).name} could not build the image. {advice} It said:\n{said}")
        yield image
    finally:
        for removal in ["container", "rm", "--force"], ["image", "rm", "--force", "--no-prune"]:
            subprocess.run([engine, *removal, image.name], capture_output=True)
