"""A disposable container, with Podman or Docker."""

import csv
import io
import os
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE, STDOUT
from typing import Literal

from sandboxes.children import Child, run_afterwards

MOUNT = "/runs"
BUILD_SECONDS = 3600
Network = Literal["none", "outside", "host"]


class ContainerFailed(Exception):
    pass


@dataclass(frozen=True)
class Image:
    engine: str
    name: str

    def run(
        self, command: Sequence[str], folder: Path, given: bytes, variables: Iterable[str], network: Network
    ) -> int | None:
        """Run `command` in a container, with `given` as its input, and return its exit status.

        Only `folder` is mounted. Only `variables` are passed in, by name, so that no value shows in a process list.
        """
        mount = io.StringIO()
        csv.writer(mount, lineterminator="").writerow(["type=bind", f"source={folder.resolve()}", f"target={MOUNT}"])
        options = ["--rm", "--interactive", f"--name={self.name}", f"--mount={mount.getvalue()}", "--cap-drop=all"]
        options += ["--security-opt=no-new-privileges", "--security-opt=label=disable"]
        options += [f"--env={name}" for name in variables if name in os.environ]
        if network != "outside":
            options.append(f"--network={network}")
        if Path(self.engine).name == "docker":  # Docker's root user is the host's root, who would own the files
            options.append(f"--user={os.getuid()}:{os.getgid()}")
        # It has no time limit of its own: the job inside limits each run.
        return Child([self.engine, "run", *options, self.name, *command], stdin=PIPE, stdout=None).finish(given).status


@contextmanager
def temporary_image(context: Path, base: str) -> Iterator[Image]:
    """Build an image, and remove it afterwards. The engine keeps its layers, so the next build is quick."""
    if not (engine := shutil.which("podman") or shutil.which("docker")):
        raise ContainerFailed("A container needs Podman or Docker, and neither is on PATH. Install one.")
    image = Image(engine, f"routine-workbench-{secrets.token_hex(6)}")
    print(f"Building an image on {base} ...", file=sys.stderr)
    with (
        run_afterwards([engine, "image", "rm", "--force", "--no-prune", image.name]),
        run_afterwards([engine, "container", "rm", "--force", image.name]),
    ):
        build = [engine, "build", f"--build-arg=BASE={base}", f"--tag={image.name}", str(context)]
        done = Child(build, stdout=PIPE, stderr=STDOUT).finish(seconds=BUILD_SECONDS)
        if done.status != 0:
            said = "\n".join(done.output.decode(errors="replace").splitlines()[-15:])
            limit = f" in {BUILD_SECONDS} s" if done.status is None else ""
            advice = "Check that the engine runs, and that the base image has Python 3.11 or newer, with venv."
            raise ContainerFailed(f"{Path(engine).name} could not build the image{limit}. {advice} It said:\n{said}")
        yield image
