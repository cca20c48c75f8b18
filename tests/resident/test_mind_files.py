"""A Python mind that is split over several files."""

import sys
from pathlib import Path

import pytest

from gym import play


@pytest.fixture(autouse=True)
def own_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def mind(folder, choice):
    Path(folder).mkdir()
    Path(folder, "beside.py").write_text(f"CHOICE = {choice!r}")
    Path(folder, "colorsys.py").write_text("raise ImportError('it hides a library')")
    Path(folder, "agent.py").write_text("import beside, colorsys\ndecide = lambda seen: {'choice': beside.CHOICE}")
    return f"python:{folder}/agent.py:decide"


def test_each_mind_imports_the_file_beside_it_and_no_library_is_hidden(bench, monkeypatch):
    monkeypatch.delitem(sys.modules, "colorsys", raising=False)
    minds = {choice: mind(choice, choice) for choice in ("wait", "finish")}
    for choice in "wait", "finish", "wait":
        assert list(play(bench, "resident-model", minds={"*": minds[choice]}).fidelity.choices) == [choice]
