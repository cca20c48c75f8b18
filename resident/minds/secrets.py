"""Keys and passwords that an operator wrote into a mind's command or URL."""

from resident.minds.specs import AnySpec
from workbench.base.redaction import credentials_in, redacted


def masked(spec: AnySpec) -> AnySpec:
    return spec.masked()


def masked_text(text: str) -> str:
    return redacted(text, credentials_in([text]))
