"""What a mind is shown, and what it may answer."""

from typing import Annotated, Any, Literal, Protocol

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError

from engine.protocol.letters import Letter
from engine.protocol.messages import Name, Seconds, Wire
from engine.protocol.presence import Scene
from engine.protocol.speech import Speech
from workbench.base.json_values import NotJson, canonical

MAX_DECISION_KB = 64
MAX_DEPTH = 50
Interruption = Literal["speech", "mail"]
Blame = Literal["resident", "provider"]


class Reading(Wire):
    source: str
    query: str
    result: Any


class Observation(Wire):
    """What a mind is shown when its resident wakes. Times are the town's. `scene` is None at the hearth."""

    name: str
    now: str
    turn: int  # how often the mind has been asked before
    why: list[str]
    scene: Scene | None
    heard: list[Speech]
    letters: list[Letter]
    gifts: list[str]
    activity: str | None
    returns_at: str | None
    last: str | None  # the result of the last decision
    sources: dict[str, str]
    actions: dict[str, Any]
    reading: Reading | None = None


class Act(Wire):
    """Run the effector named `action` on `input`."""

    choice: Literal["act"]
    action: Name
    input: Any = Field(default_factory=dict)


class Continue(Wire):
    """Start or continue a private activity. Until the return, only what `wake_on` lists wakes the resident."""

    choice: Literal["continue"]
    activity: Annotated[str, Field(min_length=1, max_length=2000)]
    return_in_s: Seconds
    wake_on: list[Interruption] = Field(default=["speech", "mail"])


class Finish(Wire):
    """End the activity, and cancel its return."""

    choice: Literal["finish"]


class Wait(Wire):
    choice: Literal["wait"]


class Read(Wire):
    """Read one source. The mind is then asked again, with the result."""

    choice: Literal["read"]
    source: Name
    query: Annotated[str, Field(max_length=500)] = ""


Decision = Act | Continue | Finish | Wait
Reply = Annotated[Decision | Read, Field(discriminator="choice")]
_CHOICES: dict[str, type[Wire]] = {"act": Act, "continue": Continue, "finish": Finish, "wait": Wait, "read": Read}
_REPLY: TypeAdapter[Reply] = TypeAdapter(Reply, config=ConfigDict(defer_build=True))


class NoDecision(Exception):
    """A mind gave nothing usable. The reason is made public, so it holds nothing that the mind saw or said."""

    def __init__(self, reason: str, fault: Blame = "resident") -> None:
        super().__init__(reason)
        self.reason = reason
        self.fault: Blame = fault


def reply_from(value: object, extra: Literal["forbid", "ignore"] = "forbid") -> Reply:
    """Validate a mind's answer. Raises NoDecision, which says what is wrong."""
    try:
        if value is None:
            problem = "it is null, and must be an object"
        elif not isinstance(value, dict):
            problem = f"it is of type {type(value).__name__}, and must be an object"
        elif len(text := canonical(value, MAX_DEPTH)) > MAX_DECISION_KB * 1024:
            problem = f"it is larger than {MAX_DECISION_KB} KB"
        else:
            return _REPLY.validate_json(text, extra=extra)
    except NotJson:
        problem = f"it holds a value that JSON cannot, or is nested more than {MAX_DEPTH} deep"
    except ValidationError as error:
        problem = _problem(error)
    raise NoDecision(f"invalid_decision ({problem})")


def _problem(error: ValidationError) -> str:
    """Describe the error without quoting the mind. Pydantic's own message would quote an unknown choice or key."""
    problems = error.errors(include_input=False)
    first = next((one for one in problems if one["type"] != "extra_forbidden"), problems[0])
    if not first["loc"]:
        return f"choice: it must be one of {', '.join(_CHOICES)}"
    choice, field, *_ = first["loc"]
    if first["type"] == "extra_forbidden":
        return f"an unknown key: {choice} takes only {', '.join(_CHOICES[str(choice)].model_fields)}"
    return f"{field}: {first['msg'].removeprefix('Value error, ')}"


class Mind(Protocol):
    """A mind keeps nothing between calls: all that a resident remembers is in its hearth."""

    async def decide(self, observation: Observation, seed: int) -> Reply:
        """Return a decision, or a request to read a source. Raises NoDecision."""
