"""A mind in any language: a command that reads one observation as JSON, and prints one decision."""

import os
import re
import shutil
from subprocess import PIPE

from resident.decisions import MAX_DECISION_KB, NoDecision, Observation, Reply, reply_from
from sandboxes.children import Child
from sandboxes.interrupts import in_thread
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
        question = encode({"format": 1, "seed": seed} | observation.model_dump()) + b"\n"
        try:
            child = Child(self._command, stdin=PIPE, stdout=PIPE, max_output=MAX_DECISION_KB * 1024 + 1)
        except OSError as error:
            message = f"The mind's command cannot be started: {error.strerror}. Check it."
            raise HostFailure("mind_failed", message) from None
        try:
            done = await in_thread(child.finish, question, self._timeout_s)
        finally:
            child.kill()  # the call may have been cancelled
        if done.status is None:
            raise NoDecision("timeout")
        if done.status:
            raise NoDecision(f"exit_status_{done.status}")
        return _reply_in(done.output)


def _reply_in(output: bytes) -> Reply:
    if len(output) > MAX_DECISION_KB * 1024:
        raise NoDecision(f"invalid_decision (it is larger than {MAX_DECISION_KB} KB)")
    try:
        return reply_from(decode(output))
    except (ValueError, RecursionError):
        problem = "print one JSON object, and all else to standard error" if output.strip() else "nothing was printed"
        raise NoDecision(f"invalid_json ({problem})") from None
