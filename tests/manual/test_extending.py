"""Each section of extending.md, followed in a copy of the product."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.manual.blocks import ROOT

SECTIONS = dict(text.split("\n", 1) for text in (ROOT / "docs/extending.md").read_text().split("\n## ")[1:])
PRINTED = {
    "A live capability": ["Welcome, Bo"],
    "An operation": ["words: 1 completed", "{'completed': 1}"],
    "A kind of mind": ["Ivo says “Pieces of eight”"],
    "A town verb and its effector": ["Ivo waves to Mara."],
    "A scenario family": ["errand-held-out passed"],
}


@pytest.mark.parametrize("title", SECTIONS)
def test_the_example_works_as_it_is_written(title, project):
    for package in "sandboxes", "workbench", "engine", "resident", "gym":
        shutil.copytree(ROOT / package, project / package)
    for name, text in re.findall(r"^Create `(.+?)`:\n\n```\w+\n(.*?)^```", SECTIONS[title], re.MULTILINE | re.DOTALL):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        with Path(name).open("x") as file:
            file.write(text)
    [commands] = re.findall(r"^```sh\n(.*?)^```", SECTIONS[title], re.MULTILINE | re.DOTALL)
    env = os.environ | {"PYTHONPATH": str(project), "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(["bash", "-ec", commands], env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stdout + done.stderr
    assert [line for line in PRINTED[title] if line not in done.stdout] == []
