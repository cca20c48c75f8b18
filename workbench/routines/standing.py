"""What a name means in a project: its own routine, or one that another project shares."""

from msgspec import Struct
from sqlalchemy import Connection, bindparam, select

from workbench.database import Statement, put
from workbench.errors import Refusal
from workbench.routines import activation
from workbench.routines.activation import Action, State
from workbench.routines.task import Contract
from workbench.store.tables import exclusions, receptions, shares

_KEY: dict[str, object] = {"project": bindparam("project"), "name": bindparam("name")}
_EXCLUDED = Statement(select(exclusions.c.name).filter_by(**_KEY))
_OWNER = Statement(select(shares.c.owner).filter_by(name=bindparam("name")))
_RECEPTION = Statement(select(receptions.c.paused, receptions.c.accepted).filter_by(**_KEY, owner=bindparam("owner")))


class Standing(Struct):
    project: str
    state: State  # the owner's
    excluded: bool
    paused_here: bool = False
    accepted: str = ""

    @property
    def received(self) -> bool:
        return self.state.project != self.project

    def check_included(self) -> None:
        if self.excluded:
            name = self.state.name
            raise Refusal(
                "excluded", f"{name} is excluded from this project. `workbench include {name}` brings it back."
            )

    def unaccepted(self, contract: Contract) -> list[str]:
        return [name for name in contract.capabilities if name not in self.accepted.split()] if self.received else []

    def change(
        self, connection: Connection, action: Action, actor: str, reason: str | None = None, **settings: object
    ) -> None:
        """Record an event in this project's history, with a receiver's new `settings` if there are any."""
        name = self.state.name
        activation.record(connection, State(self.project, name), action, actor, reason, {"version": self.state.version})
        if settings:
            current = {"paused": self.paused_here, "accepted": self.accepted}
            put(connection, receptions, project=self.project, name=name, owner=self.state.project, **current | settings)


def standing_of(connection: Connection, project: str, name: str) -> Standing:
    """A name that has ever been active in the project is its own. Raises Refusal."""
    key = {"project": project, "name": name if name.isprintable() else ""}
    excluded = bool(_EXCLUDED.rows(connection, key))
    own = activation.find_state(connection, project, name)
    if own is None and (owner := sharer_of(connection, key["name"])):
        [(paused, accepted)] = _RECEPTION.rows(connection, key | {"owner": owner}) or [(False, "")]
        return Standing(project, activation.state_of(connection, owner, name), excluded, bool(paused), accepted)
    return Standing(project, own or activation.state_of(connection, project, name), excluded)


def sharer_of(connection: Connection, name: str) -> str | None:
    return next((owner for (owner,) in _OWNER.rows(connection, {"name": name})), None)


def owned_state(connection: Connection, project: str, name: str) -> State:
    standing = standing_of(connection, project, name)
    if standing.received:
        advice = "Ask its owner, or pause or exclude it here."
        raise Refusal(
            "not_owner", f"{name} is shared by another project, and only that one can change or inspect it. {advice}"
        )
    return standing.state


def active_state(connection: Connection, project: str, name: str) -> tuple[State, str]:
    """The project's own routine, and its active version."""
    state = owned_state(connection, project, name)
    return state, state.active_version()
