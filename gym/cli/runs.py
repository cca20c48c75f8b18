"""The commands that read, resume, replay and fork a run."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gym.cli.app import NoStream, StopAt, Trust, app, opened, show, step_of, watcher
from workbench.base.json_values import short
from workbench.base.terminal import Json, ProjectFolder, nearby, print_json, say, say_lines
from workbench.errors import Refusal

if TYPE_CHECKING:
    from gym.checkpoints.fork import Fork

Checkpoint = Annotated[Path, Argument(metavar="CHECKPOINT", help="A stopped run's folder, or its checkpoint.json.")]
Transport = Annotated[str | None, Option(metavar="inprocess|stdio|loopback", help="By default, the run's own.")]


def run_folder(run: Path) -> Path:
    """Find a run's folder from its path, a file in it, or its name under .runs/gym."""
    from gym.runs.folders import RUNS

    if run.exists():
        return run if run.is_dir() else run.parent
    if (RUNS / run).is_dir():
        return RUNS / run
    return run


@app.command()
def ledger(
    run: Annotated[Path, Argument(help="The run's folder.")],
    tag: Annotated[list[str] | None, Option(help="Only the records whose tag starts with this. Repeatable.")] = None,
    as_json: Json = False,
) -> int:
    """Check a run's ledger, and print it. It exits 1 if the ledger was never sealed."""
    from msgspec import structs

    from gym.kernel.events import Catalog
    from gym.kernel.ledger import Ledger

    found = Ledger(run_folder(run), Catalog())
    wanted = tuple(tag or [""])
    count = sum(1 for _ in found.lines())  # check it all first, so that nothing is printed from a damaged ledger
    lines = (structs.replace(line, check=None) for line in found.lines() if line.tag.startswith(wanted))
    if as_json:
        print_json(
            {"complete": bool(found.completion), "manifest": found.manifest, "completion": found.completion},
            records=lines,
        )
    else:
        for line in lines:
            say(f"{line.number:>6}  {line.at}  {line.tag}  {bytes(line.event).decode()}")
        state = (
            f"sealed, with the digest {found.completion.digest}"
            if found.completion
            else "not sealed: the run crashed or is still running"
        )
        say(f"{found.manifest.spec}, seed {found.manifest.seed}: {count:,} records are intact. The ledger is {state}.")
    return 0 if found.completion else 1


def _checkpoint_path(checkpoint: Path) -> Path:
    return checkpoint if checkpoint.exists() else run_folder(checkpoint)


@app.command()
def resume(
    checkpoint: Checkpoint,
    into: Annotated[Path | None, Option(metavar="FOLDER", help="The new run's folder. It must be empty.")] = None,
    stop_at: StopAt = None,
    transport_mode: Transport = None,
    trust: Trust = False,
    no_stream: NoStream = False,
    as_json: Json = False,
) -> int:
    """Continue from a checkpoint, in a new run. The checkpoint does not change."""
    with opened(None) as bench:
        import gym

        step = None if stop_at is None else step_of(stop_at)
        result = gym.resume(
            bench,
            _checkpoint_path(checkpoint),
            watch=watcher(as_json, no_stream),
            into=into,
            stop_at=step,
            transport_mode=transport_mode,
            trust=trust,
        )
    return show(result, as_json, no_stream)


@app.command()
def replay(
    run: Annotated[Path, Argument(metavar="RUN", help="The run's folder.")],
    transport_mode: Transport = None,
    trust: Trust = False,
    as_json: Json = False,
) -> int:
    """Repeat a run on its pinned versions. It exits 0 for the same story, and 1 at the first record that differs."""
    with opened(None) as bench:
        import gym
        from gym.episodes.stories import difference_lines
        from gym.reports.phrases import changed_rules

        done = gym.replay(bench, run_folder(run), transport_mode=transport_mode, trust=trust)
    if as_json:
        print_json(done.document())
    else:
        if done.difference:
            lines = ["The replay differs.", *difference_lines(done.difference, "original", "replay")]
        else:
            same = "has the same digest" if done.original == done.digest else "agrees as far as the run went"
            lines = [f"The replay {same}: {short(done.digest)}, over {done.compared:,} records of the story."]
        say_lines(*lines, *changed_rules(done.rules_changed), f"Replay:   {nearby(done.result.ledger)}")
    return 0 if done.same else 1


@app.command()
def fork(
    checkpoint: Checkpoint,
    say_: Annotated[tuple[str, str] | None, Option("--say", metavar="ACTOR TEXT", help="Have an actor speak.")] = None,
    mind: Annotated[str | None, Option(metavar="NAME=KIND:...", help="Give a resident another mind.")] = None,
    routine: Annotated[str | None, Option(metavar="NAME", help="Use the version that is active now.")] = None,
    link: Annotated[
        tuple[str, str, str] | None,
        Option(metavar="FROM TO FAULT", help="Add disable, hold, delay=SPAN, jitter=SPAN or loss=RATE to a link."),
    ] = None,
    at: Annotated[str | None, Option(metavar="STEP|MARK", help="Fork any run, by replaying it this far.")] = None,
    transport_mode: Transport = None,
    trust: Trust = False,
    as_json: Json = False,
    project: ProjectFolder = None,
) -> int:
    """Restore a checkpoint twice, change one thing in one copy, and compare. It exits 1 only for an error."""
    if sum(one is not None for one in (say_, mind, routine, link)) != 1:
        raise Refusal("invalid_input", "A fork changes one thing. Give one of --say, --mind, --routine and --link.")
    with opened(project) as bench:
        import gym
        from gym.episodes.changes import Change, Impair, Recast, Say, Swap

        change: Change
        if say_:
            change = Say(*say_)
        elif link:
            change = Impair(*link)
        elif mind is not None:
            who, _, spelling = mind.partition("=")
            change = Recast(who, spelling)
        else:
            change = Swap(routine or "")
        path = _checkpoint_path(checkpoint) if at is None else run_folder(checkpoint)
        step = None if at is None else step_of(at)
        done = gym.fork(bench, path, change, at=step, transport_mode=transport_mode, trust=trust)
    if as_json:
        print_json(done.document())
    else:
        say_lines(*_fork_lines(done))
    return 1 if "error" in (done.control.verdict, done.changed.verdict) else 0


def _fork_lines(done: "Fork") -> Iterator[str]:
    from gym.episodes.stories import difference_lines
    from gym.reports.phrases import changed_rules, headline

    yield f"After step {done.step}, {done.change}."
    for name, result in ("control", done.control), ("changed", done.changed):
        yield f"  {name:9} {headline(result)}"
        if result.problem:
            yield f"{'':12}{result.problem}"
        yield from (f"{'':12}FAIL  {check.name}" for check in result.checks if not check.passed)
    yield f"They share {done.shared:,} records of the story, {done.restored:,} of them from the checkpoint."
    if done.difference:
        yield from difference_lines(done.difference, "control", "changed")
    else:
        yield "The change made no difference."
    yield from changed_rules(done.control.rules_changed)
    yield from done.control.notes
    yield from done.changed.notes
    if done.report:
        yield f"Report:   {nearby(done.report)}"
