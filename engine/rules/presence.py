"""An actor is durable. Its one session is its presence at one exact place, and lasts until it leaves."""

from collections.abc import Callable
from typing import Any

from sqlalchemy import bindparam, select

from engine.change import Change, View
from engine.delivery import Actor
from engine.protocol.messages import Request, TownRefusal, Wire
from engine.protocol.presence import Enter, Entered, Leave, Left, Look, Move, Moved, Scene, Session
from engine.rules import places
from engine.tables import actors, inserting, sessions
from workbench.database import Statement

_OWN = sessions.c.actor == bindparam("own")
_SESSION = Statement(select(sessions.c.id, sessions.c.place).where(_OWN))
_OTHERS = Statement(
    select(actors.c.id, actors.c.name)
    .join_from(sessions, actors)
    .where(sessions.c.place == bindparam("place"), ~_OWN)
    .order_by(actors.c.id)
)
_BEGIN = inserting(sessions, returning_id=True)
_END = Statement(sessions.delete().where(_OWN))
_MOVE = Statement(sessions.update().where(_OWN).values(place=bindparam("to"), at=bindparam("now")))


def session_of(view: View, actor: Actor) -> Session:
    for session, place in _SESSION.rows(view.connection, {"own": actor.id}):
        return Session(session=session, place=place)
    raise TownRefusal("no_session", f"{actor.name} is not in the town. Begin a session first.")


def others_at(view: View, place: str, actor: Actor) -> list[Actor]:
    return [Actor(*row) for row in _OTHERS.rows(view.connection, {"place": place, "own": actor.id})]


def enter(change: Change, actor: Actor, command: Enter) -> Session:
    if _SESSION.rows(change.connection, {"own": actor.id}):
        raise TownRefusal("session_open", f"{actor.name} already has a session. Move, or leave first.")
    places.check_exists(change, command.place)
    [(session,)] = _BEGIN.rows(change.connection, {"actor": actor.id, "place": command.place, "at": change.now_ms})
    change.events.append(Entered(actor=actor.name, place=command.place))
    return Session(session=session, place=command.place)


def leave(change: Change, actor: Actor, command: Leave) -> Session:
    session = session_of(change, actor)
    _END.rows(change.connection, {"own": actor.id})
    change.events.append(Left(actor=actor.name, place=session.place))
    return session


def move(change: Change, actor: Actor, command: Move) -> Session:
    session = session_of(change, actor)
    if command.to == session.place:
        raise TownRefusal("already_there", f"{actor.name} is already at {command.to}.")
    if command.to not in places.neighbours(change, session.place):
        places.check_exists(change, command.to)
        advice = "The scene lists the places that are one hop away."
        raise TownRefusal("no_route", f"No route leads from {session.place} to {command.to}. {advice}")
    _MOVE.rows(change.connection, {"own": actor.id, "to": command.to, "now": change.now_ms})
    change.events.append(Moved(actor=actor.name, origin=session.place, place=command.to))
    return Session(session=session.session, place=command.to)


def look(view: View, actor: Actor, query: Look) -> Scene:
    place = session_of(view, actor).place
    present = [other.name for other in others_at(view, place, actor)]
    return Scene(place=place, present=present, routes=places.neighbours(view, place))


RULES: dict[type[Request[Any]], Callable[..., Wire]] = {Enter: enter, Leave: leave, Move: move, Look: look}
