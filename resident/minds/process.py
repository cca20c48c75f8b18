"""A mind in any language: a command that reads one observation as JSON, and prints one decision."""

import asyncio
import os
import re
import shutil
import signal
from contextlib import suppress
from tempfile import TemporaryFile

from resident.decisions import MAX_DECISION_KB, NoDecision, Observation, Reply, reply_from
from workbench.base.json_values import decode, encode
from workbench.errors import HostFailure, Refusal


class ProcessMind:
    def __init__(self, command: list[str], timeout_s: float) -> None:
        if not shutil.which(command[0]):
            if variable := re.match(r"(\w+)=", command[0]):  # its value may be a key
                cause = f"The mind's command begins by setting {variable[1]}, and no shell runs it."
                raise Refusal("invalid_input", f"{cause} Set the variable in this command's own environment.")
            cause = "is a file that cannot be run by that name" if os.access(command[0], os.F_OK) else "is not found"
            advice = "Give a program on PATH or an executable's path, as in 'process:node agent.js'."
            raise Refusal("invalid_input", f"The mind's command {command[0]!r} {cause}. {advice}")
        self._command = command
        self._timeout_s = timeout_s

    async def decide(self, observation: Observation, seed: int) -> Reply:
        # Files, not pipes: a command that never reads, or that leaves a child behind, cannot block the host.
        with TemporaryFile() as asked, TemporaryFile() as said:
            asked.write(encode({"format": 1, "seed": seed} | observation.model_dump()) + b"\n")
            asked.seek(0)
            try:
                process = await asyncio.create_subprocess_exec(
                    *self._command, stdin=asked, stdout=said, start_new_session=True
                )
            except OSError as error:
                message = f"The mind's command cannot be started: {error.strerror}. Check it."
                raise HostFailure("mind_failed", message) from None
            try:
                if status := await asyncio.wait_for(process.wait(), self._timeout_s):
                    raise NoDecision(f"exit_status_{status}")
            except TimeoutError:
                raise NoDecision("timeout") from None
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
                await process.wait()
            said.seek(0)
            return _reply_in(said.read(MAX_DECISION_KB * 1024 + 1))


def _reply_in(output: bytes) -> Reply:
    if len(output) > MAX_DECISION_KB * 1024:
        raise NoDecision(f"invalid_decision (it is larger than {MAX_DECISION_KB} KB)")
    try:
        return reply_from(decode(output))
    except (ValueError, RecursionError):
        problem = "print one JSON object, and all else to standard error" if output.strip() else "nothing was printed"
        raise NoDecision(f"invalid_json ({problem})") from None
