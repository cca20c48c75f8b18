"""A reader, who types a page's examples into a shell in the working folder."""

import os
import re
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PRELUDE = Path(__file__).with_name("prelude.sh")


class Block(NamedTuple):
    language: str
    text: str


def blocks(page):
    fenced = re.findall(r"^ *(`{3,}|~{3,})(.*)\n((?s:.*?))^ *\1$", page.read_text(), re.MULTILINE)
    return [Block(language, text) for _, language, text in fenced]


def the_one(among, words):
    found = [block for block in among if words in block.text]
    assert len(found) == 1, f"{len(found)} blocks hold {words!r}"
    return found[0]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Reader:
    """A block is named by words that only it holds. `unread` is what has been neither used nor excused."""

    def __init__(self, page, excused=()):
        self.unread, self._shells = blocks(page), []
        for start in excused:
            block = the_one(self.unread, start)
            self.unread.remove(block)
            # In a shell block, only the one line is excused.
            rest = "".join(line for line in block.text.splitlines(True) if not line.startswith(start))
            if block.language == "sh" and rest:
                self.unread.append(Block("sh", rest))

    def copy(self, words, swaps=None):
        """The block's text, with each key of `swaps` replaced by its value."""
        block = the_one(self.unread, words)
        self.unread.remove(block)
        text = block.text
        for old, new in (swaps or {}).items():
            assert old in text, f"{old!r} is no longer in:\n{text}"
            text = text.replace(old, str(new))
        return text

    def run(self, words, swaps=None, then=""):
        """Runs an `sh` or `python` block, and `then` after it. Returns what they print."""
        language, text = the_one(self.unread, words).language, self.copy(words, swaps) + then
        if language == "sh":
            return self.shell(text)
        assert language == "python"
        Path("example.py").write_text(text)
        return self.shell("python example.py")

    def shell(self, script):
        """Every command must succeed. One that is put in the background lives until `close`."""
        env = {name: value for name, value in os.environ.items() if not name.lower().endswith("_proxy")}
        log = Path("..", f"shell-{len(self._shells)}.log")
        with log.open("a") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            line = ["bash", "-c", PRELUDE.read_text() + script]
            self._shells.append(subprocess.Popen(line, env=env, start_new_session=True, **streams))
        assert self._shells[-1].wait(timeout=180) == 0, f"{script}\n{log.read_text()}"
        return log.read_text()

    def close(self):
        for shell in self._shells:
            with suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
            shell.wait()
