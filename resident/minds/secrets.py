"""Keys and passwords that an operator wrote into a mind's command or URL."""

import re

from resident.minds.specs import AnySpec, ModelSpec, ProcessSpec

MASK = "***"
_NAME = r"(?:[\w-]*[-_])?(?:key|apikey|token|secret|password)"
_OPTION = re.compile(rf"--?{_NAME}", re.IGNORECASE)  # the next word is its value
_ASSIGNMENT = re.compile(rf"((?:^|[?&\s]){_NAME}=)(?!\$|[\"']\$)[^&\s]+", re.IGNORECASE)
_USER = re.compile(r"(?<=://)[^/?#\s]+(?=@)")


def masked(spec: AnySpec) -> AnySpec:
    """For showing. It equals `spec` if that holds nothing that looks like a secret."""
    if isinstance(spec, ModelSpec) and spec.base_url:
        return spec.model_copy(update={"base_url": masked_text(spec.base_url)})
    if isinstance(spec, ProcessSpec):
        pairs = zip(["", *spec.command], spec.command, strict=False)
        command = [MASK if _OPTION.fullmatch(before) else masked_text(word) for before, word in pairs]
        return spec.model_copy(update={"command": command})
    return spec


def masked_text(text: str) -> str:
    """Without a URL's user and password, or the value in such as `api_key=...`."""
    return _ASSIGNMENT.sub(rf"\1{MASK}", _USER.sub(MASK, text))
