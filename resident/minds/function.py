"""A mind that is the operator's own Python function, plain or async."""

import asyncio
import inspect
import pkgutil
import runpy
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from resident.decisions import NoDecision, Observation, Reply, reply_from
from workbench.errors import Refusal


class FunctionMind:
    def __init__(self, target: str | Callable[..., Any]) -> None:
        self._function = _loaded(target) if isinstance(target, str) else target
        self._shown: set[str] = set()
        try:
            with suppress(ValueError):  # not everything tells its signature
                inspect.signature(self._function).bind({})
        except TypeError:
            raise Refusal("invalid_input", "A mind's function must take one argument: the observation.") from None

    async def decide(self, observation: Observation, seed: int) -> Reply:
        try:
            # In a thread, so that one which blocks does not hold up the rest of its wave.
            answer = await asyncio.to_thread(self._function, observation.model_dump() | {"seed": seed})
            answer = await answer if inspect.isawaitable(answer) else answer
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            reason = f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
            if reason not in self._shown:  # the message may be private, so only the operator sees it
                self._shown.add(reason)
                traceback.print_exception(error, limit=-5)
            raise NoDecision(reason) from None
        return reply_from(answer)


def _loaded(target: str) -> Callable[..., Any]:
    where, _, name = target.rpartition(":")
    if name.endswith(".py"):
        raise Refusal("invalid_input", f"Name the mind's function too, as in python:{target}:decide.")
    try:
        function: Callable[..., Any] | None = (
            runpy.run_path(where).get(name) if where.endswith(".py") else pkgutil.resolve_name(target)
        )
    except (Exception, SystemExit) as error:
        cause = f"The mind python:{target} cannot be loaded ({type(error).__name__}: {error})."
        raise Refusal("invalid_input", f"{cause} Write python:FILE.py:FUNCTION or python:MODULE:FUNCTION.") from None
    if not callable(function):
        raise Refusal("invalid_input", f"{where or target} has no function named {name!r}. Check the name.")
    return function
