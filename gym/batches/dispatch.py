"""From what the operator asks for to a finished batch. Only the members in flight are held in memory."""

from collections import Counter, deque
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Thread
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
from msgspec import Meta

from gym.batches.aggregate import Aggregate, aggregate
from gym.batches.bundle import Bundle, changed, changed_modules
from gym.batches.experiment import Member, experiment_of
from gym.batches.exports import export
from gym.batches.folder import BatchFolder, Limits, Origin
from gym.batches.pool import LocalWorkers
from gym.batches.process import StartedProcess
from gym.batches.scores import MemberResult
from gym.batches.statistics import special
from gym.episodes.plan import check_trust
from gym.runs.folders import RUNS, new_folder
from sandboxes.pool import CORES
from workbench import Workbench
from workbench.errors import Refusal

if TYPE_CHECKING:
    from gym.batches.dask import DaskWorkers

MAX_CONCURRENCY = 1024
Open = Callable[[], AbstractContextManager[Workbench]]


@dataclass(frozen=True)
class Planned:
    bundle: Bundle
    origin: Origin
    folder: BatchFolder
    resumed: bool
    root: Path | None  # where the minds' files lie; without one, the bundle's copies run
    infrastructure: str = "host"
    sides: int = 1  # how many such batches share the limits

    def most_at_once(self, concurrency: int | None) -> int:
        """Raises Refusal for a batch that asks more of a model than its limits allow."""
        _checked(1 if concurrency is None else concurrency, Annotated[int, Meta(ge=1, le=MAX_CONCURRENCY)])
        experiment, limits = self.bundle.experiment, self.origin.limits
        arms = Counter(model for arm in experiment.arms for model in self.bundle.models(arm.name))
        for model, count in arms.items():
            if (runs := count * experiment.seeds * len(experiment.episodes) * self.sides) > limits.max_runs_per_model:
                cause = f"The batch has {runs:,} runs of {model}, and a model is held to {limits.max_runs_per_model:,}."
                raise Refusal("too_large", f"{cause} Ask for fewer, or add --max-runs-per-model {runs}.")
        if arms and (concurrency or 0) > limits.max_concurrency:
            cause = f"With a model, a batch is held to {limits.max_concurrency} members at once."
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
    """`given` are an experiment's keys and the fields of Limits. Raises Refusal.

    It writes nothing outside the store, which it calls `opened` for only if it needs it.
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
        if not trust:  # listing the powers unpacks the routines
            check_trust("The bundle", pinned.powers(), trust)
    else:
        if file:
            file = file.absolute()
        elif before.file:
            file = Path(before.file)
        origin.file, origin.settings = str(file) if file else None, before.settings | settings
        origin.root = str(file.parent) if file else before.root or str(Path.cwd())
        experiment = experiment_of(origin.settings, file)
        with opened() as bench:
            pinned = Bundle.of(bench, experiment, Path(origin.root))
    if resume:
        _check_unchanged(folder, pinned)
        pinned = folder.bundle()  # the same, but with the ID and the labels that the batch began with
    else:
        folder.check_unused()
    return Planned(pinned, origin, folder, bool(resume), Path(origin.root) if origin.root else None)


def _checked(given: Any, kind: Any) -> Any:
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        raise Refusal("invalid_input", f"A limit or the concurrency is not valid: {error}. Correct it.") from None


def _check_unchanged(folder: BatchFolder, pinned: Bundle) -> None:
    if changes := folder.bundle().differences(pinned):
        listed = "; ".join(changes[:10]) + (f"; and {len(changes) - 10} more" if len(changes) > 10 else "")
        advice = f"Undo that, start a new batch, or go on with what was pinned: --bundle {folder.bundle_file}"
        raise Refusal("batch_changed", f"Changed since the batch began: {listed}. {advice}", {"changes": changes})


def bundle_batch(source: str | Path, out: str | Path, bench: Workbench | None = None) -> Bundle:
    """As `gym bundle`: `source` is a batch's folder, or an experiment's file, which is pinned now and not played."""
    source = Path(source)
    bundle = BatchFolder(source).bundle() if source.is_dir() else plan(opener(bench), source, {}).bundle
    if Path(out).is_file() and not Path(out).read_bytes().startswith(b'{"gym_bundle"'):
        raise Refusal("would_overwrite", f"{out} exists, and is not a bundle. Name another file.")
    bundle.save(out)
    return bundle


def opener(bench: Workbench | None) -> Open:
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
    launched: list[StartedProcess] | None = None,
) -> Aggregate:
    most, folder = planned.most_at_once(concurrency), planned.folder
    with ExitStack() as scope:
        holding = folder.held(planned.bundle, planned.origin, planned.resumed)
        if planned.resumed:
            scope.enter_context(holding)
        planned = replace(planned, infrastructure="cluster") if scheduler else planned
        dispatch = _Dispatch(planned, retry_errors, watch or (lambda progress: None))
        if dispatch.left:
            with closing(_workers(planned, scheduler, concurrency, min(most, dispatch.left), launched)) as workers:
                workers.start()
                if not planned.resumed:  # only now, so that a refusal leaves no folder
                    scope.enter_context(holding)
                Thread(target=special).start()  # SciPy loads while the members play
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

    return DaskWorkers(scheduler, planned.bundle.encode(), concurrency and min(concurrency, most), most)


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

    def play(self, workers: "LocalWorkers | DaskWorkers") -> None:
        self._watch(self._progress)
        limits = self._planned.origin.limits
        # The workers close first, which ends the members that the threads wait for.
        with ThreadPoolExecutor(workers.slots) as threads, closing(workers), ExitStack() as ending:
            ending.callback(self._save)
            for member in self._experiment.members():
                if not self._is_due(self._folder.result(member)):
                    continue
                self._land(workers.slots - 1)
                tokens = self._share(workers.slots) if self._planned.bundle.models(member.arm) else None
                self.left -= 1
                if tokens != 0:
                    order = member, tokens or 1, limits.timeout_s, self._folder.clear(member)
                    self._flying[threads.submit(workers.play, *order)] = member, tokens or 0
                self._save()  # only now, so that no worker waits for the disk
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
        edited = changed(bundle.contents.files, root) + changed_modules(bundle.contents.modules)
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
