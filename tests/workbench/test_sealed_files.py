"""The reader that exports, checkpoints, bundles and hearth packages share."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.builders import refused
from workbench.base.json_values import decode, digest
from workbench.base.sealed_files import SealedFile
from workbench.errors import WorkbenchError


class Note(SealedFile):
    NOUN = "a note"
    COMMAND = "write-note"
    VERSIONS = (2,)

    note: int
    digest: str
    text: str

    def hashed_parts(self):
        return [(self.digest, self.text.encode())]


NOTE = Note(2, digest(b"Come soon."), "Come soon.")
DATA = NOTE.encode()


def test_a_file_is_read_from_its_bytes_or_its_parsed_json():
    assert Note.decode(DATA, "f") == Note.decode(decode(DATA), "f") == NOTE


@pytest.mark.parametrize("data", [b"[]", b"{}", b'{"note": "2"}', b'{"note": 3, "a new field": 1}'])
def test_another_kind_or_version_is_told_apart_from_damage(data):
    with refused("unknown_format", "f is not a note", "write-note"):
        Note.decode(data, "f")


@pytest.mark.parametrize("data", [b"", DATA[:-1], DATA.replace(b"soon", b"late"), b'{"note": 2}'])
def test_damage_names_the_file_and_the_command_that_makes_another(data):
    with refused("corrupt", "f is damaged", "write-note"):
        Note.decode(data, "f")


@given(st.integers(0, len(DATA) - 1), st.integers(1, 255))
def test_no_changed_byte_goes_unnoticed(position, mask):
    changed = bytearray(DATA)
    changed[position] ^= mask
    with pytest.raises(WorkbenchError):
        Note.decode(bytes(changed), "f")
