"""A gift is a text file that the resident owns. Leaving one needs no lease, so it works while a host runs."""

import re
from pathlib import Path

from resident.hearth.folder import GIFTS, check_is_hearth
from workbench.base.atomic_files import save
from workbench.errors import Refusal

MAX_GIFT = 16_000
_NAME = re.compile(r"\w[\w .-]{0,59}")


def leave_gift(hearth: Path, name: str, text: str) -> None:
    check_is_hearth(hearth)
    if not _NAME.fullmatch(name):
        raise Refusal("invalid_input", "A gift's name is up to 60 letters, digits, spaces, dots and dashes. Rename it.")
    if len(text) > MAX_GIFT:
        raise Refusal("too_large", f"A gift holds up to {MAX_GIFT:,} characters. Shorten it.")
    if (hearth / GIFTS / name).exists():
        raise Refusal("would_overwrite", "The resident already has a gift of that name. Choose another.")
    save(hearth / GIFTS / name, text.encode(), 0o600)


def gift_names(hearth: Path) -> list[str]:
    return sorted(file.name for file in (hearth / GIFTS).glob("*") if _NAME.fullmatch(file.name) and file.is_file())


def gift_text(hearth: Path, name: str) -> str:
    return (hearth / GIFTS / name).read_bytes().decode(errors="replace")[:MAX_GIFT]
