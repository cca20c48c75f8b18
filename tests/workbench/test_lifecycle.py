"""Activation, undo and pause."""

import json
from itertools import count
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule, run_state_machine_as_test

from tests.builders import activated, case, folder, refused, submitted, task
from workbench import Refusal, Workbench

pytestmark = pytest.mark.usefixtures("each_store")


def passing(bench, number, document=None):
    version = submitted(bench, f"export default (input) => input && {number}", document)
    assert bench.evaluate(version).passed
    return version


def test_only_a_passing_version_activates(bench):
    good = activated(bench, "export default () => null")
    bad = submitted(bench, "export default () => 1")
    with refused("not_passing", "not been evaluated"):
        bench.activate(bad, good)
    assert not bench.push(folder("export default () => 1"), good).passed
    with refused("not_passing", "fails"):
        bench.activate(bad, good)
    assert bench.show("probe").version == good


def test_replacing_needs_the_active_version(bench):
    first, second = passing(bench, 1), passing(bench, 2)
    with refused("version_conflict"):
        bench.activate(first, expect=second)
    bench.activate(first)
    for stale in None, second, "", "f" * 64:
        with refused("version_conflict", first[:12]):
            bench.activate(second, stale)
    assert bench.activate(second[:10], first[:10].upper()).version == second


def test_undo_restores_the_task_too_and_walks_back_to_nothing(bench):
    first = bench.activate(passing(bench, 1))
    second = bench.activate(passing(bench, 2, task(case(), case(1, 2), description="New.")), first.version)
    assert first.task != second.task
    with refused("version_conflict"):
        bench.undo("probe", first.version)
    assert bench.undo("probe", second.version) == first
    assert bench.list().routines[0].description == "A probe."
    assert bench.undo("probe", first.version).version is None
    with refused("not_active"):
        bench.run("probe")
    with refused("not_active"):
        bench.undo("probe")
    assert [event.action for event in bench.history("probe").events] == ["activate", "activate", "undo", "undo"]


VERSIONS = st.integers(0, 2)  # each answers with its own number


class ActivationStack(RuleBasedStateMachine):
    """The model is a stack of the numbers of the versions that were activated, and whether it is paused."""

    def __init__(self, bench, name):
        super().__init__()
        self.bench, self.name = bench, name
        self.ids = [passing(bench, number, task(name=name)) for number in range(3)]
        self.stack, self.paused = [], False

    def active(self):
        return self.ids[self.stack[-1]] if self.stack else None

    @rule(number=VERSIONS)
    def activate(self, number):
        assert self.bench.activate(self.ids[number], self.active()).version == self.ids[number]
        if self.ids[number] != self.active():
            self.stack.append(number)

    @precondition(lambda self: self.stack)
    @rule()
    def undo(self):
        restored = self.bench.undo(self.name, self.ids[self.stack.pop()])
        assert restored.version == self.active()

    @precondition(lambda self: not self.stack)
    @rule()
    def undo_nothing(self):
        with refused("not_active"):
            self.bench.undo(self.name)

    @rule(number=VERSIONS, data=st.data())
    def expect_another_version(self, number, data):
        stale = data.draw(st.sampled_from([version for version in self.ids if version != self.active()]))
        with refused("version_conflict"):
            self.bench.activate(self.ids[number], stale)
        with pytest.raises(Refusal):
            self.bench.undo(self.name, stale)

    @rule(paused=st.booleans())
    def pause_or_resume(self, paused):
        change = self.bench.pause if paused else self.bench.resume
        assert change(self.name).paused == paused
        self.paused = paused

    @invariant()
    def the_top_of_the_stack_runs(self):
        [result] = self.bench.run_each(self.name, [1])
        if self.paused:
            assert result.code == "paused"
        elif self.stack:
            assert result.outcome.output == self.stack[-1]
        else:
            assert result.code == "not_active"


def test_any_order_of_operations_behaves_like_a_stack(bench):
    names = (f"probe-{number}" for number in count())  # each example starts with a routine that has no history
    run_state_machine_as_test(
        lambda: ActivationStack(bench, next(names)), settings=settings(max_examples=12, stateful_step_count=25)
    )


@pytest.mark.parametrize("distinct", [True, False])
def test_eight_processes_racing_give_one_winner(bench, command, distinct):
    first = bench.activate(passing(bench, 0)).version
    rivals = [passing(bench, number if distinct else 1) for number in range(1, 9)]
    command("python", Path(__file__).with_name("racer.py"), first, *rivals, check=True)
    replies = [json.loads(file.read_text()) for file in Path().glob("reply-*.json")]
    assert [reply["version"] for reply in replies if "version" in reply] == [bench.show("probe").version]
    assert [reply["error"]["code"] for reply in replies if "error" in reply] == ["version_conflict"] * 7


def test_pushing_what_is_active_changes_nothing(bench):
    routine = folder("export default () => null")
    assert [bench.push(routine).changed for _ in range(2)] == [True, False]
    assert len(bench.history("probe").events) == 1


def test_a_push_does_not_bring_back_an_undone_version_unasked(bench):
    first = bench.push(folder("export default () => null")).version
    routine = folder("export default () => null // second")
    bench.undo("probe", bench.push(routine, first).version)
    with refused("undone", "allow_undone=True"):
        bench.push(routine, first)
    assert bench.push(routine, first, allow_undone=True).changed


@pytest.mark.parametrize(
    ("document", "change"),
    [
        (task(case(1, 1, name="kept")), "'other' was dropped"),
        (task(case(1, 1, name="kept"), case(3, 3, name="other")), "'other' was altered"),
        (task(case(1, 1, name="kept"), case(2, 2, name="other"), evaluation="read_only_behavior"), "loosened"),
    ],
)
def test_asking_less_must_be_accepted_but_undo_need_not(bench, document, change):
    echo = "export default (input) => input"
    first = bench.push(folder(echo, task(case(1, 1, name="kept"), case(2, 2, name="other")))).version
    with refused("cases_changed", change):
        bench.push(folder(echo, document), first)
    second = bench.push("probe", first, accept_changed_cases=True).version
    assert bench.undo("probe", second).version == first


def test_renaming_and_adding_cases_is_no_weakening(bench):
    first = bench.push(folder("export default (input) => input", task(case(1, 1)))).version
    assert bench.push(
        folder("export default (input) => input", task(case(2, 2), case(1, 1, name="new"))), first
    ).changed


def test_a_project_cannot_use_the_records_of_another(bench, tmp_path, pool):
    version = activated(bench, "export default () => null")
    with Workbench.open(project=tmp_path, pool=pool) as other:
        other.init()
        for attempt in (
            (lambda: other.activate(version)),
            (lambda: other.run("probe")),
            (lambda: other.evaluate(version)),
        ):
            with refused("not_found"):
                attempt()


def test_which_folder_becomes_the_project(project, pool, monkeypatch):
    def listed(at):
        Path(project / at).mkdir(parents=True, exist_ok=True)
        monkeypatch.chdir(project / at)
        with Workbench.open(pool=pool) as bench:
            return bench.list().project

    def prepare(at):
        with refused("unknown_project", "workbench init"):
            listed(at)
        with Workbench.open(pool=pool) as bench:
            bench.prepare(task())

    prepare("alone")
    assert listed("alone") == str(project / "alone")
    (project / "alone/repository/.git").mkdir(parents=True)
    prepare("alone/repository/deep")
    assert listed("alone/repository/elsewhere") == str(project / "alone/repository")
    monkeypatch.setenv("WORKBENCH_PROJECT", str(project / "alone"))
    assert listed("alone/repository") == str(project / "alone")
