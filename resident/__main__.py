"""python -m resident: making a resident, hosting it in a live town, and moving its hearth."""

import sys
from collections import Counter
from contextlib import closing, nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from resident.defaults import DEFAULT_TOKENS
from resident.minds import mind_forms
from sandboxes.interrupts import run_async
from workbench.base.terminal import Json, ProjectFolder, answer, new_app, only_json, run_app, say, say_lines
from workbench.errors import Refusal

Folder = Annotated[Path, Argument(metavar="HEARTH", help="The resident's private folder.")]
HostKey = Annotated[Path | None, Option(metavar="FILE", help="The key that seals identities. By default, the user's.")]

app = new_app("Make a resident, and host it in a live town.")


def _report_new_hearth(as_json: bool, hearth: Path, name: str, key: str) -> int:
    from shlex import quote

    admit = f"python -m engine admit TOWN_FILE {quote(name)} {key}"
    text = f"{name} lives in {hearth}. A town that does not know this key yet admits it with:\n  {admit}"
    return answer(as_json, text, name=name, hearth=str(hearth), public_key=key)


def _bytes_of(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise Refusal("not_found", f"{file}: {error.strerror}. Check the path.") from None


@app.command()
def create(
    hearth: Folder,
    name: Annotated[str | None, Option("--name", metavar="NAME", help="By default, the folder's.")] = None,
    host_key: HostKey = None,
    as_json: Json = False,
) -> int:
    """Make a hearth, with a new sealed identity."""
    from pydantic import TypeAdapter

    from engine.protocol.messages import Name
    from resident.hearth import folder

    try:
        known_as: str = TypeAdapter(Name).validate_python(hearth.resolve().name if name is None else name)
    except ValueError:
        raise Refusal("invalid_input", "A name is up to 80 printable characters. Give another with --name.") from None
    return _report_new_hearth(as_json, hearth, known_as, folder.create(hearth, known_as, host_key).public_key)


@app.command()
def host(
    hearth: Folder,
    town: Annotated[str, Option(metavar="URL", help="The town's address.")] = "http://127.0.0.1:8470",
    mind: Annotated[str | None, Option(metavar="KIND:...", help=f"One of {mind_forms()}.")] = None,
    model: Annotated[str | None, Option(metavar="ID", help="Short for --mind model:ID.")] = None,
    at: Annotated[str | None, Option(metavar="PLACE", help="Where it first arrives.")] = None,
    join: Annotated[bool, Option("--join", help="Register, in a town whose registration is open.")] = False,
    effector: Annotated[list[str] | None, Option(metavar="NAME", help="One of your effectors. Repeatable.")] = None,
    token_budget: Annotated[
        int, Option(min=1, metavar="N", help="Stop once a model has used this many tokens.")
    ] = DEFAULT_TOKENS,
    poll: Annotated[float, Option(min=0.01, metavar="SECONDS", help="How often to look for news.")] = 2,
    once: Annotated[bool, Option("--once", help="Wake it, let it handle what is pending, and stop.")] = False,
    host_key: HostKey = None,
    project: ProjectFolder = None,
    as_json: Json = False,
) -> int:
    """Host the resident until Ctrl-C. It stays where it is in the town, and goes on from there the next time."""
    import secrets

    from resident.budget import Budget
    from resident.host import Hosting
    from resident.live import LiveOptions, live
    from resident.minds.specs import mind_spec
    from workbench import Workbench

    if bool(mind) == bool(model):
        raise Refusal("invalid_input", "Give either --mind, such as routine:listener, or --model.")
    spec = mind_spec(mind or f"model:{model}")
    seen = Counter[str]()
    budget = Budget(token_budget)
    ending = "stopped"

    hosting = Hosting(hearth=hearth, mind=spec, host_key=host_key, seed=secrets.randbits(48), join=join)
    options = LiveOptions(town, at, tuple(effector or ()), poll, once)
    tell = (lambda text: None) if as_json else say_lines
    warn = partial(say, error=True)
    output = only_json() if as_json else nullcontext()  # a Python mind may print
    with output, Workbench.open(project=project) as bench, suppress(KeyboardInterrupt):
        ending = run_async(live(bench, hosting, options, budget, lambda event: seen.update([event.tag]), tell, warn))
    text = str(budget) if ending == "token_budget" else "The resident is suspended."
    answer(as_json, text, ending=ending, events=seen, tokens=budget.spent)
    return 1 if ending in ("mind_failed", "token_budget") else 0


@app.command()
def show(hearth: Folder, as_json: Json = False) -> int:
    """Show where the resident is and when it will wake again. Nothing private is shown."""
    from resident.hearth.folder import read_state
    from workbench.base.instants import instant_text

    state, _ = read_state(hearth)
    shown = {name: getattr(state, name) for name in ("name", "public_key", "attachment", "activations")}
    shown["returns_at"] = instant_text(state.appointment.at_ms) if state.appointment else None
    lines = [f"{name}: {'none' if value is None else value}" for name, value in shown.items()]
    return answer(as_json, "\n".join(lines), **shown)


@app.command()
def gift(hearth: Folder, file: Annotated[Path, Argument(help="A text file.")], as_json: Json = False) -> int:
    """Leave a gift at the hearth. The resident finds it when it is at home."""
    from resident.hearth.folder import leave_gift
    from workbench.base.documents import read_text

    leave_gift(hearth, file.name, read_text(file, "invalid_input", 1))
    return answer(as_json, f"{file.name} is at the hearth.", gift=file.name)


@app.command()
def export(hearth: Folder, file: Annotated[Path, Argument(help="The package to write.")], as_json: Json = False) -> int:
    """Write a stopped resident's memory and gifts, without its key, to one private file."""
    from resident.hearth.folder import Hearth
    from resident.hearth.package import pack
    from workbench.base.atomic_files import save
    from workbench.base.json_values import digest

    if file.exists():
        raise Refusal("would_overwrite", f"{file} already exists. Name a new file.")
    with closing(Hearth(hearth)) as opened:
        data = pack(opened)
    save(file, data, 0o600)
    return answer(as_json, f"The package is {file}.", file=str(file), format=1, size=len(data), digest=digest(data))


@app.command("import")
def import_package(
    file: Annotated[Path, Argument(help="The package.")],
    hearth: Folder,
    identity: Annotated[Path | None, Option(metavar="FILE", help="Its identity.json, to keep its key.")] = None,
    host_key: HostKey = None,
    as_json: Json = False,
) -> int:
    """Make a hearth from a package."""
    from resident.hearth.package import install, unpack

    package = unpack(_bytes_of(file))
    installed = install(package, hearth, host_key, _bytes_of(identity) if identity else None)
    return _report_new_hearth(as_json, hearth, package.state().name, installed.public_key)


if __name__ == "__main__":
    run_app(app, "python -m resident", sys.argv[1:])
