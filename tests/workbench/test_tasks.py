"""Freezing a task: what its ID depends on, and what is refused."""

import json
from pathlib import Path

import pytest

from tests.builders import call, case, live, refused, task
from workbench import Workbench

YAML = """\
cases:
  - {name: case 1, expected: {output: {b: 1.0, a: 2e0}}, input: é, now: 2026-01-01T01:00:00+01:00}
contract: {name: probe, description: A probe., output_schema: {}, input_schema: {}, capabilities: [b.b, a.a]}
"""


def test_the_id_ignores_format_order_spelling_defaults_and_project(bench, tmp_path):
    defaults = {"origin": "user", "withheld": False, "seed": 0, "calls": [], "now": "2026-01-01T00:00:00Z"}
    stated = case("é", **defaults) | {"expected": {"status": "completed", "output": {"a": 2, "b": 1}}}
    document = task(stated, capabilities=["a.a", "b.b"], limits={"cpu_ms": 2000}, uses=[])
    Path("task.json").write_text(json.dumps(document))
    Path("task.yaml").write_text(YAML, encoding="utf-8-sig", newline="\r\n")
    with Workbench.open(tmp_path / "other.db", tmp_path) as elsewhere:
        ids = {elsewhere.prepare(document).task, bench.prepare("task.json").task, bench.prepare("task.yaml").task}
    assert len(ids) == 1
    assert bench.prepare(document | {"cases": [document["cases"][0] | {"seed": 1}]}).task not in ids


READ = {"root": "r", "path": "a"}


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (task() | {"cases": []}, "at least one case"),
        (task(case(name="a"), case(name="a")), "two cases"),
        (task(case(expcted=1)), "expcted"),
        (task(description=None), "$.contract.description is empty, and must be text."),
        (task(case(name=404)), "$.cases[0].name is a whole number, and must be text. Put it in quotes."),
        (task() | {"contract": {}}, "$.contract needs `name`. It takes name, "),
        (task(input_schema="string"), "input_schema is text, and must be a JSON Schema."),
        (task(case(origin="me")), "origin cannot be 'me'. It takes user, "),
        (task(name="a/b"), "cannot name a routine"),
        (task(capabilities=["read"]), "dotted"),
        (task(limits={"cpu_ms": 0}), "cpu_ms"),
        (task(case(expected={})), "needs `output`"),
        (task(case(expected={"status": "failed"})), "needs `code`"),
        (task(case(expected={"status": "not_applicable", "output": 1})), "has no `output`"),
        (task(case(expected={"status": "error", "code": "timeout"})), "No case can expect"),
        (task(case(now="2026-01-01")), "offset"),
        (task(case(2**53 + 1)), "9007199254740993"),
        (task(case(calls=[{"name": "a.b", "input": 1}])), "either `result` or `error`"),
        (task(case(calls=[call("a.b", 1)]), capabilities=[]), "does not declare"),
        (task(case(calls=[call("a.b", 1)]), evaluation="read_only_behavior"), "a.b"),
        (
            task(
                case(calls=[call("files.read", READ, 1), call("files.read", READ, True)]),
                evaluation="read_only_behavior",
            ),
            "two different",
        ),
        (task(input_schema={"type": "text"}), "input_schema.type"),
        (task(input_schema={"pattern": "("}), "input_schema.pattern"),
        (task(input_schema={"$ref": "file:///etc/hostname"}), "outside itself"),
        (task(output_schema={"$defs": {"a": {"$ref": "other.json"}}}), "output_schema"),
        (task(case({"a": [1, "x"]}), input_schema={"properties": {"a": {"items": {"type": "integer"}}}}), "input.a[1]"),
        (task(case(output="2026-02-30"), output_schema={"format": "date"}), "date"),
        (task(case("EUR\n"), input_schema={"pattern": "^[A-Z]{3}$"}), "does not match"),
        (task(case("٣"), input_schema={"pattern": r"^\d$"}), "does not match"),
    ],
)
def test_a_bad_task_is_refused_with_its_cause(bench, document, words):
    with refused("invalid_task", words):
        bench.prepare(document)
    assert bench.list().routines == []


