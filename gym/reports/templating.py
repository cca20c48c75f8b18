"""What the gym's pages share: one frame, and a policy that lets only the page's own script run."""

import hashlib
from base64 import b64encode

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from gym.reports import wording

TEMPLATES = Environment(
    loader=ChoiceLoader([PackageLoader("gym.reports"), PackageLoader("gym.batches")]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["wording"] = wording


def scripted(script: str) -> dict[str, str]:
    return {"script": Markup(script), "script_hash": b64encode(hashlib.sha256(script.encode()).digest()).decode()}
