"""Playing what a batch still lacks. Only the members in flight are held in memory."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Any

from gym.batches import mind_files
from gym.batches.aggregate import Aggregate, aggregate
from gym.batches.experiment import Member
from gym.batches.exports import export
from gym.batches.launching import Launched
from gym.batches.planning import Planned, opener, plan
from gym.batches.processes import Processes
from gym.batches.results import MemberResult
from gym.batches.statistics import special
from sandboxes.pool import CORES
from workbench import Workbench
from workbench.errors import Refusal

if TYPE_CHECKING:
    from gym.batches.cluster import Workers


@dataclass
class Progress:
    folder: Path
    planned: int
    done: int = 0
    failed: int = 0
    excluded: int = 0
    tokens: int = 0

    def count(self, result: MemberResult) -> None:
        self.done += 1
        self.failed += result.fault == "resident"
        self.excluded += not result.scored


Watch = Callable[[Progress], object]


def run_batch(
    bench: Workbench | None = None,
    file: str | Path | None = None,
    *,
    bundle: str | Path | None = None,
    trust: bool = False,
    resume: str | Path | None = None,
    retry_errors: bool = False,
    out: str | Path | None = None,
    concurrency: int | None = None,
    scheduler: str | None = None,
    watch: Watch | None = None,
    **settings: Any,
) -> Aggregate:
    """As `gym batch`. `settings` are an experiment's keys, which replace the `file`'s, and the fields of Limits.

    A bundle needs no `bench`. Raises Refusal before anything is played, or HostFailure.
    """
    file, bundle, resume, out = (Path(path) if path else None for path in (file, bundle, resume, out))
    planned = plan(opener(bench), file, settings, bundle, trust, resume, out)
    return play_planned(planned, concurrency, scheduler, retry_errors, watch)


def play_planned(
    planned: Planned,
    concurrency: int | None = None,
    scheduler: str | None = None,
    retry_errors: bool = False,
    watch: Watch | None = None,
    launched: list[Launched] | None = None,
) -> Aggregate:
    most, folder = planned.most_at_once(concurrency), planned.folder
    with ExitStack() as scope:
        holding = folder.held(planned.bundle, planned.origin, planned.resumed)
        if planned.resumed:
            scope.enter_context(holding)
        planned = replace(planned, infrastructure="cluster") if scheduler else planned
        dispatch = _Dispatch(planned, retry_errors, watch or (lambda progress: None))
        if dispatch.left:
            with closing(_venue(planned, scheduler, concurrency, min(most, dispatch.left), launched)) as venue:
                venue.start()
                if not planned.resumed:  # only now, so that a refusal leaves no folder
                    scope.enter_context(holding)
                Thread(target=special).start()  # SciPy loads while the members play
                dispatch.play(venue)
        summary = aggregate(planned.bundle, folder, dispatch.out_of_tokens)
        export(summary, planned.bundle.experiment, folder)
    return summary


def _venue(
    planned: Planned, scheduler: str | None, concurrency: int | None, most: int, launched: list[Launched] | None
) -> "Processes | Workers":
    if scheduler is None:
        return Processes(planned.bundle.encode(), planned.root, min(concurrency or CORES, most), launched)
    from gym.batches.cluster import Workers

    return Workers(scheduler, planned.bundle.encode(), concurrency and min(concurrency, most), most)


class _Dispatch:
    def __init__(self, planned: Planned, retry_errors: bool, watch: Watch) -> None:
        self._planned, self._folder, self._experiment = planned, planned.folder, planned.bundle.experiment
        self._retry_errors, self._watch = retry_errors, watch
        self._progress = Progress(self._folder.path, self._experiment.size, tokens=self._folder.retried_tokens())
        self._flying: dict[Future[MemberResult], tuple[Member, int]] = {}  # with the tokens set aside for each
        self._landed: deque[tuple[Member, MemberResult]] = deque()
        self.out_of_tokens = False
        for member in self._experiment.members() if planned.resumed else ():
            if result := self._folder.result(member):
                self._progress.tokens += result.charged_tokens
                if not self._is_due(result):
                    self._progress.count(result)
        self.left = self._experiment.size - self._progress.done

    def play(self, venue: "Processes | Workers") -> None:
        self._watch(self._progress)
        limits = self._planned.origin.limits
        # The venue closes first, which ends the members that the threads wait for.
        with ThreadPoolExecutor(venue.slots) as threads, closing(venue), ExitStack() as ending:
            ending.callback(self._save)
            for member in self._experiment.members():
                if not self._is_due(self._folder.result(member)):
                    continue
                self._land(venue.slots - 1)
                tokens = self._share(venue.slots) if self._planned.bundle.models(member.arm) else None
                self.left -= 1
                if tokens != 0:
                    order = member, tokens or 1, limits.timeout_s, self._folder.clear(member)
                    self._flying[threads.submit(venue.play, *order)] = member, tokens or 0
                self._save()  # only now, so that no player waits for the disk
            self._land(0)

    def _is_due(self, result: MemberResult | None) -> bool:
        return not result or result.cause == "token_budget" or (self._retry_errors and not result.scored)

    def _share(self, slots: int) -> int:
        """What is neither spent nor set aside, split between the members that can start now."""
        set_aside = [tokens for _, tokens in self._flying.values() if tokens]
        budget = self._planned.origin.limits.token_budget // self._planned.sides
        free = budget - self._progress.tokens - sum(set_aside)
        if free <= 0 and set_aside:
            self._land(0)
            return self._share(slots)
        self.out_of_tokens |= free <= 0
        return 0 if self.out_of_tokens else max(1, free // min(slots - len(set_aside), self.left))

    def _check_files(self) -> None:
        bundle, root = self._planned.bundle, self._planned.root
        if not root:
            return
        edited = mind_files.changed(bundle.contents.files, root) + mind_files.changed_modules(bundle.contents.modules)
        if edited:
            advice = f"Put it back, and go on with: gym batch --resume {self._folder.path}"
            raise Refusal("batch_changed", f"{edited[0]} changed while the batch was playing. {advice}")

    def _land(self, most_in_flight: int) -> None:
        while len(self._flying) > most_in_flight:
            self._save()
            for future in wait(self._flying, return_when=FIRST_COMPLETED).done:
                (member, _), result = self._flying.pop(future), future.result()
                self._check_files()
                result.transport, result.infrastructure = self._experiment.transport_mode, self._planned.infrastructure
                self._landed.append((member, result))
                self.out_of_tokens |= result.cause == "token_budget"
                self._progress.tokens += result.charged_tokens

    def _save(self) -> None:
        while self._landed:
            member, result = self._landed.popleft()
            self._folder.keep(member, result)
            self._progress.count(result)
            self._watch(self._progress)
