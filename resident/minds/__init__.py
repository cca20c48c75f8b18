"""The kinds of mind. resident.minds.base says what each declares."""

import re
from pathlib import Path

_USAGE = re.compile(r'^    usage = "(.+)"', re.MULTILINE)


def mind_forms() -> str:
    """Every kind's `usage`, for help and messages. It reads the files, because importing them would slow `--help`."""
    files = Path(__file__).parent.glob("*.py")
    forms = sorted(form for file in files for form in _USAGE.findall(file.read_text("utf-8")))
    return f"{', '.join(forms)} or file:MIND.yaml"
