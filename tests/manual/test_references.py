import re

import pytest
from typer.main import get_command

import gym.cli
import workbench.interfaces.cli
from tests.manual.blocks import PAGES, ROOT

each_page = pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)


def subcommands(command):
    """A group may load its commands only when it is asked for them."""
    names = command.list_commands(None) if hasattr(command, "list_commands") else []
    return {name: command.get_command(None, name) for name in names}


@each_page
def test_every_command_and_option_that_is_shown_exists(page):
    if page.name == "extending.md":
        pytest.skip("It shows the commands that its examples add. test_extending.py runs them.")
    programs = {"workbench": get_command(workbench.interfaces.cli.app), "gym": get_command(gym.cli.app)}
    for program, line in re.findall(r"(?:^|`|dev\.py )(workbench|gym) ([^`#\n]*)", page.read_text(), re.MULTILINE):
        command, words = programs[program], line.partition(" -- ")[0].split()
        options = {"--help", *(name for one in command.params for name in one.opts)}
        while words and subcommands(command) and re.fullmatch(r"[a-z][a-z-]*", words[0]):
            assert words[0] in subcommands(command), line
            command = subcommands(command)[words.pop(0)]
        for one in [command, *subcommands(command).values()]:
            options |= {name for parameter in one.params for name in [*parameter.opts, *parameter.secondary_opts]}
        assert set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words))) <= options, line


@each_page
def test_every_link_leads_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in headings]


def test_the_architecture_pages_steps_name_code_that_exists():
    steps = re.findall(r"\| `([\w/]+\.py)` \| `(\w+)` \|", (ROOT / "docs/architecture.md").read_text())
    assert len(steps) > 20
    for file, name in steps:
        assert re.search(rf"(def|class) {name}\b", (ROOT / file).read_text()), f"{file} has no {name}"
