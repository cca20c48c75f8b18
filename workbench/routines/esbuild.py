"""Running esbuild, with the kernel keeping it to the folders that it may read."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote

from sandboxes.confinement import allow_only_files
from workbench.errors import HostFailure, Refusal
from workbench.routines import toolchain
from workbench.routines.version import ENTRY

SECONDS = 20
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
    binary = toolchain.esbuild()
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch).resolve()
        outputs = [
            f"--outfile={out}/out.js",
            f"--metafile={out}/meta.json",
            "--sourcemap=external",
            "--sources-content=false",
        ]

        def confined() -> subprocess.CompletedProcess[bytes]:
            allow_only_files([binary, *readable], writable=[out])
            command = [str(binary), *COMMON, *options, *outputs]
            return subprocess.run(
                command, input=source.encode(), cwd=folder, env=env or {}, capture_output=True, timeout=SECONDS
            )

        try:
            with ThreadPoolExecutor(1) as thread:  # Landlock binds this thread for good, so it is thrown away
                done = thread.submit(confined).result()
        except subprocess.TimeoutExpired:
            raise Refusal("too_large", f"The source took more than {SECONDS} s to compile. Simplify it.") from None
        if done.returncode:
            raise _failure(done)
        meta, source_map = (json.loads((out / name).read_bytes()) for name in ("meta.json", "out.js.map"))
        javascript = (out / "out.js").read_text("utf-8")
    source_map["sources"] = [_absolute(out, name) for name in source_map["sources"]]
    imports = [found for output in meta["outputs"].values() for found in output["imports"]]
    left_out = [found["path"] for found in imports if found["kind"] == "import-statement" or "//" in found["path"]]
    return Bundle(javascript, source_map, list(meta["inputs"]), left_out)


def _absolute(out: Path, url: str) -> str:
    return os.path.normpath(out / unquote(url))


def _failure(done: subprocess.CompletedProcess[bytes]) -> Exception:
    said = done.stderr.decode(errors="replace")
    problems = [
        Problem(found["text"], found["file"], int(found["line"] or 0), int(found["column"] or 0) + 1)
        for found in PROBLEM.finditer(said)
    ]
    if problems:
        return BundleFailed(problems)
    if "stack exceeds" in said:
        return Refusal("too_large", "The source is nested too deeply to compile. Flatten it.")
    return HostFailure("toolchain_failed", f"esbuild ended with status {done.returncode}: {said[:500]} Try again.")
