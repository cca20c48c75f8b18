"""The files that minds run, which a bundle carries."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from resident.minds.specs import SCRIPTS, AnySpec, ProcessSpec, PythonSpec
from workbench.base.documents import check_size
from workbench.base.json_values import digest
from workbench.errors import Refusal

# Any other argument may be a log that the mind writes, or a secret.

MAX_FILES_MB = 64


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
