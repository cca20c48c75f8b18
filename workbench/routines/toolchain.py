"""The pinned npm packages that submit needs, installed once into the user's cache."""

import shutil
import subprocess
from pathlib import Path

from workbench.errors import HostFailure
from workbench.values import digest, short

ESBUILD = "esbuild@0.28.2"
PACKAGES = (ESBUILD, "core-js-pure@3.51.0", "@kayahr/text-encoding@2.2.0")


def node_modules() -> Path:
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
        done = subprocess.run(command, cwd=staging, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode or not _esbuild_in(staging):
            message = (
                f"npm could not install {ESBUILD}: {done.stderr.strip()[-500:]} Check that npm reaches a registry."
            )
            raise HostFailure("toolchain_missing", message)
        staging.rename(folder)
