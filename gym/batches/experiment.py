"""An experiment: what a batch plays. These settings identify the batch. Its concurrency and machine do not."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import Field, ValidationError, model_validator

from engine.protocol.messages import Wire, describe
from resident.defaults import DEFAULT_MIN_USABLE, TransportMode
from resident.minds.programs import SCRIPTS
from workbench.base.documents import read_document
from workbench.base.json_values import SAFE_INTEGER
from workbench.errors import Refusal

MAX_MEMBERS = 1_000_000
SCRIPTED = "scripted"
Label = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\u2028\u2029]+$")]
Share = Annotated[float, Field(ge=0, le=1)]


class Arm(Wire):
    """One choice of minds, by resident, with * for every open part. Without `minds`, the episode's own minds play."""

    name: Label
    minds: dict[Label, str | dict[str, Any]] = Field(default_factory=dict)
    min_pass_rate: Share | None = None

    @model_validator(mode="before")
    @classmethod
    def _mind_casts_everyone(cls, given: Any) -> Any:
        """`mind: X` is short for `minds: {"*": X}`."""
        if not isinstance(given, dict) or "mind" not in given:
            return given
        minds = given.get("minds", {})
        if not isinstance(minds, dict):
            return given  # validation refuses it
        if "*" in minds:
            raise ValueError("`mind` and * in `minds` both cast every part")
        others = {key: value for key, value in given.items() if key != "mind"}
        return others | {"minds": {"*": given["mind"]} | minds}


class Member(NamedTuple):
    id: str
    episode: str
    arm: str
    seed: int


class Experiment(Wire):
    format: Literal[1] = 1
    name: Label | None = None
    episodes: Annotated[list[Label], Field(min_length=1, max_length=100)] = Field(["resident-model"])
    arms: Annotated[list[Arm], Field(min_length=1, max_length=32)] = Field([Arm(name=SCRIPTED)])
    seeds: Annotated[int, Field(ge=1)] = 10
    first_seed: Annotated[int, Field(ge=0, le=SAFE_INTEGER - MAX_MEMBERS)] = 0
    fork_at: Annotated[int, Field(ge=0)] | Label | None = None  # a step or a mark
    transport_mode: TransportMode = "inprocess"
    min_pass_rate: Share = 1
    max_excluded: Share = 0
    min_usable: Share = DEFAULT_MIN_USABLE
    files: list[str] = Field(default_factory=list)  # what the minds need, besides the scripts that they name

    @model_validator(mode="after")
    def _is_playable(self) -> Self:
        for kind, names in ("episodes", self.episodes), ("arms", [arm.name for arm in self.arms]):
            [(name, times)] = Counter(names).most_common(1)
            if times > 1:
                raise ValueError(f"{times} {kind} are named {name!r}")
        if self.size > MAX_MEMBERS:
            raise ValueError(f"it has {self.size:,} members, and the limit is {MAX_MEMBERS:,}")
        return self

    @property
    def size(self) -> int:
        return len(self.episodes) * len(self.arms) * self.seeds

    def cell(self, episode: str, arm: str) -> Iterator[Member]:
        """The members of one arm in one episode."""
        number = [one.name for one in self.arms].index(arm) + 1
        slug = re.sub("[^a-z0-9]+", "-", arm.lower())[:40].strip("-")
        for seed in range(self.first_seed, self.first_seed + self.seeds):
            yield Member(f"{episode}.{number}-{slug}.{seed}", episode, arm, seed)

    def matched(self) -> Iterator[tuple[Member, ...]]:
        """Yield one member of each arm, seed after seed, so that a batch that stops early still has pairs."""
        by_episode = [zip(*(self.cell(name, arm.name) for arm in self.arms), strict=True) for name in self.episodes]
        return chain.from_iterable(zip(*by_episode, strict=True))

    def members(self) -> Iterator[Member]:
        return (member for members in self.matched() for member in members)


def experiment_of(settings: Mapping[str, Any], file: Path | None = None) -> Experiment:
    """Read an experiment from the `file`, if there is one. `settings` replace its keys. Raises Refusal."""
    written: Any = {}
    if file:
        written = None if file.suffix in SCRIPTS else read_document(file, "invalid_input", 4)
    if not isinstance(written, dict):
        advice = "If it belongs to a mind's command, put quotes around the whole of that option's value."
        raise Refusal("invalid_input", f"{file} is not an experiment, which is a mapping of keys. {advice}")
    try:
        return Experiment.model_validate(written | dict(settings))
    except ValidationError as error:
        where = file or "The experiment"
        keys = ", ".join(Experiment.model_fields)
        raise Refusal("invalid_input", f"{where} is not valid ({describe(error)}). Its keys are {keys}.") from None


def arms_of(models: Sequence[str], arms: Sequence[str], minds: Mapping[str, str]) -> list[dict[str, Any]]:
    """Make arms from --model, --arm and --mind. `minds` are cast in every arm. Given alone, they make one arm."""
    named = [(name, mind) for name, _, mind in (arm.partition("=") for arm in arms)]
    named += [(model, f"model:{model}") for model in models]
    if bare := [name for name, mind in named if not mind and name != SCRIPTED]:
        advice = f"Write --arm NAME=MIND, as in --arm calm=routine:listener, or --arm {SCRIPTED}."
        raise Refusal("invalid_input", f"The arm {bare[0]!r} has no mind. {advice}")
    if minds and not named:
        return [{"name": "cast", "minds": dict(minds)}]
    found = []
    for name, mind in named:
        arm: dict[str, Any] = {"name": name, "minds": dict(minds)}
        if mind:
            arm["mind"] = mind
        found.append(arm)
    return found
