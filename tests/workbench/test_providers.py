"""A provider is one module. Everything else follows from what it declares."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.builders import activated, call, case, live, task, tsc
from workbench.capabilities import registry

PROVIDERS = "workbench.capabilities.providers."


def imported_by(*arguments):
    script = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"
    line = [sys.executable, "-c", f"{script}; from workbench.interfaces.cli import main; main()", *arguments]
    return set(subprocess.run(line, capture_output=True, text=True, check=True).stderr.split())


def test_a_run_imports_only_the_providers_that_it_calls(bench):
    live(bench, "return host.call('files.list', {root: 'data', path: '.'})", capabilities=["files.list", "mcp.a.b"])
    bench.grant_files("data", ".")
    modules = imported_by("run", "probe", "--input", "1")
    assert {name for name in modules if name.startswith(PROVIDERS)} == {f"{PROVIDERS}files"}


def test_help_imports_no_provider_and_help_on_grants_no_client():
    assert "workbench.capabilities" not in imported_by("--help")
    modules = imported_by("grant", "--help")
    assert f"{PROVIDERS}http" in modules
    assert modules.isdisjoint({"httpx2", "mcp", "sqlalchemy"})


def test_each_provider_has_only_the_names_that_lead_to_it():
    for provider in registry.all_providers():
        for name, capability in provider.capabilities.items():
            assert registry.find(name) == (provider, capability)


def test_the_grant_command_passes_arguments_lists_and_pairs(bench, command):
    options = ["--tool", "a", "--tool", "b", "--read-tool", "c", "--env", "MODE=x=1", "--routine", "probe"]
    typed = command("workbench", "grant", "mcp", "notes", "--json", *options, "--", "server", "--flag").document
    assert (typed["command"], typed["env"]) == (["server", "--flag"], {"MODE": "x=1"})
    assert (typed["tools"], typed["read_tools"], typed["routines"]) == (["a", "b"], ["c"], ["probe"])
    refused = command("workbench", "grant", "http", "api", "https://api.example.com", "--header-env", "TOKEN")
    assert (refused.returncode, "HEADER=VARIABLE" in refused.stderr) == (2, True)


def test_the_editor_knows_each_calls_input_and_result(bench):
    bench.new("typed")
    Path("typed/routine.ts").write_text("""export default async function (input: unknown, host: Host) {
      const request: HttpRequest = {service: "api", path: "", query: {id: [1, 2]}};
      const ids: number[] = (await host.call<number[]>("http.request", request)).body;
      const found: boolean = await host.call<boolean>("mcp.notes.search", {ids});
      const text: number = (await host.call("files.read", {root: "data", path: "a"})).text;
    }""")
    [problem] = [line for line in tsc("typed").splitlines() if "error" in line]
    assert "routine.ts(5," in problem


def test_a_schemas_description_cannot_end_its_comment(bench):
    bench.new("typed")
    schema = {"properties": {"text": {"type": "string", "description": "a */ b\nc"}}, "required": ["text"]}
    Path("typed/task.yaml").write_text(json.dumps(task(case({"text": ""}), input_schema=schema)))
    bench.types("typed")
    assert tsc("typed") == ""


@pytest.mark.parametrize(
    ("fixture", "remedy"),
    [
        (call("http.request", {"service": "api", "path": "", "method": "post"}, {}), "grant http api URL --write"),
        (call("http.request", {"service": "other", "path": ""}, {}), "grant http other URL"),
        (call("mcp.notes.append", {}, {}), "grant mcp notes --tool append"),
    ],
)
def test_doctor_gives_the_command_for_what_a_case_shows(bench, fixture, remedy):
    source = f"export default (_, host) => host.call({json.dumps(fixture['name'])}, {json.dumps(fixture['input'])})"
    activated(bench, source, task(case(None, {}, calls=[fixture])))
    bench.grant_http("api", "https://api.example.com")
    bench.grant_mcp("notes", ["server"], read_tools=["search"])
    [need] = bench.doctor().missing_grants["probe"]
    assert remedy in need
