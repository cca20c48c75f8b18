"""An episode, as a program for the kernel."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET

from gym.episodes.directing import Direction, Director, Halt, Halted
from gym.episodes.events import EVENTS, Checked, Judged, Stopped
from gym.episodes.judging import Check, Judgement, error, judge
from gym.episodes.moments import Moment, split_log, waypoints
from gym.episodes.stage import Stage
from gym.residents.casting import Casting
from gym.runs.society import Society
from gym.runs.spec import Cluster, RunSpec
from resident.minds.replies import Replies
from resident.minds.specs import build_mind
from resident.repertoire import Repertoire, derive_seed
from sandboxes.outcomes import Outcome
from sandboxes.pool import Pool
from workbench.errors import Denied, Refusal
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine


class Played(NamedTuple):
    judgement: Judgement
    invocation: Invocation
    log: Sequence[str]
    steps: int
    marks: list[str]


def episode_spec(
    pool: Pool,
    name: str,
    routines: Mapping[str, Routine],
    cluster: Cluster,
    casting: Casting,
    draft: bool = False,
    direction: Direction = Direction(),  # noqa: B008
    prepare: Callable[[Path], Replies | None] = lambda folder: None,
) -> RunSpec[Played | Halt]:
    """`prepare` is given the run's folder, and says where replies are kept.

    Raises Refusal for a routine that cannot be an episode, and for a mind that cannot be built.
    """
    if isinstance(routines[name].checked_inputs([b"{}"])[0], Refusal) or any(
        capability.startswith("world.") for capability in routines[name].contract.capabilities
    ):
        advice = "`gym list` names the episodes."
        raise Refusal("invalid_input", f"{name} is not an episode: one takes the input {{}}, and calls gym.*. {advice}")
    try:
        kept = Replies(file=direction.replies, recall=direction.recall) if direction.replies else None
        for spec in casting.specs:
            build_mind(spec, Repertoire(pool, routines, lambda event: None), kept)
    except Denied as denied:
        raise Refusal("invalid_input", denied.message) from None

    async def program(society: Society) -> Played | Halt:
        run, pinned = society.run, dict(routines)
        repertoire, start_ms, seed = Repertoire(pool, pinned, run.emit), run.clock(), derive_seed(run.seed, "episode")
        stage = Stage(society, repertoire, casting, prepare(run.ledger.folder))
        director = Director(stage, direction, pinned)
        try:
            await director.begin()
            invocation = await repertoire.run(name, "episode", {}, start_ms, seed, director.perform)
        except Halted as halted:
            run.emit(Stopped(step=director.steps))
            return halted.halt
        log, moments = split_log(invocation.log, director.moments)
        judgement = _judged(stage, invocation.outcome, moments, stage.moment(director.steps))
        for check in judgement.checks:
            run.emit(Checked(name=check.name, passed=check.passed))
        run.emit(Judged(verdict=judgement.verdict, code=judgement.problem.code if judgement.problem else None))
        return Played(judgement, invocation, log, director.steps, stage.marks)

    versions = {pinned: routine.version.id for pinned, routine in routines.items()}
    return RunSpec(f"gym.{'draft' if draft else 'episode'}/v1", program, [EVENTS], cluster=cluster, routines=versions)


def _judged(stage: Stage, outcome: Outcome, moments: Sequence[Moment], end: Moment) -> Judgement:
    """Whatever the episode checks, a mind that the operator cast must have played, and must have decided something."""
    if ending := stage.current.residents.ending:
        return error(*ending)
    casting, usable, tried = stage.casting, [], False
    for name in stage.recast:
        failures, label = stage.journal.failures[name], stage.residents[name].hosting.mind.label
        midway = casting.fork_at is not None or name in stage.journal.cast_midway
        if midway and not (failures or stage.journal.usable[name]):
            continue  # it had no turn after the fork
        tried |= name in casting.minds or bool(casting.everyone) or not casting.minds
        reasons = sorted({reason for _, reason in failures})
        if not stage.journal.usable[name] and {fault for fault, _ in failures} == {"provider"}:
            advice = "Check the model's name, its endpoint and its key."
            return error("provider_failed", f"{label} never answered for {name} ({', '.join(reasons)}). {advice}")
        title, passed = f"The mind cast as {name} gives a usable decision", stage.journal.usable[name] > 0
        usable.append(Check(title, passed, UNSET if passed else reasons, end, of_casting=True))
    judgement = judge(outcome, moments, usable)
    if judgement.verdict != "error":
        if casting.fork_at is not None and not (stage.residents.forked and tried):
            cause = (
                "No mind that was cast had a turn after"
                if stage.residents.forked
                else "Outside its branches, the episode never came to"
            )
            return error("no_such_step", f"{cause} the fork at {casting.fork_at!r}. {waypoints(end.step, stage.marks)}")
        if missing := [name for name in casting.minds if name not in stage.recast]:
            parts = ", ".join(stage.residents) or "none"
            return error("no_such_part", f"The episode has no resident named {missing[0]!r}. It has: {parts}.")
        if casting.everyone and not set(stage.recast) - set(casting.minds):
            advice = "Choose an episode with a resident that has `recast: true`, such as resident-model."
            return error("no_such_part", f"{casting.everyone.label} had no part to play. {advice}")
    return judgement
