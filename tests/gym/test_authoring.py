import json
from pathlib import Path

import pytest

from gym import list_episodes, new_episode, play, record_episode, try_episode
from tests.builders import refused
from workbench.base.documents import read_document

TASK, SOURCE = Path("hello/task.yaml"), Path("hello/routine.ts")
DEAF = "- {name: speech is lost, call: gym.hear, result: [], fails: [%s]}"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def cases(file=TASK):
    return read_document(file, "invalid_task", 1)["cases"]


@pytest.fixture
def hello():
    return new_episode("hello").folder


def test_the_commands_go_from_nothing_to_a_recorded_episode_without_a_store(command):
    assert command("gym", "new", "hello").returncode == 0
    tried = command("gym", "try", "hello")
    assert (tried.returncode, "hello (a draft) passed" in tried.stdout) == (0, True)
    recorded = command("gym", "record", "hello")
    assert (recorded.returncode, "new    -> passed  Ivo answers" in recorded.stdout) == (0, True)
    assert not Path("../store.db").exists()
    assert command("gym", "new", "hello", "--json").document["error"]["code"] == "invalid_input"


def test_a_draft_is_marked_and_changes_neither_the_store_nor_the_folder(bench, hello):
    record_episode(bench, hello)
    version = bench.push(hello).version
    assert not play(bench, "hello").draft
    edit(SOURCE, '=== "Ivo"', '=== "Tam"')
    before, result = TASK.read_text(), try_episode(bench, hello)
    assert (result.draft, result.verdict) == (True, "failed")
    assert "(a draft)" in Path(result.report).read_text()
    assert (TASK.read_text(), bench.show("hello").version) == (before, version)
    assert [one.name for one in list_episodes(bench) if not one.bundled] == ["hello"]


def test_a_draft_that_throws_is_shown_with_its_line_and_is_not_recorded(bench, hello):
    edit(SOURCE, 'mara.speak("Good morning!")', 'mara.move("Atlantis")')
    assert try_episode(bench, hello).problem.place.startswith("routine.ts:11")
    with refused("not_passing", "Atlantis"):
        record_episode(bench, hello)
    assert cases() == []


def test_recording_again_replaces_its_own_cases_and_shows_which_checks_changed(bench, hello):
    Path("hello/misbehaviours.yaml").write_text(DEAF % "Ivo answers")
    assert len(record_episode(bench, hello).written) == 2
    first = TASK.read_text()
    assert (record_episode(bench, hello).written, TASK.read_text()) == ([], first)
    edit(SOURCE, "Speech wakes Ivo", "Ivo wakes")
    done = record_episode(bench, hello)
    assert [(one.name, one.before, one.after) for one in done.changes] == [
        ("Speech wakes Ivo", "passed", None),
        ("Ivo wakes", None, "passed"),
    ]
    assert (done.passed, len(cases())) == (True, 2)
    assert "# the residents' effectors" in TASK.read_text()
    Path("hello/misbehaviours.yaml").write_text(DEAF % "Ivo wakes")
    with refused("not_passing", "but fails ['Ivo answers']"):
        record_episode(bench, hello)


def test_a_capability_can_be_dropped_although_the_old_recording_uses_it(bench, hello):
    record_episode(bench, hello)
    edit(SOURCE, 'await gym.advance("1m")', "await gym.wake([ivo])")
    edit(TASK, " gym.advance, gym", " gym")
    assert record_episode(bench, hello).passed


@pytest.mark.parametrize("as_json", [False, True])
def test_a_case_that_was_edited_by_hand_is_kept(bench, hello, as_json):
    record_episode(bench, hello)
    edit(TASK, "09:01:00", "09:02:00")
    [edited], file = cases(), TASK
    if as_json:
        file = TASK.with_suffix(".json")
        file.write_text(json.dumps(read_document(TASK, "invalid_task", 1)))
        TASK.unlink()
    edit(SOURCE, "Good morning!", "Good day!")
    done = record_episode(bench, hello)
    assert (cases(file)[0], len(cases(file))) == (edited, 2)
    assert done.kept == done.failing_cases == [edited["name"]]


def test_it_refuses_to_pull_an_anchor_from_under_a_hand_written_case(bench, hello):
    Path("hello/misbehaviours.yaml").write_text(DEAF % "Ivo answers")
    record_episode(bench, hello)
    edit(TASK, "speech is lost", "my own case")
    edit(SOURCE, "Good morning!", "Good day!")
    before = TASK.read_text()
    with refused("would_overwrite"):
        record_episode(bench, hello)
    assert TASK.read_text() == before


def test_playing_a_drafts_folder_points_to_the_command_that_does(bench):
    new_episode("unpushed")
    with refused("not_found", "gym try"):
        play(bench, "unpushed/")
