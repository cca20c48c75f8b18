"""Commands that give routines the right to reach something, and take it back.

`workbench grant KIND` is made from the signature of the provider's `make_grant`. A parameter after the `*` is an
option, and one before it is an argument. A sequence is given by repeating it, and a mapping as NAME=VALUE.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import TYPE_CHECKING, Annotated, Any, Union, get_args, get_origin

import typer
from typer.core import TyperGroup

from workbench.base.terminal import new_app
from workbench.errors import Refusal
from workbench.interfaces.cli.app import app, command

if TYPE_CHECKING:
    from workbench import Workbench
    from workbench.capabilities.provider import Grant
    from workbench.operations.grants import Grants, Revoked


class GrantCommands(TyperGroup):
    """Imports the providers only once the group is entered, so that `workbench --help` does not wait for them."""

    def list_commands(self, ctx: Any) -> list[str]:
        self._load()
        return super().list_commands(ctx)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        self._load()
        return super().get_command(ctx, cmd_name)

    def _load(self) -> None:
        from workbench.capabilities.registry import grant_makers

        if not self.commands:
            group = new_app("")
            for kind, make_grant in grant_makers().items():
                command(kind, view=view_grant, group=group)(_grant_command(make_grant))
            self.commands = typer.main.get_group(group).commands


app.add_typer(new_app("Let the project's routines reach something."), name="grant", cls=GrantCommands)


def view_grant(result: "Grant") -> Iterator[str]:
    secrets = f", with the secret in {', '.join(result.variables())}" if result.variables() else ""
    who = ", ".join(result.routines) or "every routine"
    yield f"{result.kind()} {result.name}: {who} may {result.right()}{secrets}."


def _grant_command(make_grant: Callable[..., "Grant"]) -> Callable[..., "Grant"]:
    space, *declared = inspect.signature(make_grant).parameters.values()

    def give(bench: "Workbench", **typed: Any) -> "Grant":
        from workbench.operations.grants import grant_operation

        given = [parameter for parameter in declared if typed[parameter.name] is not None]
        return grant_operation(make_grant)(bench, **{one.name: _python_value(one, typed[one.name]) for one in given})

    give.__doc__ = (make_grant.__doc__ or "").partition("\n")[0]
    give.__signature__ = inspect.Signature([space, *map(_for_typer, declared)])  # type: ignore[attr-defined]
    return give


def _type_and_help(parameter: inspect.Parameter) -> tuple[Any, Any]:
    """The parameter's type without `| None`, and its Help."""
    from workbench.capabilities.provider import Help

    kind = parameter.annotation
    help_ = Help("")
    if get_origin(kind) is Annotated:
        kind, help_ = get_args(kind)
    if get_origin(kind) in (Union, UnionType):
        choices = [choice for choice in get_args(kind) if choice is not NoneType]
        kind = Path if Path in choices else choices[0]
    return kind, help_


def _for_typer(parameter: inspect.Parameter) -> inspect.Parameter:
    kind, help_ = _type_and_help(parameter)
    if get_origin(kind) in (Sequence, Mapping):
        kind = list[str]
        if parameter.default is not parameter.empty:
            parameter = parameter.replace(default=None)
    if parameter.kind is parameter.KEYWORD_ONLY:
        option = help_.option or f"--{parameter.name.replace('_', '-')}"
        info = typer.Option(option, help=help_.text, metavar=help_.metavar)
    else:
        info = typer.Argument(help=help_.text, metavar=help_.metavar)
    return parameter.replace(annotation=Annotated[kind, info])


def _python_value(parameter: inspect.Parameter, typed: Any) -> Any:
    kind, help_ = _type_and_help(parameter)
    if get_origin(kind) is not Mapping:
        return typed
    pairs = [word.partition("=") for word in typed]
    if not all(name and equals for name, equals, _ in pairs):
        raise Refusal("invalid_input", f"An option is not in the form {help_.metavar or 'NAME=VALUE'}. Correct it.")
    return {name: value for name, _, value in pairs}


def view_grants(result: "Grants") -> Iterator[str]:
    for grant in result.grants:
        yield from view_grant(grant)
    if not result.grants:
        yield "This project has no grants. See `workbench grant --help`."


@command(view=view_grants)
def grants(bench: "Workbench") -> "Grants":
    """List the project's grants."""
    return bench.grants()


def view_revoked(result: "Revoked") -> Iterator[str]:
    yield f"The {result.revoked.kind()} grant {result.revoked.name} is revoked."


@command(view=view_revoked)
def revoke(bench: "Workbench", kind: Annotated[str, typer.Argument(help="Such as files.")], name: str) -> "Revoked":
    """Take a grant back."""
    return bench.revoke(kind, name)
