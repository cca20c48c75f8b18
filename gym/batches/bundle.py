"""A bundle: all that a batch plays, as one hash-checked file that needs no store. It holds code, but never a key."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any, Self

import msgspec
from msgspec import Struct

from gym.batches.experiment import Experiment, experiment_of
from gym.episodes.plan import RunPlan
from gym.episodes.verdict import RULES
from resident.minds.base import MindSpec
from resident.minds.specs import Labels, mind_spec
from resident.pinned_routines import with_uses
from workbench import Workbench
from workbench.base.atomic_files import save
from workbench.base.documents import check_size, read_text
from workbench.base.json_values import canonical, decode, digest
from workbench.base.sealed_files import SealedFile
from workbench.errors import HostFailure, Refusal
from workbench.routines.export import pack, unpack

FORMAT = 2  # 1 had neither `rules` nor the setting min_usable
MAX_BUNDLE_MB = 256
MAX_FILES_MB = 64


class _Contents(Struct, forbid_unknown_fields=True, omit_defaults=True):
    experiment: dict[str, Any]
    routines: Any  # as `workbench export` writes them
    versions: dict[str, str]
    pins: dict[str, dict[str, list[str]]]  # by episode and arm, what a single run would pin
    replaced: list[str]
    files: dict[str, bytes]
    modules: dict[str, str]
    rules: int = 1  # the version of the rules under which it was made

    def canonical(self) -> bytes:
        return canonical(msgspec.to_builtins(self))


class Bundle(SealedFile, dict=True):
    NOUN = "a bundle"
    COMMAND = "gym bundle"
    VERSIONS = (1, FORMAT)

    gym_bundle: int
    id: str
    contents: _Contents

    def hashed_parts(self) -> Iterable[tuple[str, bytes]]:
        return [(self.id, self.contents.canonical())]

    @classmethod
    def of(cls, bench: Workbench, experiment: Experiment, root: Path) -> Self:
        """Pin the active routines, and read the minds' files from `root`. Raises Refusal."""
        casts = casts_of(experiment, root)
        specs = [spec for cast in casts.values() for spec in cast.values()]
        files = _read_files(specs, experiment.files, root)
        document = experiment.model_dump(mode="json")
        for arm in document["arms"]:
            arm["minds"] = {who: spec.model_dump(mode="json") for who, spec in casts[arm["name"]].items()}
        minds = {arm: [name for spec in cast.values() for name in spec.routines()] for arm, cast in casts.items()}
        pinned = bench.pin(*experiment.episodes, *(name for names in minds.values() for name in names))
        pins = {
            episode: {arm: with_uses(pinned.routines, episode, *names) for arm, names in minds.items()}
            for episode in experiment.episodes
        }
        routines = decode(pack((routine, False) for routine in pinned.routines.values()))
        versions = {name: routine.version.id for name, routine in pinned.routines.items()}
        modules = _digests(sorted({name for spec in specs for name in spec.modules()}))
        contents = _Contents(document, routines, versions, pins, pinned.replaced, files, modules, RULES)
        return cls(FORMAT, digest(contents.canonical()), contents)

    @classmethod
    def read(cls, file: Path) -> Self:
        return cls.decode(read_text(file, "invalid_input", MAX_BUNDLE_MB).encode(), str(file))

    def save(self, file: str | Path) -> None:
        """Write the bundle to share it. Raises Refusal if a mind's command or URL holds a secret."""
        for spec in self.specs:
            if spec.masked() != spec:
                cause = (
                    f"The mind {spec.label} has a key or a password in its command or its URL, and a bundle holds none."
                )
                advice = "Have the command read it from an environment variable, or use a model's `key_env`."
                raise Refusal("invalid_input", f"{cause} {advice}")
        save(Path(file), self.encode(), 0o600)

    @cached_property
    def experiment(self) -> Experiment:
        return experiment_of(self.contents.experiment)

    @cached_property
    def casts(self) -> dict[str, dict[str, MindSpec]]:
        """The minds, by arm and resident."""
        if any(isinstance(mind, str) for arm in self.experiment.arms for mind in arm.minds.values()):
            raise HostFailure("corrupt", "The bundle names a mind that it does not hold. Bundle the batch again.")
        return {arm.name: {who: mind_spec(mind) for who, mind in arm.minds.items()} for arm in self.experiment.arms}

    @property
    def specs(self) -> list[MindSpec]:
        return [spec for cast in self.casts.values() for spec in cast.values()]

    def models(self, arm: str) -> set[str]:
        return {model for spec in self.casts[arm].values() for model in spec.models()}

    def plans(self) -> dict[tuple[str, str], RunPlan]:
        """The plans, by episode and arm. A member plays one of them, with its own seed and token budget."""
        held = {routine.name: routine for routine, _ in unpack(self.contents.routines, "The bundle")}
        plans = {}
        for episode, arms in self.contents.pins.items():
            for arm, names in arms.items():
                plans[episode, arm] = RunPlan(
                    episode=episode,
                    routines={name: held[name] for name in names},
                    replaced=[name for name in self.contents.replaced if name in names],
                    minds=self.casts[arm],
                    transport=self.experiment.transport_mode,
                    min_usable=self.experiment.min_usable,
                    fork_at=self.experiment.fork_at,
                )
        return plans

    def powers(self) -> Iterator[str]:
        """List what playing the bundle does outside the sandbox."""
        for spec in self.specs:
            yield from spec.powers()

    def changed_modules(self) -> list[str]:
        """The minds' installed modules that differ from the bundled ones.

        Looking for a module imports its parent packages. So the names come from the minds, which --trust covers.
        """
        found = _digests(sorted({name for spec in self.specs for name in spec.modules()}))
        return [name for name, held in self.contents.modules.items() if found.get(name) != held]

    def differences(self, other: "Bundle") -> list[str]:
        """Name the settings, minds, routines and files in which two bundles differ."""
        ours, theirs = self._parts(), other._parts()
        return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]

    def _parts(self) -> dict[str, Any]:
        held = self.contents
        settings = self.experiment.model_dump(exclude={"arms"})
        parts = {f"the setting {key}": value for key, value in settings.items()}
        parts["the list of arms"] = [(arm.name, arm.min_pass_rate) for arm in self.experiment.arms]
        for arm, cast in self.casts.items():
            for who, spec in cast.items():
                fields = spec.model_dump(exclude={"number"})
                parts |= {f"the {key} of {who} in {arm}": value for key, value in fields.items()}
        for kind, named in ("routine", held.versions), ("file", held.files), ("module", held.modules):
            parts |= {f"the {kind} {name}": value for name, value in named.items()}
        return parts


