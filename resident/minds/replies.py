"""A model's prompts and replies, kept in a private file so that a run can be repeated without the model."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from engine.protocol.events import Event
from engine.protocol.messages import Wire
from resident.decisions import Blame, NoDecision, Observation, Reply, reply_from
from resident.events import ReplyRecalled
from workbench.base.json_values import encode
from workbench.errors import HostFailure


class Kept(Struct, forbid_unknown_fields=True):
    """One call to a model, with its reply."""

    format: Literal[1]
    branch: str
    model: str
    turn: int
    system: str
    user: str
    reply: str  # the body of the server's response
    decision: dict[str, Any] | None
    failure: tuple[str, Blame] | None
    charged: int


class Replies(Wire):
    file: Path
    recall: bool = False  # answer from the file, and ask no model
    branch: str = ""  # two branches may send one prompt, and get different replies

    def keep(self, kept: Kept) -> None:
        try:
            # One unbuffered write, because the hosts of a wave append at once.
            with open(self.file, "ab", 0, opener=lambda path, flags: os.open(path, flags, 0o600)) as file:
                file.write(encode(kept) + b"\n")
        except OSError as error:
            raise HostFailure("host_failed", f"{self.file} cannot be written: {error.strerror}. Make room.") from None

    def read(self) -> list[Kept]:
        try:
            return msgspec.json.Decoder(Kept).decode_lines(self.file.read_bytes())
        except (OSError, ValueError):
            message = "The run's kept replies are damaged, or of another format. Restore them, or play the run again."
            raise HostFailure("corrupt", message) from None


def user_message(observation: Observation) -> str:
    return observation.model_dump_json(exclude={"turn"})


class RecalledMind:
    """Repeats a model's kept answers. It answers only an observation that is exactly one that the model was shown."""

    def __init__(self, replies: Replies, model: str, emit: Callable[[Event], object]) -> None:
        own = (one for one in replies.read() if (one.branch, one.model) == (replies.branch, model))
        self._kept = {(one.turn, one.user): one for one in own}
        self._emit = emit

    async def decide(self, observation: Observation, seed: int) -> Reply:
        kept = self._kept.get((observation.turn, user_message(observation)))
        if not kept:
            raise NoDecision("no_kept_reply", "provider")
        self._emit(ReplyRecalled(resident=observation.name, model=kept.model, charged=kept.charged))
        if kept.failure:
            raise NoDecision(*kept.failure)
        return reply_from(kept.decision)
