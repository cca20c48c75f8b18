"""Finding the providers. A provider's module is imported only when something asks about it."""

from collections.abc import Callable
from functools import cache
from importlib import import_module
from pathlib import Path

from workbench.capabilities.provider import Capability, Grant, Provider


@cache
def _module_names() -> list[str]:
    return sorted(file.stem for file in Path(__file__).with_name("providers").glob("[a-z]*.py"))


@cache
def _load(module: str) -> Provider:
    provider: Provider = import_module(f"workbench.capabilities.providers.{module}").PROVIDER
    return provider


def all_providers() -> list[Provider]:
    return [_load(module) for module in _module_names()]


def find(name: str) -> tuple[Provider, Capability] | None:
    """The provider of the capability `name`, and what it declares about it."""
    module = name.partition(".")[0]
    if module not in _module_names():
        return None
    provider = _load(module)
    capability = provider.capabilities.get(name) or provider.capabilities.get(f"{module}.*")
    return (provider, capability) if capability else None


def reads_files(name: str) -> bool:
    found = find(name)
    return found is not None and found[1].reads_files


def is_parallel(name: str) -> bool:
    found = find(name)
    return found is not None and found[1].parallel


def usual_error(name: str) -> str:
    """The error code with which an audit makes a call to `name` fail."""
    found = find(name)
    return found[0].usual_error if found else "failed"


def grant_types() -> dict[str, type[Grant]]:
    """Each provider's grant class, by kind."""
    return {provider.grant.kind(): provider.grant for provider in all_providers() if provider.grant}


def grant_makers() -> dict[str, Callable[..., Grant]]:
    """Each provider's `make_grant`, by kind."""
    return {one.grant.kind(): one.make_grant for one in all_providers() if one.grant and one.make_grant}
