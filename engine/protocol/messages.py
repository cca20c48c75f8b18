"""The base classes and limits of all requests, answers and refusals."""

from collections.abc import Callable
from functools import cache
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

PROTOCOL = 1
KEY_HEADER = "idempotency-key"
MAX_KEY = 200
MAX_BODY_KB = 64
PAGE = 100

Capability = Literal["letters", "conversations", "sub-places", "objects", "making", "exchanges", "stoops", "access"]


def _plain(name: str) -> str:
    if not name.isprintable() or name != name.strip():
        raise ValueError("a name is printable text, with no space at either end")
    return name


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("the text cannot be blank")
    return text


Name = Annotated[str, Field(min_length=1, max_length=80), AfterValidator(_plain)]
NotBlank = AfterValidator(_not_blank)
Position = Annotated[int, Field(ge=0, lt=2**53)]
Seconds = Annotated[int, Field(ge=1, le=366 * 86_400)]


# The base of all that is sent as JSON: strict, immutable, and with no unknown fields.
class Wire(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, validate_by_name=True, serialize_by_alias=True, defer_build=True
    )


Answer = TypeVar("Answer", bound=Wire)
Value = TypeVar("Value")
Item = TypeVar("Item", bound=Wire)


class Request(Wire, Generic[Answer]):
    method: ClassVar[str]
    path: ClassVar[str]
    verb: ClassVar[str | None] = None  # with one, effectors can call `world.VERB` and episodes `gym.VERB`
    used_from: ClassVar[Literal["town", "hearth", "anywhere"]] = "town"  # where a mind is offered the verb's effectors
    capability: ClassVar[str | None] = None  # what a town must offer, to take this request
    session_bound: ClassVar[bool] = True  # whether a resident's certificate must name its present session

    @classmethod
    @cache
    def answer_type(cls) -> type[Answer]:
        kind = next(base for base in cls.__bases__ if issubclass(base, Request))
        answer: type[Answer] = kind.__pydantic_generic_metadata__["args"][0]
        return answer


class Query(Request[Answer], Generic[Answer]):
    """A request that changes nothing. Its fields are sent in the query string."""

    method = "GET"


class Command(Request[Answer], Generic[Answer]):
    """Asks for a change, under an idempotency key. Its answer is the `result` of a receipt."""

    method = "POST"


class Page(Wire, Generic[Item]):
    """One page of a list. While `more` is true, send `through` as the next request's `after`."""

    items: list[Item]
    through: int
    more: bool


class TownRefusal(Exception):
    """The town did not carry a request out, and nothing changed."""

    def __init__(self, code: str, message: str, status: int = 409) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.status = status


def validated(validate: Callable[[Any], Value], given: object) -> Value:
    """Return `validate(given)`. Raises TownRefusal in place of a ValidationError."""
    try:
        return validate(given)
    except ValidationError as error:
        raise TownRefusal("invalid_input", f"{describe(error)}. Correct the request.", 422) from None


def describe(error: ValidationError) -> str:
    """The first problem, without the value, which may be private."""
    problem = error.errors(include_input=False, include_url=False)[0]
    where = ".".join(map(str, problem["loc"]))[:200]
    message = problem["msg"].removeprefix("Value error, ")
    return f"{where}: {message}" if where else message
