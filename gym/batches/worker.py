"""Playing a bundle's members, inside a worker process."""

import os
import sys
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any

from gym.batches.bundle import Bundle, write_copies
from gym.batches.experiment import Member
from gym.batches.process import BUNDLE, RUNS
from gym.batches.scores import MemberResult, counted, finished
from gym.episodes.episode import check_episode
from gym.episodes.mind_modules import MindModules
from gym.episodes.summary import RunSummary
from gym.runner import play_plan, with_fresh_minds
from sandboxes.pool import Pool
from workbench.errors import Refusal, WorkbenchError

COPIES = "files"


class BatchWorker:
    def __init__(self, pool: Pool, scratch: Path, root: Path | None) -> None:
        """Raises Refusal for an episode or a mind that cannot play here."""
        bundle = Bundle.read(scratch / BUNDLE)
        copies = scratch / COPIES
        copies.mkdir()
        file_copies = {} if root else write_copies(bundle.contents.files, copies)
        os.chdir(root or copies)
        self._modules = MindModules(bundle.specs)  # before any of a mind's code is imported
        if differing := bundle.changed_modules():
            advice = "Install that version where the members play."
            raise Refusal("batch_changed", f"The module {differing[0]} is not the one that was bundled. {advice}")
        self._pool = pool
        self._plans = {
            cell: replace(plan, file_copies=file_copies, runs=scratch / RUNS) for cell, plan in bundle.plans().items()
        }
        for plan in self._plans.values():
            check_episode(plan)
            with_fresh_minds(pool, plan, self._modules)

    async def play(self, fields: list[Any], token_budget: int) -> MemberResult:
        member = Member(*fields)
        plan = replace(self._plans[member.episode, member.arm], seed=member.seed, token_budget=token_budget)
        summary = RunSummary()
        try:
            result = await play_plan(self._pool, plan, summary=summary, modules=self._modules)
        except Exception as error:
            traceback.print_exc()
            cause = error.code if isinstance(error, WorkbenchError) else "host_failed"
            lost = counted(member, cause, summary)
            lost.exception = type(error).__name__
            return lost
        for line in *result.log, *result.notes:
            print(line, file=sys.stderr)
        if result.problem:
            print(result.problem, file=sys.stderr)
        return finished(member, result, summary)
