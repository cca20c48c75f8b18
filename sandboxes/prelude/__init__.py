"""The JavaScript that every context runs before a routine."""

from functools import cache
from pathlib import Path

PARTS = ("json", "display", "determinism", "parity", "lockdown", "run", "mailbox")


@cache
def prelude() -> str:
    """One expression, whose value is the mailbox. It leaves no name behind."""
    parts = "\n".join(Path(__file__).with_name(f"{part}.js").read_text("utf-8") for part in PARTS)
    return f"(() => {{'use strict';\n{parts}\nreturn mailbox;}})()"
