"""A batch and a trial in the terminal."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gym.batches import phrases
from gym.batches.aggregate import Aggregate
from gym.batches.dispatch import Progress, Watch
from gym.episodes.stories import difference_lines
from workbench.base.json_values import short
from workbench.base.terminal import nearby, say

if TYPE_CHECKING:
    from gym.batches.trial import Trial

BAR = 24
LISTED = 5


@contextmanager
def progress_bar(shown_as: Path | None = None) -> Iterator[Watch]:
    """Show progress on standard error. At a terminal the bar is redrawn. In a log, each tenth gets a line.

    `shown_as` is the folder's name outside a container.
    """
    live = sys.stderr.isatty()
    began = 0.0
    first = 0  # the members that were already done at the start
    tenth = -1  # the last one that was printed
    last: Progress | None = None

    def draw(progress: Progress) -> None:
        nonlocal last, began, first, tenth
        if progress is not last:  # a new batch; a trial has two
            last = progress
            began = time.monotonic()
            first = progress.done
            tenth = -1
            say(f"Playing into {nearby(shown_as or progress.folder)}", error=True)
        done, planned = progress.done, progress.planned
        line = f"[{'#' * (BAR * done // planned):.<{BAR}}] {done:,}/{planned:,}"
        for count, what in (progress.failed, "failed"), (progress.excluded, "excluded"), (progress.tokens, "tokens"):
            if count:
                line += f", {count:,} {what}"
        if first < done < planned:
            line += f", {(time.monotonic() - began) * (planned - done) / (done - first):.0f} s left"
        if live:
            print(f"\r{line}\x1b[K", end="\n" if done == planned else "", file=sys.stderr, flush=True)
        elif tenth != 10 * done // planned:
            tenth = 10 * done // planned
            say(line, error=True)

    try:
        yield draw
    finally:
        if live and last and last.done < last.planned:
            say("", error=True)


def batch_lines(batch: Aggregate) -> Iterator[str]:
    yield batch.name
    yield phrases.headline(batch)
    width = max(3, *(len(cell.arm) for cell in batch.arms))
    for episode in dict.fromkeys(cell.episode for cell in batch.arms):
        cells = [cell for cell in batch.arms if cell.episode == episode]
        yield ""
        yield episode
        yield f"  {'arm':{width}}  attempted  scored  excluded  passed  rate  95% interval"
        for cell in cells:
            counts = f"{cell.attempted:9,}  {cell.scored:6,}  {cell.excluded:8,}  {cell.passes.passed:6,}"
            rates = f"{phrases.percent(cell.passes.rate):>4}  {phrases.interval(cell.passes):12}"
            yield f"  {cell.arm:{width}}  {counts}  {rates}  {phrases.bar_status(cell)}"
        for cell in cells:
            if cell.faults:
                yield f"  Failures of {cell.arm}: {phrases.faults(cell)}"
            if unusable := cell.totals["unusable_turns"]:
                yield f"  {cell.arm} gave no usable decision in {unusable:,} of {cell.totals['turns']:,} turns."
            failing = sorted(((c.of - c.passed, name) for name, c in cell.checks.items()), key=lambda one: -one[0])
            yield from (f"    {count:,} x {name}" for count, name in failing[:LISTED] if count)
        yield from (f"  {phrases.same_story_warning(cell)}" for cell in cells if cell.seeds_changed_nothing)
        yield from (f"  {phrases.finding(one)}" for one in batch.comparisons if one.episode == episode)
    yield ""
    yield from batch.notes
    if batch.excluded:
        yield "An excluded member's folder has its report or log.txt. --resume with --retry-errors plays it again."
    yield f"Digest: {short(batch.digest)}"
    yield f"Report: {nearby(batch.report)}"


def trial_lines(trial: "Trial") -> Iterator[str]:
    if trial.regressions:
        state = "regresses"
    elif trial.passed:
        state = "shows no regression"
    else:
        state = "could not be judged"
    runs = f"{phrases.counted(trial.pairs, 'matched run')} of {', '.join(trial.episodes)}"
    yield f"{trial.name} {short(trial.candidate)} {state} against the active {short(trial.active)}, over {runs}."
    yield f"Regressed: {trial.regressions:,}. Differ: {trial.differing:,}. Not judged: {trial.unjudged:,}."
    for change in trial.changes[:LISTED]:
        yield ""
        yield f"{change.episode}, seed {change.seed}: {change.active} -> {change.candidate}"
        yield from (f"  {check.active:11} -> {check.candidate:11}  {check.name}" for check in change.checks)
        if change.first_difference:
            yield from (f"  {line}" for line in difference_lines(change.first_difference, "active", "candidate"))
        if change.reports:
            yield f"  {nearby(change.reports[-1])}"
    yield ""
    yield from trial.notes
    yield f"Your store is unchanged. Both sides are in {nearby(trial.folder)}"
