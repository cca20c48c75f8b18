"""An episode as a program for the kernel, with the checks that the gym makes before and after it."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import UNSET

from gym.episodes.call_journal import CallJournal, StopPoint, StopReached
from gym.episodes.events import EVENTS, Checked, Judged, Stopped
from gym.episodes.plan import RunPlan
from gym.episodes.plan_file import write_private_folder
from gym.episodes.state import EpisodeState
from gym.episodes.summary import RunSummary
from gym.episodes.verdict import Check, Judgement, Moment, error, judge, split_log, step_advice
from gym.runs.society import Society
from gym.runs.spec import Cluster, RunSpec
from resident.minds.replies import Replies
from resident.minds.specs import build_mind
from resident.pinned_routines import PinnedRoutines, derive_seed
from sandboxes.outcomes import Outcome
from sandboxes.pool import Pool
from workbench.errors import Denied, Refusal
from workbench.routines.invocation import Invocation
from workbench.routines.task import kind_of


class Played(NamedTuple):
    """What an episode's program returns when it runs to the end."""

    judgement: Judgement
    invocation: Invocation
    log: Sequence[str]
    steps: int
    marks: list[str]


def check_episode(plan: RunPlan) -> None:
    """Raises Refusal for a routine that cannot be an episode."""
    routine = plan.routines[plan.episode]
    takes_no_input = not isinstance(routine.checked_inputs([b"{}"])[0], Refusal)
    if not takes_no_input or kind_of(routine.contract) in ("mind", "effector"):
        cause = f"{plan.episode} is not an episode: one takes the input {{}}, and calls gym.*."
        raise Refusal("invalid_input", f"{cause} `gym list` names the episodes.")


def check_minds(pool: Pool, plan: RunPlan) -> None:
    """Build each mind once, which imports Python minds. Raises Refusal if one cannot be built."""
    pinned_routines = PinnedRoutines(pool, plan.final_routines(), lambda event: None)
    replies = Replies(file=plan.earlier_replies, recall=plan.recall) if plan.earlier_replies else None
    try:
        for spec in plan.specs():
            build_mind(spec.relocated(plan.file_copies), pinned_routines, replies)
    except Denied as denied:
        raise Refusal("invalid_input", denied.message) from None


def episode_spec(
    pool: Pool, plan: RunPlan, start: StopPoint | None, summary: RunSummary
) -> RunSpec[Played | StopReached]:
    """Make the spec whose program plays the plan's episode, from the beginning or from `start`."""

    async def program(society: Society) -> Played | StopReached:
        run = society.run
        start_ms = run.clock()
        replies = write_private_folder(plan, run.ledger.folder)
        routines = dict(plan.routines)
        pinned_routines = PinnedRoutines(pool, routines, run.emit)
        state = EpisodeState(society, plan, pinned_routines, replies, summary)
        calls = CallJournal(state, start, routines)
        try:
            await calls.begin()
            seed = derive_seed(run.seed, "episode")
            invocation = await pinned_routines.run(plan.episode, "episode", {}, start_ms, seed, calls.perform)
        except StopReached as reached:
            run.emit(Stopped(step=calls.steps))
            return reached
        log, moments = split_log(invocation.log, calls.moments)
        judgement = _judged(state, invocation.outcome, moments, state.moment(calls.steps), calls.restless)
        for check in judgement.checks:
            run.emit(Checked(name=check.name, passed=check.passed))
        run.emit(Judged(verdict=judgement.verdict, code=judgement.problem.code if judgement.problem else None))
        return Played(judgement, invocation, log, calls.steps, state.marks)

    cluster = Cluster(plan.runs, None, "loopback" if plan.transport == "loopback" else "inprocess")
    versions = {name: routine.version.id for name, routine in plan.routines.items()}
    spec_id = "gym.draft/v1" if plan.draft else "gym.episode/v1"
    return RunSpec(spec_id, program, [EVENTS], cluster=cluster, routines=versions)


