"""Episodes and changed effectors for tests."""

import shutil
from pathlib import Path

from gym.batches.experiment import Member
from gym.batches.scores import finished
from gym.episodes.calls.registry import CAPABILITIES
from gym.episodes.events import CATALOG
from gym.episodes.summary import RunSummary
from gym.kernel.ledger import Ledger
from tests.builders import activated, task
from workbench.base.json_values import encode
from workbench.routines.bundled import bundled_routines

COURT = """
await gym.town({ routes: [["Court", "Bridge"], ["Bridge", "Market"]] });
const mara = await gym.actor("Mara", { at: "Court" });
"""


def staged(bench, story, uses=()):
    """Activate the episode `story`. Its one case has no input, on which it does nothing, so no recording is needed."""
    source = f"""import {{ episode }} from "gym";
    const play = episode(async (gym) => {{ {story} }});
    export default (input: unknown, host: Host) => input && play(input, host);"""
    activated(bench, source, task(name="story", capabilities=list(CAPABILITIES), uses=list(uses)))
    return "story"


def edited(name, old, new, to="own"):
    """A copy of a bundled routine's folder, with its source changed."""
    folder = Path(shutil.copytree(bundled_routines()[name], Path(to) / name))
    source = (folder / "routine.ts").read_text()
    assert old in source
    (folder / "routine.ts").write_text(source.replace(old, new))
    return folder


def push_shy_speak(bench):
    """Replace `speak` with a version that passes its cases, but never answers Mara."""
    folder = edited("speak", "if (!text)", 'if (!text || text.includes("Mara"))')
    pushed = bench.push(folder, bench.pin("speak").routines["speak"].version.id)
    assert pushed.changed
    return pushed.version


def failing(result):
    return [check.name for check in result.checks if not check.passed]


def scored(result):
    """The run as a batch's member."""
    return finished(
        Member("id", result.episode, "arm", result.seed), result, RunSummary.of(Ledger(result.ledger, CATALOG))
    )


def blame(result):
    member = scored(result)
    return member.fault, member.cause


def events(result, kind):
    return list(Ledger(result.ledger, CATALOG).events(kind))


def public_text(result):
    """All that a run publishes: its folder but for `private`, and what --json prints."""
    files = [file for file in Path(result.ledger).iterdir() if file.name != "private"]
    return "".join(file.read_text() for file in files) + encode(result.document()).decode()
