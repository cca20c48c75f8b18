"""Every kind of mind gets the same actions, and the same blame for the same mistake."""

import json
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from gym import Recast, fork, play, replay, resume, stop
from resident.events import ActionFailed, MindFailed
from tests.builders import activated, live, task
from tests.gym.episodes import COURT, blame, events, failing, scored, staged
from tests.resident.model_server import WAIT, act, answering
from workbench import Workbench

KINDS = ["script", "routine", "python", "process", "model"]
PARTS = """
const ivo = await gym.resident("Ivo", { at: "Court", script: [], recast: true });
const tam = await gym.resident("Tam", { at: "Bridge", script: [], recast: true, actions: ["move"] });
"""
DONE = 'gym.check("done", true);'
USABLE = "The mind cast as Ivo gives a usable decision"
READ = {"choice": "read", "source": "recall"}
MISTAKES = {
    "an action that does not exist": (act("fly"), "unknown_action (it has move, speak)"),
    "an action that only a cast mind uses": (act("go-home"), "unknown_action (it has move, speak)"),
    "an input that does not fit": (act("move", to=7), "invalid_input"),
    "a source that does not exist": ({"choice": "read", "source": "stars"}, "unknown_source"),
    "a second read": (READ, "second_read"),
}


@pytest.fixture(scope="module")
def shared(pool, tmp_path_factory):
    """In its story, Ivo has one turn."""
    folder = tmp_path_factory.mktemp("fairness")
    with Workbench.open(folder / "store.db", folder, pool=pool) as opened:
        opened.init()
        staged(opened, f"{COURT} {PARTS} await gym.wake([ivo]); {DONE}", ["speak", "move"])
        yield opened


@pytest.fixture
def mind_of(shared):
    """Makes a mind of any kind that always gives one answer. As a routine, it uses an effector of its own."""

    def make(kind, answer):
        if kind == "routine":
            source = f"export default (seen: unknown) => seen && {json.dumps(answer)}"
            activated(shared, source, task(name="fixed", uses=["go-home"]))
            return "routine:fixed"
        if kind == "model":
            return scope.enter_context(answering(then=answer)).mind
        return {
            "script": {"kind": "script", "steps": [answer, answer]},
            "python": lambda seen: answer,
            "process": {"kind": "process", "command": ["echo", json.dumps(answer)]},
        }[kind]

    with ExitStack() as scope:
        yield make


@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.parametrize("kind", KINDS)
def test_one_mistake_gets_one_blame_from_every_kind_of_mind(shared, mind_of, kind, mistake):
    answer, reason = MISTAKES[mistake]
    result = play(shared, "story", minds={"Ivo": mind_of(kind, answer)})
    [failure] = events(result, MindFailed) + events(result, ActionFailed)
    assert failure.reason.startswith(reason)
    assert (result.verdict, failing(result), blame(result)) == ("failed", [USABLE], ("resident", "unusable_output"))


@pytest.mark.parametrize("transport", ["inprocess", "stdio"])
def test_a_part_has_the_episodes_actions_or_its_own_whoever_plays_the_others(bench, transport):
    live(bench, "return {choice: 'wait'}", uses=["go-home"])
    Path("shown.py").write_text(
        "import json, sys\nseen = json.load(sys.stdin)\nopen(seen['name'], 'w').write(' '.join(seen['actions']))"
    )
    other = 'await gym.resident("Una", { at: "Market", script: [], recast: true });'
    staged(bench, f"{COURT} {PARTS} {other} await gym.wake([ivo, tam]); {DONE}", ["listener"])
    play(
        bench,
        "story",
        minds={"*": f"process:{sys.executable} -S shown.py", "Una": "routine:probe"},
        transport_mode=transport,
    )
    assert (Path("Ivo").read_text(), Path("Tam").read_text()) == ("move speak", "move")


def test_a_part_keeps_its_actions_in_a_branch_and_after_a_resume(bench):
    story = f"""{COURT} {PARTS} await gym.mark("cast"); await gym.wake([tam]);
    await gym.branch("aside", () => gym.wake([tam])); {DONE}"""
    shown = []
    minds = {"Tam": lambda seen: shown.append(list(seen["actions"])) or WAIT}
    resume(bench, stop(bench, staged(bench, story, ["listener"]), "cast", minds=minds).checkpoint, minds=minds)
    assert shown == [["move"], ["move"]]


