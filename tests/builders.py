"""Small tasks and routine folders for tests."""

import json
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from workbench import WorkbenchError


def case(input=None, output=None, **more):
    return {"input": input, "expected": {"output": output}} | more


def call(name, input, result=None, error=None):
    return {"name": name, "input": input} | (
        {"error": {"code": error, "message": "no"}} if error else {"result": result}
    )


def task(*cases, name="probe", evaluation="exact_calls", **contract):
    cases = [{"name": f"case {number}"} | one for number, one in enumerate(cases or [case()], 1)]
    called = sorted({made["name"] for one in cases for made in one.get("calls", [])})
    basics = {"name": name, "description": "A probe.", "input_schema": {}, "output_schema": {}, "capabilities": called}
    return {"contract": basics | contract, "cases": cases, "evaluation": evaluation}


def folder(source, document=None, at=None, **files):
    document = document or task()
    path = Path(at or document["contract"]["name"])
    for name, text in {"routine.ts": source, "task.json": json.dumps(document), **files}.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_text(text)
    return path


def submitted(bench, source, document=None):
    return bench.submit(bench.prepare(document or task()).task, source=source).version


def evaluated(bench, source, *cases, **contract):
    """The results of the cases."""
    return bench.evaluate(submitted(bench, source, task(*cases, **contract))).cases


def activated(bench, source, document=None):
    document = document or task()
    version = submitted(bench, source, document)
    evaluation = bench.evaluate(version)
    assert evaluation.passed, evaluation.cases
    bench.activate(version, bench.show(document["contract"]["name"]).version, accept_changed_cases=True)
    return version


def live(bench, body, **contract):
    """Activate `probe`, which runs `body` on any input but null, so that live behaviour needs no recorded case."""
    source = f"export default async (input: any, host: Host) => {{ if (input === null) return null; {body} }}"
    return activated(bench, source, task(**contract))


def tsc(path):
    line = ["npm", "exec", "--yes", "--prefer-offline", "--package", "typescript@7.1.2", "--", "tsc", "-p", path]
    return subprocess.run(line, capture_output=True, text=True).stdout


@contextmanager
def refused(code, *mentions):
    with pytest.raises(WorkbenchError) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message
    for words in mentions:
        assert words in caught.value.message
