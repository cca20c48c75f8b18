"""Planning a batch, and sending its members to workers. Only the running members are held in memory."""

from collections import Counter, deque
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from msgspec import Meta

from gym.batches.aggregate import Aggregate, aggregate
from gym.batches.bundle import Bundle, casts_of, changed_files
from gym.batches.experiment import Member, experiment_of
from gym.batches.exports import export
from gym.batches.folder import BatchFolder, Limits, Origin
from gym.batches.pool import LocalWorkers
from gym.batches.process import StartedProcess
from gym.batches.scores import MemberResult
from gym.batches.statistics import scipy_special
from gym.episodes.plan import check_trust
from gym.runs.folders import RUNS, new_folder
from sandboxes.pool import CORES
from workbench import Workbench
from workbench.base.json_values import canonical, digest
from workbench.errors import HostFailure, Refusal
from workbench.routines import records

if TYPE_CHECKING:
    from gym.batches.dask import DaskWorkers

MAX_CONCURRENCY = 1024
Open = Callable[[], AbstractContextManager[Workbench]]


@dataclass(frozen=True)
class Planned:
    """A batch that is pinned and ready to play."""

    bundle: Bundle
    origin: Origin
    folder: BatchFolder
    resumed: bool
    root: Path | None  # the folder of the minds' files; if None, the bundle's copies are used
    infrastructure: str = "host"
    sides: int = 1  # how many batches share the limits; a trial has two

    def most_at_once(self, concurrency: int | None) -> int:
        """Return how many members may run at once. Raises Refusal if the batch exceeds the limits for a model."""
        _checked(1 if concurrency is None else concurrency, Annotated[int, Meta(ge=1, le=MAX_CONCURRENCY)])
        experiment, limits = self.bundle.experiment, self.origin.limits
        arms = Counter(model for arm in experiment.arms for model in self.bundle.models(arm.name))
        for model, count in arms.items():
            runs = count * experiment.seeds * len(experiment.episodes) * self.sides
            if runs > limits.max_runs_per_model:
                cause = f"The batch has {runs:,} runs of {model}, and the limit is {limits.max_runs_per_model:,}."
                raise Refusal("too_large", f"{cause} Ask for fewer, or add --max-runs-per-model {runs}.")
        if arms and (concurrency or 0) > limits.max_concurrency:
            cause = f"With a model, a batch is limited to {limits.max_concurrency} members at once."
            raise Refusal("too_large", f"{cause} Lower --concurrency, or add --max-concurrency {concurrency}.")
        return limits.max_concurrency if arms else MAX_CONCURRENCY


def plan(
    opened: Open,
    file: Path | None,
    given: Mapping[str, Any],
    bundle: Path | None = None,
    trust: bool = False,
    resume: Path | None = None,
    out: Path | None = None,
) -> Planned:
    """Work out what to play, from a file, flags, a bundle or a batch to resume. Raises Refusal.

    `given` holds an experiment's keys and the fields of Limits. `opened` opens the store, and is called only if
    routines must be pinned. Nothing is written outside the store.
    """
    limits = {name: value for name, value in given.items() if name in Limits.__struct_fields__}
    settings = {name: value for name, value in given.items() if name not in limits}
    if bundle and (file or settings):
        raise Refusal("invalid_input", "A bundle fixes what is played. Leave out the experiment's file and flags.")
    if resume and out:
        raise Refusal("invalid_input", "A batch is resumed in its own folder. Leave out --out.")
    folder = BatchFolder(resume or out or new_folder(RUNS, "batch"))
    before = folder.origin() if resume else Origin()
    origin = Origin(limits=_checked(msgspec.structs.asdict(before.limits) | limits, Limits))
    if bundle or (resume and not before.root and not (file or settings)):
        pinned = Bundle.read(bundle) if bundle else folder.bundle()
        check_trust("The bundle", pinned.powers(), trust)
    else:
        if file:
            file = file.absolute()
        elif before.file:
            file = Path(before.file)
        origin.file = str(file) if file else None
        origin.settings = before.settings | settings
        origin.root = str(file.parent) if file else before.root or str(Path.cwd())
        experiment = experiment_of(origin.settings, file)
        with opened() as bench:
            if resume and not _was_asked_for(bench, before):
                casts = casts_of(experiment, Path(origin.root)).values()
                powers = [power for cast in casts for spec in cast.values() for power in spec.powers()]
                check_trust("The batch was not started with this store, and it", powers, trust)
            pinned = Bundle.of(bench, experiment, Path(origin.root))
            _note_asked_for(bench, origin)
    if resume:
        _check_unchanged(folder, pinned)
        pinned = folder.bundle()  # the same, but with the ID and the labels that the batch began with
    else:
        folder.check_unused()
    return Planned(pinned, origin, folder, bool(resume), Path(origin.root) if origin.root else None)


