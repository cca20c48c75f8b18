"""An episode, as a program for the kernel."""

from collections.abc import Mapping
from functools import partial

from gym.episodes.capabilities import perform
from gym.episodes.events import EVENTS, Checked, Judged
from gym.episodes.judging import Judgement, judge
from gym.episodes.stage import Stage
from gym.runs.society import Society
from gym.runs.spec import Cluster, RunSpec
from resident.repertoire import Repertoire, derive_seed
from sandboxes.pool import Pool
from workbench.errors import Refusal
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine


def episode_spec(
    pool: Pool, name: str, routines: Mapping[str, Routine], cluster: Cluster
) -> RunSpec[tuple[Judgement, Invocation]]:
    """Raises Refusal for a routine that cannot be an episode."""
    if isinstance(routines[name].checked_inputs([b"{}"])[0], Refusal):
        advice = "Name an episode, or change its input_schema."
        raise Refusal("invalid_input", f"{name} is not an episode: it refuses the input {{}}. {advice}")

    async def program(society: Society) -> tuple[Judgement, Invocation]:
        run = society.run
        repertoire = Repertoire(pool, routines, run.emit)
        calls, seed = partial(perform, Stage(society, repertoire)), derive_seed(run.seed, "episode")
        invocation = await repertoire.run(name, "episode", {}, run.clock(), seed, calls)
        judgement = judge(invocation.outcome)
        for check in judgement.checks:
            run.emit(Checked(name=check.name, passed=check.passed))
        run.emit(Judged(verdict=judgement.verdict, code=judgement.problem.code if judgement.problem else None))
        return judgement, invocation

    versions = {pinned: routine.version.id for pinned, routine in routines.items()}
    return RunSpec("gym.episode/v1", program, [EVENTS], cluster=cluster, routines=versions)