def casts_of(experiment: Experiment, root: Path) -> dict[str, dict[str, MindSpec]]:
    """Each arm's minds, by resident. This reads the files that describe minds, and runs nothing."""
    labels = Labels()
    return {
        arm.name: {who: labels.add(_spec(mind, root)) for who, mind in arm.minds.items()} for arm in experiment.arms
    }


def _spec(mind: str | dict[str, Any], root: Path) -> MindSpec:
    if isinstance(mind, str) and mind.startswith(("file:", "script:")):
        kind, _, path = mind.partition(":")
        return mind_spec(f"{kind}:{root / path}")
    spec = mind_spec(mind)
    if not spec.is_portable:
        advice = "Name it as python:FILE.py:FUNCTION."
        raise Refusal("invalid_input", f"A function cannot be sent to a member's own process. {advice}")
    return spec


def _read_files(specs: Iterable[MindSpec], listed: Iterable[str], root: Path) -> dict[str, bytes]:
    """Read the minds' files and the `listed` ones. Each key is a path as it was written. Raises Refusal."""
    files = {}
    size = 0
    for name in sorted({*listed, *(name for spec in specs for name in spec.files(root))}):
        try:
            size += (root / name).stat().st_size
            check_size(size, MAX_FILES_MB, "The total of the minds' files")
            files[name] = (root / name).read_bytes()
        except OSError as error:
            raise Refusal("not_found", f"{root / name}: {error.strerror}. Name a file that can be read.") from None
    return files


def _digests(modules: Iterable[str]) -> dict[str, str]:
    found = {}
    for name in modules:
        with suppress(ImportError, ValueError, OSError):  # the error is reported later, when the mind is built
            module = find_spec(name)
            if module and module.origin:
                found[name] = digest(Path(module.origin).read_bytes())
    return found


def changed_files(files: Mapping[str, bytes], root: Path) -> list[str]:
    """Name the `files` that are missing under `root`, or differ there."""
    return [name for name, body in files.items() if not (root / name).is_file() or (root / name).read_bytes() != body]


def write_copies(files: Mapping[str, bytes], folder: Path) -> dict[str, str]:
    """Write a copy of each file, always inside `folder`. Returns the copies' paths, by the originals' paths."""
    copies = {}
    for name, body in files.items():
        copy = folder.joinpath(*("_" if part in ("/", "//", "..") else part for part in PurePosixPath(name).parts))
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(body)
        copy.chmod(0o700)
        copies[name] = str(copy)
    return copies
