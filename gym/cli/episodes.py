"""Listing, starting, trying and recording episodes."""

from pathlib import Path
from shlex import quote
from typing import Annotated

from typer import Argument

from gym.cli.app import (
    Minds,
    MinUsable,
    Model,
    NoStream,
    Seed,
    TokenBudget,
    TransportMode,
    app,
    minds_of,
    opened,
    show,
    watcher,
)
from resident.defaults import DEFAULT_MIN_USABLE, DEFAULT_TOKENS
from workbench.base.terminal import Json, ProjectFolder, print_json, say

Folder = Annotated[Path, Argument(metavar="FOLDER", help="The episode's folder.")]


@app.command("list")
def list_episodes(as_json: Json = False, project: ProjectFolder = None) -> int:
    """List the bundled episodes and the project's own."""
    from gym.authoring.catalog import episodes
    from workbench import Workbench

    with Workbench.open(project=project) as bench:
        found = episodes(bench)
    if as_json:
        print_json({"episodes": found})
    else:
        width = max(len(one.name) for one in found)
        for one in found:
            say(f"{one.name:{width}}  {'' if one.bundled else '(your own) '}{' '.join(one.description.split())}")
    return 0


@app.command()
def new(name: Annotated[Path, Argument(metavar="NAME", help="The folder to make.")], as_json: Json = False) -> int:
    """Start an episode in a new folder."""
    from gym.authoring.drafts import new_episode

    written = new_episode(name)
    advice = f"Edit {name / 'routine.ts'}, and play it with: gym try {quote(str(name))}"
    if as_json:
        print_json(written)
    else:
        say(f"Made the episode {written.name}. {advice}")
    return 0


@app.command("try")
def try_folder(
    folder: Folder,
    seed: Seed = 0,
    transport_mode: TransportMode = "inprocess",
    model: Model = None,
    minds: Minds = None,
    token_budget: TokenBudget = DEFAULT_TOKENS,
    min_usable: MinUsable = DEFAULT_MIN_USABLE,
    no_stream: NoStream = False,
    as_json: Json = False,
    project: ProjectFolder = None,
) -> int:
    """Record, activate and play a draft in a scratch store. Neither your store nor the folder changes."""
    cast = minds_of(minds)
    with opened(project) as bench:
        from gym.authoring.drafts import try_episode

        result = try_episode(
            bench,
            folder,
            seed,
            watch=watcher(as_json, no_stream),
            transport_mode=transport_mode,
            model=model,
            minds=cast,
            token_budget=token_budget,
            min_usable=min_usable,
        )
    return show(result, as_json, no_stream)


@app.command()
def record(folder: Folder, as_json: Json = False, project: ProjectFolder = None) -> int:
    """Play the folder's episode in a real town, and write its recorded cases. Cases that you edited are kept."""
    with opened(project) as bench:
        from gym.authoring.recorder import record_episode

        done = record_episode(bench, folder)
    if as_json:
        print_json(done)
    else:
        lines = [f"Recorded {name}" for name in done.written] or ["Nothing changed."]
        lines += [f"Kept, as it was written or edited by hand: {name}" for name in done.kept]
        lines += [
            f"  {change.before or 'new':6} -> {change.after or 'gone':6}  {change.name}" for change in done.changes
        ]
        lines += [f"This check fails in the real town: {name}" for name in done.failing_checks]
        lines += [f"This case no longer passes. Edit or delete it: {name}" for name in done.failing_cases]
        if done.passed:
            lines.append(f"Activate it with: workbench push {quote(str(folder))}")
        say("\n".join(lines))
    return 0 if done.passed else 1
