"""The web globals that a routine names, bundled from their libraries. A version keeps them, so running needs no npm."""

import re
from functools import cache
from pathlib import Path

from sandboxes import prelude
from workbench.routines import esbuild, toolchain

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


def web_globals_for(javascript: str) -> str:
    groups = sorted({GROUPS[name] for name in NAMED.findall(javascript)})
    return _script(tuple(groups)) if groups else ""


@cache
def _script(groups: tuple[str, ...]) -> str:
    packages = toolchain.node_modules()
    entry = "".join(f'import "./{group}.js";' for group in groups)
    options = ["--format=iife", "--minify"]
    return esbuild.bundle(entry, FOLDER, [FOLDER, packages], options, {"NODE_PATH": str(packages)}).javascript
