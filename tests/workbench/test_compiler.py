"""What submit reads, and what a version holds."""

import json
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from sandboxes.program import engine_identity
from tests.builders import case, evaluated, folder, refused, submitted, task
from workbench import Workbench
from workbench.routines.compiler.build import FIRST_ENGINE


def test_a_version_does_not_depend_on_where_or_how_it_was_saved(bench, project, tmp_path):
    files = {"lib/a.ts": "export const a = `x\ny`;\n", "data.json": '{"b": 1}\n'}
    source = 'import {a} from "./lib/a";\nimport {b} from "./data.json";\nexport default () => a + b;\n'
    document = task(case(output="x\ny1"))
    first = bench.push(folder(source, document, **files))
    saved = {name: "\ufeff" + text.replace("\n", "\r\n") for name, text in files.items()}
    other = folder("\ufeff" + source.replace("\n", "\r\n"), document, "deep/er/other", **saved)
    Path("deep/tsconfig.json").write_text('{"compilerOptions": {"useDefineForClassFields": false, "paths": 1}}')
    renamed = (other / "routine.ts").rename(other / "candidate.ts")
    assert first.passed
    assert bench.submit(first.task, renamed).version == first.version
    with closing(sqlite3.connect(tmp_path / "store.db")) as store:
        [(body,)] = store.execute("select body from versions")
    assert json.loads(body)["sources"] == {"routine.ts": source, **files}
    assert json.loads(body).keys() >= {"javascript", "source_map", "engine"}
    assert str(tmp_path).encode() not in body


def test_submit_does_not_run_the_source(bench):
    assert submitted(bench, "for (;;); export default () => null")


def test_modules_under_the_project_are_bundled_and_errors_point_into_them(bench):
    Path("shared é.ts").write_text("export function check() {\n  throw new Error('no');\n}")
    [result] = bench.push(folder('import {check} from "../shared é"; export default () => check()')).cases
    assert result.outcome.place == "../shared é.ts:2:9"


@pytest.mark.parametrize(
    "line",
    [
        'import x from "../../outside.ts"',
        'import x from "./link.ts"',
        'import x from "{outside}"',
        'import x from "../settings.json"',
        'import x from "../broken.json"',
        'import x from "./task.json"',
        'import x from "./notes.txt"',
        'import x from "../settings.json" with {{type: "text"}}',
        'import x from "https://a.test/x.js"',
        'import x from "data:text/javascript,export default 1"',
        'import x from "node:fs"',
        "const x = require(`../${{Math.random()}}.json`)",
    ],
)
def test_anything_else_is_refused_and_not_quoted(bench, tmp_path, line):
    outside = tmp_path / "outside.ts"
    outside.write_text("export default 'SECRET'")
    Path("settings.json").write_text('{"key": "SECRET"}')
    Path("broken.json").write_text("SECRET")
    routine = folder(f"{line.format(outside=outside)}; export default () => x", **{"notes.txt": "SECRET"})
    (routine / "link.ts").symlink_to(outside)
    with refused("invalid_source", "may import") as caught:
        bench.push(routine)
    assert "SECRET" not in caught.value.message


def test_source_sent_as_text_imports_nothing_from_the_disk(bench, project):
    Path("a.ts").write_text("export default 1")
    with refused("invalid_source", "sent as text"):
        submitted(bench, f'import a from "{project}/a.ts"; export default () => a')


@pytest.mark.parametrize(
    ("source", "code", "words"),
    [
        ("export default () => {\n  return (1 +;\n}", "invalid_source", "routine.ts:2:14"),
        ("export const run = () => 1", "invalid_source", "no default export"),
        ("", "invalid_source", "no default export"),
        ("await 0; export default () => 1", "invalid_source", "Top-level await"),
        pytest.param("//" + "x" * (4 << 20), "too_large", "4 MB", id="large"),
    ],
)
def test_bad_source_is_refused_with_its_cause(bench, source, code, words):
    with refused(code, words):
        submitted(bench, source)


@pytest.mark.parametrize(
    "source",
    [
        "export const a = 1; export default function () { return null }",
        "#!/usr/bin/env node\nconst run = () => null; export { run as default, run as other }",
        "/*! licence */ export default () => { const text = `\nexport {\n  x as default\n};\n`; return null }",
    ],
)
def test_the_default_export_is_found(bench, source):
    assert bench.evaluate(submitted(bench, source)).passed


def test_zod_papaparse_and_date_fns_work(bench):
    source = """
        import { z } from "zod";
        import Papa from "papaparse";
        import { addDays, format } from "date-fns";
        const Row = z.object({ day: z.coerce.date(), site: z.url() });
        export default (csv: string) => Papa.parse(csv, { header: true }).data
          .map((row) => Row.safeParse(row))
          .map(({ data, error }) => (data ? format(addDays(data.day, 1), "d MMM") : error.issues[0].path[0]));"""
    document = task(*[case("day,site\n2026-02-28,https://a.test\n2026-01-01,nowhere", ["1 Mar", "site"])] * 3)
    routine = folder(source, document)
    packages = ["zod@4.6.7", "papaparse@5.5.3", "date-fns@4.1.0"]
    install = ["npm", "install", "--prefix", routine, "--prefer-offline", "--no-audit", "--no-save", *packages]
    subprocess.run(install, check=True, capture_output=True)
    pushed = bench.push(routine)
    assert pushed.passed, pushed.cases
    shutil.move(routine / "node_modules", "node_modules")
    assert bench.push(routine).version == pushed.version


