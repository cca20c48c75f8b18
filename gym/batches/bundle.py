"""All that a batch plays, as one hash-checked file that needs no store. It holds prompts and code, and never a key."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any, Self

import msgspec
from msgspec import Struct

from gym.batches.experiment import Experiment, experiment_of
from gym.episodes.verdict import RULES
from resident.minds.secrets import masked
from resident.minds.specs import SCRIPTS, AnySpec, Labels, ModelSpec, ProcessSpec, PythonSpec, RoutineSpec, mind_spec
from resident.pinned_routines import with_uses
from workbench import Workbench
from workbench.base.atomic_files import save
from workbench.base.documents import check_size, read_text
from workbench.base.json_values import canonical, decode, digest, encode
from workbench.errors import HostFailure, Refusal
from workbench.operations.pins import Pinned
from workbench.routines.export import pack, unpack

FORMAT = 2  # 1 had neither `rules` nor the setting min_usable
MAX_BUNDLE_MB = 256
# Any other argument may be a log that the mind writes, or a secret.

MAX_FILES_MB = 64


class _Contents(Struct, forbid_unknown_fields=True, omit_defaults=True):
    experiment: dict[str, Any]
    routines: Any  # as `workbench export` writes them
    versions: dict[str, str]
    pins: dict[str, dict[str, list[str]]]  # by episode and arm, what a single run would pin
    replaced: list[str]
    files: dict[str, bytes]
    modules: dict[str, str]
    rules: int = 1  # those under which it was made


@dataclass(frozen=True)
class Bundle:
    contents: _Contents

    @classmethod
    def of(cls, bench: Workbench, experiment: Experiment, root: Path) -> Self:
        """Pin the active routines, and read the minds' files from `root`. Raises Refusal."""
        labels = Labels()
        casts = {
            arm.name: {who: labels.add(_spec(mind, root)) for who, mind in arm.minds.items()} for arm in experiment.arms
        }
        specs = [spec for cast in casts.values() for spec in cast.values()]
        files = gather(specs, experiment.files, root)
        document = experiment.model_dump(mode="json")
        for arm in document["arms"]:
            arm["minds"] = {who: spec.model_dump(mode="json") for who, spec in casts[arm["name"]].items()}
        minds = {arm: [s.name for s in cast.values() if isinstance(s, RoutineSpec)] for arm, cast in casts.items()}
        pinned = bench.pin(*experiment.episodes, *(name for names in minds.values() for name in names))
        pins = {
            episode: {arm: with_uses(pinned.routines, episode, *names) for arm, names in minds.items()}
            for episode in experiment.episodes
        }
        routines = decode(pack((routine, False) for routine in pinned.routines.values()))
        versions = {name: routine.version.id for name, routine in pinned.routines.items()}
        modules = module_digests(specs)
        return cls(_Contents(document, routines, versions, pins, pinned.replaced, files, modules, RULES))

    @classmethod
    def read(cls, file: Path) -> Self:
        return cls.decode(read_text(file, "invalid_input", MAX_BUNDLE_MB), str(file))

    @classmethod
    def decode(cls, text: str | bytes, source: str = "The bundle") -> Self:
        try:
            document = decode(text)
            if not isinstance(document, dict) or document.get("gym_bundle") not in (1, FORMAT):
                advice = "Name a file that `gym bundle` wrote, or upgrade routine-workbench."
                raise Refusal("unknown_format", f"{source} is not a bundle that this release knows. {advice}")
            bundle = cls(msgspec.convert(document.get("contents"), _Contents))
            if bundle.id != document.get("id"):
                raise ValueError("it does not match its hash")
        except (ValueError, RecursionError) as error:
            raise HostFailure("corrupt", f"{source} is damaged: {error}. Bundle the batch again.") from None
        return bundle

    def encode(self) -> bytes:
        format = 1 if self.contents.rules == 1 else FORMAT  # the contents are as they were read, under their hash
        return encode({"gym_bundle": format, "id": self.id, "contents": self.contents}) + b"\n"

    def save(self, file: str | Path) -> None:
        """For others to read, so it raises Refusal for a mind that holds a secret."""
        for spec in self.specs:
            if masked(spec) != spec:
                cause = (
                    f"The mind {spec.label} has a key or a password in its command or its URL, and a bundle holds none."
                )
                advice = "Have the command read it from an environment variable, or use a model's `key_env`."
                raise Refusal("invalid_input", f"{cause} {advice}")
        save(Path(file), self.encode(), 0o600)

    @cached_property
    def id(self) -> str:
        return digest(canonical(msgspec.to_builtins(self.contents)))

    @cached_property
    def experiment(self) -> Experiment:
        return experiment_of(self.contents.experiment)

    @cached_property
    def casts(self) -> dict[str, dict[str, AnySpec]]:
        if any(isinstance(mind, str) for arm in self.experiment.arms for mind in arm.minds.values()):
            raise HostFailure("corrupt", "The bundle names a mind that it does not hold. Bundle the batch again.")
        return {arm.name: {who: mind_spec(mind) for who, mind in arm.minds.items()} for arm in self.experiment.arms}

    @property
    def specs(self) -> list[AnySpec]:
        return [spec for cast in self.casts.values() for spec in cast.values()]

    def models(self, arm: str) -> set[str]:
        return {spec.model for spec in self.casts[arm].values() if isinstance(spec, ModelSpec)}

    def pinned(self) -> dict[tuple[str, str], Pinned]:
        """By episode and arm."""
        held = {routine.name: routine for routine, _ in unpack(self.contents.routines, "The bundle")}
        replaced, pins = self.contents.replaced, self.contents.pins
        return {
            (episode, arm): Pinned({name: held[name] for name in names}, [n for n in replaced if n in names], [])
            for episode, arms in pins.items()
            for arm, names in arms.items()
        }

    def powers(self) -> Iterator[str]:
        """What it would do outside the sandbox, which only an operator may choose."""
        for spec in map(masked, self.specs):
            if isinstance(spec, PythonSpec):
                yield f"runs python:{spec.target}"
            elif isinstance(spec, ProcessSpec):
                yield f"runs {shlex.join(spec.command)}"
            elif isinstance(spec, ModelSpec):
                key = f" with the key in {spec.key_env}" if spec.key_env else ""
                yield f"calls {spec.model} at {spec.base_url or 'OPENAI_BASE_URL'}{key}"

    def differences(self, other: "Bundle") -> list[str]:
        ours, theirs = self._parts(), other._parts()
        return [name for name in ours | theirs if ours.get(name) != theirs.get(name)]

    def _parts(self) -> dict[str, Any]:
        held, settings = self.contents, self.experiment.model_dump(exclude={"arms"})
        parts = {f"the setting {key}": value for key, value in settings.items()}
        parts["the list of arms"] = [(arm.name, arm.min_pass_rate) for arm in self.experiment.arms]
        for arm, cast in self.casts.items():
            for who, spec in cast.items():
                fields = spec.model_dump(exclude={"number"})
                parts |= {f"the {key} of {who} in {arm}": value for key, value in fields.items()}
        for kind, named in ("routine", held.versions), ("file", held.files), ("module", held.modules):
            parts |= {f"the {kind} {name}": value for name, value in named.items()}
        return parts


