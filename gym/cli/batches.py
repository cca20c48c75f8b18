"""The commands that run many episodes."""

from pathlib import Path
from shlex import quote
from typing import Annotated, Any

from typer import Argument, Context, Option

from gym.cli.app import BaseImage, Container, Minds, Trust, app, minds_of, step_of
from workbench.base.garbage_collector import uncollected
from workbench.base.terminal import Json, ProjectFolder, nearby, print_json, say, say_lines
from workbench.errors import Refusal


def _silence_dask(scheduler: str | None) -> str | None:
    """Turn off logging, because Dask's tracebacks would hide our own message when a cluster fails."""
    if scheduler:
        import logging

        logging.disable(logging.CRITICAL)
    return scheduler


EARLY_WORKERS = 8  # the most that start before the batch's size is known
Episodes = Annotated[list[str] | None, Option("--episode", metavar="NAME", help="An episode to play. Repeatable.")]
FirstSeed = Annotated[int | None, Option(metavar="N", help="The first seed. By default, 0.")]
Transport = Annotated[str | None, Option(metavar="inprocess|stdio|loopback", help="How each member hosts residents.")]
Concurrency = Annotated[int | None, Option(metavar="N", help="Members at once. By default, one for each core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Play on this Dask scheduler's workers.", callback=_silence_dask)
]
Out = Annotated[Path | None, Option(metavar="FOLDER", help="Where to write. By default, a new folder in .runs/gym/.")]
Budget = Annotated[int | None, Option(metavar="N", help="Tokens for all members together. By default, 1,000,000.")]
MaxRuns = Annotated[int | None, Option(metavar="N", help="Allow more than 100 runs of a model.")]
MaxConcurrency = Annotated[int | None, Option(metavar="N", help="Allow more than 16 members at once with a model.")]
MinUsable = Annotated[
    float | None, Option(metavar="0..1", help="The share of a mind's turns that must be usable. By default, 0.9.")
]
Timeout = Annotated[float | None, Option(metavar="SECONDS", help="The time limit for each member. By default, 1,800.")]


@app.command()
def batch(
    context: Context,
    file: Annotated[Path | None, Argument(metavar="[EXPERIMENT]", help="A file. Flags replace its keys.")] = None,
    episodes: Episodes = None,
    models: Annotated[
        list[str] | None, Option("--model", metavar="ID", help="An arm with this model in every open part. Repeatable.")
    ] = None,
    arms: Annotated[
        list[str] | None,
        Option("--arm", metavar="NAME=MIND", help="An arm with a mind, written as for --mind, or `scripted`."),
    ] = None,
    minds: Minds = None,
    seeds: Annotated[
        int | None, Option("--runs-per-model", "--seeds", metavar="N", help="Seeds for each arm. By default, 10.")
    ] = None,
    first_seed: FirstSeed = None,
    fork_at: Annotated[str | None, Option(metavar="STEP|MARK", help="Where the arms' minds take over.")] = None,
    transport_mode: Transport = None,
    min_pass_rate: Annotated[
        float | None, Option(metavar="0..1", help="The pass rate that each arm needs (its bar). By default, 1.")
    ] = None,
    max_excluded: Annotated[
        float | None, Option(metavar="0..1", help="The share of an arm's members that may be excluded. By default, 0.")
    ] = None,
    min_usable: MinUsable = None,
    concurrency: Concurrency = None,
    scheduler: Scheduler = None,
    container: Container = False,
    base_image: BaseImage = None,
    out: Out = None,
    resume: Annotated[Path | None, Option(metavar="FOLDER", help="Play this batch's missing members.")] = None,
    retry_errors: Annotated[
        bool, Option("--retry-errors", help="With --resume, play the excluded members again.")
    ] = False,
    bundle: Annotated[Path | None, Option(metavar="FILE", help="Play what `gym bundle` wrote, with no store.")] = None,
    trust: Trust = False,
    token_budget: Budget = None,
    max_runs_per_model: MaxRuns = None,
    max_concurrency: MaxConcurrency = None,
    timeout: Timeout = None,
    as_json: Json = False,
    project: ProjectFolder = None,
) -> int:
    """Compare minds over many seeds: which does better, how sure that is, and which checks fail."""
    if container and scheduler:
        raise Refusal("invalid_input", "A batch plays in a container or on a cluster. Leave out one of them.")
    from gym.batches.process import head_start
    from sandboxes.pool import CORES

    is_local = not container and scheduler is None
    early = min(concurrency or CORES, CORES, EARLY_WORKERS) if is_local else 0
    launched = context.with_resource(head_start(early))
    with uncollected():
        from gym.batches.dispatch import plan, play_planned
        from gym.batches.experiment import arms_of
        from gym.batches.text import batch_lines, progress_bar
        from workbench import Workbench

    settings = _given(
        episodes=episodes,
        arms=arms_of(models or [], arms or [], minds_of(minds)) or None,
        seeds=seeds,
        first_seed=first_seed,
        fork_at=None if fork_at is None else step_of(fork_at),
        transport_mode=transport_mode,
        min_pass_rate=min_pass_rate,
        max_excluded=max_excluded,
        min_usable=min_usable,
        token_budget=token_budget,
        max_runs_per_model=max_runs_per_model,
        max_concurrency=max_concurrency,
        timeout_s=timeout,
    )
    planned = plan(lambda: Workbench.open(project=project), file, settings, bundle, trust, resume, out)
    try:
        if container:
            from gym.containers.jobs import contained_batch

            summary = contained_batch(planned, concurrency, retry_errors, base_image)
        else:
            with progress_bar() as watch:
                summary = play_planned(planned, concurrency, scheduler, retry_errors, watch, launched)
    except KeyboardInterrupt:
        if planned.folder.begun:
            line = f"gym batch --resume {quote(nearby(planned.folder.path))}"
            if container:
                line += " --container"
            if trust:
                line += " --trust"
            say(f"Stopped. The finished members are kept. To continue: {line}", error=True)
        raise
    if as_json:
        print_json(summary)
    else:
        say_lines(*batch_lines(summary))
    return 0 if summary.passed else 1


