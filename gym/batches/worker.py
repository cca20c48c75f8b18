"""Playing a bundle's members, inside a player."""

import os
import sys
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any

from gym.batches.baseline import Baseline
from gym.batches.bundle import Bundle, changed_modules, lay_out, relocated
from gym.batches.experiment import Member
from gym.batches.launcher import BUNDLE, RUNS
from gym.batches.pool import records_left
from gym.batches.scores import MemberResult, counted, finished
from gym.episodes.episode import episode_spec
from gym.episodes.plan import RunPlan
from gym.episodes.result import Result
from gym.participants.casting import Casting
from gym.runner import put_on
from gym.runs.spec import Cluster
from sandboxes.pool import Pool
from workbench.errors import Refusal, WorkbenchError

COPIES = "files"


class BatchWorker:
    def __init__(self, pool: Pool, scratch: Path, root: Path | None) -> None:
        """Raises Refusal for an episode or a mind that cannot play here."""
        bundle, copies = Bundle.read(scratch / BUNDLE), scratch / COPIES
        copies.mkdir()
        places = {} if root else lay_out(bundle.contents.files, copies)
        os.chdir(root or copies)
        self._baseline = Baseline(bundle.contents.modules)  # before any of a mind's code is imported
        if differing := changed_modules(bundle.contents.modules):
            advice = "Install that version where the members play."
            raise Refusal("batch_changed", f"The module {differing[0]} is not the one that was bundled. {advice}")
        self._pool, self._runs, self._pinned = pool, scratch / RUNS, bundle.pinned()
        experiment, self._castings, self._as_written = bundle.experiment, {}, {}
        for arm, cast in bundle.casts.items():
            minds = {who: relocated(spec, places) for who, spec in cast.items()}
            self._castings[arm], self._as_written[arm] = (
                replace(
                    Casting.of(None, one, experiment.transport_mode, 1),
                    fork_at=experiment.fork_at,
                    min_usable=experiment.min_usable,
                )
                for one in (minds, cast)
            )
        for (episode, arm), pinned in self._pinned.items():
            self._baseline.restore()
            episode_spec(pool, episode, pinned.routines, Cluster(self._runs, None), self._castings[arm])

    async def play(self, fields: list[Any], token_budget: int) -> MemberResult:
        self._baseline.restore()
        member = Member(*fields)
        pinned = self._pinned[member.episode, member.arm]
        casting = replace(self._castings[member.arm], token_budget=token_budget)
        # A replay must look for the minds' files where the experiment names them, since the copies will be gone.
        written = replace(self._as_written[member.arm], token_budget=token_budget)
        try:
            playbill = RunPlan.of(member.episode, False, pinned, written)
            result = await put_on(self._pool, playbill, pinned, casting, member.seed, self._runs, None)
            assert isinstance(result, Result)
        except Exception as error:
            traceback.print_exc()
            cause = error.code if isinstance(error, WorkbenchError) else "host_failed"
            lost = counted(member, cause, records_left(self._runs))
            lost.exception = type(error).__name__
            return lost
        for line in *result.log, *result.notes, *filter(None, [result.problem]):
            print(line, file=sys.stderr)
        return finished(member, result, records_left(self._runs))
