"""A whole batch in one container. Its minds' files travel in its bundle."""

import os
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import msgspec

from gym.batches.aggregate import Aggregate
from gym.batches.bundle import Bundle
from gym.batches.folder import BatchFolder
from gym.batches.planning import Planned
from gym.batches.running import play_planned
from gym.batches.text import progress_bar
from gym.containers.outside import contain
from sandboxes.containers import MOUNT


def play_contained(planned: Planned, concurrency: int | None, retry_errors: bool, base: str | None) -> Aggregate:
    planned.most_at_once(concurrency)  # refused before anything is built
    folder, bundle = planned.folder.path, Bundle(planned.bundle.contents)
    inside = replace(planned, bundle=bundle, folder=BatchFolder(Path(MOUNT)), root=None, infrastructure="container")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        job = partial(_play, inside, concurrency, retry_errors, folder)
        summary = contain(job, Aggregate, folder, planned.bundle.specs, base)
    finally:
        with suppress(OSError):
            folder.rmdir()
    return msgspec.structs.replace(summary, folder=str(folder), report=str(folder / Path(summary.report).name))


def _play(planned: Planned, concurrency: int | None, retry_errors: bool, outside: Path) -> Aggregate:
    os.chdir(MOUNT)  # so that the host's folder is shown in full
    with progress_bar(outside) as watch:
        return play_planned(planned, concurrency, None, retry_errors, watch)
