"""A mind that is the operator's own Python function, plain or async."""

import asyncio
import inspect
import pkgutil
import runpy
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from resident.decisions import NoDecision, Observation, Reply, reply_from
from workbench.errors import Refusal


class FunctionMind:
    def __init__(self, target: str | Callable[..., Any]) -> None:
        self._function = _loaded(target) if isinstance(target, str) else target

    async def decide(self, observation: Observation, seed: int) -> Reply:
        try:
            # In a thread, so that one which blocks does not hold up the rest of its wave.
            answer = await asyncio.to_thread(self._function, observation.model_dump() | {"seed": seed})
            answer = await answer if inspect.isawaitable(answer) else answer
        except (Exception, SystemExit) as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            raise NoDecision(f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}") from None
        return reply_from(answer)


def _loaded(target: str) -> Callable[..., Any]:
    where, _, name = target.rpartition(":")
    try:
        function: Callable[..., Any] = (
            runpy.run_path(where)[name] if where.endswith(".py") else pkgutil.resolve_name(target)
        )
        if not callable(function):
            raise TypeError("it is not a function")
    except (Exception, SystemExit) as error:
        cause = f"The mind python:{target} cannot be loaded ({type(error).__name__}: {error})."
        raise Refusal("invalid_input", f"{cause} Write python:FILE.py:FUNCTION or python:MODULE:FUNCTION.") from None
    return function
