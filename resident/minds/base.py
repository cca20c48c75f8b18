"""What every kind of mind declares. To add a kind, subclass MindSpec in a new file of this folder."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field

from engine.protocol.messages import Wire
from resident.decisions import Mind
from resident.minds.replies import Replies
from resident.pinned_routines import PinnedRoutines
from workbench.base.redaction import credentials_in, redacted

Text = Annotated[str, Field(min_length=1)]
Timeout = Annotated[float, Field(gt=0, le=86_400)]
KINDS: dict[str, type["MindSpec"]] = {}  # those whose files have been imported


@dataclass(frozen=True)
class MindContext:
    """What a host offers to the mind that it builds."""

    pinned_routines: PinnedRoutines
    replies: Replies | None = None


class MindSpec(Wire):
    """A mind as JSON data, which can be kept in a file or sent to another process.

    A kind gives `kind` a default, and defines `usage`, `from_text` and `build`. The other methods have safe defaults.
    """

    usage: ClassVar[str]  # how `--mind` spells it, as a plain string on one line

    format: Literal[1] = 1
    # The class `Labels` sets it, to tell apart different minds that would have the same label.
    number: Annotated[int, Field(ge=1, exclude_if=lambda number: number == 1)] = 1
    kind: str

    @classmethod
    def __pydantic_init_subclass__(cls, **options: Any) -> None:
        kind = cls.model_fields["kind"].default
        if not isinstance(kind, str) or kind in KINDS or kind == "file":
            raise TypeError(f"{cls.__name__} needs a `kind` that no other mind has. Give that field a new default.")
        KINDS[kind] = cls

    @classmethod
    def from_text(cls, text: str) -> Self:
        """The spec for `KIND:text`. Raises ValueError or Refusal."""
        raise NotImplementedError

    def build(self, context: MindContext) -> Mind:
        """Make the mind. Raises Refusal if the mind cannot work on this machine."""
        raise NotImplementedError

    @property
    def label(self) -> str:
        return self.base_label() if self.number == 1 else f"{self.base_label()}#{self.number}"

    def base_label(self) -> str:
        """The mind's name in ledgers and reports. They are public, so it must hold no path or secret."""
        return self.kind

    def powers(self) -> list[str]:
        """What the mind does outside the sandbox, without secrets. A file that names any power needs --trust."""
        return [f"runs {self.label} with {self.masked().model_dump_json(exclude={'format', 'number', 'kind'})}"]

    def masked(self) -> Self:
        """A copy that is safe to show. It equals the spec if no text in it looks like a key or a password."""
        texts = {name: value for name, value in self if isinstance(value, str)}
        lists = {name: value for name, value in self if _is_list_of_texts(value)}
        found = credentials_in([word for words in lists.values() for word in words], texts)
        # A value such as "$TOKEN" in a shell's script only names a variable.
        secrets = {value for value in found if not value.lstrip("\"'").startswith("$")}
        masked_texts = {name: redacted(text, secrets) for name, text in texts.items()}
        masked_lists = {name: [redacted(word, secrets) for word in words] for name, words in lists.items()}
        return self.model_copy(update={**masked_texts, **masked_lists})

    @property
    def is_portable(self) -> bool:
        """Whether the spec can be written down, for a file or for another process."""
        return True

    @property
    def needs_host_files(self) -> bool:
        """Whether the mind can enter a container only in a bundle."""
        return False

    def routines(self) -> list[str]:
        """The routines to pin."""
        return []

    def models(self) -> list[str]:
        """The models whose tokens are counted and priced."""
        return []

    def files(self, root: Path) -> list[str]:
        """The files to put in a bundle. A relative path starts at `root`."""
        return []

    def relocated(self, places: Mapping[str, str]) -> Self:
        """A copy that uses the bundle's files. `places` gives the new path of each of `files`."""
        return self

    def modules(self) -> list[str]:
        """The installed Python modules that the mind runs. A bundle holds their digests, to notice a change."""
        return []

    def variables(self) -> list[str]:
        """The environment variables to pass into a container."""
        return []

    def endpoint(self) -> str | None:
        """The URL that the mind calls. A container has a network only if a mind has one."""
        return None


def _is_list_of_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)
