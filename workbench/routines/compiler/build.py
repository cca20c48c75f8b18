"""Turning TypeScript into a version. Nothing here runs the source."""

import codecs
import json
import os
import re
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from sandboxes.children import temporary_folder
from workbench.base.documents import check_size, read_text, unix_lines
from workbench.errors import Refusal
from workbench.routines.compiler import esbuild
from workbench.routines.compiler.esbuild import web_globals_for
from workbench.routines.compiler.imports import ImportScope
from workbench.routines.compiler.source_map import without_byte_order_marks
from workbench.routines.task import Task
from workbench.routines.version import ENTRY, FORMAT, Code, Version

MAX_SOURCE_MB = 4
MAX_BUNDLE_MB = 16
OPTIONS = [
    "--format=esm",
    "--supported:top-level-await=false",
    "--define:global=globalThis",
    "--define:import.meta=__importMeta",  # the sandbox supplies it
    "--define:process.env.NODE_ENV=undefined",  # as in Node when it is not set. esbuild would say "development"
]
# A version's `engine` is part of its ID. It changes only for the sources that a new compiler treats differently, so the
# others keep their IDs after an upgrade. Equal sources, imports and `engine` always give equal JavaScript.
FIRST_ENGINE = "mini-racer 0.14.1, prelude a7c3f9365319"
SECOND_ENGINE = "compiler 2"
CHANGED_BY_SECOND_ENGINE = re.compile(r"\bNODE_ENV\b|\bimport\s*\.\s*meta\b")
EXPORTS = re.compile(r"^export \{\n([^{}]*)\};\n(?:/\*.*\*/\n)?\Z", re.MULTILINE)
DEFAULT = re.compile(r"^  (\S+) as default,?$", re.MULTILINE)
# esbuild names each input in a comment, and as the key of a lazily evaluated module's wrapper.
INPUT_NAME = re.compile(r'^(?P<before>// |  (?:async )?")(?P<name>.+?)(?P<after>|"\(.*\) \{)$', re.MULTILINE)
READS_NAME = re.compile(r"\.name\b")
DEFINITION = re.compile(r"\b(?:class|function\*?) ([\w$]+)| ([\w$]+) = (?=async |function\b|class\b|\(.*\) =>)")
UNDERSCORED_CLASS = re.compile(r" = class _([\w$]+)")
DECORATION = re.compile(r"^\(disabled\):| with \{ type: 'json' \}$")


def compile_file(task: Task, file: Path, root: Path) -> Version:
    """Compile `file` as the routine's entry, whatever its name. It may import from under `root`."""
    source = read_text(file, "invalid_source", MAX_SOURCE_MB)
    return _compile(task, source, ImportScope(file.parent.resolve(), root))


def compile_text(task: Task, source: str) -> Version:
    """Compile source that came as text. It cannot import files or packages."""
    with temporary_folder("workbench-source-") as empty:
        return _compile(task, _checked(source), ImportScope(Path(empty).resolve(), None))


def compile_beside(task: Task, source: str, base: Code, packages: Path | None) -> Version:
    """Compile a new entry with the other stored files of `base`. From the disk, it can import only `packages`."""
    with temporary_folder("workbench-source-") as scratch:
        root = Path(scratch).resolve()
        depth = max(Path(name).parts.count("..") for name in base.sources)  # so that "../x.ts" stays under the root
        folder = root.joinpath(*["up"] * depth, "routine")
        folder.mkdir(parents=True)
        for name, text in base.sources.items():
            file = (folder / name).resolve()
            if name != ENTRY and file.is_relative_to(root):
                file.parent.mkdir(parents=True, exist_ok=True)
                file.write_bytes(text.encode())
        if packages:
            (root / "node_modules").symlink_to(packages.resolve())
        return _compile(task, _checked(source), ImportScope(folder, root))


def _checked(source: str) -> str:
    try:
        check_size(len(source.encode()), MAX_SOURCE_MB, "The source")
    except UnicodeEncodeError:
        raise Refusal("invalid_source", "The source holds half a surrogate pair. Escape it.") from None
    return unix_lines(source.removeprefix("\ufeff"))


