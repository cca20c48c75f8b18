"""What the gym's pages share: one frame, and a policy that lets only the page's own script run."""

import hashlib
from base64 import b64encode
from pathlib import Path

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from jinja2.environment import TemplateStream
from markupsafe import Markup

from gym.reports import wording
from workbench.base.atomic_files import replacing

TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader("gym.reports"), PackageLoader("gym.batches")]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["wording"] = wording


def save_page(page: TemplateStream, file: Path) -> None:
    """Whole or not at all. Raises OSError."""
    with replacing(file) as draft:
        page.dump(str(draft), "utf-8")


def unsaved(page: str | Path, error: OSError) -> str:
    """A note for a result, whose verdict stands without its page."""
    return f"{page} could not be written: {error.strerror}. The ledger is whole, and `gym ledger` prints it."


def scripted(script: str) -> dict[str, str]:
    return {"script": Markup(script), "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode()}
