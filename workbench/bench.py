"""The Python API."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from workbench.workspace import Workspace

if TYPE_CHECKING:
    from workbench import operations
else:
    from workbench.deferring import operations


class Workbench(Workspace):
    """Every operation of the `workbench` command. It can be shared between threads.

    An operation raises Refusal when it changed nothing, and HostFailure when the machine or the store failed.
    """

    @classmethod
    def open(cls, store: str | Path | None = None, project: str | Path | None = None, **options: Any) -> Self:
        """By default, the store and project that the command would use. For `options`, see Workspace."""
        return cls(store, project, **options)

    prepare = operations.authoring.prepare
    submit = operations.authoring.submit
    evaluate = operations.authoring.evaluate
    test = operations.testing.evaluate_folders

    activate = operations.lifecycle.activate
    push = operations.lifecycle.push
    undo = operations.lifecycle.undo
    pause = operations.lifecycle.pause
    resume = operations.lifecycle.resume

    admit = operations.admission.admit
    run = operations.running.run
    run_each = operations.running.run_each
    pin = operations.releasing.pin
    restore = operations.releasing.restore

    show = operations.catalog.show
    inspect = operations.inspecting.inspect
    search = operations.catalog.search
    list = operations.catalog.list_routines
    history = operations.history.history

    new = operations.checkout.new
    types = operations.checkout.types
    pull = operations.pulling.pull
    status = operations.drift.status
    drift = operations.drift.drift
    diff = operations.diffing.diff

    trace = operations.traces.trace
    replay = operations.traces.replay
    keep_traces = operations.traces.keep_traces
    prune = operations.traces.prune
    freeze = operations.recording.freeze
    record = operations.recording.record

    grant_files = operations.granting.grant_files
    grant_http = operations.granting.grant_http
    grant_mcp = operations.granting.grant_mcp
    grants = operations.granting.list_grants
    revoke = operations.granting.revoke

    share = operations.sharing.share
    unshare = operations.sharing.unshare
    accept = operations.sharing.accept
    exclude = operations.sharing.exclude
    include = operations.sharing.include

    extend = operations.adding.extend
    extend_with_run = operations.adding.extend_with_run
    record_calls = operations.sampling.record_calls
    audit = operations.auditing.audit
    adopt = operations.auditing.adopt
    revise = operations.revising.revise
    apply = operations.revising.apply
    improve = operations.improving.improve
    improve_all = operations.improving.improve_all

    create_token = operations.tokens.create_token
    tokens = operations.tokens.list_tokens
    revoke_token = operations.tokens.revoke_token

    export = operations.porting.export
    import_routines = operations.porting.import_routines
    backup = operations.backups.backup
    verify = operations.verifying.verify
    doctor = operations.doctor.doctor
