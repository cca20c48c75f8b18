"""The Python API. Each operation is imported when it is first used."""

from importlib import import_module
from pathlib import Path
from types import MethodType
from typing import TYPE_CHECKING, Any, Self

from workbench.workspace import Workspace


class _Deferred:
    """The dotted path of a function under `workbench`. As a class attribute, it imports the function on first use."""

    def __init__(self, *path: str) -> None:
        self._path = path

    def __getattr__(self, name: str) -> "_Deferred":
        if name.startswith("_"):
            raise AttributeError(name)
        return _Deferred(*self._path, name)

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        function = getattr(import_module(".".join(["workbench", *self._path[:-1]])), self._path[-1])
        setattr(owner, self._name, function)
        return function.__get__(instance, owner)


# In this order, because mypy would check the modules that `if TYPE_CHECKING:` imports only after this one.
if not TYPE_CHECKING:
    operations = _Deferred("operations")
else:
    import workbench.operations.activation
    import workbench.operations.audits
    import workbench.operations.cases
    import workbench.operations.catalog
    import workbench.operations.diffs
    import workbench.operations.exports
    import workbench.operations.folders
    import workbench.operations.grants
    import workbench.operations.maintenance
    import workbench.operations.pins
    import workbench.operations.revisions
    import workbench.operations.runs
    import workbench.operations.shares
    import workbench.operations.status
    import workbench.operations.tokens
    import workbench.operations.traces
    import workbench.operations.versions  # noqa: F401
    from workbench import operations


class Workbench(Workspace):
    """Every operation of the `workbench` command. It can be shared between threads.

    An operation raises Refusal when it changed nothing, and HostFailure when the machine or the store failed.
    """

    @classmethod
    def open(cls, store: str | Path | None = None, project: str | Path | None = None, **options: Any) -> Self:
        """By default, open the store and project that the command would use. For `options`, see Workspace."""
        return cls(store, project, **options)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            """Find a declared operation that has no line below. It can be called, but type checkers do not know it."""

            if not name.startswith("_"):
                from workbench.operations import grants, registry

                if declared := registry.all_operations().get(name):
                    return MethodType(declared.function, self)
                if name.startswith("grant_"):
                    return MethodType(getattr(grants, name), self)
            raise AttributeError(f"Workbench has no attribute {name!r}.", name=name, obj=self)

    # Each line gives type checkers an operation's signature, and lets it load without the other modules.
    prepare = operations.versions.prepare
    submit = operations.versions.submit
    evaluate = operations.versions.evaluate
    test = operations.folders.evaluate_folders

    activate = operations.activation.activate
    push = operations.activation.push
    undo = operations.activation.undo
    pause = operations.activation.pause
    resume = operations.activation.resume

    admit = operations.runs.admit
    run = operations.runs.run
    run_each = operations.runs.run_each
    pin = operations.pins.pin
    restore = operations.pins.restore

    show = operations.catalog.show
    inspect = operations.catalog.inspect
    search = operations.catalog.search
    list = operations.catalog.list_routines
    history = operations.catalog.history

    new = operations.folders.new
    types = operations.folders.types
    pull = operations.folders.pull
    status = operations.status.status
    drift = operations.status.drift
    diff = operations.diffs.diff

    trace = operations.traces.trace
    replay = operations.traces.replay
    keep_traces = operations.traces.keep_traces
    prune = operations.traces.prune
    freeze = operations.cases.freeze
    record = operations.cases.record

    grant_files = operations.grants.grant_files
    grant_http = operations.grants.grant_http
    grant_mcp = operations.grants.grant_mcp
    grants = operations.grants.list_grants
    revoke = operations.grants.revoke

    share = operations.shares.share
    unshare = operations.shares.unshare
    accept = operations.shares.accept
    exclude = operations.shares.exclude
    include = operations.shares.include

    extend = operations.cases.extend
    extend_with_run = operations.cases.extend_with_run
    record_calls = operations.cases.record_calls
    audit = operations.audits.audit
    adopt = operations.audits.adopt
    revise = operations.revisions.revise
    apply = operations.revisions.apply
    improve = operations.revisions.improve
    improve_all = operations.revisions.improve_all

    create_token = operations.tokens.create_token
    tokens = operations.tokens.list_tokens
    revoke_token = operations.tokens.revoke_token

    export = operations.exports.export
    import_routines = operations.exports.import_routines
    backup = operations.maintenance.backup
    verify = operations.maintenance.verify
    doctor = operations.maintenance.doctor