def test_without_npm_stored_routines_run_and_submit_says_what_to_install(bench, tmp_path, monkeypatch):
    bench.push(folder("export default () => btoa('a')", task(case(output="YQ=="))))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    with Workbench.open() as bare:
        assert bare.run("probe").outcome.output == "YQ=="
        with refused("toolchain_missing", "Node.js"):
            submitted(bare, "export default () => 1")


@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("class A { static make = () => new A() }; export default () => A.make().constructor.name", "A"),
        ("function step() {} step(); export default () => { function step() {} return step.name }", "step"),
        ("const f = () => 1; f(); export default () => { const f = async () => 2; return [f][0].name }", "f"),
        ("import { make } from 'shapes'; export default () => make().constructor.name", "Shape"),
    ],
)
def test_functions_and_classes_keep_their_names(bench, source, name):
    package = "class Shape { static make = () => new Shape() }; export const make = Shape.make"
    pushed = bench.push(folder(source, task(case(output=name)), **{"node_modules/shapes/index.js": package}))
    assert pushed.passed, pushed.cases


@pytest.mark.parametrize(
    "lines",
    [
        "const a = [B]; const B = 1;",
        "const a = twice(); export const B = 1; function twice() { return B * 2 }",
        "const f = () => B; const g = { f }; const a = g.f(); const B = 1;",
        "const a = [1].map(() => B); let B;",
        "const a = typeof B; class B {}",
        "const a = typeof B; export abstract class B {}",
        "class A { static b = [B] }; const a = A.b; const B = 1;",
        "class A { b = B }; const a = new A(); const B = 1;",
        "const { a = B } = {} as any; const [B] = [1];",
        "const a = { B }, B = 1;",
        "const B: any = [B]; const a = B;",
        "let f: any; f = () => B; const a = f(); const B = 1;",
        "const a = ['\U0001f600', B]; const B = 1;",
    ],
)
def test_a_constant_or_class_that_is_read_too_early_throws(bench, lines):
    [result] = evaluated(bench, f"export default () => a ?? null\n{lines}")
    assert "Cannot access 'B' before initialization" in result.outcome.message
    assert result.outcome.place.startswith("routine.ts:2:")


def test_so_does_one_in_a_cycle_of_imports(bench):
    files = {
        "a.ts": "import { copy } from './b'; export const B = 1; export const a = copy",
        "b.ts": "import { B } from './a'; export const copy = [B]",
    }
    [result] = bench.push(folder("import { a } from './a'; export default () => a", **files)).cases
    assert "before initialization" in result.outcome.message


@pytest.mark.parametrize(
    "lines",
    [
        "const f = () => B; const g = { f, h() { return B } }; const n = Math.abs(-1); const B = 1;",
        "class f { b = B; static make() { return B } }; const B = 1;",
        "const early = [B]; var B = 1; const f = () => early;",
        "enum B { one }; const f = B[0];",
        "const { f, b: [B = 2], ...rest } = JSON.parse('{\"b\": []}');",
        "const f = (n) => n && f(n - 1); const B = f(2);",
        "import * as f from './lib'; const B = Object.keys(f);",
    ],
)
def test_a_source_that_cannot_read_too_early_keeps_its_released_javascript(bench, lines):
    source = f"{lines}\nexport default () => void [f, B].join(typeof g) ?? null"
    pushed = bench.push(folder(source, **{"lib.ts": "export const one = 1"}))
    assert pushed.passed, pushed.cases
    assert bench.admit("probe").version.code.engine == FIRST_ENGINE


def test_only_commonjs_has_require(bench):
    source = "import old from './old.cjs'; export default () => [typeof require, old, 'typeof __require']"
    document = task(case(output=["undefined", "function", "typeof __require"]))
    pushed = bench.push(folder(source, document, **{"old.cjs": "module.exports = typeof require"}))
    assert pushed.passed, pushed.cases


def test_a_package_sees_that_node_env_is_not_set(bench):
    package = "exports.mode = process.env.NODE_ENV !== 'production' ? process.env.NODE_ENV ?? 'not set' : 'production'"
    source = "import { mode } from 'modes'; export default () => mode"
    assert bench.push(folder(source, task(case(output="not set")), **{"node_modules/modes/index.js": package})).passed


def test_a_version_keeps_its_id_when_the_prelude_changes(bench, monkeypatch):
    before = submitted(bench, "export default () => null")
    monkeypatch.setattr("sandboxes.program.prelude", lambda: "another prelude")
    engine_identity.cache_clear()
    try:
        assert submitted(bench, "export default () => null") == before
    finally:
        engine_identity.cache_clear()
