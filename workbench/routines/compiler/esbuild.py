"""Installing esbuild and running it. Landlock limits it to the folders that it may read."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any, NamedTuple
from urllib.parse import unquote

from sandboxes import prelude
from sandboxes.children import Child, Finished, temporary_folder
from sandboxes.confinement import allow_only_files
from workbench.base.json_values import digest, short
from workbench.errors import HostFailure, Refusal
from workbench.routines.version import ENTRY

ESBUILD = "esbuild@0.28.2"
PACKAGES = (ESBUILD, "core-js-pure@3.51.0", "@kayahr/text-encoding@2.2.0")
SECONDS = 20
INSTALL_SECONDS = 600
COMMON = [
    "--bundle",
    "--loader=ts",
    "--platform=browser",
    "--target=es2025",
    "--tsconfig-raw={}",  # no file on this machine may change the result
    "--legal-comments=none",
    "--log-level=error",
    "--log-limit=5",
    "--color=false",
    f"--sourcefile={ENTRY}",
]
PROBLEM = re.compile(r"\[ERROR\] (?P<text>.*)\n(?:\n {4}(?P<file>.+):(?P<line>\d+):(?P<column>\d+):\n)?")
FOLDER = Path(prelude.__file__).resolve().with_name("web")
GROUPS = {
    "URL": "url",
    "URLSearchParams": "url",
    "TextEncoder": "text",
    "TextDecoder": "text",
    "atob": "base64",
    "btoa": "base64",
    "structuredClone": "clone",
}
NAMED = re.compile(rf"\b({'|'.join(GROUPS)})\b")


def node_modules() -> Path:
    """The folder with esbuild and the web globals' packages. They are installed on first use. Raises HostFailure."""
    from platformdirs import user_cache_path

    folder = user_cache_path("routine-workbench") / f"toolchain-{short(digest(' '.join(PACKAGES).encode()))}"
    if not _esbuild_in(folder):
        try:
            _install(folder)
        except OSError as error:
            message = f"esbuild cannot be installed in {folder}: {error}. Set XDG_CACHE_HOME to a folder you can write."
            raise HostFailure("toolchain_missing", message) from error
    return (folder / "node_modules").resolve()


def esbuild() -> Path:
    """The native binary. Through npx, each call would cost 350 ms."""
    return _esbuild_in(node_modules().parent)[0]


def _esbuild_in(folder: Path) -> list[Path]:
    return list(folder.glob("node_modules/@esbuild/*/bin/esbuild"))


def _install(folder: Path) -> None:
    from filelock import FileLock

    npm = shutil.which("npm")
    if not npm:
        advice = "Install Node.js, which brings npm, and try again. Stored routines run without it."
        raise HostFailure("toolchain_missing", f"Compiling TypeScript needs npm once, to fetch esbuild. {advice}")
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if _esbuild_in(folder):
            return
        # Renamed into place when whole, so that an interrupted install is never used.
        staging = folder.with_suffix(".partial")
        for leftover in staging, folder:
            shutil.rmtree(leftover, ignore_errors=True)
        staging.mkdir()
        options = ["--ignore-scripts", "--include=optional", "--no-audit", "--no-fund", "--no-package-lock"]
        command = [npm, "install", "--prefix", str(staging), *options, *PACKAGES]
        done = Child(command, stdout=DEVNULL, stderr=PIPE, cwd=staging).finish(seconds=INSTALL_SECONDS)
        if done.status != 0 or not _esbuild_in(staging):
            cause = done.errors.decode(errors="replace").strip()[-500:]
            if done.status is None:
                cause = f"it took more than {INSTALL_SECONDS} s."
            message = f"npm could not install {ESBUILD}: {cause} Check that npm reaches a registry."
            raise HostFailure("toolchain_missing", message)
        staging.rename(folder)


class Bundle(NamedTuple):
    javascript: str
    source_map: dict[str, Any]
    inputs: list[str]
    left_out: list[str]  # imports that esbuild left for a browser to fetch


class Problem(NamedTuple):
    text: str
    file: str | None
    line: int
    column: int


class BundleFailed(Exception):
    def __init__(self, problems: list[Problem]) -> None:
        self.problems = problems


def bundle(
    source: str, folder: Path, readable: Sequence[Path], options: Sequence[str], env: dict[str, str] | None = None
) -> Bundle:
    """Bundle `source` as if it were the entry file in `folder`. Paths in the result are relative to `folder`."""
    binary = esbuild()
    with temporary_folder("workbench-build-") as scratch:
        out = scratch.resolve()
        outputs = [
            f"--outfile={out}/out.js",
            f"--metafile={out}/meta.json",
            "--sourcemap=external",
            "--sources-content=false",
        ]

        def start_confined() -> Child:
            allow_only_files([binary, *readable], writable=[out])
            command = [str(binary), *COMMON, *options, *outputs]
            return Child(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, cwd=folder, env=env or {})

        with ThreadPoolExecutor(1) as thread:  # Landlock cannot be undone, so it gets a thread of its own
            child = thread.submit(start_confined).result()
        done = child.finish(source.encode(), SECONDS)
        if done.status is None:
            raise Refusal("too_large", f"The source took more than {SECONDS} s to compile. Simplify it.")
        if done.status:
            raise _failure(done)
        meta, source_map = (json.loads((out / name).read_bytes()) for name in ("meta.json", "out.js.map"))
        javascript = (out / "out.js").read_text("utf-8")
    source_map["sources"] = [_absolute(out, name) for name in source_map["sources"]]
    imports = [found for output in meta["outputs"].values() for found in output["imports"]]
    left_out = [found["path"] for found in imports if found["kind"] == "import-statement" or "//" in found["path"]]
    return Bundle(javascript, source_map, list(meta["inputs"]), left_out)


def _absolute(out: Path, url: str) -> str:
    return os.path.normpath(out / unquote(url))


def _failure(done: Finished) -> Exception:
    said = done.errors.decode(errors="replace")
    problems = [
        Problem(found["text"], found["file"], int(found["line"] or 0), int(found["column"] or 0) + 1)
        for found in PROBLEM.finditer(said)
    ]
    if problems:
        return BundleFailed(problems)
    if "stack exceeds" in said:
        return Refusal("too_large", "The source is nested too deeply to compile. Flatten it.")
    return HostFailure("toolchain_failed", f"esbuild ended with status {done.status}: {said[:500]} Try again.")


def web_globals_for(javascript: str) -> str:
    """A script that defines the web globals, such as URL, that `javascript` names."""
    groups = sorted({GROUPS[name] for name in NAMED.findall(javascript)})
    return _script(tuple(groups)) if groups else ""


@cache
def _script(groups: tuple[str, ...]) -> str:
    packages = node_modules()
    entry = "".join(f'import "./{group}.js";' for group in groups)
    options = ["--format=iife", "--minify"]
    return bundle(entry, FOLDER, [FOLDER, packages], options, {"NODE_PATH": str(packages)}).javascript
