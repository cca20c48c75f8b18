"""The `gym` command itself, which plays an episode, and the options and helpers that its subcommands share."""

import gc
import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from resident.defaults import DEFAULT_MIN_USABLE, DEFAULT_TOKENS
from resident.minds import mind_forms
from workbench.base.command_help import ShowVersion, grouped
from workbench.base.garbage_collector import uncollected
from workbench.base.terminal import Json, ProjectFolder, nearby, new_app, only_json, print_json, say, say_lines
from workbench.errors import Refusal

if TYPE_CHECKING:
    from gym.episodes.result import Result, Stop
    from gym.kernel.run import Watcher
    from workbench import Workbench

Seed = Annotated[int, Option(metavar="N", help="The seed for every random choice in the run.")]
TransportMode = Annotated[
    str, Option(metavar="inprocess|stdio|loopback", help="With the last two, each resident has its own process.")
]
Model = Annotated[
    str | None,
    Option(metavar="ID", help="Play every open part with this model, at OPENAI_BASE_URL with OPENAI_API_KEY."),
]
Minds = Annotated[
    list[str] | None,
    Option(
        "--mind",
        metavar="NAME=KIND:...",
        help=f"Cast one resident, or * for all, with {mind_forms()}. Repeatable.",
    ),
]
TokenBudget = Annotated[int, Option(metavar="N", help="End the run once its models have used this many tokens.")]
MinUsable = Annotated[
    float, Option(metavar="0..1", help="The share of a mind's turns that must give a usable decision.")
]
NoStream = Annotated[bool, Option("--no-stream", help="Print the timeline when the run is over.")]
StopAt = Annotated[
    str | None,
    Option(metavar="STEP|MARK", help="Stop after this many of the episode's calls, or at a mark, with a checkpoint."),
]
KeepReplies = Annotated[
    bool, Option("--keep-replies", help="Keep models' prompts and replies in a private file, for `gym replay`.")
]
Trust = Annotated[
    bool, Option("--trust", help="Let the minds in the file run their code and call their models, with your rights.")
]
Container = Annotated[bool, Option("--container", help="Play in a disposable container, with Podman or Docker.")]
BaseImage = Annotated[
    str | None,
    Option(metavar="IMAGE", envvar="GYM_BASE_IMAGE", help="For --container. It needs Python 3.11 or newer, with venv."),
]


# The order of --help. A command that is not named here is listed last.
SECTIONS = {
    "Everyday commands": ["list", "new", "try", "record", "batch"],
    "Earlier runs": ["replay", "resume", "fork", "ledger"],
    "Comparing versions, and sharing a batch": ["trial", "bundle"],
    "A live town, on the real clock": ["town", "resident"],
}
app = new_app(
    "Without a command, play an episode in a real town, on a controlled clock, with the project's active routines."
)


@contextmanager
def opened(project: str | None) -> Iterator["Workbench"]:
    """Open the workbench, with its sandbox workers started early."""
    from sandboxes.pool import Pool

    with closing(Pool()) as pool:
        # One worker for the episode, and one for its residents. They start while the imports are loading.
        pool.warm()
        pool.warm()
        with uncollected():
            import gym.runner  # noqa: F401
            from workbench import Workbench

            gc.freeze()
        with Workbench.open(project=project, pool=pool) as bench:
            yield bench


def minds_of(minds: list[str] | None) -> dict[str, str]:
    """The values of --mind, by resident."""
    cast: dict[str, str] = {}
    for name, _, mind in (given.partition("=") for given in minds or []):
        if not (name and mind):
            advice = "Write NAME=MIND, as in --mind Mara=routine:listener, or '*=MIND' for every open part."
            raise Refusal("invalid_input", f"--mind {name} needs both a resident and a mind. {advice}")
        if name in cast:
            raise Refusal("invalid_input", f"--mind casts {name} twice. Give it once.")
        cast[name] = mind
    return cast


def watcher(as_json: bool, no_stream: bool) -> "Watcher | None":
    from gym.reports.text import print_record

    return None if as_json or no_stream else print_record


def step_of(given: str) -> int | str:
    """Read a step number, or else a mark's name."""
    return int(given) if re.fullmatch("-?[0-9]{1,15}", given) else given


def show(result: "Result | Stop", as_json: bool, no_stream: bool) -> int:
    """Print the result, and return the exit status."""
    from gym.episodes.result import Stop
    from gym.reports.phrases import changed_rules
    from gym.reports.text import print_summary, print_timeline

    if as_json:
        print_json(result.document())
    elif isinstance(result, Stop):
        line = f"gym resume {quote(nearby(result.ledger))}"
        if result.needs_trust:
            line += " --trust"
        say_lines(
            "",
            f"{result.episode} is stopped after step {result.step}, at {result.now}.",
            *changed_rules(result.rules_changed),
            f"Checkpoint: {nearby(result.checkpoint)}",
            f"Go on with: {line}",
        )
    else:
        if no_stream:
            print_timeline(result)
        print_summary(result)
        if result.fork_report:
            say(f"Fork:     {nearby(result.fork_report)}")
    return 0 if isinstance(result, Stop) or result.verdict == "passed" else 1


@app.callback(cls=grouped(SECTIONS), invoke_without_command=True)
def play(
    context: Context,
    episode: Annotated[str, Option(metavar="NAME", help="The episode's routine.")] = "footbridge",
    seed: Seed = 0,
    transport_mode: TransportMode = "inprocess",
    model: Model = None,
    minds: Minds = None,
    token_budget: TokenBudget = DEFAULT_TOKENS,
    min_usable: MinUsable = DEFAULT_MIN_USABLE,
    stop_at: StopAt = None,
    keep_replies: KeepReplies = False,
    container: Container = False,
    base_image: BaseImage = None,
    no_stream: NoStream = False,
    as_json: Json = False,
    project: ProjectFolder = None,
    version: ShowVersion = False,
) -> int:
    if "--json" in sys.argv:  # a Python mind may print
        context.with_resource(only_json())
    if context.invoked_subcommand:
        return 0
    if container and stop_at is not None:
        raise Refusal("invalid_input", "A run in a container cannot be stopped. Leave out --container or --stop-at.")
    options: dict[str, Any] = {
        "transport_mode": transport_mode,
        "model": model,
        "minds": minds_of(minds),
        "token_budget": token_budget,
        "keep_replies": keep_replies,
        "min_usable": min_usable,
    }
    with opened(project) as bench:
        from gym import runner

        if stop_at is not None:
            from gym.checkpoints.resume import stop

            stopped = stop(bench, episode, step_of(stop_at), seed, watch=watcher(as_json, no_stream), **options)
            return show(stopped, as_json, no_stream)
        if container:
            from gym.containers.jobs import contained_episode
            from gym.episodes.plan import RunPlan

            plan = RunPlan.of(episode, seed, **options)
            result = contained_episode(bench, plan, base_image, watcher(as_json, no_stream))
        else:
            result = runner.play(bench, episode, seed, watch=watcher(as_json, no_stream), **options)
    return show(result, as_json, no_stream)
