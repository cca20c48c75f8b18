"""A mind that is the operator's own Python function, plain or async."""

import asyncio
import inspect
import pkgutil
import runpy
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

from resident.decisions import NoDecision, Observation, Reply, reply_from
from sandboxes.interrupts import cancels_this_task, in_thread
from workbench.errors import Refusal

_ASYNCIO = Path(asyncio.__file__).parent
_mind_folders: set[str] = set()  # the folders that were added to sys.path for a mind


class FunctionMind:
    """`target` is the function, or its name as FILE.py:FUNCTION or MODULE:FUNCTION. Raises Refusal."""

    def __init__(self, target: str | Callable[..., Any]) -> None:
        self._function = _loaded(target) if isinstance(target, str) else target
        self._shown: set[str] = set()
        try:
            with suppress(ValueError):  # some built-in functions have no signature
                inspect.signature(self._function).bind({})
        except TypeError:
            raise Refusal("invalid_input", "A mind's function must take one argument: the observation.") from None

    async def decide(self, observation: Observation, seed: int) -> Reply:
        """Call the function. Raises NoDecision if it crashes, or if its answer is not valid."""
        try:
            # In a thread, so that a function which blocks delays neither the other minds nor Ctrl-C.
            answer = await in_thread(self._function, observation.model_dump() | {"seed": seed})
            if inspect.isawaitable(answer):
                answer = await answer
        except (Exception, SystemExit, asyncio.CancelledError) as error:
            if cancels_this_task(error):
                raise
            raise self._crashed(error) from None
        return reply_from(answer)

    def _crashed(self, error: BaseException) -> NoDecision:
        """Name the error's class and line. Its message may be private, so that is only printed for the operator."""
        if isinstance(error, RuntimeError) and isinstance(error.__cause__, StopIteration):
            error = error.__cause__  # Python wraps a StopIteration that leaves a coroutine
        frames = traceback.extract_tb(error.__traceback__)
        frames_outside_asyncio = [frame for frame in frames if Path(frame.filename).parent != _ASYNCIO]
        reason = type(error).__name__
        if frames_outside_asyncio:
            last = frames_outside_asyncio[-1]
            reason += f" at {Path(last.filename).name}:{last.lineno}"
        if reason not in self._shown:
            self._shown.add(reason)
            traceback.print_exception(error, limit=-5)
        return NoDecision(reason)


def _loaded(target: str) -> Callable[..., Any]:
    where, _, name = target.rpartition(":")
    if name.endswith(".py"):
        raise Refusal("invalid_input", f"Name the mind's function too, as in python:{target}:decide.")
    try:
        if where.endswith(".py"):
            _allow_imports_from(str(Path(where).resolve().parent))
            function = runpy.run_path(where).get(name)
        else:
            function = pkgutil.resolve_name(target)
    except (Exception, SystemExit) as error:
        cause = f"The mind python:{target} cannot be loaded ({type(error).__name__}: {error})."
        raise Refusal("invalid_input", f"{cause} Write python:FILE.py:FUNCTION or python:MODULE:FUNCTION.") from None
    if not callable(function):
        raise Refusal("invalid_input", f"{where or target} has no function named {name!r}. Check the name.")
    return cast("Callable[..., Any]", function)


def _allow_imports_from(folder: str) -> None:
    """Let a mind import the files beside it. They come after installed libraries, and before other minds' files."""
    if folder in sys.path and folder not in _mind_folders:
        return
    _mind_folders.add(folder)
    others = [entry for entry in sys.path if entry in _mind_folders and entry != folder]
    sys.path[:] = [*(entry for entry in sys.path if entry not in _mind_folders), folder, *others]
    if not others:
        return
    own_names = {path.stem for path in Path(folder).iterdir()}
    for name, module in list(sys.modules.items()):
        package = name.partition(".")[0]
        if package in own_names:
            file = getattr(module, "__file__", None) or ""
            if file.startswith(tuple(str(Path(other, package)) for other in others)):
                del sys.modules[name]
