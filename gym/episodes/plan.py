"""A run's plan, and the check for whether a plan from a file may be played."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self, cast, get_args

from gym.episodes.verdict import RULES
from gym.kernel.run import check_seed
from gym.runs.folders import RUNS
from resident.defaults import DEFAULT_MIN_USABLE, DEFAULT_TOKENS, TransportMode
from resident.minds.base import MindSpec
from resident.minds.specs import Labels, MindLike, mind_spec
from workbench.errors import Refusal
from workbench.routines.routine import Routine

if TYPE_CHECKING:
    from gym.episodes.changes import Change
    from workbench import Workbench


class ForkChange(NamedTuple):
    """The one thing that the changed side of a fork does differently, after `step` calls of the episode."""

    step: int
    change: "Change"
    routines: Mapping[str, Routine]  # from then on, these replace the plan's routines of the same name


@dataclass(frozen=True, kw_only=True)
class RunPlan:
    """All that a run is played from. `gym.runner.play_plan` plays it.

    Making or replacing a plan raises Refusal for a setting that is not valid. If you add a field that affects the
    story, also store it in gym/episodes/plan_file.py.
    """

    # What is played.
    episode: str
    seed: int = 0
    draft: bool = False
    routines: Mapping[str, Routine] = field(default_factory=dict)
    replaced: Sequence[str] = ()  # bundled names under which a user's own version is pinned
    notes: Sequence[str] = ()  # messages for the operator, from pinning

    # Who plays.
    minds: Mapping[str, MindSpec] = field(default_factory=dict)  # by resident, with * for every other open part
    file_copies: Mapping[str, str] = field(default_factory=dict)  # by the path that a mind names, a copy to use
    transport: TransportMode = "inprocess"

    # Limits, and the rules of the verdict.
    token_budget: int = DEFAULT_TOKENS
    min_usable: float = DEFAULT_MIN_USABLE
    rules: int = RULES  # the version of the rules under which the story began
    rules_changed: bool = False  # it repeats or continues a run that was played under other rules

    # What happens between two calls of the episode. Each point is a number of steps, or a mark's name.
    fork_at: int | str | None = None  # the episode's own minds play until then
    change: ForkChange | None = None
    stop_at: int | str | None = None

    # Models' replies.
    keep_replies: bool = False
    earlier_replies: Path | None = None  # the file of replies that an earlier run kept
    recall: bool = False  # answer from that file, and call no model

    # Where the run is written.
    runs: str | Path = RUNS
    into: Path | None = None  # the run's folder, in place of a new one under `runs`

    def __post_init__(self) -> None:
        check_seed(self.seed)
        if self.transport not in get_args(TransportMode):
            raise Refusal("invalid_input", f"The transport mode is one of {', '.join(get_args(TransportMode))}.")
        if self.token_budget < 1:
            raise Refusal("invalid_input", "A token budget is at least 1.")
        if not 0 <= self.min_usable <= 1:
            raise Refusal("invalid_input", "The least share of usable turns is a number from 0 to 1, such as 0.9.")
        if self.transport != "inprocess" and not all(spec.is_portable for spec in self.specs()):
            message = "A function cannot be sent to a resident's own process. Name it as python:FILE.py:FUNCTION."
            raise Refusal("invalid_input", message)

    @classmethod
    def of(
        cls,
        episode: str,
        seed: int = 0,
        runs: str | Path = RUNS,
        *,
        transport_mode: str = "inprocess",
        model: str | None = None,
        minds: Mapping[str, MindLike] | None = None,
        token_budget: int = DEFAULT_TOKENS,
        keep_replies: bool = False,
        min_usable: float = DEFAULT_MIN_USABLE,
    ) -> Self:
        """Make a plan from the options of `gym.play`. It has no routines until `pinned_in` adds them."""
        named = dict(minds or {})
        if model is not None and "*" in named:
            raise Refusal("invalid_input", "--model and --mind '*=...' both cast every part. Give one of them.")
        if model is not None:
            named["*"] = f"model:{model}"
        elif "*" in named:
            named["*"] = named.pop("*")  # move it to the end, so that it gets its label last
        labels = Labels()
        return cls(
            episode=episode,
            seed=seed,
            runs=runs,
            minds={who: labels.add(mind_spec(mind)) for who, mind in named.items()},
            transport=cast("TransportMode", transport_mode),
            token_budget=token_budget,
            keep_replies=keep_replies,
            min_usable=min_usable,
        )

    def pinned_in(self, bench: "Workbench", draft: Routine | None = None) -> Self:
        """Return the plan with the active versions of all that the episode and the minds use.

        A `draft` is played as the episode.
        """
        names = list(draft.contract.uses) if draft else [self.episode]
        pinned = bench.pin(*names, *(name for spec in self.specs() for name in spec.routines()))
        routines = pinned.routines
        if draft:
            routines.pop(draft.name, None)
            routines = {draft.name: draft} | routines
        return replace(self, routines=routines, replaced=pinned.replaced, notes=pinned.notes)

    def with_transport(self, transport_mode: str | None) -> Self:
        """Return the plan with another transport. None keeps the present one."""
        return replace(self, transport=cast("TransportMode", transport_mode or self.transport))

    def specs(self, excluding: Collection[str] = ()) -> list[MindSpec]:
        """Every mind that the plan casts, from the start or by its change. `excluding` names residents."""
        cast_later = self.change.change.minds() if self.change else {}
        return [spec for who, spec in [*self.minds.items(), *cast_later.items()] if who not in excluding]

    def local_minds(self) -> dict[str, MindSpec]:
        """The `minds`, with the paths that their files have in this process."""
        return {who: spec.relocated(self.file_copies) for who, spec in self.minds.items()}

    def final_routines(self) -> dict[str, Routine]:
        """The routines that are pinned after the fork's change, if there is one."""
        return {**self.routines, **(self.change.routines if self.change else {})}

    def powers(self, excluding: Collection[str] = ()) -> list[str]:
        """List what playing the plan does outside the sandbox.

        `excluding` names the residents whose minds the operator gave directly.
        """
        specs = self.specs(excluding)
        if self.recall:  # a model then answers from kept replies, and calls nothing
            specs = [spec for spec in specs if spec.kind != "model"]
        return [power for spec in specs for power in spec.powers()]


def check_trust(source: str, powers: Iterable[str], trust: bool) -> None:
    """Raise Refusal if a file's minds would act outside the sandbox without --trust. A file may come from anyone."""
    listed = "; ".join(dict.fromkeys(powers))
    if listed and not trust:
        raise Refusal("untrusted", f"{source} {listed}. To let it do that with your rights and keys, add --trust.")
