"""Playing an episode from the command line."""

import gc
import re
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from shlex import quote
from typing import TYPE_CHECKING, Annotated, Any

from typer import Context, Option

from resident.defaults import DEFAULT_MIN_USABLE, DEFAULT_TOKENS
from workbench.base.garbage_collector import uncollected
from workbench.base.terminal import Json, ProjectFolder, nearby, new_app, only_json, print_json, say
from workbench.errors import Refusal

if TYPE_CHECKING:
    from gym.episodes.result import Result, Stop
    from gym.kernel.run import Watcher
    from workbench import Workbench

Seed = Annotated[int, Option(metavar="N", help="Every random choice in the run follows from it.")]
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
        help="Cast one resident, or * for all, with routine:NAME, script:FILE, python:FILE.py:FUNCTION,"
        " process:COMMAND, model:ID or file:MIND.yaml. Repeatable.",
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
app = new_app("Play an episode in a real town, on a controlled clock, with the project's active routines.")
Container = Annotated[bool, Option("--container", help="Play in a disposable container, with Podman or Docker.")]
BaseImage = Annotated[
    str | None,
    Option(metavar="IMAGE", envvar="GYM_BASE_IMAGE", help="For --container. It needs Python 3.11 or newer, with venv."),
]


@contextmanager
def opened(project: str | None) -> Iterator["Workbench"]:
    from sandboxes.pool import Pool

    with closing(Pool()) as pool:
        # One for the episode and one for its residents. They start while the imports are loading.
        pool.warm()
        pool.warm()
        with uncollected():
            import gym.runner  # noqa: F401
            from workbench import Workbench

            gc.freeze()
        with Workbench.open(project=project, pool=pool) as bench:
            yield bench


def options_of(transport_mode: str, model: str | None, minds: list[str] | None, token_budget: int) -> dict[str, Any]:
    cast: dict[str, str] = {}
    for name, _, mind in (given.partition("=") for given in minds or []):
        if not (name and mind):
            advice = "Write NAME=MIND, as in --mind Mara=routine:listener, or '*=MIND' for every open part."
            raise Refusal("invalid_input", f"--mind {name} does not say who plays what. {advice}")
        if name in cast:
            raise Refusal("invalid_input", f"--mind casts {name} twice. Give it once.")
        cast[name] = mind
    return {"transport_mode": transport_mode, "model": model, "minds": cast, "token_budget": token_budget}


def watcher(as_json: bool, no_stream: bool) -> "Watcher | None":
    from gym.reports.text import print_moment

    return None if as_json or no_stream else print_moment


def step_of(given: str) -> int | str:
    return int(given) if re.fullmatch("-?[0-9]{1,15}", given) else given


def show(result: "Result | Stop", as_json: bool, no_stream: bool) -> int:
    """Returns the exit status."""
    from gym.episodes.result import Stop
    from gym.reports.phrases import changed_rules
    from gym.reports.text import print_summary, print_timeline

    if isinstance(result, Stop):
        stopped = f"\n{result.episode} is stopped after step {result.step}, at {result.now}."
        told = "\n".join([stopped, *changed_rules(result.rules_changed)])
        advice = f"Go on with: gym resume {quote(nearby(result.ledger))}"
        print_json(result.document()) if as_json else say(f"{told}\nCheckpoint: {nearby(result.checkpoint)}\n{advice}")
        return 0
    if as_json:
        print_json(result.document())
    else:
        if no_stream:
            print_timeline(result)
        print_summary(result)
        if result.fork_report:
            say(f"Fork:     {nearby(result.fork_report)}")
    return 0 if result.verdict == "passed" else 1


@app.callback(invoke_without_command=True)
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
) -> int:
    if "--json" in sys.argv:  # a Python mind may print
        context.with_resource(only_json())
    if context.invoked_subcommand:
        return 0
    if container and stop_at is not None:
        raise Refusal("invalid_input", "A run in a container cannot be stopped. Leave out --container or --stop-at.")
    options = options_of(transport_mode, model, minds, token_budget)
    options["keep_replies"], options["min_usable"] = keep_replies, min_usable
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
