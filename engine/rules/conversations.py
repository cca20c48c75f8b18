"""Only a conversation's participants may send to it or read it."""

from pydantic import TypeAdapter
from sqlalchemy import select

from engine.change import Change, Rules, View
from engine.delivery import Actor
from engine.protocol.conversations import (
    Committed,
    Conversation,
    ConversationOpened,
    Message,
    MessageCommitted,
    OpenConversation,
    Part,
    ReadMessages,
    SendMessage,
)
from engine.protocol.messages import Page, TownRefusal
from engine.rules.actors import named
from engine.statements import inserting, matching, paging, selecting
from engine.tables import actors, conversations, inbox, members, messages
from workbench.base.instants import instant_text
from workbench.database import Statement

_PARTS: TypeAdapter[list[Part]] = TypeAdapter(list[Part], config={"defer_build": True})
_OPEN = inserting(conversations, returning_id=True)
_ADD_MEMBER = inserting(members)
_IS_MEMBER = selecting(members, "actor", by="conversation actor")
_MEMBERS = Statement(
    select(actors.c.id, actors.c.name)
    .join_from(members, actors)
    .where(*matching(members, "conversation"))
    .order_by(members.c.actor)
)
_SEND = inserting(messages, returning_id=True)
_ARRIVED = (
    select(inbox.c.id, messages.c.id, messages.c.conversation, messages.c.sender, messages.c.parts, messages.c.at)
    .join_from(inbox, messages, inbox.c.message == messages.c.id)
    .where(*matching(inbox, "recipient kind"))
)
_OF_ALL = paging(_ARRIVED, inbox.c.id)
_OF_ONE = paging(_ARRIVED.where(*matching(messages, "conversation")), inbox.c.id)


def open_conversation(change: Change, actor: Actor, command: OpenConversation) -> Conversation:
    names = list(dict.fromkeys([actor.name, *command.participants]))
    everyone = [named(change, name) for name in names]
    conversation = change.write(_OPEN, opener=actor.name)
    _ADD_MEMBER.for_each(change.connection, [{"conversation": conversation, "actor": one.id} for one in everyone])
    change.events.append(ConversationOpened(conversation=conversation, actor=actor.name, participants=names))
    return Conversation(conversation=conversation, participants=names)


def send(change: Change, actor: Actor, command: SendMessage) -> Committed:
    conversation, parts = command.conversation, command.parts
    _check_member(change, actor, conversation)
    message = change.write(_SEND, conversation=conversation, sender=actor.name, parts=_PARTS.dump_json(parts).decode())
    others = [Actor(*row) for row in change.rows(_MEMBERS, conversation=conversation) if row[0] != actor.id]
    change.send(messages.name, message, actor, others, parts)
    change.events.append(MessageCommitted(conversation=conversation, message=message, actor=actor.name, parts=parts))
    return Committed(message=message)


def read(view: View, actor: Actor, query: ReadMessages) -> Page[Message]:
    def message(row: tuple[int, int, int, str, str, int]) -> Message:
        position, number, conversation, sender, parts, at = row
        return Message(
            position=position,
            id=number,
            conversation=conversation,
            sender=sender,
            parts=_PARTS.validate_json(parts),
            at=instant_text(at),
        )

    if query.conversation is not None:
        _check_member(view, actor, query.conversation)
    statement = _OF_ALL if query.conversation is None else _OF_ONE
    return view.page(
        statement, message, query.after, recipient=actor.id, kind=messages.name, conversation=query.conversation
    )


def _check_member(view: View, actor: Actor, conversation: int) -> None:
    if not view.rows(_IS_MEMBER, conversation=conversation, actor=actor.id):
        raise TownRefusal(
            "not_a_participant", f"{actor.name} has no part in conversation {conversation}. Open a new one.", 403
        )


RULES: Rules = {OpenConversation: open_conversation, SendMessage: send, ReadMessages: read}
