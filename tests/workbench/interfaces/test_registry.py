"""An operation is declared once, and every interface follows from that."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import pytest

import workbench
from tests.builders import refused, task
from tests.manual.blocks import ROOT
from workbench import Workbench
from workbench.interfaces.remote import OPERATIONS, RemoteOperation
from workbench.operations.registry import Operation, Remote, RemoteAs, Text, all_operations, operation


def offered(function):
    return RemoteOperation(Operation(function, "toy", "run", reads_only=True))


def test_the_manual_names_each_remote_operation_with_all_its_arguments_and_its_scope():
    rows = re.findall(
        r"^\| `(\w+)` \|(.*?)\| (run|author|admin) \|", (ROOT / "docs/agents.md").read_text(), re.MULTILINE
    )
    documented = {name: (set(re.findall(r"`(\w+)`", arguments)), scope) for name, arguments, scope in rows}
    assert documented == {name: (set(one.request.__struct_fields__), one.scope) for name, one in OPERATIONS.items()}


def test_the_request_follows_the_signature_and_the_docstring():
    def toy(space, name: Remote[Text], most: Annotated[int, RemoteAs("limit", int, default=5)] = 9, force=False):
        """Give at most
        `most` of them.

        This is for Python only.
        """

    remote = offered(toy)
    assert remote.summary() == "Give at most `limit` of them."
    assert remote.request_schema()["required"] == ["name"]
    assert remote.parse({"name": "a"}) == {"name": "a", "most": 5}
    assert remote.parse({"name": "a", "limit": 2}) == {"name": "a", "most": 2}
    for wrong in {}, {"name": ""}, {"name": "a", "most": 2}, {"name": "a", "force": True}, []:
        with refused("invalid_input", "It takes name, limit."):
            remote.parse(wrong)


def test_a_wrong_declaration_is_refused():
    def with_a_path(space, file: Remote[str | Path]): ...

    def unmarked(space, name: str): ...

    with pytest.raises(TypeError, match="must not name a path"):
        offered(with_a_path)
    with pytest.raises(TypeError, match="`name` is local"):
        offered(unmarked)
    with pytest.raises(TypeError, match=r"same name as workbench\.operations\.runs\.run"):
        operation(remote="run")(unmarked)
    assert "unmarked" not in all_operations()


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("prepare", {"task": "task.yaml"}),
        ("submit", {"task": "abc", "source": "", "file": "routine.ts"}),
        ("submit", {"task": "abc"}),
        ("diff", {"version": "abc", "second": "."}),
        ("audit", {"routine": "abc", "inputs": 100_000}),
        ("undo", {"name": "probe"}),
        ("apply", {"name": "probe", "expected_version": "abc"}),
    ],
)
def test_a_remote_caller_has_less_freedom_than_python(name, arguments):
    with refused("invalid_input", f"The arguments of {name} are wrong"):
        OPERATIONS[name].parse(arguments)


def test_advice_to_use_the_record_command_is_not_turned_into_the_remote_record(http):
    assert "`workbench record`" in http.post("/api/prepare", json={"task": task() | {"cases": []}}).text


def test_the_openapi_document_describes_each_operation_and_its_token(http):
    document = http.get("/openapi.json").json()
    assert document["paths"].keys() == {f"/api/{name}" for name in OPERATIONS}
    assert document["components"]["securitySchemes"] == {"token": {"type": "http", "scheme": "bearer"}}
    run = document["paths"]["/api/run"]["post"]
    assert (run["operationId"], run["security"]) == ("run", [{"token": []}])
    request = run["requestBody"]["content"]["application/json"]["schema"]["$ref"].rpartition("/")[2]
    assert list(document["components"]["schemas"][request]["properties"]) == ["name", "input", "expected_version"]
    assert http.get("/openapi.json").json() == document


def test_an_unknown_method_is_an_attribute_error():
    with Workbench.open() as bench:
        assert not any(hasattr(bench, name) for name in ("nothing", "grant_nothing", "keep_task"))


OPERATION = '''
from workbench.operations.registry import Remote, Text, operation

@operation(remote="greet", scope="run", reads_only=True)
def greet(space, name: Remote[Text]) -> dict[str, str]:
    """Say hello."""
    return {"greeting": f"Hello, {name}"}
'''
VIEW = '''
from workbench.interfaces.cli.app import command

@command(view=lambda result: [result["greeting"]])
def greet(bench, name: str):
    """Say hello."""
    return bench.greet(name)
'''
EVERY_INTERFACE = """
from starlette.testclient import TestClient
from workbench import Workbench
from workbench.interfaces import cli, mcp
from workbench.interfaces.web.app import create_app

with Workbench.open() as bench:
    print(bench.greet("Python")["greeting"])
    app = create_app(bench)
client = TestClient(app, "http://localhost", headers={"authorization": f"Bearer {app.state.token}"})
print(client.post("/api/greet", json={"name": "HTTP"}).json()["greeting"])
print(*(tool.description for tool in mcp.OPERATION_TOOLS if tool.name == "greet"))
cli.main()
"""


@pytest.mark.usefixtures("bench")
def test_two_new_files_add_an_operation_to_every_interface(tmp_path):
    copy = shutil.copytree(Path(workbench.__file__).parent, tmp_path / "copy" / "workbench")
    (copy / "operations" / "greetings.py").write_text(OPERATION)
    (copy / "interfaces" / "cli" / "greetings.py").write_text(VIEW)
    line = [sys.executable, "-c", EVERY_INTERFACE, "greet", "terminal"]
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | {"PYTHONPATH": str(copy.parent)})
    assert done.stdout.splitlines() == ["Hello, Python", "Hello, HTTP", "Say hello.", "Hello, terminal"], done.stderr