def _compile(task: Task, source: str, scope: ImportScope, keep_names: bool = False) -> Version:
    aliases = [f"--alias:{name}={file}" for name, file in scope.modules.items()]
    options = [*OPTIONS, *aliases, f"--keep-names={str(keep_names).lower()}"]
    try:
        bundle = esbuild.bundle(source, scope.folder, scope.readable(), options)
    except esbuild.BundleFailed as failure:
        raise _explained(failure.problems, scope) from None
    check_size(len(bundle.javascript), MAX_BUNDLE_MB, "The routine with its packages")
    sources = {ENTRY: source}
    names = {ENTRY: ENTRY}  # from esbuild's name for each input to its name in the version
    for given in bundle.left_out + [given for given in bundle.inputs if given != ENTRY]:
        path = _path_of(given, scope)
        own = scope.own_name(path) if path.is_file() else None
        if own:
            sources[own] = read_text(path, "invalid_source", MAX_SOURCE_MB)
        name = own or scope.foreign_name(path)
        if not name and given.startswith("(disabled):"):
            name = f"(disabled):{path.name}"
        if not name or given in bundle.left_out:
            raise Refusal("invalid_source", f"The routine imports {given}, which is not allowed. {scope.rule}")
        names[given] = name
    check_size(sum(map(len, sources.values())), MAX_SOURCE_MB, "The routine's source")
    own_text = "\n".join(sources.values())
    if not keep_names and _may_read_changed_name(own_text, bundle):
        return _compile(task, source, scope, keep_names=True)
    javascript = _as_function_body(_renamed(bundle.javascript, names))
    source_map = _source_map(bundle, scope, names, sources.keys() - {ENTRY})
    engine = SECOND_ENGINE if keep_names or CHANGED_BY_SECOND_ENGINE.search(own_text) else FIRST_ENGINE
    code = Code(FORMAT, task.id, sources, javascript, source_map, web_globals_for(javascript), engine)
    return Version.of(_with_module_rules(code))


def _with_module_rules(code: Code) -> Code:
    from workbench.routines.compiler.top_level import as_in_node  # imported late: a run needs no parser

    javascript = as_in_node(code)
    return code if javascript == code.javascript else replace(code, javascript=javascript, engine=SECOND_ENGINE)


def _may_read_changed_name(own_text: str, bundle: esbuild.Bundle) -> bool:
    """Whether the routine could read the `name` of a function or class that esbuild has renamed.

    esbuild turns some that are called `A` into `_A` or `A2`. It can restore the names, but then each function costs
    more to create. So we ask for that only if the routine could notice.
    """
    if not READS_NAME.search(own_text):
        return False
    defined = {declared or assigned for declared, assigned in DEFINITION.findall(bundle.javascript)}
    renamed = bundle.source_map["names"]  # the original names of everything that was given a number
    changed = {name for name in renamed if any(f"{name}{number}" in defined for number in range(2, 100))}
    changed.update(UNDERSCORED_CLASS.findall(bundle.javascript))
    if "constructor.name" in own_text:  # this may be the class of a package's object
        return bool(changed)
    return not changed.isdisjoint(re.findall(r"[\w$]+", own_text))


def _source_map(
    bundle: esbuild.Bundle, scope: ImportScope, names: dict[str, str], imported: set[str]
) -> dict[str, Any]:
    """The bundle's source map, with the version's names in place of local paths."""
    by_path = {str(_path_of(given, scope)): name for given, name in names.items()}
    marked = {
        index
        for index, path in enumerate(bundle.source_map["sources"])
        if by_path.get(path) in imported and Path(path).read_bytes().startswith(codecs.BOM_UTF8)
    }
    return {
        "version": 3,
        "sources": [by_path.get(path) or scope.foreign_name(Path(path)) or "" for path in bundle.source_map["sources"]],
        "names": [],
        "mappings": without_byte_order_marks(bundle.source_map["mappings"], marked),
    }


def _path_of(given: str, scope: ImportScope) -> Path:
    return Path(os.path.normpath(scope.folder / DECORATION.sub("", given)))


def _renamed(javascript: str, names: dict[str, str]) -> str:
    """The JavaScript, with the version's name in place of esbuild's name for each input."""
    quoted = {json.dumps(given)[1:-1]: json.dumps(name)[1:-1] for given, name in names.items()}

    def rename(found: re.Match[str]) -> str:
        table = quoted if found["after"] else names
        return found["before"] + table.get(found["name"], found["name"]) + found["after"]

    return INPUT_NAME.sub(rename, javascript)


def _as_function_body(javascript: str) -> str:
    """Turn the bundled module into the body of a function that returns its default export."""
    exports = EXPORTS.search(javascript)
    default = exports and DEFAULT.search(exports[1])
    if not exports or not default:
        example = "export default async function (input, host) { ... }"
        raise Refusal("invalid_source", f"{ENTRY} has no default export. Write: {example}")
    body = javascript[: exports.start()]
    if body.startswith("#!"):  # a hashbang is legal only at the start of a file
        body = "//" + body[2:]
    return f"{body}return {default[1]};\n"


def _explained(problems: list[esbuild.Problem], scope: ImportScope) -> Refusal:
    lines = []
    for text, file, line, column in problems:
        path = _path_of(file or ENTRY, scope)
        name = ENTRY if file in (None, ENTRY) else scope.own_name(path) or scope.foreign_name(path)
        # What esbuild says of a file that may not be imported could quote that file.
        lines.append(f"{name}:{line}:{column}: {text[:300]}" if name else f"{file} cannot be imported")
    about_imports = re.search("Could not resolve|Cannot read|No loader|cannot be imported", "\n".join(lines))
    lines.append(scope.rule if about_imports else "Correct it and submit again.")
    return Refusal("invalid_source", "\n".join(lines))
