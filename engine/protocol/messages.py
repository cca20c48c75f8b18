"""The shapes of every request, answer and refusal."""

from typing import Annotated, ClassVar, Generic, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

KEY_HEADER = "Idempotency-Key"
MAX_KEY = 200
MAX_BODY_KB = 64


def _plain(name: str) -> str:
    if not name.isprintable() or name != name.strip():
        raise ValueError("a name is printable text, with no space at either end")
    return name


Name = Annotated[str, Field(min_length=1, max_length=80), AfterValidator(_plain)]


class Wire(BaseModel):
    model_config = ConfigDict(
        extra="forbid", frozen=True, strict=True, validate_by_name=True, serialize_by_alias=True, defer_build=True
    )


Answer = TypeVar("Answer", bound=Wire)


class Request(Wire, Generic[Answer]):
    method: ClassVar[str]
    path: ClassVar[str]

    @classmethod
    def answer_type(cls) -> type[Answer]:
        kind = next(base for base in cls.__bases__ if issubclass(base, Request))
        answer: type[Answer] = kind.__pydantic_generic_metadata__["args"][0]
        return answer


class Query(Request[Answer], Generic[Answer]):
    """Changes nothing. Its fields travel in the query string."""

    method = "GET"


class Command(Request[Answer], Generic[Answer]):
    """Asks for a change, under an idempotency key. Its answer comes in a Receipt."""

    method = "POST"


class Receipt(Wire, Generic[Answer]):
    key: str
    at: str
    result: Answer


class TownRefusal(Exception):
    """The town did not carry a request out, and nothing changed."""

    def __init__(self, code: str, message: str, status: int = 409) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.status = status


def describe(error: ValidationError) -> str:
    """The first problem, without the value, which may be private."""
    problem = error.errors(include_input=False, include_url=False)[0]
    where = ".".join(map(str, problem["loc"]))[:200]
    return f"{where}{': ' if where else ''}{problem['msg'].removeprefix('Value error, ')}"
