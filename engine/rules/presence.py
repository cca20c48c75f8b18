"""Sessions and movement. An actor has at most one session: its presence at one exact place, until it leaves."""

from sqlalchemy import bindparam, select

from engine.change import Change, Rules, View
from engine.delivery import Actor
from engine.protocol.messages import TownRefusal
from engine.protocol.presence import Enter, Entered, Identify, Leave, Left, Look, Me, Move, Moved, Scene, Session
from engine.rules import actors, places
from engine.statements import deleting, inserting, selecting, updating
from engine.tables import actors as actor_rows
from engine.tables import sessions
from workbench.database import Statement

_SESSION = selecting(sessions, "id place", by="actor")
_PRESENT = Statement(
    select(actor_rows.c.id, actor_rows.c.name)
    .join_from(sessions, actor_rows)
    .where(sessions.c.place == bindparam("place"))
)
_BEGIN = inserting(sessions, returning_id=True)
_END = deleting(sessions, by="actor")
MOVE = updating(sessions, "place at", by="actor")


def find_session(view: View, actor: Actor) -> Session | None:
    row = view.first(_SESSION, actor=actor.id)
    return Session(session=row[0], place=row[1]) if row else None


def session_id(view: View, actor: Actor) -> int | None:
    row = view.first(_SESSION, actor=actor.id)
    return row[0] if row else None


def session_of(view: View, actor: Actor) -> Session:
    if session := find_session(view, actor):
        return session
    raise TownRefusal("no_session", f"{actor.name} is not in the town. Begin a session first.")


def present_at(view: View, place: str) -> list[Actor]:
    return sorted(map(Actor._make, view.rows(_PRESENT, place=place)))


def others_at(view: View, place: str, actor: Actor) -> list[Actor]:
    return [other for other in present_at(view, place) if other != actor]


def check_together(view: View, actor: Actor, name: str) -> None:
    place = session_of(view, actor).place
    theirs = find_session(view, actors.other(view, actor, name))
    if not theirs or theirs.place != place:
        raise TownRefusal("not_together", f"{name} is not at {place}. Meet at one place first.")


def check_may_arrive(view: View, actor: Actor, place: str) -> None:
    site = places.find(view, place)
    if site.parent:  # otherwise an actor could reach a private place through its sub-place
        places.check_may_enter(view, actor, places.find(view, site.parent))
    places.check_may_enter(view, actor, site)


def identify(view: View, actor: Actor, query: Identify) -> Me:
    session = find_session(view, actor)
    return Me(name=actor.name, session=session.session if session else None, place=session.place if session else None)


def enter(change: Change, actor: Actor, command: Enter) -> Session:
    if find_session(change, actor):
        raise TownRefusal("session_open", f"{actor.name} already has a session. Move, or leave first.")
    check_may_arrive(change, actor, command.place)
    session = change.write(_BEGIN, actor=actor.id, place=command.place)
    change.events.append(Entered(actor=actor.name, place=command.place))
    return Session(session=session, place=command.place)


def leave(change: Change, actor: Actor, command: Leave) -> Session:
    session = session_of(change, actor)
    if command.session != session.session:
        message = f"{actor.name}'s session is {session.session}, not {command.session}. Name the one that is open."
        raise TownRefusal("wrong_session", message, 403)
    change.write(_END, actor=actor.id)
    change.events.append(Left(actor=actor.name, place=session.place))
    return session


def shut_out(change: Change, name: str) -> None:
    """Revoke an actor's credential, and end the session that it could no longer leave."""
    actor = actors.named(change, name)
    actors.revoke(change, name)
    if session := find_session(change, actor):
        leave(change, actor, Leave(session=session.session))


def move(change: Change, actor: Actor, command: Move) -> Session:
    session = session_of(change, actor)
    site = places.find(change, command.to)
    if site.name == session.place:
        raise TownRefusal("already_there", f"{actor.name} is already at {site.name}.")
    if site.name not in places.neighbours(change, session.place):
        advice = "The scene lists the places that are one hop away."
        raise TownRefusal("no_route", f"No route leads from {session.place} to {site.name}. {advice}")
    # An actor can always go from a sub-place to its parent.
    if site.access != "public" and places.find(change, session.place).parent != site.name:
        places.check_may_enter(change, actor, site)
    change.write(MOVE, actor=actor.id, place=site.name)
    change.events.append(Moved(actor=actor.name, origin=session.place, place=site.name))
    return Session(session=session.session, place=site.name)


def look(view: View, actor: Actor, query: Look) -> Scene:
    place = session_of(view, actor).place
    present = [other.name for other in others_at(view, place, actor)]
    return Scene(place=place, present=present, routes=places.neighbours(view, place))


RULES: Rules = {Identify: identify, Enter: enter, Leave: leave, Move: move, Look: look}
