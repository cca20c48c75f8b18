"""An episode, as a program for the kernel."""

from collections.abc import Mapping
from functools import partial

from gym.episodes.capabilities import perform
from gym.episodes.events import EVENTS, Checked, Judged
from gym.episodes.judging import Check, Judgement, error, judge
from gym.episodes.stage import Stage
from gym.residents.casting import Casting
from gym.runs.society import Society
from gym.runs.spec import Cluster, RunSpec
from resident.repertoire import Repertoire, derive_seed
from sandboxes.outcomes import Outcome
from sandboxes.pool import Pool
from workbench.errors import Denied, Refusal
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine


def episode_spec(
    pool: Pool, name: str, routines: Mapping[str, Routine], cluster: Cluster, casting: Casting, draft: bool = False
) -> RunSpec[tuple[Judgement, Invocation]]:
    """Raises Refusal for a routine that cannot be an episode, and for a mind that cannot be built."""
    if isinstance(routines[name].checked_inputs([b"{}"])[0], Refusal) or any(
        capability.startswith("world.") for capability in routines[name].contract.capabilities
    ):
        advice = "`gym list` names the episodes."
        raise Refusal("invalid_input", f"{name} is not an episode: one takes the input {{}}, and calls gym.*. {advice}")
    try:
        for spec in casting.specs:
            spec.build(Repertoire(pool, routines, lambda event: None))
    except Denied as denied:
        raise Refusal("invalid_input", denied.message) from None

    async def program(society: Society) -> tuple[Judgement, Invocation]:
        run = society.run
        repertoire = Repertoire(pool, routines, run.emit)
        stage, seed = Stage(society, repertoire, casting), derive_seed(run.seed, "episode")
        invocation = await repertoire.run(name, "episode", {}, run.clock(), seed, partial(perform, stage))
        judgement = _judged(stage, casting, invocation.outcome)
        for check in judgement.checks:
            run.emit(Checked(name=check.name, passed=check.passed))
        run.emit(Judged(verdict=judgement.verdict, code=judgement.problem.code if judgement.problem else None))
        return judgement, invocation

    versions = {pinned: routine.version.id for pinned, routine in routines.items()}
    return RunSpec(f"gym.{'draft' if draft else 'episode'}/v1", program, [EVENTS], cluster=cluster, routines=versions)


def _judged(stage: Stage, casting: Casting, outcome: Outcome) -> Judgement:
    """Whatever the episode checks, a mind that the operator cast must have played, and must have decided something."""
    if stage.residents.ending:
        return error(*stage.residents.ending)
    usable = []
    for name in stage.recast:
        failures, label = stage.journal.failures[name], stage.residents[name].hosting.mind.label
        reasons = sorted({reason for _, reason in failures})
        if not stage.journal.usable[name] and {fault for fault, _ in failures} == {"provider"}:
            advice = "Check the model's name, its endpoint and its key."
            return error("provider_failed", f"{label} never answered for {name} ({', '.join(reasons)}). {advice}")
        check = Check(f"The mind cast as {name} gives a usable decision", stage.journal.usable[name] > 0)
        usable.append(check if check.passed else Check(check.name, False, reasons))
    judgement = judge(outcome, usable)
    if judgement.verdict != "error":
        if missing := [name for name in casting.minds if name not in stage.recast]:
            parts = ", ".join(stage.residents) or "none"
            return error("no_such_part", f"The episode has no resident named {missing[0]!r}. It has: {parts}.")
        if casting.everyone and not set(stage.recast) - set(casting.minds):
            advice = "Choose an episode with a resident that has `recast: true`, such as resident-model."
            return error("no_such_part", f"{casting.everyone.label} had no part to play. {advice}")
    return judgement
