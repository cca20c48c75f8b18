"""Results as text for people. Each module registers its own kinds of result."""

from collections.abc import Iterator
from importlib import import_module

from workbench.interfaces.cli.views import registry

# Imported in turn until one knows the result, since each loads the operations that it shows.
MODULES = ("runs", "cases", "routines", "grants", "shares", "folders", "traces", "exports", "revisions", "audits")


def _load_for(result: object) -> None:
    for name in MODULES:
        if registry.view.dispatch(type(result)) is not registry.view.dispatch(object):
            return
        import_module(f"{__name__}.{name}")


def view(result: object) -> Iterator[str]:
    _load_for(result)
    return registry.view(result)


def exit_status(result: object) -> int:
    _load_for(result)
    return registry.exit_status(result)
