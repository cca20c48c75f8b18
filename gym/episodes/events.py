"""What an episode adds to the ledger, and the catalog of all that an episode's ledger may hold."""

import gym.residents.events
from engine.protocol.events import Story
from gym.kernel.catalog import Catalog
from gym.runs.spec import CORE_EVENTS


class ActorRefused(Story):
    tag = "episode.actor-refused/v1"
    actor: str
    action: str
    code: str

    def sentence(self) -> str:
        return f"{self.actor} tries to {self.action}, and the town refuses with {self.code}."


class Checked(Story):
    tag = "episode.checked/v1"
    name: str
    passed: bool


class Judged(Story):
    tag = "episode.judged/v1"
    verdict: str
    code: str | None


EVENTS = gym.residents.events.EVENTS | Catalog(ActorRefused, Checked, Judged)
CATALOG = CORE_EVENTS | EVENTS
