"""What a provider declares: its capabilities, its grant, and how it plans a call."""

import codecs
import re
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self
from urllib.parse import urlsplit

from msgspec import Struct

from workbench.errors import CapabilityError, Refusal

if TYPE_CHECKING:
    from workbench.capabilities.secrets import Secrets
    from workbench.routines.task import Contract
    from workbench.workspace import Workspace

# Python knows these as codecs, but no file is saved in them, and some take quadratic time.
NOT_ENCODINGS = {"idna", "punycode", "raw-unicode-escape", "unicode-escape", "undefined"}


class Grant(Struct, tag_field="kind", kw_only=True):
    """The stored form of a grant. A subclass's `tag` is the KIND in `workbench grant KIND` and in `grant_KIND`."""

    name: str
    routines: list[str]  # empty for all of the project's routines
    format: int = 1

    @classmethod
    def kind(cls) -> str:
        return str(cls.__struct_config__.tag)

    @classmethod
    def example_arguments(cls, right: str) -> str:
        """What follows `workbench grant KIND NAME` in the command that a denial suggests."""
        return "..."

    def right(self) -> str:
        """What the grant allows, for people. The text follows the words "every routine may"."""
        raise NotImplementedError

    def refusal(self, space: "Workspace", right: str, secrets: "Secrets") -> str | None:
        """Why the grant does not give `right` now, or None if it does. The text follows "The KIND grant NAME"."""
        return None

    def variables(self) -> list[str]:
        """The environment variables that hold its secrets. Their values are removed from results and errors."""
        return []

    def credentials(self) -> set[str]:
        """Credentials that the operator wrote into the grant itself. They are removed from errors."""
        return set()

    def shown(self, to_agent: bool) -> Self:
        """The grant as it is listed. If it can hold credentials, return a copy without them."""
        return self


class Help(NamedTuple):
    """How a parameter of a `grant_KIND` function appears in `workbench grant KIND`. Put it in `Annotated`."""

    text: str
    metavar: str | None = None
    option: str | None = None  # by default, the parameter's name with dashes


GrantName = Annotated[str, Help("The name by which routines ask for it.")]
Writable = Annotated[bool, Help("Allow changes too.")]
Routines = Annotated[Sequence[str], Help("Only for this routine. Repeatable.", "NAME", "--routine")]
BearerVariable = Annotated[str | None, Help("Send its value as a bearer token.", "VARIABLE")]


class Capability(NamedTuple):
    """What a provider declares about one name that routines can call."""

    input: Any  # the Struct that checks a call's input, and gives its TypeScript type
    result: str  # a TypeScript type. `Value` in it stands for a type that the routine chooses
    right: str = "read"  # the smallest right that a call needs. `doctor` checks it if no case shows a call
    reads_files: bool = False  # `read_only_behavior` allows only such calls, and an agent may add them to a contract
    parallel: bool = False  # reads that a routine makes together may run on several threads


class Need(NamedTuple):
    """What one call needs. A person accepts it for an agent's version as KIND:GRANT:RIGHT."""

    grant: str
    right: str  # one word


class LiveCall(NamedTuple):
    """A call whose input is checked, and which its grant allows."""

    space: "Workspace"
    caller: "Contract | None"  # None if no routine makes it
    name: str
    input: Any  # an instance of the capability's `input`
    grant: Any  # an instance of the provider's `grant`, if it has one
    secrets: "Secrets"


class Plan(NamedTuple):
    """A call that is allowed and ready, and has not been made yet."""

    target: str  # what it acts on, for people
    writes: bool  # False if it only reads
    carry_out: Callable[[], Any]


class NothingDone(CapabilityError):
    """A failure after which nothing can have changed."""


class Provider(NamedTuple):
    """The code that answers one group of capabilities.

    `capabilities` are by name. A name such as `mcp.*` matches every name with that prefix. In that case the name alone
    must say what a call needs, and a person who chooses a contract with that name accepts every call to it.

    `need` takes a call's name and checked input. `plan` must change nothing; only the plan's `carry_out` acts.

    `make_grant` takes the workspace and the operator's arguments, and returns a new grant or raises Refusal. Its
    signature and the first line of its docstring become `Workbench.grant_KIND` and `workbench grant KIND`.
    """

    capabilities: Mapping[str, Capability]
    need: Callable[[str, Any], Need]
    plan: Callable[[LiveCall], Plan]
    grant: type[Grant] | None = None
    make_grant: Callable[..., Grant] | None = None
    usual_error: str = "failed"  # the code with which an audit makes a call fail


def as_text(data: bytes, encoding: str, what: str) -> str:
    """Decode `data` and drop a byte order mark. Raises CapabilityError, whose message calls the data `what`."""
    try:
        if codecs.lookup(encoding).name in NOT_ENCODINGS:
            raise LookupError
        return data.decode(encoding).removeprefix("\ufeff")
    except UnicodeError:
        advice = 'Give its `encoding`, such as "windows-1252" or "utf-16", or have it saved as UTF-8.'
        raise CapabilityError("not_text", f"{what} is not {encoding} text. {advice}") from None
    except (LookupError, ValueError):
        raise CapabilityError("invalid_input", f"{encoding!r} is not a known `encoding`.") from None


def check_base_url(url: str) -> None:
    """Raises Refusal unless `url` is http or https, with no login, query or fragment."""
    try:
        parts = urlsplit(url)
        has_host = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        is_plain = has_host and not re.search(r"[\s?#]", url) and "@" not in parts.netloc
    except ValueError:
        is_plain = False
    if not is_plain:
        advice = "Give a base such as https://api.example.com/v1, and name secrets by their environment variables."
        raise Refusal("invalid_input", f"The URL must be http or https, with no login, query or fragment. {advice}")
