"""The options that put a run or a batch in a container."""

from typing import Annotated

from typer import Option

Container = Annotated[bool, Option("--container", help="Play in a disposable container, with Podman or Docker.")]
BaseImage = Annotated[
    str | None,
    Option(metavar="IMAGE", envvar="GYM_BASE_IMAGE", help="For --container. It needs Python 3.11 or newer, with venv."),
]
