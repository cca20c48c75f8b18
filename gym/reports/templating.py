"""The templates of a run's page and a fork's."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from gym.reports import wording

TEMPLATES = Environment(
    loader=PackageLoader("gym.reports"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
TEMPLATES.globals["wording"] = wording
