"""An episode, as a program for the kernel."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec import UNSET

from gym.episodes.call_journal import CallJournal, ResumeOptions, StopPoint, StopReached
from gym.episodes.events import EVENTS, Checked, Judged, Stopped
from gym.episodes.state import EpisodeState
from gym.episodes.verdict import Check, Judgement, Moment, error, judge, split_log, waypoints
from gym.participants.casting import Casting
from gym.participants.events import Cast
from gym.runs.society import Society
from gym.runs.spec import Cluster, RunSpec
from resident.minds.replies import Replies
from resident.minds.specs import build_mind
from resident.pinned_routines import PinnedRoutines, derive_seed, with_uses
from sandboxes.outcomes import Outcome
from sandboxes.pool import Pool
from workbench.errors import Denied, Refusal
from workbench.routines.invocation import Invocation
from workbench.routines.routine import Routine
from workbench.routines.task import kind_of


class Played(NamedTuple):
    judgement: Judgement
    invocation: Invocation
    log: Sequence[str]
    steps: int
    marks: list[str]
    parts: list[Cast]


def episode_spec(
    pool: Pool,
    name: str,
    routines: Mapping[str, Routine],
    cluster: Cluster,
    casting: Casting,
    draft: bool = False,
    resume_options: ResumeOptions = ResumeOptions(),  # noqa: B008
    prepare: Callable[[Path], Replies | None] = lambda folder: None,
) -> RunSpec[Played | StopPoint]:
    """`prepare` is given the run's folder, and says where replies are kept.

    Raises Refusal for a routine that cannot be an episode, and for a mind that cannot be built.
    """
    if isinstance(routines[name].checked_inputs([b"{}"])[0], Refusal) or kind_of(routines[name].contract) in (
        "mind",
        "effector",
    ):
        advice = "`gym list` names the episodes."
        raise Refusal("invalid_input", f"{name} is not an episode: one takes the input {{}}, and calls gym.*. {advice}")
    try:
        kept = Replies(file=resume_options.replies, recall=resume_options.recall) if resume_options.replies else None
        for spec in casting.specs:
            build_mind(spec, PinnedRoutines(pool, routines, lambda event: None), kept)
    except Denied as denied:
        raise Refusal("invalid_input", denied.message) from None

    async def program(society: Society) -> Played | StopPoint:
        run, pinned = society.run, dict(routines)
        pinned_routines, start_ms, seed = (
            PinnedRoutines(pool, pinned, run.emit),
            run.clock(),
            derive_seed(run.seed, "episode"),
        )
        state = EpisodeState(society, pinned_routines, with_uses(routines, name), casting, prepare(run.ledger.folder))
        calls = CallJournal(state, resume_options, pinned)
        try:
            await calls.begin()
            invocation = await pinned_routines.run(name, "episode", {}, start_ms, seed, calls.perform)
        except StopReached as halted:
            run.emit(Stopped(step=calls.steps))
            return halted.halt
        log, moments = split_log(invocation.log, calls.moments)
        judgement = _judged(state, invocation.outcome, moments, state.moment(calls.steps), calls.restless)
        for check in judgement.checks:
            run.emit(Checked(name=check.name, passed=check.passed))
        run.emit(Judged(verdict=judgement.verdict, code=judgement.problem.code if judgement.problem else None))
        return Played(judgement, invocation, log, calls.steps, state.marks, list(state.journal.parts.values()))

    versions = {pinned: routine.version.id for pinned, routine in routines.items()}
    return RunSpec(f"gym.{'draft' if draft else 'episode'}/v1", program, [EVENTS], cluster=cluster, routines=versions)


def _judged(state: EpisodeState, outcome: Outcome, moments: Sequence[Moment], end: Moment, restless: bool) -> Judgement:
    """Whatever the episode checks, a mind that the operator cast must have played, and must have given usable turns."""
    if ending := state.current.residents.ending:
        return error(*ending)
    journal = state.journal
    for name in journal.recast:
        failures, label = journal.failures[name], journal.parts[name].mind
        if not journal.usable[name] and {fault for fault, _ in failures} == {"provider"}:
            reasons = ", ".join(sorted(reason for _, reason in failures))
            advice = "Check the model's name, its endpoint and its key."
            return error("provider_failed", f"{label} never answered for {name} ({reasons}). {advice}")
    usable = _usable_checks(state, end)
    judgement = judge(outcome, moments, usable)
    if not judgement.problem:
        return _casting_error(state, end) or judgement
    if restless:
        judgement.problem.mind_fault = "restless"
    elif any(not check.passed and check.saw for check in usable):  # without a reason, the mind had no turn yet
        judgement.problem.mind_fault = "unusable_output"
    return judgement


def _usable_checks(state: EpisodeState, end: Moment) -> list[Check]:
    """The episode's own mind in an open part is held to the same share, but its check is listed only if it fails."""
    journal, checks = state.journal, []
    own = [name for name, part in journal.parts.items() if part.open and not part.recast]
    for name in [*journal.recast, *own]:
        usable, failures = journal.usable[name], journal.failures[name]
        midway = state.casting.fork_at is not None or name in journal.cast_midway
        if (midway or name in own) and not (usable or failures):
            continue  # it had no turn to judge
        unusable = sum(count for (fault, _), count in failures.items() if fault == "resident")
        passed = usable > 0 and usable / (usable + unusable) >= state.casting.min_usable
        if not (passed and name in own):
            saw = UNSET if passed else sorted({reason for _, reason in failures})
            checks.append(Check(f"The mind cast as {name} gives a usable decision", passed, saw, end, of_casting=True))
    return checks


def _casting_error(state: EpisodeState, end: Moment) -> Judgement | None:
    casting, journal = state.casting, state.journal
    if casting.fork_at is not None:
        named = journal.recast if casting.everyone or not casting.minds else casting.minds
        if not (state.residents.forked and any(journal.usable[name] or journal.failures[name] for name in named)):
            cause = (
                "No mind that was cast had a turn after"
                if state.residents.forked
                else "Outside its branches, the episode never came to"
            )
            return error("no_such_step", f"{cause} the fork at {casting.fork_at!r}. {waypoints(end.step, state.marks)}")
    if missing := [name for name in casting.minds if name not in journal.recast]:
        parts = ", ".join(journal.parts) or "none"
        return error("no_such_part", f"The episode has no resident named {missing[0]!r}. It has: {parts}.")
    if casting.everyone and not set(journal.recast) - set(casting.minds):
        advice = "Choose an episode with a resident that has `recast: true`, such as resident-model."
        return error("no_such_part", f"{casting.everyone.label} had no part to play. {advice}")
    return None
