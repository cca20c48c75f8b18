"""The events for changes to a link, and for messages that were dropped, delayed or held."""

from engine.protocol.events import Story
from gym.kernel.durations import duration_text
from gym.kernel.events import Catalog


class _OnLink(Story):
    sender: str
    recipient: str

    def _link(self) -> str:
        return f"The link from {self.sender} to {self.recipient}"


class LinkDown(_OnLink):
    tag = "link.down/v1"

    def sentence(self) -> str:
        return f"{self._link()} goes down."


class LinkUp(_OnLink):
    tag = "link.up/v1"

    def sentence(self) -> str:
        return f"{self._link()} is up again."


class LinkPolicySet(_OnLink):
    tag = "link.policy-set/v1"
    policy: str

    def sentence(self) -> str:
        return f"{self._link()} gets a policy: {self.policy}."


class LinkPolicyCleared(_OnLink):
    tag = "link.policy-cleared/v1"
    policy: str

    def sentence(self) -> str:
        return f"{self._link()} loses its policy: {self.policy}."


class _OnMessage(_OnLink):
    kind: str
    message: int

    def _message(self) -> str:
        return f"{self.kind.capitalize()} {self.message} from {self.sender} to {self.recipient}"


class LinkMessageDropped(_OnMessage):
    tag = "link.message-dropped/v1"
    reason: str

    def sentence(self) -> str:
        return f"{self._message()} is dropped: {self.reason}."


class LinkMessageDelayed(_OnMessage):
    tag = "link.message-delayed/v1"
    delay_ms: int

    def sentence(self) -> str:
        return f"{self._message()} is delayed by {duration_text(self.delay_ms)}."


class LinkMessageHeld(_OnMessage):
    tag = "link.message-held/v1"

    def sentence(self) -> str:
        return f"{self._message()} is held."


class LinkMessageArrived(_OnMessage):
    """A message that was delayed or held has arrived."""

    tag = "link.message-arrived/v1"

    def sentence(self) -> str:
        return f"{self._message()} arrives."


EVENTS = Catalog(
    LinkDown,
    LinkUp,
    LinkPolicySet,
    LinkPolicyCleared,
    LinkMessageDropped,
    LinkMessageDelayed,
    LinkMessageHeld,
    LinkMessageArrived,
)
