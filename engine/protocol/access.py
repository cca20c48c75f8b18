"""Who may enter a place."""

from typing import ClassVar, Literal

from engine.protocol.events import Story
from engine.protocol.messages import Command, Name, Page, Position, Query, Wire

Mode = Literal["public", "requestable", "private", "closed"]
AdmissionStatus = Literal["requested", "admitted", "denied", "revoked"]


class Admission(Wire):
    place: str
    actor: str
    status: AdmissionStatus


class _AtPlace(Wire):
    capability: ClassVar[str | None] = "access"
    place: Name


class RequestAccess(_AtPlace, Command[Admission]):
    path = "/access/request"
    verb = "request-access"


class Admit(_AtPlace, Command[Admission]):
    """Let an actor in, whether or not it has asked."""

    path = "/access/admit"
    verb = "admit"
    actor: Name


class Deny(_AtPlace, Command[Admission]):
    path = "/access/deny"
    verb = "deny"
    actor: Name


class Revoke(_AtPlace, Command[Admission]):
    path = "/access/revoke"
    verb = "revoke"
    actor: Name


class Door(Wire):
    place: str
    mode: Mode


class SetAccess(_AtPlace, Command[Door]):
    path = "/access/mode"
    verb = "set-access"
    mode: Mode


class ListAdmissions(Query[Page[Admission]]):
    """List the actor's own admissions, and those to the places that it controls."""

    path = "/access"
    verb = "admissions"
    capability = "access"
    after: Position = 0


class AdmissionChanged(Story):
    tag = "town.admission-changed/v1"
    place: str
    actor: str
    status: AdmissionStatus

    def sentence(self) -> str:
        status = "granted" if self.status == "admitted" else self.status
        return f"{self.actor}'s entry to {self.place} is {status}."


class AccessSet(Story):
    tag = "town.access-set/v1"
    actor: str
    place: str
    mode: Mode

    def sentence(self) -> str:
        return f"{self.actor} makes {self.place} {self.mode}."
