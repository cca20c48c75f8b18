"""Playing an episode from the command line."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Context, Option

from workbench.cli.terminal import Json, ProjectFolder, new_app, print_json

if TYPE_CHECKING:
    from workbench import Workbench

app = new_app("Play an episode in a real town, on a controlled clock, with the project's active routines.")


@contextmanager
def opened(project: str | None) -> Iterator["Workbench"]:
    from sandboxes.pool import Pool

    with closing(Pool()) as pool:
        # One for the episode and one for its residents. They start while the imports are loading.
        pool.warm()
        pool.warm()
        from workbench import Workbench

        with Workbench.open(project=project, pool=pool) as bench:
            yield bench


@app.callback(invoke_without_command=True)
def play(
    context: Context,
    episode: Annotated[str, Option(metavar="NAME", help="The episode's routine.")] = "footbridge",
    seed: Annotated[int, Option(metavar="N", help="Every random choice in the run follows from it.")] = 0,
    as_json: Json = False,
    project: ProjectFolder = None,
) -> int:
    if context.invoked_subcommand:
        return 0
    with opened(project) as bench:
        from gym import playing
        from gym.reports.text import print_moment, print_summary

        result = playing.play(bench, episode, seed, watch=None if as_json else print_moment)
    if as_json:
        print_json(result.document())
    else:
        print_summary(result)
    return 0 if result.verdict == "passed" else 1
