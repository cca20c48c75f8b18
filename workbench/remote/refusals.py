"""An error for a remote caller, who has operations and fields in place of commands and options."""

import re
from typing import Any

from workbench.errors import WorkbenchError
from workbench.remote.requests import REQUESTS
from workbench.values import encode, preview

# A command that has no operation stays as it is, for a person to run.
COMMAND = re.compile(rf"`workbench ({'|'.join(REQUESTS)})\b[^`]*`")


def _as_field(name: str, value: Any) -> str:
    return f"{preview('expected_version' if name == 'expect' else name)}: {preview(value)}"


def error_json(error: WorkbenchError) -> bytes:
    message = error.worded(_as_field).replace("`workbench history NAME`", "`runs`")
    return encode(error.document(COMMAND.sub(r"`\1`", message)))