@pytest.mark.parametrize("minds", [{}, {"Ivo": "routine:listener"}])
@pytest.mark.parametrize(
    ("role", "code"),
    [
        ('script: [], actions: ["speak"]', "denied"),
        ('script: [], actions: ["always-wait"]', "exception"),
        ('script: [{ choice: "act", action: "speak" }]', "denied"),
        ('script: [{ choice: "act", action: "move" }], actions: []', "denied"),
        ('mind: "routine:listener"', "denied"),
    ],
)
def test_a_part_that_is_written_wrongly_is_the_episodes_error_whoever_is_cast(bench, role, code, minds):
    story = f'{COURT} await gym.resident("Ivo", {{ at: "Court", recast: true, {role} }}); {DONE}'
    assert play(bench, staged(bench, story, ["move", "always-wait"]), minds=minds).problem.code == code


@pytest.mark.parametrize(
    ("crashes", "options", "verdict"),
    [
        (1, {}, "passed"),
        (2, {}, "failed"),
        (1, {"min_usable": 1}, "failed"),
        (9, {"min_usable": 0}, "passed"),
        (10, {"min_usable": 0}, "failed"),
    ],
)
def test_nine_turns_in_ten_must_be_usable_unless_the_operator_says_otherwise(bench, crashes, options, verdict):
    staged(bench, f"{COURT} {PARTS} for (let n = 0; n < 10; n++) await gym.wake([ivo]); {DONE}", ["move"])
    minds = {"Ivo": lambda seen: seen["bug"] if seen["turn"] < crashes else WAIT}
    result = play(bench, "story", minds=minds, **options)
    assert (result.verdict, replay(bench, result.ledger, minds=minds).same) == (verdict, True)


def test_the_episodes_own_mind_in_an_open_part_is_judged_as_if_it_were_cast(bench):
    live(bench, "return {choice: 'act', action: 'fly', input: {}}")
    part = 'const ivo = await gym.resident("Ivo", { at: "Court", mind: "routine:probe", recast: true });'
    staged(bench, f"{COURT} {part} await gym.wake([ivo]); {DONE}", ["probe"])
    for minds in {}, {"Ivo": "routine:probe"}:
        result = play(bench, "story", minds=minds)
        assert (failing(result), blame(result)) == ([USABLE], ("resident", "unusable_output"))


@pytest.mark.parametrize("who", ["Ivo", "*"])
@pytest.mark.parametrize(("answer", "failed"), [(WAIT, []), (None, [USABLE])])
def test_a_part_that_exists_only_in_a_branch_is_cast_and_judged(bench, who, answer, failed):
    part = 'await gym.wake([await gym.resident("Ivo", { at: "Court", script: [], recast: true })]);'
    staged(bench, f'{COURT} await gym.branch("aside", async () => {{ {part} }}); {DONE}')
    result = play(bench, "story", minds={who: lambda seen: answer})
    assert (result.problem, failing(result)) == (None, failed)
    assert result.minds == scored(result).minds == {"Ivo": "python:<lambda>"}


def test_different_minds_have_different_labels_and_one_mind_has_one(shared):
    first, second = (lambda seen: WAIT), (lambda seen: WAIT)
    for minds, labels in [
        ({"Ivo": first, "Tam": first}, ["python:<lambda>", "python:<lambda>"]),
        ({"Tam": first, "*": second}, ["python:<lambda>#2", "python:<lambda>"]),
        ({"Ivo": {"kind": "script", "steps": [WAIT]}}, ["script#2", "script"]),
    ]:
        result = play(shared, "story", minds=minds)
        assert list(result.minds.values()) == labels
        assert replay(shared, result.ledger, minds=minds).same


def test_a_mind_that_a_fork_casts_does_not_take_the_label_of_the_one_it_replaces(shared):
    minds = {"Ivo": lambda seen: WAIT}
    checkpoint = stop(shared, "story", 4, minds=minds).checkpoint
    done = fork(shared, checkpoint, Recast("Ivo", lambda seen: WAIT), minds=minds)
    assert [side.minds["Ivo"] for side in (done.control, done.changed)] == ["python:<lambda>", "python:<lambda>#2"]
