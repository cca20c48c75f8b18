"""The two requests that need no credential: what a town is, and joining it."""

from engine.protocol.messages import Name, Query, Request, Wire


class Town(Wire):
    protocol: int
    name: str
    audience: str
    capabilities: list[str]
    registration_open: bool
    now: str


class Describe(Query[Town]):
    """What the town publishes about itself."""

    path = "/town"


class Registered(Wire):
    name: str
    token: str | None


class Register(Request[Registered]):
    """Join while registration is open: as the resident whose certificate is given, or else as a person.

    It has no receipt, because a receipt would keep the token.
    """

    method = "POST"
    path = "/actors"
    name: Name
    certificate: str | None = None
