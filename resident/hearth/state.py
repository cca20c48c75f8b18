"""The entries of a hearth's ledger, and the state that they add up to."""

from typing import Any, Literal

from msgspec import Struct

from resident.events import Attachment


class _Entry(Struct, tag=True, tag_field="entry", forbid_unknown_fields=True):
    pass


class Settled(_Entry):
    """The hearth was made or imported. `epoch` begins its idempotency keys, so that two copies never share one."""

    name: str
    public_key: str
    epoch: str
    synthetic: bool = False  # made by the gym for one run, so it may be forked
    format: Literal[1] = 1


class Arrived(_Entry):
    at: Attachment
    town: str | None = None  # its address, at the end of a journey


class Resolved(_Entry):
    """A decision, with all that is needed to carry it out again."""

    now_ms: int
    turns: int
    decision: dict[str, Any]
    effector: str | None = None  # its version
    seed: int = 0
    session: int | None = None
    heard: list[dict[str, Any]] = []
    through: int = 0
    letters: list[dict[str, Any]] = []
    gifts: list[str] = []


class Journey(Struct, frozen=True):
    travel: str
    url: str


class CarriedOut(_Entry):
    """The last decision was carried out. `outcome` is what the mind is told about its action."""

    outcome: str | None
    journey: Journey | None = None


class Lapsed(_Entry):
    """An activation that ended without a decision."""

    now_ms: int
    turns: int
    discarded: str | None = None


Entry = Settled | Arrived | Resolved | CarriedOut | Lapsed


class Appointment(Struct, frozen=True):
    id: str
    at_ms: int


class State(Struct, forbid_unknown_fields=True):
    name: str = ""
    public_key: str = ""
    epoch: str = ""
    synthetic: bool = False
    attachment: Attachment | None = None
    activations: int = 0
    turns: int = 0
    activity: str | None = None
    appointment: Appointment | None = None
    wake_on: list[str] = []
    gifts: list[str] = []  # those that the mind has been told of
    last: str | None = None
    discards: int = 0  # in a row
    pending: Resolved | None = None
    journey: Journey | None = None
    town: str | None = None  # where the last journey led

    def apply(self, entry: Entry) -> None:
        match entry:
            case Settled():
                self.name = entry.name
                self.public_key = entry.public_key
                self.epoch = entry.epoch
                self.synthetic = entry.synthetic
            case Arrived():
                self.attachment = entry.at
                if entry.town:
                    self.journey = None
                    self.town = entry.town
            case Resolved():
                self._count(entry)
                self.pending = entry
                self.discards = 0
                self.gifts = self.gifts + entry.gifts
                self._plan(entry.decision, entry.now_ms)
            case CarriedOut():
                self.pending = None
                self.last = entry.outcome
                self.journey = entry.journey
            case Lapsed():
                self._count(entry)
                self.discards = self.discards + 1 if entry.discarded else 0
                self.last = entry.discarded or self.last

    def is_due(self, now_ms: int) -> bool:
        return self.appointment is not None and self.appointment.at_ms <= now_ms

    def _count(self, entry: Resolved | Lapsed) -> None:
        self.activations += 1
        self.turns += entry.turns
        if self.is_due(entry.now_ms):
            self.appointment = None

    def _plan(self, decision: dict[str, Any], now_ms: int) -> None:
        if decision["choice"] == "finish":
            self.activity = self.appointment = None
        elif decision["choice"] == "continue":
            self.activity = decision["activity"]
            self.wake_on = decision["wake_on"]
            at_ms = now_ms + decision["return_in_s"] * 1000
            if not self.appointment or self.appointment.at_ms != at_ms:
                self.appointment = Appointment(f"return-{self.activations}", at_ms)
