"""Live file capabilities."""

import os
from pathlib import Path

import pytest

from tests.builders import live


@pytest.fixture
def data(bench, project):
    body = (
        "return host.call(`files.${input[0]}`, {root: 'data', ...input[1]}).catch((e) => host.fail(e.code, e.message))"
    )
    live(bench, body, capabilities=["files.read", "files.list", "files.write"])
    for name in "data/sub", "data-private":
        Path(name).mkdir(parents=True)
    Path("data-private/secret").write_text("SECRET")
    bench.grant_files("data", "data", write=True)
    return project / "data"


def files(bench, verb, path, **more):
    return bench.run("probe", [verb, {"path": str(path), **more}]).outcome


def test_reading_and_listing(bench, data):
    (data / "b.txt").write_bytes("\ufeffé\r\n".encode())
    (data / "a.txt").write_bytes("é".encode("utf-16"))
    (data / "link").symlink_to("b.txt")
    assert files(bench, "list", ".").output == {"entries": ["a.txt", "b.txt", "link", "sub/"]}
    assert files(bench, "read", "sub/../link").output == {"text": "é\r\n"}
    assert files(bench, "read", "a.txt", encoding="utf-16").output == {"text": "é"}
    assert "encoding" in files(bench, "read", "a.txt").message


@pytest.mark.parametrize(
    ("verb", "path", "more", "code"),
    [
        ("read", "nothing", {}, "not_found"),
        ("read", "sub", {}, "not_a_file"),
        ("read", "pipe", {}, "not_a_file"),
        ("read", "latin", {}, "not_text"),
        ("read", "huge", {}, "too_large"),
        ("read", "latin", {"encoding": "rot13"}, "invalid_input"),
        ("read", "a\0", {}, "invalid_input"),
        ("read", "latin", {"encodng": "x"}, "invalid_input"),
        ("list", "latin", {}, "not_a_folder"),
        ("write", "sub", {"text": ""}, "not_a_file"),
        ("write", "latin/a", {"text": ""}, "not_a_folder"),
    ],
)
def test_errors_have_codes_and_no_path_of_the_machine(bench, data, verb, path, more, code):
    (data / "latin").write_bytes(b"\xe9")
    os.mkfifo(data / "pipe")
    with (data / "huge").open("wb") as file:
        file.truncate(33 << 20)
    outcome = files(bench, verb, path, **more)
    assert (outcome.status, outcome.code) == ("failed", code)
    assert str(data) not in outcome.message


@pytest.mark.parametrize("verb", ["read", "list", "write"])
def test_no_path_leads_outside_the_grant(bench, data, verb):
    secret = data.with_name("data-private") / "secret"
    (data / "file").symlink_to(secret)
    (data / "door").symlink_to(secret.parent)
    (data / "dangling").symlink_to(secret.with_name("new"))
    (data / "loop").symlink_to("loop")
    more = {"text": "x"} if verb == "write" else {}
    for path in (
        "..",
        "../data-private/secret",
        "sub/../../data/sub",
        secret,
        "file",
        "door/secret",
        "door/..",
        "dangling",
        "loop/../file",
    ):
        outcome = files(bench, verb, path, **more)
        assert (outcome.status, outcome.code) == ("error", "denied"), path
    assert [file.read_text() for file in secret.parent.iterdir()] == ["SECRET"]


def test_a_write_replaces_the_file_whole_and_keeps_its_mode(bench, data):
    assert files(bench, "write", "new/deep/a.txt", text="old").output == {}
    target = data / "new/deep/a.txt"
    target.chmod(0o640)
    with target.open() as reader:
        files(bench, "write", "new/deep/a.txt", text="né\r\n")
        assert reader.read() == "old"
    assert (target.read_bytes(), target.stat().st_mode & 0o777) == ("né\r\n".encode(), 0o640)
    assert list(target.parent.iterdir()) == [target]


def test_a_call_needs_the_grant_as_it_stands(bench, data):
    bench.grant_files("data", "data")
    assert "--write" in files(bench, "write", "a", text="").message
    bench.grant_files("data", "data", routines=["another"])
    assert files(bench, "list", ".").code == "denied"
    assert "workbench grant files other" in files(bench, "list", ".", root="other").message
