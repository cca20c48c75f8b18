"""A kind of mind is one file in resident/minds/, and is not trusted until it says otherwise."""

import os
import shutil
from pathlib import Path

import pytest

import resident
from resident.host import Hosting
from resident.minds import mind_forms
from resident.minds.base import KINDS
from resident.minds.specs import mind_spec
from tests.builders import refused
from workbench.base.packages import modules_of

HARMLESS_OPTIONS = [
    "--stop-token END",
    "--stop-token FINISH",
    "--sort-key name",
    "--sort_key=name",
    "--sortKey name",
    "--no-key --fast",
    "--no-key notes.txt",
]
PARROT = """
from typing import Literal
from resident.decisions import Act, Wait
from resident.minds.base import MindSpec

class ParrotSpec(MindSpec):
    usage = "parrot:TEXT"
    kind: Literal["parrot"] = "parrot"
    text: str

    @classmethod
    def from_text(cls, text):
        return cls(text=text)

    def build(self, context):
        return self

    async def decide(self, observation, seed):
        if observation.heard:
            return Act(choice="act", action="speak", input={"text": self.text})
        return Wait(choice="wait")
"""


@pytest.fixture
def gym(command, tmp_path):
    """The command, with a copy of the package `resident` that has one more file."""
    copy = Path(shutil.copytree(Path(resident.__file__).parent, tmp_path / "source" / "resident"))
    (copy / "minds" / "parrot.py").write_text(PARROT)
    return lambda *words: command("gym", *words, env=os.environ | {"PYTHONPATH": str(copy.parent)})


def test_a_new_kind_plays_in_a_host_of_its_own(gym):
    played = gym("--episode", "changed-mind", "--mind", "*=parrot:Ahoy", "--transport-mode", "stdio")
    assert "says “Ahoy”" in played.stdout, played.stderr


def test_a_new_kind_is_bundled_and_then_needs_trust(gym):
    Path("e.yaml").write_text("{episodes: [changed-mind], seeds: 1, arms: [{name: a, mind: 'parrot:Ahoy'}]}")
    assert gym("bundle", "e.yaml", "--out", "bundle.json").returncode == 0
    error = gym("batch", "--bundle", "bundle.json", "--json").document["error"]
    assert (error["code"], 'runs parrot with {"text":"Ahoy"}' in error["message"]) == ("untrusted", True)
    played = gym("batch", "--bundle", "bundle.json", "--trust", "--out", "batch")
    assert played.returncode == 0, played.stderr
    assert any("Ahoy" in file.read_text() for file in Path("batch").rglob("*.jsonl"))


def test_a_secret_in_a_new_kinds_field_is_not_bundled(gym):
    Path("e.yaml").write_text("{arms: [{name: a, mind: 'parrot:https://me:hunter2@models.example'}]}")
    error = gym("bundle", "e.yaml", "--out", "bundle.json", "--json").document["error"]
    assert "a key or a password" in error["message"]
    assert not Path("bundle.json").exists()


def test_options_that_only_resemble_secrets_are_bundled(command):
    mind = f"process:true {' '.join(HARMLESS_OPTIONS)}"
    Path("e.yaml").write_text(f"{{episodes: [changed-mind], seeds: 1, arms: [{{name: a, mind: '{mind}'}}]}}")
    bundled = command("gym", "bundle", "e.yaml", "--out", "bundle.json")
    assert bundled.returncode == 0, bundled.stderr


@pytest.mark.parametrize(
    "line",
    [
        'sh -c "python ag.py --api-key SEKRET"',
        'agent -H "Authorization: Bearer SEKRET"',
        'agent --header "X-Api-Key: SEKRET"',
        "agent --apiToken SEKRET",
        'sh -c "cd .;TOKEN=SEKRET x"',
        "agent --casino-key SEKRET",
        "agent --sort-key name --key SEKRET",
        "agent --sort-key=name,token=SEKRET",
    ],
)
def test_a_secret_in_a_command_is_masked(line):
    assert mind_spec(f"process:{line}").masked() == mind_spec(f"process:{line.replace('SEKRET', '[secret]')}")


def test_the_help_names_every_kind():
    modules_of("resident.minds")
    assert mind_forms() == f"{', '.join(sorted(kind.usage for kind in KINDS.values()))} or file:MIND.yaml"
    with refused("invalid_input", "no kind named 'oracle'", mind_forms()):
        mind_spec("oracle:Delphi")


@pytest.mark.parametrize("mind", ["routine:listener", "python:m.py:f", "process:node a.js", "model:m"])
def test_a_spec_reaches_a_host_with_its_own_fields(mind):
    hosting = Hosting(hearth=Path("hearth"), mind=mind_spec(mind))
    assert Hosting.model_validate_json(hosting.model_dump_json()).mind == mind_spec(mind)


@pytest.mark.parametrize("content", ["[]", "{model: m}", "{kind: [model]}", "{kind: model, model: m, colour: red}"])
def test_a_file_that_holds_no_spec_is_refused(content):
    Path("mind.yaml").write_text(content)
    with refused("invalid_input", "That is not a mind"):
        mind_spec("file:mind.yaml")


@pytest.mark.parametrize(
    "mind",
    [
        "python:keys.token:decide",
        *(f"process:agent {options}" for options in HARMLESS_OPTIONS),
        *(f"process:sh -c 'agent {options}'" for options in HARMLESS_OPTIONS),
        {"kind": "model", "model": "m", "base_url": "https://models.example/deployments/gpt-4o-mini-2024-07-18"},
        {"kind": "model", "model": "m", "prompt": "The password: swordfish"},
    ],
)
def test_a_name_that_only_resembles_a_secret_is_not_masked(mind):
    assert mind_spec(mind).masked() == mind_spec(mind)
