"""A letter goes to an actor, with a session or without, and is pending from its arrival until it is acknowledged."""

from sqlalchemy import select

from engine.change import Change, Rules, View
from engine.delivery import Actor
from engine.protocol.letters import (
    Acknowledged,
    AcknowledgeLetters,
    Letter,
    LetterAcknowledged,
    LetterSent,
    ReadLetters,
    SendLetter,
    Sent,
)
from engine.protocol.messages import Page, TownRefusal
from engine.rules import actors
from engine.statements import inserting, matching, paging, selecting, updating
from engine.tables import inbox, letters
from workbench.base.instants import instant_text
from workbench.database import Statement

_WRITE = inserting(letters, returning_id=True)
_PENDING = paging(
    select(inbox.c.id, letters.c.id, letters.c.sender, letters.c.text, letters.c.at)
    .join_from(inbox, letters, inbox.c.message == letters.c.id)
    .where(*matching(inbox, "recipient kind")),
    inbox.c.id,
)
# Changing the row's kind moves it out of the index range that holds the pending letters.
_COLLECT = Statement(
    inbox.update()
    .where(*matching(inbox, "recipient message"), inbox.c.kind == letters.name)
    .values(kind="acknowledged letters")
    .returning(inbox.c.id)
)
_ACKNOWLEDGED = selecting(letters, "acknowledged_at", by="id recipient")
_ACKNOWLEDGE = updating(letters, "acknowledged_at", by="id")


def send(change: Change, actor: Actor, command: SendLetter) -> Sent:
    recipient = actors.named(change, command.to)
    letter = change.write(_WRITE, sender=actor.name, recipient=command.to, text=command.text, acknowledged_at=None)
    change.send(letters.name, letter, actor, [recipient], command.text)
    change.events.append(LetterSent(letter=letter, actor=actor.name, to=command.to))
    return Sent(letter=letter)


def read(view: View, actor: Actor, query: ReadLetters) -> Page[Letter]:
    def letter(row: tuple[int, int, str, str, int]) -> Letter:
        _, number, sender, text, at = row
        return Letter(id=number, sender=sender, text=text, at=instant_text(at))

    return view.page(_PENDING, letter, query.after, recipient=actor.id, kind=letters.name)


def acknowledge(change: Change, actor: Actor, command: AcknowledgeLetters) -> Acknowledged:
    for letter in command.letters:
        if change.write(_COLLECT, recipient=actor.id, message=letter):
            change.write(_ACKNOWLEDGE, id=letter, acknowledged_at=change.now_ms)
            change.events.append(LetterAcknowledged(letter=letter, actor=actor.name))
        elif not _was_acknowledged(change, actor, letter):
            message = f"Letter {letter} has not reached {actor.name}. GET /letters lists those that have."
            raise TownRefusal("unknown_letter", message, 404)
    return Acknowledged(letters=command.letters)


def _was_acknowledged(view: View, actor: Actor, letter: int) -> bool:
    row = view.first(_ACKNOWLEDGED, id=letter, recipient=actor.name)
    return row is not None and row[0] is not None


RULES: Rules = {SendLetter: send, ReadLetters: read, AcknowledgeLetters: acknowledge}