def _judged(state: EpisodeState, outcome: Outcome, moments: Sequence[Moment], end: Moment, restless: bool) -> Judgement:
    """Judge the episode's checks, and add the gym's own: each cast mind must have played, with usable turns."""
    if ending := state.current.residents.ending:
        return error(*ending)
    if failed := _provider_error(state):
        return failed
    usable = _usable_checks(state, end)
    judgement = judge(outcome, moments, usable)
    if not judgement.problem:
        return _casting_error(state, end) or judgement
    if restless:
        judgement.problem.mind_fault = "restless"
    elif any(not check.passed and check.saw for check in usable):  # `saw` is empty if the mind had no turn yet
        judgement.problem.mind_fault = "unusable_output"
    return judgement


def _provider_error(state: EpisodeState) -> Judgement | None:
    """Return an error if a provider answered too few of a mind's calls. Such a run says little about the mind."""
    log = state.activation_log
    for name in log.recast:
        failures = log.failures[name]
        unanswered = {reason: count for (fault, reason), count in failures.items() if fault == "provider"}
        if not unanswered:
            continue
        asked = log.usable[name] + failures.total()
        answered = asked - sum(unanswered.values())
        if answered == 0 or answered / asked < state.plan.min_usable:
            reasons = ", ".join(sorted(unanswered))
            cause = f"{log.parts[name].mind} answered {answered:,} of {asked:,} times for {name} ({reasons})."
            advice = "Check the model's name, its endpoint and its key."
            if answered:
                advice = "Play it again, raise the mind's `retries`, or lower --min-usable."
            return error("provider_failed", f"{cause} {advice}")
    return None


def _usable_checks(state: EpisodeState, end: Moment) -> list[Check]:
    """Check that enough of each mind's turns were usable.

    This covers the episode's own mind in an open part too, but that check is listed only if it fails.
    """
    log = state.activation_log
    checks = []
    own = [name for name, part in log.parts.items() if part.open and not part.recast]
    for name in [*log.recast, *own]:
        usable, failures = log.usable[name], log.failures[name]
        midway = state.plan.fork_at is not None or name in log.cast_midway
        if (midway or name in own) and not (usable or failures):
            continue  # it had no turn to judge
        unusable = sum(count for (fault, _), count in failures.items() if fault == "resident")
        passed = usable > 0 and usable / (usable + unusable) >= state.plan.min_usable
        if not (passed and name in own):
            saw = UNSET if passed else sorted({reason for _, reason in failures})
            checks.append(Check(f"The mind cast as {name} gives a usable decision", passed, saw, end, of_casting=True))
    return checks


def _casting_error(state: EpisodeState, end: Moment) -> Judgement | None:
    """Return an error if a mind that the operator cast had no part, or had no turn after the fork."""
    log = state.activation_log
    fork_at = state.plan.fork_at
    everyone = state.plan.minds.get("*")
    named = [name for name in state.plan.minds if name != "*"]
    if fork_at is not None:
        advice = step_advice(end.step, state.marks)
        if not state.residents.forked:
            cause = f"Outside its branches, the episode never came to the fork at {fork_at!r}."
            return error("no_such_step", f"{cause} {advice}")
        cast = named if named and not everyone else log.recast
        if not any(log.usable[name] or log.failures[name] for name in cast):
            return error("no_such_step", f"No mind that was cast had a turn after the fork at {fork_at!r}. {advice}")
    if missing := [name for name in named if name not in log.recast]:
        parts = ", ".join(log.parts) or "none"
        return error("no_such_part", f"The episode has no resident named {missing[0]!r}. It has: {parts}.")
    if everyone and set(log.recast) <= set(named):
        advice = "Choose an episode with a resident that has `recast: true`, such as resident-model."
        return error("no_such_part", f"{everyone.label} had no part to play. {advice}")
    return None
