"""From what the operator asks for to a batch that is pinned, within its limits, and ready to play."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from gym.batches.bundle import Bundle
from gym.batches.experiment import experiment_of
from gym.batches.folder import BatchFolder, Limits, Origin
from gym.runs.folders import RUNS, new_folder
from workbench import Workbench
from workbench.errors import Refusal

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
        if not trust and (powers := list(dict.fromkeys(pinned.powers()))):
            raise Refusal("untrusted", f"The bundle {'; '.join(powers)}. If you mean it to, as you, add --trust.")
    else:
        file = file.absolute() if file else Path(before.file) if before.file else None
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