@app.command("bundle")
def make_bundle(
    source: Annotated[Path, Argument(metavar="BATCH|EXPERIMENT", help="A batch's folder, or an experiment's file.")],
    out: Annotated[Path, Option(metavar="FILE")] = Path("bundle.json"),
    as_json: Json = False,
    project: ProjectFolder = None,
) -> int:
    """Put a batch's settings, routines, prompts and mind files in one file, so that someone else can repeat it."""
    from gym.batches.dispatch import bundle_batch
    from workbench import Workbench

    with Workbench.open(project=project) as bench:
        made = bundle_batch(source, out, bench)
    files = list(made.contents.files)
    line = f"gym batch --bundle {quote(str(out))}"
    if any(made.powers()):
        line += " --trust"
    if as_json:
        print_json({"bundle": made.id, "file": str(out), "files": files, "routines": made.contents.versions})
    else:
        say_lines(*(f"It holds {name}" for name in files), f"Bundled {made.experiment.size:,} members. To play: {line}")
    return 0


@app.command()
def trial(
    version: Annotated[str, Argument(metavar="VERSION", help="A submitted version, or a routine's folder.")],
    episodes: Episodes = None,
    seeds: Annotated[int, Option(metavar="N", help="Seeds for each episode.")] = 3,
    first_seed: FirstSeed = None,
    minds: Minds = None,
    transport_mode: Transport = None,
    min_usable: MinUsable = None,
    concurrency: Concurrency = None,
    scheduler: Scheduler = None,
    out: Out = None,
    token_budget: Budget = None,
    max_runs_per_model: MaxRuns = None,
    max_concurrency: MaxConcurrency = None,
    timeout: Timeout = None,
    as_json: Json = False,
    project: ProjectFolder = None,
) -> int:
    """Try a candidate effector or mind against the active one, by default in every episode that uses it."""
    from gym.batches.text import progress_bar, trial_lines
    from gym.batches.trial import run_trial
    from workbench import Workbench

    settings = _given(
        first_seed=first_seed,
        transport_mode=transport_mode,
        minds=minds_of(minds),
        min_usable=min_usable,
        out=out,
        concurrency=concurrency,
        scheduler=scheduler,
        token_budget=token_budget,
        max_runs_per_model=max_runs_per_model,
        max_concurrency=max_concurrency,
        timeout_s=timeout,
    )
    with Workbench.open(project=project) as bench, progress_bar() as watch:
        found = run_trial(bench, version, episodes or [], seeds, watch=watch, **settings)
    if as_json:
        print_json(found)
    else:
        say_lines(*trial_lines(found))
    return 0 if found.passed else 1


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}
