"""Which version of a routine is active, and whether a project owns the routine or receives it from another.

Every change of version is a compare-and-swap, inside the caller's transaction.
"""

from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import Connection, bindparam, select

from workbench.base.instants import real_now_ms
from workbench.base.json_values import short
from workbench.database import Statement, put, remove
from workbench.errors import Refusal
from workbench.routines import records, search_index
from workbench.routines.routine import Routine, load_routine
from workbench.routines.task import Contract
from workbench.routines.version import Verdict
from workbench.store.tables import allowances, events, exclusions, receptions, routines, shares, staged

Action = Literal[
    "activate", "undo", "pause", "resume", "share", "unshare", "accept", "exclude", "include", "stage", "probe"
]
TRUSTED = ("person", "release")  # the actors whose choice of a version counts as a person's
_STATE = Statement(
    select(routines).where(routines.c.project == bindparam("project"), routines.c.name == bindparam("name"))
)
_KEY: dict[str, object] = {"project": bindparam("project"), "name": bindparam("name")}
_EXCLUDED = Statement(select(exclusions.c.name).filter_by(**_KEY))
_OWNER = Statement(select(shares.c.owner).filter_by(name=bindparam("name")))
_RECEPTION = Statement(select(receptions.c.paused, receptions.c.accepted).filter_by(**_KEY, owner=bindparam("owner")))


class Active(Struct):
    """What is active under a name. Both IDs are None when nothing is."""

    name: str
    task: str | None
    version: str | None


class State(Struct):
    """A routine's row in the store. `activation` is the ID of the event that made `version` active."""

    project: str
    name: str
    activation: int | None = None
    task: str | None = None
    version: str | None = None
    description: str = ""
    paused: bool = False

    def __post_init__(self) -> None:
        self.paused = bool(self.paused)

    def active_version(self) -> str:
        if self.version is None:
            raise Refusal("not_active", f"{self.name} has no active version. Push or activate one that passes.")
        return self.version


def find_state(connection: Connection, project: str, name: str) -> State | None:
    rows = _STATE.rows(connection, {"project": project, "name": name}) if name.isprintable() else None
    return State(*rows[0]) if rows else None


def state_of(connection: Connection, project: str, name: str) -> State:
    """The state of a routine, even one that was prepared and never activated. Raises Refusal for an unknown name."""
    if state := find_state(connection, project, name):
        return state
    if name.isprintable() and records.latest_task(connection, project, name):
        return State(project, name)
    raise Refusal("not_found", f"This project has no routine named {name!r}. `workbench list` shows those it has.")


def is_expected(connection: Connection, state: State, expect: str | None) -> bool:
    """Whether `expect`, an ID or a prefix, names the active version. None expects nothing to be active."""
    if expect is None or expect == state.version:
        return expect == state.version
    return records.matching_ids(connection, state.project, "version", expect) == [state.version]


def check_expected(connection: Connection, state: State, expect: str | None) -> None:
    """Raise Refusal unless `expect` names the active version."""
    if is_expected(connection, state, expect):
        return
    details = {"name": state.name, "active": state.version}
    if expect is None:
        refusal = Refusal("version_conflict", f"{state.name} has the active version {short(state.version)}.", details)
        raise refusal.suggesting("To change that, add {}.", expect=short(state.version))
    advice = f"Look at `workbench history {state.name}` before you try again."
    raise Refusal("version_conflict", f"{unexpected(state, expect)}. {advice}", details)


def unexpected(state: State, expect: str) -> str:
    """The start of a message which says that `expect` is not the active version."""
    return f"You expected {expect[:12]!r}, but {state.name} has {short(state.version)} active"


def swap_in(connection: Connection, state: State, routine: Routine, actor: str, reason: str | None = None) -> Active:
    """Make `routine` the active version.

    The caller has checked, in this transaction, that `routine` passes and that `state` is what was expected.
    """
    target = {"task": routine.task.id, "version": routine.version.id}
    change = {"replaced": state.version, "preceding": state.activation, **target}
    event = record(connection, state, "activate", actor, reason, change)
    _update(connection, state, activation=event, description=routine.contract.description, **target)
    search_index.update(connection, state.project, state.name, routine.contract.description)
    remove(connection, staged, project=state.project, name=state.name, version=routine.version.id)
    _withdraw_allowances(connection, state, actor)
    return Active(state.name, **target)


def undo(connection: Connection, state: State, expect: str | None, actor: str, reason: str | None = None) -> Active:
    """Restore the version that was active before this one. If there was none, nothing is active afterwards."""
    if state.version is None and expect is None:
        raise Refusal("not_active", f"{state.name} has no active version, so there is nothing to undo.")
    check_expected(connection, state, expect)
    restored, task, version = preceding(connection, state) or (None, None, None)
    description = state.description
    if version:  # load it first, so that a damaged version never replaces a working one
        description = load_routine(connection, version).contract.description
        records.load_evaluation(connection, version, Verdict)
    record(connection, state, "undo", actor, reason, {"replaced": state.version, "task": task, "version": version})
    _update(connection, state, activation=restored, task=task, version=version, description=description)
    search_index.update(connection, state.project, state.name, description if version else None)
    _withdraw_allowances(connection, state, actor)
    return Active(state.name, task, version)


def _withdraw_allowances(connection: Connection, state: State, actor: str) -> None:
    """A person's change ends the allowances. Otherwise an agent could bring back a write that the person removed."""
    if actor in TRUSTED:
        remove(connection, allowances, owner=state.project, name=state.name)


def set_paused(connection: Connection, state: State, paused: bool, actor: str, reason: str | None = None) -> None:
    if paused or state.paused:  # a second pause is recorded too, since who paused decides who may resume
        action: Action = "pause" if paused else "resume"
        record(connection, state, action, actor, reason, {"task": state.task, "version": state.version})
        _update(connection, state, paused=paused)


