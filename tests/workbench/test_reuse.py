"""Search, hints, exclusion and sharing."""

import pytest

from tests.builders import activated, live, refused, submitted, task
from workbench import Workbench

pytestmark = pytest.mark.usefixtures("each_store")


@pytest.fixture
def receiver(bench, tmp_path, pool):
    (tmp_path / "receiver").mkdir()
    with Workbench.open(project=tmp_path / "receiver", pool=pool) as other:
        other.init()
        yield other


def names(bench, query, limit=10):
    return [found.name for found in bench.search(query, limit).routines]


def test_search_ranks_by_words_and_its_hint_is_enough_to_run(bench):
    descriptions = {"count-words": "Count the words in a file.", "tidy": "Counts café files.", "other": "Unrelated."}
    for name, description in descriptions.items():
        activated(bench, "export default () => null", task(name=name, description=description))
    assert names(bench, "counting WORD") == ["count-words", "tidy"]
    assert names(bench, "cafe %_'") == ["tidy"]
    [found] = bench.search("count", limit=1).routines
    assert bench.run(found.hint.contract.name, None, found.hint.expected_version).outcome.status == "completed"
    bench.undo("count-words", found.version)
    assert names(bench, "count") == ["tidy"]


def test_the_one_with_every_word_is_found_among_many_with_one(bench):
    for number in range(61):
        description = "weekly report" if number == 60 else ["weekly", "report"][number % 2]
        activated(bench, "export default () => null", task(name=f"r{number:02}", description=description))
    assert names(bench, "weekly report", 1) == ["r60"]


def test_exclusion_hides_and_refuses_in_one_project(bench, receiver):
    live(bench, "return 1")
    bench.share("probe")
    bench.exclude("probe")
    assert names(bench, "probe") == bench.list().routines == []
    assert bench.list(excluded=True).routines[0].excluded
    for attempt in bench.run, bench.show:
        with refused("excluded"):
            attempt("probe")
    assert receiver.run("probe", 1).outcome.output == 1
    bench.include("probe")
    receiver.exclude("probe")
    assert (names(bench, "probe"), names(receiver, "probe")) == (["probe"], [])


def test_a_receiver_follows_the_active_version_with_its_own_grants(bench, receiver):
    first = live(bench, "return 1")
    with refused("not_found"):
        receiver.run("probe")
    bench.share("probe")
    assert receiver.run("probe", 1, first).outcome.output == 1
    second = live(bench, "return host.call('files.list', {root: 'data', path: '.'})", capabilities=["files.list"])
    bench.grant_files("data", ".")
    with refused("stale_hint"):
        receiver.run("probe", 1, first)
    with refused("not_accepted", "files.list"):
        receiver.run("probe", 1)
    with refused("version_conflict"):
        receiver.accept("probe", first)
    receiver.accept("probe", second[:12])
    assert receiver.run("probe", 1).outcome.code == "denied"
    receiver.grant_files("data", receiver.folder)
    assert receiver.run("probe", 1).outcome.output == {"entries": []}
    live(bench, "return 3", capabilities=["files.list", "files.write"])
    assert receiver.search("probe").routines[0].unaccepted == ["files.write"]
    bench.unshare("probe")
    assert names(receiver, "probe") == receiver.list().routines == []


def test_a_receiver_changes_nothing_and_sees_no_evidence(bench, receiver):
    version = live(bench, "return input")
    bench.share("probe")
    ours, theirs = bench.run("probe", 1).run, receiver.run("probe", 2).run
    for code, attempt in [
        ("not_owner", lambda: receiver.undo("probe", version)),
        ("not_owner", lambda: receiver.unshare("probe")),
        ("not_owner", lambda: receiver.pull("probe")),
        ("not_owner", lambda: receiver.diff("probe")),
        ("not_found", lambda: receiver.activate(version, version)),
        ("not_found", lambda: receiver.evaluate(version)),
        ("not_found", lambda: receiver.replay(ours)),
        ("not_found", lambda: bench.replay(theirs)),
    ]:
        with refused(code):
            attempt()
    history = receiver.history("probe")
    assert (receiver.show("probe").cases, history.events, history.versions) == ([], [], [])
    assert [run.run for run in history.runs] == [theirs]
    assert receiver.replay(theirs).same


def test_a_receivers_pause_is_its_own_and_the_owners_holds_everywhere(bench, receiver):
    live(bench, "return 1")
    bench.share("probe")
    receiver.pause("probe")
    assert receiver.list().routines[0].paused
    with refused("paused"):
        receiver.run("probe", 1)
    assert bench.run("probe", 1).outcome.output == 1
    bench.pause("probe")
    bench.undo("probe", live(bench, "return 2"))
    assert receiver.resume("probe").paused
    with refused("paused", "owner"):
        receiver.run("probe", 1)
    bench.resume("probe")
    assert receiver.run("probe", 1).outcome.output == 1


def test_a_projects_own_routine_comes_first_and_a_shared_name_has_one_owner(bench, receiver):
    live(bench, "return 1")
    bench.share("probe")
    own = submitted(receiver, "export default (input) => input && 2")
    receiver.evaluate(own)
    receiver.activate(own)
    assert (receiver.run("probe", 1).outcome.output, bench.run("probe", 1).outcome.output) == (2, 1)
    assert names(receiver, "probe") == ["probe"]
    with refused("name_taken"):
        receiver.share("probe")
