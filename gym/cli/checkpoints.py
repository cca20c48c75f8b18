"""The commands that resume, replay and fork."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gym.cli.app import NoStream, StopAt, app, opened, show, step_of, watcher
from gym.cli.ledger import run_folder
from workbench.base.json_values import preview, short
from workbench.base.terminal import Json, ProjectFolder, nearby, print_json, say_lines
from workbench.errors import Refusal

if TYPE_CHECKING:
    from gym.episodes.stories import Difference

Checkpoint = Annotated[Path, Argument(metavar="CHECKPOINT", help="A stopped run's folder, or its checkpoint.json.")]
Transport = Annotated[str | None, Option(metavar="inprocess|stdio|loopback", help="By default, the run's own.")]
Trust = Annotated[bool, Option("--trust", help="Run the commands, Python files and endpoints that the run names.")]


def _located(checkpoint: Path) -> Path:
    return checkpoint if checkpoint.exists() else run_folder(checkpoint)


def _sides(difference: "Difference", *names: str) -> list[str]:
    lines = [f"The first difference is record {difference.position} of the story:"]
    for name, told in zip(names, (difference.before, difference.after), strict=True):
        lines += [
            f"  {name:9} {told or 'its story has ended'}",
            *([f"{'':12}{preview(told.event, 400)}"] if told else []),
        ]
    return lines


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
    """Go on from a checkpoint, in a new run. The checkpoint stays as it is."""
    with opened(None) as bench:
        from gym.repeating import resuming

        step, watch = None if stop_at is None else step_of(stop_at), watcher(as_json, no_stream)
        result = resuming.resume(
            bench,
            _located(checkpoint),
            watch=watch,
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
        from gym.repeating import replaying
        from gym.reports.wording import changed_rules

        done = replaying.replay(bench, run_folder(run), transport_mode=transport_mode, trust=trust)
    if as_json:
        print_json(done.document())
    else:
        same = "has the same digest" if done.original == done.digest else "agrees as far as the run went"
        told = [f"The replay {same}: {short(done.digest)}, over {done.compared:,} records of the story."]
        told = ["The replay differs.", *_sides(done.difference, "original", "replay")] if done.difference else told
        say_lines(*told, *changed_rules(done.rules_changed), f"Replay:   {nearby(done.result.ledger)}")
    return 0 if done.same else 1


@app.command()
def fork(
    checkpoint: Checkpoint,
    say_: Annotated[tuple[str, str] | None, Option("--say", metavar="ACTOR TEXT", help="Add an utterance.")] = None,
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
        from gym.episodes.changes import Change, Impair, Recast, Say, Swap
        from gym.repeating import forking
        from gym.reports.wording import changed_rules, headline

        change: Change
        if mind is None:
            change = Say(*say_) if say_ else Impair(*link) if link else Swap(routine or "")
        else:
            change = Recast(*mind.partition("=")[::2])
        path, step = (_located(checkpoint), None) if at is None else (run_folder(checkpoint), step_of(at))
        done = forking.fork(bench, path, change, at=step, transport_mode=transport_mode, trust=trust)
    if as_json:
        print_json(done.document())
    else:
        lines = [f"After step {done.step}, {done.change}."]
        for name, result in ("control", done.control), ("changed", done.changed):
            lines += [f"  {name:9} {headline(result)}", *([f"{'':12}{result.problem}"] if result.problem else [])]
            lines += [f"{'':12}FAIL  {check.name}" for check in result.checks if not check.passed]
        lines.append(f"They share {done.shared:,} records of the story, {done.restored:,} of them from the checkpoint.")
        lines += (
            _sides(done.difference, "control", "changed") if done.difference else ["The change made no difference."]
        )
        lines += [*changed_rules(done.control.rules_changed), *done.control.notes, *done.changed.notes]
        if done.report:
            lines.append(f"Report:   {nearby(done.report)}")
        say_lines(*lines)
    return int("error" in (done.control.verdict, done.changed.verdict))