def _spec(mind: str | dict[str, Any], root: Path) -> AnySpec:
    if isinstance(mind, str) and mind.startswith(("file:", "script:")):
        kind, _, path = mind.partition(":")
        return mind_spec(f"{kind}:{root / path}")
    spec = mind_spec(mind)
    if isinstance(spec, PythonSpec) and callable(spec.target):
        advice = "Name it as python:FILE.py:FUNCTION."
        raise Refusal("invalid_input", f"A function cannot be sent to a member's own process. {advice}")
    return spec


def gather(specs: Iterable[AnySpec], listed: Iterable[str], root: Path) -> dict[str, bytes]:
    """By each path as it is spelt. Raises Refusal."""
    files, size = {}, 0
    for name in sorted({*listed, *(name for spec in specs for name in _named(spec, root))}):
        try:
            size += (root / name).stat().st_size
            check_size(size, MAX_FILES_MB, "The total of the minds' files")
            files[name] = (root / name).read_bytes()
        except OSError as error:
            raise Refusal("not_found", f"{root / name}: {error.strerror}. Name a file that can be read.") from None
    return files


def module_digests(specs: Iterable[AnySpec]) -> dict[str, str]:
    """An installed module does not travel, but one that has changed is noticed."""
    modules = {_source(spec) for spec in specs if isinstance(spec, PythonSpec)}
    return _digests(sorted(name for name in modules if not name.endswith(".py")))


def changed_modules(digests: Mapping[str, str]) -> list[str]:
    found = _digests(digests)
    return [name for name, held in digests.items() if found.get(name) != held]


def _digests(modules: Iterable[str]) -> dict[str, str]:
    found = {}
    for name in modules:
        with suppress(ImportError, ValueError, OSError):  # building the mind says what is wrong
            if (module := find_spec(name)) and module.origin:
                found[name] = digest(Path(module.origin).read_bytes())
    return found


def changed(files: Mapping[str, bytes], root: Path) -> list[str]:
    return [name for name, body in files.items() if not (root / name).is_file() or (root / name).read_bytes() != body]


def lay_out(files: Mapping[str, bytes], folder: Path) -> dict[str, str]:
    """Write copies, all inside `folder`, and return the path of each."""
    places = {}
    for name, body in files.items():
        copy = folder.joinpath(*("_" if part in ("/", "//", "..") else part for part in PurePosixPath(name).parts))
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(body)
        copy.chmod(0o700)
        places[name] = str(copy)
    return places


def relocated(spec: AnySpec, places: Mapping[str, str]) -> AnySpec:
    if isinstance(spec, ProcessSpec):
        return spec.model_copy(update={"command": [places.get(word, word) for word in spec.command]})
    if isinstance(spec, PythonSpec) and (source := _source(spec)) in places:
        return spec.model_copy(update={"target": places[source] + str(spec.target).removeprefix(source)})
    return spec


def _source(spec: PythonSpec) -> str:
    return str(spec.target).rpartition(":")[0]


def _named(spec: AnySpec, root: Path) -> list[str]:
    if isinstance(spec, PythonSpec):
        return [_source(spec)] if _source(spec).endswith(".py") else []
    if not isinstance(spec, ProcessSpec):
        return []
    program, *arguments = spec.command
    names = []
    for word in arguments:
        with suppress(OSError):  # too long for a path
            names += [word] * (Path(word).suffix in SCRIPTS and (root / word).is_file())
    with suppress(OSError), (root / program).open("rb") as file:
        names += [program] * ("/" in program and file.read(2) == b"#!")
    return names
