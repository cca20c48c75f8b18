"""`--help` and `--version`."""

import re
import subprocess
import sys
from importlib.metadata import version

import typer
from typer.testing import CliRunner

from workbench.base.command_help import grouped
from workbench.base.terminal import new_app
from workbench.interfaces.cli import app


def test_help_lists_every_command_once_with_the_everyday_ones_first():
    line = [sys.executable, "-X", "importtime", "-c", "from workbench.interfaces.cli import main; main()", "--help"]
    done = subprocess.run(line, capture_output=True, text=True, check=True)
    listed = re.findall(r"^  ([a-z]+)  ", done.stdout, re.MULTILINE)
    assert sorted(listed) == sorted(typer.main.get_command(app).commands)
    assert listed[:4] == ["new", "test", "push", "run"]
    imported = set(re.findall(r"\| +(\w+)$", done.stderr, re.MULTILINE))
    assert "typer" in imported
    assert not imported & {"rich", "sqlalchemy", "msgspec", "fastapi"}


def test_a_command_that_no_section_names_is_listed_last():
    small = new_app("A small app.")
    small.callback(cls=grouped({"First": ["late"]}))(lambda: None)
    small.command("early", help="Comes early.")(lambda: None)
    small.command("late", help="Comes late.")(lambda: None)
    shown = CliRunner().invoke(small, ["--help"]).output
    assert shown.endswith("First:\n  late   Comes late.\n\nOther commands:\n  early  Comes early.\n")


def test_version_needs_no_project(command):
    number = version("routine-workbench")
    done = command("workbench", "--version")
    assert (done.returncode, done.stdout) == (0, f"workbench {number}\n")
    assert command("workbench", "--version", "--json").document == {"version": number}
