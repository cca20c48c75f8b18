"""The Python API."""

from pathlib import Path
from typing import Any, Self

from workbench.operations import (
    admission,
    authoring,
    catalog,
    doctor,
    granting,
    lifecycle,
    releasing,
    running,
    testing,
    verifying,
)
from workbench.workspace import Workspace


class Workbench(Workspace):
    """Every operation of the `workbench` command. It can be shared between threads.

    An operation raises Refusal when it changed nothing, and HostFailure when the machine or the store failed.
    """

    @classmethod
    def open(cls, store: str | Path | None = None, project: str | Path | None = None, **options: Any) -> Self:
        """By default, the store and project that the command would use. For `options`, see Workspace."""
        return cls(store, project, **options)

    prepare = authoring.prepare
    submit = authoring.submit
    evaluate = authoring.evaluate
    test = testing.test

    activate = lifecycle.activate
    push = lifecycle.push
    undo = lifecycle.undo
    pause = lifecycle.pause
    resume = lifecycle.resume

    admit = admission.admit
    run = running.run
    run_each = running.run_each
    pin = releasing.pin
    restore = releasing.restore

    show = catalog.show
    list = catalog.list_routines
    history = catalog.history

    grant_files = granting.grant_files

    verify = verifying.verify
    doctor = doctor.doctor
