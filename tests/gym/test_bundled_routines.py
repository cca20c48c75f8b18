from pathlib import Path

import pytest

from gym import play
from tests.builders import refused
from tests.gym.episodes import edited, push_shy_speak, staged
from workbench.operations import pins


@pytest.fixture
def upgrade(monkeypatch):
    """Installs a release in which `speak` has changed."""

    def install():
        newer = pins.bundled_routines() | {"speak": edited("speak", "nothing to say", "no word", "new").resolve()}
        monkeypatch.setattr("workbench.operations.pins.bundled_routines", lambda: newer)

    return install


def test_first_use_and_an_upgrade_go_through_the_gate(bench, upgrade):
    first = play(bench)
    assert first.routines == {name: bench.show(name).version for name in ["footbridge", "listener", "move", "speak"]}
    upgrade()
    second = play(bench)
    assert (second.verdict, second.replaced) == ("passed", [])
    assert second.routines["speak"] != first.routines["speak"]
    assert bench.evaluate(second.routines["speak"]).passed


def test_an_upgrade_does_not_replace_a_users_version(bench, upgrade):
    version = push_shy_speak(bench)
    upgrade()
    result = play(bench)
    assert (result.routines["speak"], result.replaced) == (version, ["speak"])


@pytest.mark.parametrize("code", ["paused", "not_active"])
@pytest.mark.parametrize("name", ["footbridge", "listener", "speak"])
def test_what_a_user_stopped_is_refused_by_name_before_anything_happens_and_never_revived(bench, upgrade, name, code):
    version = bench.pin("footbridge").routines[name].version.id
    bench.pause(name) if code == "paused" else bench.undo(name, version)
    seen = []
    for then in upgrade, bench.verify:
        with refused(code, name):
            play(bench, watch=seen.append)
        then()
    assert bench.show(name).version == (version if code == "paused" else None)
    assert not seen
    assert not Path(".runs").exists()


def test_what_cannot_be_played_is_refused_before_anything_happens(bench):
    with refused("not_found", "'nowhere'"):
        play(bench, "nowhere")
    with refused("not_found", "'fly'"):
        play(bench, staged(bench, "", uses=["fly"]))
    with refused("invalid_input", "speak is not an episode"):
        play(bench, "speak")
    with refused("invalid_input", "not a seed"):
        play(bench, seed=-1)
    assert not Path(".runs").exists()
