"""Speech reaches the actors who are present when it is committed. Each can read it until it acknowledges it."""

from sqlalchemy import bindparam, func, select

from engine.change import Change, Rules, View
from engine.delivery import Actor
from engine.protocol.messages import PAGE, TownRefusal
from engine.protocol.speech import Acknowledge, Cursor, Hear, Heard, Said, Speak, Speech, Spoke
from engine.rules.presence import others_at, session_of
from engine.statements import inserting
from engine.tables import actors, inbox, speech, speech_cursors
from workbench.base.instants import instant_text
from workbench.database import Statement

_DELIVERED = (inbox.c.recipient == bindparam("own"), inbox.c.kind == speech.name)
_OWN_CURSOR = speech_cursors.c.actor == bindparam("own")
_SAY = inserting(speech, returning_id=True)
_CURSOR = Statement(select(speech_cursors.c.through).where(_OWN_CURSOR))
_FIRST_CURSOR = inserting(speech_cursors)
_MOVE_CURSOR = Statement(speech_cursors.update().where(_OWN_CURSOR).values(through=bindparam("to")))
_LATEST = Statement(select(func.max(inbox.c.id)).where(*_DELIVERED))
_UNREAD = Statement(
    select(inbox.c.id, actors.c.name, speech.c.place, speech.c.text, speech.c.at)
    .join_from(inbox, speech, inbox.c.message == speech.c.id)
    .join(actors, speech.c.speaker == actors.c.id)
    .where(*_DELIVERED, inbox.c.id > bindparam("after"))
    .order_by(inbox.c.id)
    .limit(PAGE + 1)
)


def speak(change: Change, actor: Actor, command: Speak) -> Said:
    place = session_of(change, actor).place
    message = change.write(_SAY, speaker=actor.id, place=place, text=command.text)
    reached = change.send(speech.name, message, actor, others_at(change, place, actor), command.text)
    change.events.append(Spoke(actor=actor.name, place=place, text=command.text, heard_by=[a.name for a in reached]))
    return Said(place=place)


def hear(view: View, actor: Actor, query: Hear) -> Heard:
    after = _cursor(view, actor)
    rows = _UNREAD.rows(view.connection, {"own": actor.id, "after": after})
    page = rows[:PAGE]
    heard = [Speech(speaker=name, place=place, text=text, at=instant_text(at)) for _, name, place, text, at in page]
    return Heard(speech=heard, after=after, through=page[-1][0] if page else after, more=len(rows) > PAGE)


def acknowledge(change: Change, actor: Actor, command: Acknowledge) -> Cursor:
    [(latest,)] = _LATEST.rows(change.connection, {"own": actor.id})
    if command.through > (latest or 0):
        advice = "Send the `through` of a page that you have read."
        raise TownRefusal("invalid_cursor", f"No speech has reached {actor.name} at {command.through}. {advice}")
    cursor = _cursor(change, actor)
    if command.through <= cursor:
        return Cursor(through=cursor)
    if cursor:
        _MOVE_CURSOR.rows(change.connection, {"own": actor.id, "to": command.through})
    else:
        _FIRST_CURSOR.rows(change.connection, {"actor": actor.id, "through": command.through})
    return Cursor(through=command.through)


def _cursor(view: View, actor: Actor) -> int:
    row = view.first(_CURSOR, own=actor.id)
    return row[0] if row else 0


RULES: Rules = {Speak: speak, Hear: hear, Acknowledge: acknowledge}