def undone_by(connection: Connection, state: State, version: str) -> str | None:
    """Who undid `version`, if that is how it last stopped being active."""
    endings = select(events.c.action, events.c.actor).filter_by(
        project=state.project, name=state.name, replaced=version
    )
    last = connection.execute(endings.order_by(events.c.id.desc()).limit(1)).first()
    return str(last.actor) if last and last.action == "undo" else None


def check_not_undone(connection: Connection, state: State, version: str) -> None:
    if undone_by(connection, state, version):
        refusal = Refusal("undone", f"Version {short(version)} of {state.name} was undone.")
        raise refusal.suggesting("Change the routine, or add {} to bring it back.", allow_undone=True)


def preceding(connection: Connection, state: State) -> tuple[int, str, str] | None:
    """The activation, task and version that undo would restore."""
    before = select(events.c.preceding).where(events.c.id == state.activation).scalar_subquery()
    row = connection.execute(select(events.c.id, events.c.task, events.c.version).where(events.c.id == before)).first()
    return (row.id, row.task, row.version) if row else None


def stage(connection: Connection, state: State, routine: Routine, base: str, actor: str) -> None:
    """Keep a passing revision of the version `base` until it is applied. It replaces any earlier staged revision."""
    put(connection, staged, project=state.project, name=state.name, version=routine.version.id, base=base)
    record(connection, state, "stage", actor, None, {"task": routine.task.id, "version": routine.version.id})


def awaits_review(connection: Connection, state: State, task: str) -> bool:
    """Whether `task` was staged and has not been activated since, even if another revision has taken its place."""
    steps = select(events.c.action).filter_by(project=state.project, name=state.name, task=task)
    last = steps.where(events.c.action.in_(["stage", "activate"])).order_by(events.c.id.desc()).limit(1)
    return bool(connection.scalar(last) == "stage")


def staged_version(connection: Connection, state: State) -> str | None:
    version: str | None = connection.scalar(select(staged.c.version).filter_by(project=state.project, name=state.name))
    return version


def activated_by(connection: Connection, state: State) -> str | None:
    actor: str | None = connection.scalar(select(events.c.actor).where(events.c.id == state.activation))
    return actor


def record(
    connection: Connection, state: State, action: Action, actor: str, reason: str | None, change: dict[str, Any]
) -> int:
    """Add an event to the routine's history, and return the event's ID."""
    event = {"project": state.project, "name": state.name, "action": action, "actor": actor, "reason": reason}
    return int(
        connection.execute(
            events.insert().returning(events.c.id), {**event, **change, "at": real_now_ms()}
        ).scalar_one()
    )


def _update(connection: Connection, state: State, **values: Any) -> None:
    row = routines.update().where(routines.c.project == state.project, routines.c.name == state.name)
    if not connection.execute(row, values).rowcount:
        first = {"project": state.project, "name": state.name, "description": "", "paused": False}
        connection.execute(routines.insert(), first | values)


class RoutineView(Struct):
    """A routine as one project sees it: the owner's state, and this project's own settings for it."""

    project: str
    state: State  # the owner's
    excluded: bool
    paused_here: bool = False
    accepted: str = ""  # capability names, with spaces between

    @property
    def received(self) -> bool:
        """Whether another project owns the routine."""
        return self.state.project != self.project

    def check_included(self) -> None:
        if self.excluded:
            name = self.state.name
            raise Refusal(
                "excluded", f"{name} is excluded from this project. `workbench include {name}` brings it back."
            )

    def unaccepted(self, contract: Contract) -> list[str]:
        """The capabilities of a shared routine that this project has not accepted yet."""
        if not self.received:
            return []
        return [name for name in contract.capabilities if name not in self.accepted.split()]

    def change(
        self, connection: Connection, action: Action, actor: str, reason: str | None = None, **settings: object
    ) -> None:
        """Record an event in this project's history, with a receiver's new `settings` if there are any."""
        name = self.state.name
        record(connection, State(self.project, name), action, actor, reason, {"version": self.state.version})
        if settings:
            current = {"paused": self.paused_here, "accepted": self.accepted}
            put(connection, receptions, project=self.project, name=name, owner=self.state.project, **current | settings)


def view_of(connection: Connection, project: str, name: str) -> RoutineView:
    """Look up a name in a project. Raises Refusal if it is unknown.

    A name that has ever been active in the project means its own routine, even if another project shares that name.
    """
    key = {"project": project, "name": name if name.isprintable() else ""}
    excluded = bool(_EXCLUDED.rows(connection, key))
    own = find_state(connection, project, name)
    if own is None and (owner := sharer_of(connection, key["name"])):
        [(paused, accepted)] = _RECEPTION.rows(connection, key | {"owner": owner}) or [(False, "")]
        return RoutineView(project, state_of(connection, owner, name), excluded, bool(paused), accepted)
    return RoutineView(project, own or state_of(connection, project, name), excluded)


def sharer_of(connection: Connection, name: str) -> str | None:
    """The project that shares a routine of this name, if one does."""
    return next((owner for (owner,) in _OWNER.rows(connection, {"name": name})), None)


def owned_state(connection: Connection, project: str, name: str) -> State:
    """The state of the project's own routine. Raises Refusal for one that another project shares."""
    view = view_of(connection, project, name)
    if view.received:
        advice = "Ask its owner, or pause or exclude it here."
        raise Refusal(
            "not_owner", f"{name} is shared by another project, and only that one can change or inspect it. {advice}"
        )
    return view.state


def active_state(connection: Connection, project: str, name: str) -> tuple[State, str]:
    """The project's own routine, and its active version."""
    state = owned_state(connection, project, name)
    return state, state.active_version()