@pytest.mark.parametrize(
    ("name", "content", "code", "words"),
    [
        ("task.yaml", b"a: 1\na: 2", "invalid_task", "task.yaml:2"),
        ("task.yaml", b"a:\n\tb: 1", "invalid_task", "spaces"),
        ("task.yaml", b"a: !!python/object:os.system x", "invalid_task", "tag"),
        ("task.yaml", b"a: 1\n---\nb: 1", "invalid_task", "second document"),
        ("task.yaml", b"a: &a [*a]", "invalid_task", "anchor"),
        ("task.yaml", b"", "invalid_task", "is empty, and must be an object. It takes contract"),
        ("task.json", b"\n", "invalid_task", "is empty"),
        ("task.json", b"// mine\n{}", "invalid_task", "line 1, column 1 ('// mine')"),
        ("task.yaml", "a:\xa01\nb: 2".encode(), "invalid_task", "Line 1 has a no-break space"),
        ("task.yaml", "a: 1".encode("utf-16"), "invalid_task", "UTF-8"),
        ("task.json", b'{"a": 1, "a": 2}', "invalid_task", "twice"),
        ("task.yaml", b"a: 9.007199254740993e15", "invalid_task", "9007199254740993"),
        ("task.json", b'{"a": NaN}', "invalid_task", "$.a"),
        ("task.json", b'{\n"a": 1,}', "invalid_task", "line 2"),
        pytest.param("task.json", b"[" * 100_000, "too_large", "deep", id="deep json"),
        pytest.param("task.yaml", b"[" * 100_000, "too_large", "deep", id="deep yaml"),
        pytest.param(
            "task.yaml",
            b"a0: &a0 x\n" + b"".join(b"a%d: &a%d [*a%d, *a%d]\n" % (n + 1, n + 1, n, n) for n in range(60)),
            "too_large",
            "aliases",
            id="doubling aliases",
        ),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(bench, name, content, code, words):
    Path(name).write_bytes(content)
    with refused(code, words):
        bench.prepare(name)


def test_past_the_stated_limits_a_task_is_too_large(bench):
    with refused("too_large", "100,000"):
        bench.prepare(task() | {"cases": [{}] * 100_001})
    with Path("task.json").open("wb") as file:
        file.truncate(65 << 20)
    with refused("too_large", "64 MB"):
        bench.prepare("task.json")


def test_patterns_follow_the_standard_lookahead_included(bench):
    word = {"pattern": r"^(?!x)\p{L}+$", "multipleOf": 0.01}
    live(bench, "return input", input_schema={"$ref": "#/$defs/word", "$defs": {"word": word}})
    results = list(bench.run_each("probe", ["é", "xy", 19.99, 19.999]))
    assert [getattr(result, "code", "ran") for result in results] == ["ran", "invalid_input", "ran", "invalid_input"]


DOUBLING = {f"a{n}": {"allOf": [{"$ref": f"#/$defs/a{n + 1}"}] * 2} for n in range(60)} | {"a60": {"minLength": 1}}


@pytest.mark.parametrize(
    "schema",
    [{"pattern": "(?=.*x)y"}, {"pattern": r"^(a+)+\1b$"}, {"$ref": "#/$defs/a0", "$defs": DOUBLING}],
    ids=["scan", "backtrack", "references"],
)
def test_a_schema_cannot_hang_the_host(bench, schema):
    with refused("invalid_task"):
        bench.prepare(
            task(case("a" * 1_000_000), input_schema={"allOf": [schema, {"maxLength": 1}], "$defs": DOUBLING})
        )


def shape(kind):
    return {"type": "object", "properties": {"kind": {"const": kind}, "size": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("schema", "words"),
    [
        ({"anyOf": [shape("a"), {"type": "null"}]}, 'input.size: "big" is not of type "integer"'),
        ({"oneOf": [shape("b"), shape("a"), {"type": "null"}]}, 'input.size: "big" is not of type "integer"'),
        ({"anyOf": [{"minProperties": 3, "type": "object"}, {"type": "null"}]}, "input: it has less than 3"),
        ({"anyOf": [shape("b"), shape("c"), {"type": "null"}]}, "input: it is not valid under any"),
        ({"properties": {"size": False}}, "input.size: the schema allows nothing here"),
        ({"additionalProperties": False}, "input: it may have no properties"),
    ],
)
def test_a_refused_input_names_its_field(bench, schema, words):
    live(bench, "return 1", input_schema=schema)
    with refused("invalid_input", words):
        bench.run("probe", {"kind": "a", "size": "big"})
