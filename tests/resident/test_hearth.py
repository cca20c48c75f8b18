from contextlib import closing
from pathlib import Path

import pytest

from resident.hearth import folder, package
from resident.hearth.folder import CHECKPOINT, IDENTITY, LEDGER, Hearth, gift_text, leave_gift, read_state
from tests.builders import refused
from tests.resident.conftest import HOME, KEY

PLAN = {"choice": "continue", "activity": "whittle", "return_in_s": 60}


def packed():
    with closing(Hearth(HOME)) as hearth:
        return package.pack(hearth)


def test_a_hearth_is_private_and_has_one_host_at_a_time(activate):
    assert HOME.stat().st_mode & 0o777 == 0o700
    with closing(Hearth(HOME)), refused("hearth_in_use"):
        activate()
    assert activate() == []
    with refused("would_overwrite"):
        folder.create(HOME, "Ivo", KEY)


def test_the_ledger_outlasts_a_bad_checkpoint_and_a_torn_line_but_damage_is_reported(activate):
    activate(PLAN, prompted=True)
    state, ledger = read_state(HOME)
    (HOME / CHECKPOINT).write_text("{")
    (HOME / LEDGER).write_bytes(ledger + b'{"entry":"Res')
    activate()
    assert (read_state(HOME)[0], (HOME / LEDGER).read_bytes()) == (state, ledger)
    (HOME / LEDGER).write_bytes(ledger.replace(b"Resolved", b"Dissolved"))
    with refused("corrupt"):
        activate()


def test_a_package_carries_plans_and_gifts_but_no_key_and_its_import_shuts_the_old_host_out(town, activate):
    activate(PLAN, prompted=True)
    leave_gift(HOME, "leaf", "green")
    data, sealed, before = packed(), (HOME / IDENTITY).read_bytes(), read_state(HOME)[0]
    assert b"secret" in sealed
    assert b"secret" not in data
    HOME.rename("old")
    assert package.install(package.unpack(data), HOME, KEY, sealed).generation == 2
    assert (read_state(HOME)[0].appointment, gift_text(HOME, "leaf")) == (before.appointment, "green")
    town.wait(60)
    assert activate({"choice": "finish"})[0].why == ["return"]
    assert town.sql("SELECT generation FROM actors WHERE name = 'Ivo'") == [(2,)]


def test_a_damaged_package_or_anothers_identity_installs_nothing(town):
    data, other = packed(), folder.create(Path("other"), "Una", KEY)
    with refused("corrupt"):
        package.unpack(data.replace(b"Ivo", b"Eve"))
    with refused("wrong_identity"):
        package.install(package.unpack(data), Path("new"), KEY, other.sealed(KEY.read_bytes()))
    with refused("invalid_input"):
        leave_gift(HOME, "../escape", "x")
    assert not Path("new").exists()


@pytest.mark.parametrize("key", ["short.key", "."])
def test_what_is_not_a_host_key_is_refused(key):
    Path("short.key").write_text("short")
    with refused("invalid_input", "is not a host key"):
        folder.create(Path("una"), "Una", Path(key))
    assert not Path("una").exists()
