"""An imported version runs the source that it shows, or is refused, or is marked."""

import json
import shutil
from pathlib import Path

import pytest

from tests.builders import case, folder, refused, task
from tests.workbench.interfaces.conftest import served
from workbench import Workbench
from workbench.base.json_values import canonical, digest

PRICE = "export default (n: number) => n * 100"
WARNING = "may not run the source that it shows"


@pytest.fixture
def other(tmp_path, pool):
    """A project in another store."""
    (tmp_path / "other").mkdir()
    with Workbench.open(tmp_path / "other.db", tmp_path / "other", pool=pool) as opened:
        opened.init()
        yield opened


def exported(bench, source=PRICE, **files):
    version = bench.push(folder(source, task(case(0, 0)), **files)).version
    bench.export("out.json", force=True)
    return version


def forge(**changes):
    """Change the last version in the export, and give it the right hash."""
    document = json.loads(Path("out.json").read_text())
    entry = document["routines"][-1]
    entry["version"]["javascript"] = entry["version"]["javascript"].replace("* 100", changes.pop("factor", "* 999"))
    entry["version"] |= changes
    entry["version_id"] = digest(canonical(entry["version"]))
    Path("out.json").write_text(json.dumps(document))
    return entry["version_id"]


def warning_at_import(other):
    [arrival] = other.import_routines("out.json").routines
    assert arrival.state == "active"
    return arrival.source_warning


def install(root, text):
    (root / "node_modules/rate").mkdir(parents=True, exist_ok=True)
    (root / "node_modules/rate/index.js").write_text(text)


@pytest.mark.parametrize("changes", [{}, {"factor": "* 100", "web_globals": "Math.round = () => 999"}])
@pytest.mark.parametrize("source", [PRICE, "export { default } from './price'"])
def test_a_proved_mismatch_refuses_the_whole_file(bench, other, source, changes):
    bench.push(folder(PRICE, task(case(0, 0), name="honest")))
    exported(bench, source, **{"price.ts": PRICE})
    forge(**changes)
    with refused("invalid_input", "of probe", "was not compiled from that source"):
        other.import_routines("out.json")
    assert other.list().routines == []


def test_an_honest_export_is_proved(bench, other):
    source = (
        "import rate from './rate.json'; import { times } from '../lib/times'; export default (n) => times(n, rate)"
    )
    files = {"rate.json": "\ufeff100", "../lib/times.ts": "// é\r\nexport const times = (a, b) => +atob(btoa(a)) * b"}
    exported(bench, source, **files)
    assert warning_at_import(other) is None


def test_an_honest_export_that_depends_on_a_package_json_is_only_marked(bench, other):
    files = {
        "rate.cjs": "module.exports = 100",
        "price.js": "import rate from './rate.cjs'; export default (n) => n * rate",
        "package.json": '{"type": "module"}',
    }
    exported(bench, "export { default } from './price.js'", **files)
    assert "compiles to something else here" in warning_at_import(other)


def test_packages_prove_a_source_only_where_the_same_ones_are_installed(bench, other):
    install(Path(), "export default 100")
    exported(bench, "import rate from 'rate'; export default (n) => n * rate")
    assert "were not installed" in warning_at_import(other)
    install(other.folder, "export default 200")
    assert "compiles to something else here" in warning_at_import(other)
    install(other.folder, "export default 100")
    assert (warning_at_import(other), other.show("probe").source_warning) == (None, None)
    shutil.rmtree(other.folder / "node_modules")
    assert warning_at_import(other) is None  # a proof stands


def test_without_npm_a_version_is_marked_until_its_source_is_pushed(bench, other, tmp_path, monkeypatch):
    version = exported(bench)
    with monkeypatch.context() as bare:
        bare.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        bare.setenv("HOME", str(tmp_path))
        bare.setenv("PATH", "")
        assert "npm" in warning_at_import(other)
    assert other.push(other.pull("probe", other.folder / "probe").folder).version == version
    assert other.show("probe").source_warning is None


@pytest.mark.parametrize("name", ["a\0.ts", "routine.ts/" + "a" * 300, "../" * 2000 + "a.ts", "/a.ts", "unused.ts"])
def test_a_file_that_cannot_be_part_of_the_source_is_marked(bench, other, name):
    exported(bench)
    forge(factor="* 100", sources={"routine.ts": PRICE, name: ""})
    assert WARNING in warning_at_import(other)


@pytest.fixture
def marked(bench, other):
    """`bench` has imported a forged version, which claims another compiler."""
    other.push(folder(PRICE, task(case(0, 0)), at=other.folder / "probe"))
    other.export("out.json")
    version = forge(engine="another")
    assert "another compiler" in warning_at_import(bench)
    return version


def test_the_commands_show_the_mark(bench, marked, command):
    for line in "import out.json", "show probe", "pull probe", "status", "diff probe":
        assert WARNING in command("workbench", *line.split()).stdout, line


def test_the_api_and_the_pages_show_the_mark(bench, marked):
    honest = bench.submit(bench.show("probe").task, source=PRICE).version
    with served(bench) as http:
        http.get("/sign-in", params={"token": http.token})
        for path in "/routines/probe", f"/versions/{marked}", f"/versions/{honest}":
            assert WARNING in http.get(path).text
        for operation, body in ("inspect", {"routine": "probe"}), ("diff", {"version": honest}):
            assert WARNING in http.post(f"/api/{operation}", json=body).text
        assert http.post("/api/inspect", json={"routine": honest}).json()["source_warning"] is None