def _origin_digest(origin: Origin) -> str:
    return digest(canonical(["batch", origin.file, origin.settings, origin.root]))


def _note_asked_for(bench: Workbench, origin: Origin) -> None:
    """Remember that the operator chose these minds, so that resuming the batch needs no --trust."""
    project = bench.project
    with suppress(HostFailure), bench.store.write(durable=False) as connection:  # the store may be read-only
        records.note_seen(connection, project.id, _origin_digest(origin))


def _was_asked_for(bench: Workbench, origin: Origin) -> bool:
    project = bench.ensure_project()
    with bench.store.read() as connection:
        return records.was_seen(connection, project.id, _origin_digest(origin))


def _checked(given: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        raise Refusal("invalid_input", f"A limit or the concurrency is not valid: {error}. Correct it.") from None


def _check_unchanged(folder: BatchFolder, pinned: Bundle) -> None:
    if changes := folder.bundle().differences(pinned):
        listed = "; ".join(changes[:10])
        if len(changes) > 10:
            listed += f"; and {len(changes) - 10} more"
        advice = f"Undo that, start a new batch, or continue with what was pinned: --bundle {folder.bundle_file}"
        raise Refusal("batch_changed", f"Changed since the batch began: {listed}. {advice}", {"changes": changes})


def bundle_batch(source: str | Path, out: str | Path, bench: Workbench | None = None) -> Bundle:
    """Write a bundle to `out`, like `gym bundle`.

    `source` is a batch's folder or an experiment's file. An experiment is pinned now, and is not played.
    """
    source = Path(source)
    bundle = BatchFolder(source).bundle() if source.is_dir() else plan(opener(bench), source, {}).bundle
    if Path(out).is_file() and not Path(out).read_bytes().startswith(b'{"gym_bundle"'):
        raise Refusal("would_overwrite", f"{out} exists, and is not a bundle. Name another file.")
    bundle.save(out)
    return bundle


def opener(bench: Workbench | None) -> Open:
    """Return a function that gives `bench`, or that opens the default workbench if it is None."""
    return (lambda: nullcontext(bench)) if bench else Workbench.open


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
    """Play a batch, like `gym batch`.

    `settings` are the fields of Limits and an experiment's keys, which replace those in the `file`. A bundle needs no
    `bench`. Raises Refusal before anything is played, or HostFailure.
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
    launched: list[StartedProcess] | None = None,
) -> Aggregate:
    """Play the members that are due, and write the aggregate. `launched` are worker processes that started early."""
    most = planned.most_at_once(concurrency)
    folder = planned.folder
    with ExitStack() as scope:
        lock = folder.locked(planned.bundle, planned.origin, planned.resumed)
        if planned.resumed:
            scope.enter_context(lock)
        if scheduler:
            planned = replace(planned, infrastructure="cluster")
        dispatch = _Dispatch(planned, retry_errors, watch or (lambda progress: None))
        if dispatch.left:
            with closing(_workers(planned, scheduler, concurrency, min(most, dispatch.left), launched)) as workers:
                workers.start()
                if not planned.resumed:  # only now, so that a refusal leaves no folder
                    scope.enter_context(lock)
                Thread(target=scipy_special).start()  # SciPy loads while the members play
                dispatch.play(workers)
        summary = aggregate(planned.bundle, folder, dispatch.out_of_tokens)
        export(summary, planned.bundle.experiment, folder)
    return summary


def _workers(
    planned: Planned, scheduler: str | None, concurrency: int | None, most: int, launched: list[StartedProcess] | None
) -> "LocalWorkers | DaskWorkers":
    if scheduler is None:
        return LocalWorkers(planned.bundle.encode(), planned.root, min(concurrency or CORES, most), launched)
    from gym.batches.dask import DaskWorkers

    slots = min(concurrency, most) if concurrency else None
    return DaskWorkers(scheduler, planned.bundle.encode(), slots, most)


class _Dispatch:
    """Sends the members that are due to the workers, divides the token budget, and saves the results."""

    def __init__(self, planned: Planned, retry_errors: bool, watch: Watch) -> None:
        self._planned = planned
        self._folder = planned.folder
        self._experiment = planned.bundle.experiment
        self._retry_errors = retry_errors
        self._watch = watch
        self._progress = Progress(self._folder.path, self._experiment.size, tokens=self._folder.retried_tokens())
        self._running: dict[Future[MemberResult], tuple[Member, int]] = {}  # with the tokens set aside for each
        self._unsaved: deque[tuple[Member, MemberResult]] = deque()
        self.out_of_tokens = False
        if planned.resumed:
            self._count_earlier_results()
        self.left = self._experiment.size - self._progress.done

    def _count_earlier_results(self) -> None:
        for member in self._experiment.members():
            if result := self._folder.result(member):
                self._progress.tokens += result.charged_tokens
                if not self._is_due(result):
                    self._progress.count(result)

    def play(self, workers: "LocalWorkers | DaskWorkers") -> None:
        self._watch(self._progress)
        limits = self._planned.origin.limits
        # The workers close first, which ends the members that the threads wait for.
        with ThreadPoolExecutor(workers.slots) as threads, closing(workers), ExitStack() as ending:
            ending.callback(self._save)
            for member in self._experiment.members():
                if not self._is_due(self._folder.result(member)):
                    continue
                self._collect(workers.slots - 1)
                tokens = self._token_share(workers.slots) if self._planned.bundle.models(member.arm) else None
                self.left -= 1
                if tokens != 0:
                    into = self._folder.clear(member)
                    budget = tokens or 1  # a member without a model uses none, but a budget is at least 1
                    future = threads.submit(workers.play, member, budget, limits.timeout_s, into)
                    self._running[future] = member, tokens or 0
                self._save()  # only now, so that no worker waits for the disk
            self._collect(0)

    def _is_due(self, result: MemberResult | None) -> bool:
        return not result or result.cause == "token_budget" or (self._retry_errors and not result.scored)

    def _token_share(self, slots: int) -> int:
        """The next member's tokens: those not yet spent or set aside, split between the members that can start."""
        set_aside = [tokens for _, tokens in self._running.values() if tokens]
        budget = self._planned.origin.limits.token_budget // self._planned.sides
        free = budget - self._progress.tokens - sum(set_aside)
        if free <= 0 and set_aside:
            self._collect(0)
            return self._token_share(slots)
        if free <= 0:
            self.out_of_tokens = True
        if self.out_of_tokens:
            return 0
        return max(1, free // min(slots - len(set_aside), self.left))

    def _check_files(self) -> None:
        bundle, root = self._planned.bundle, self._planned.root
        if not root:
            return
        edited = changed_files(bundle.contents.files, root) + bundle.changed_modules()
        if edited:
            advice = f"Put it back, and continue with: gym batch --resume {self._folder.path}"
            raise Refusal("batch_changed", f"{edited[0]} changed while the batch was playing. {advice}")

    def _collect(self, most_running: int) -> None:
        """Wait for members to finish, until at most `most_running` are left."""
        while len(self._running) > most_running:
            self._save()
            for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                member, _ = self._running.pop(future)
                result = future.result()
                self._check_files()
                result.transport = self._experiment.transport_mode
                result.infrastructure = self._planned.infrastructure
                self._unsaved.append((member, result))
                if result.cause == "token_budget":
                    self.out_of_tokens = True
                self._progress.tokens += result.charged_tokens

    def _save(self) -> None:
        while self._unsaved:
            member, result = self._unsaved.popleft()
            self._folder.keep(member, result)
            self._progress.count(result)
            self._watch(self._progress)
