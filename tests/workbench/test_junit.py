"""The JUnit file of `workbench test`."""

import os
from pathlib import Path

from tests.builders import folder


def test_a_failure_of_the_host_replaces_an_earlier_junit_file(command):
    Path("report.xml").write_text("an earlier run passed")
    no_toolchain = os.environ | {"PATH": "", "XDG_CACHE_HOME": str(Path("cache").resolve())}
    done = command("workbench", "test", folder("export default () => null"), "--junit", "report.xml", env=no_toolchain)
    assert (done.returncode, "toolchain_missing" in Path("report.xml").read_text()) == (3, True)
