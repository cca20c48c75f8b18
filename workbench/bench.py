"""The Python API."""

from pathlib import Path
from typing import Any, Self

from workbench.operations import (
    admission,
    authoring,
    catalog,
    checkout,
    diffing,
    doctor,
    drift,
    granting,
    history,
    improving,
    lifecycle,
    porting,
    recording,
    releasing,
    revising,
    running,
    sharing,
    testing,
    traces,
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
    test = testing.evaluate_folders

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
    search = catalog.search
    list = catalog.list_routines
    history = history.history

    new = checkout.new
    types = checkout.types
    pull = checkout.pull
    status = drift.status
    drift = drift.drift
    diff = diffing.diff

    trace = traces.trace
    replay = traces.replay
    keep_traces = traces.keep_traces
    prune = traces.prune
    freeze = recording.freeze
    record = recording.record

    grant_files = granting.grant_files
    grant_http = granting.grant_http
    grant_mcp = granting.grant_mcp
    grants = granting.list_grants
    revoke = granting.revoke

    share = sharing.share
    unshare = sharing.unshare
    accept = sharing.accept
    exclude = sharing.exclude
    include = sharing.include

    revise = revising.revise
    apply = revising.apply
    improve = improving.improve
    improve_all = improving.improve_all

    export = porting.export
    import_routines = porting.import_routines
    backup = porting.backup
    verify = verifying.verify
    doctor = doctor.doctor
