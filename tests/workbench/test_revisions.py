"""Changing requirements through an author."""

import json
import sys
from pathlib import Path

import pytest

from tests.builders import activated, case, folder, refused, task
from tests.http_server import serving
from workbench.acceptance.authors import model_author
from workbench.interfaces.cli import main

OLD = "export default (text: string) => text.trim()"
RIGHT = "export default (text: string) => text.trim().replace(/ +/g, ' ')"
OVERFITTED = "export default (text: string) => text.trim().replace('a  b', 'a b')"
EXAMPLES = [{"input": "a  b", "output": "a b"}, {"input": "SECRET  x", "output": "SECRET x"}]


@pytest.fixture
def base(bench):
    return activated(bench, OLD, task(case(" a", "a"), case("HIDDEN ", "HIDDEN", withheld=True)))


def scripted(*replies):
    def author(prompt):
        author.prompts.append(prompt)
        return replies[min(len(author.prompts), len(replies)) - 1]

    author.prompts = []
    return author


def test_a_revision_is_taught_staged_applied_and_undone(bench, base):
    chatty = "export default (text) => { console.log(text); return text }"
    author = scripted(
        "export default (", chatty, f"<think>```ts\nexport default 1\n```</think>Here:\n```ts\n{RIGHT}\n```\nDone."
    )
    revised = bench.revise("probe", EXAMPLES, author=author)
    assert (revised.passed, revised.tries, revised.withheld) == (True, 3, ["case 2", "example 2"])
    assert "routine.ts:1" in author.prompts[1]
    assert 'expected "a b", got "a  b"' in author.prompts[2]
    assert not any(marker in prompt for prompt in author.prompts for marker in ("SECRET", "HIDDEN"))
    before = bench.show("probe")
    assert (before.version, before.staged) == (base, revised.version)
    with refused("version_conflict"):
        bench.apply("probe")
    assert bench.apply("probe", base).task == revised.task
    assert (bench.run("probe", "x   y").outcome.output, bench.show("probe").staged) == ("x y", None)
    assert bench.undo("probe", revised.version).task == before.task


@pytest.mark.parametrize(("reply", "asked", "judged"), [(OVERFITTED, 1, True), (OLD, 3, False)])
def test_a_failure_stages_nothing_and_the_withheld_case_gets_no_second_try(bench, base, reply, asked, judged):
    author = scripted(reply)
    revised = bench.revise("probe", EXAMPLES, author=author)
    assert (revised.passed, len(author.prompts), bool(revised.cases)) == (False, asked, judged)
    with refused("not_found"):
        bench.apply("probe", base)


@pytest.mark.parametrize(
    ("examples", "contract", "code", "words"),
    [
        (EXAMPLES[:1], {}, "too_few_examples", "another"),
        ([EXAMPLES[0], EXAMPLES[0]], {}, "too_few_examples", "another"),
        ([], {}, "too_few_examples", "nothing"),
        ([*EXAMPLES, {"input": " a", "output": "A"}], {}, "cases_changed", "'case 1'"),
        (EXAMPLES, {"input_schema": {"minLength": 3}}, "invalid_task", "'case 1'"),
        (EXAMPLES, {}, "invalid_input", "needs an author"),
    ],
)
def test_what_cannot_be_revised_is_refused(bench, base, examples, contract, code, words):
    with refused(code, words):
        bench.revise("probe", examples, contract=contract)


def test_a_schema_alone_needs_no_author_and_a_stale_revision_is_not_applied(bench, base):
    revised = bench.revise("probe", contract={"input_schema": {"type": "string"}})
    assert (revised.passed, revised.tries) == (True, 0)
    bench.pull("probe")
    Path("probe/routine.ts").write_text(RIGHT)
    newer = bench.push("probe", base).version
    for expect in base, newer:
        with refused("version_conflict"):
            bench.apply("probe", expect)


def test_other_modules_and_packages_stay_available_to_the_author(bench):
    Path("shared.ts").write_text("export const gap = ' '")
    files = {"node_modules/tidy/index.js": "exports.tidy = (text) => text.trim()"}
    imports = "import {gap} from '../shared'; import {tidy} from 'tidy';\n"
    base = bench.push(
        folder(f"{imports}export default (text) => tidy(text + gap)", task(case(" a", "a")), **files)
    ).version
    revised = bench.revise(
        "probe", EXAMPLES, author=scripted(f"{imports}export default (t) => tidy(t).replace(/ +/g, gap)")
    )
    bench.apply("probe", base)
    bench.pull("probe", force=True)
    assert bench.push("probe").version == revised.version


def test_a_command_is_run_in_an_empty_folder(base, command):
    script = f"""
import os, sys
assert not os.listdir() and 'WORKBENCH_STORE' not in os.environ and 'a  b' in sys.stdin.read()
print({RIGHT!r})"""
    Path("author.py").write_text(script)
    Path("more.yaml").write_text(json.dumps(EXAMPLES[:1]))
    options = ["revise", "probe", "--examples", "more.yaml", "--example", json.dumps(EXAMPLES[1]), "--author"]
    failed = command("workbench", *options, f"{sys.executable} -c 'exit(\"out of credit\")'")
    assert (failed.returncode, "out of credit" in failed.stderr) == (3, True)
    done = command("workbench", *options, f"{sys.executable} author.py")
    assert f"workbench apply probe --expect {base[:12]}" in done.stdout, done.stderr
    assert command("workbench", "apply", "probe", "--expect", base[:12]).returncode == 0


def test_a_model_is_asked_through_its_endpoint(bench, base, monkeypatch):
    replies = [{"choices": [{"message": {"content": content}}]} for content in (None, f"```typescript\n{RIGHT}\n```")]
    replies.append({"error": {"message": "bad key sk-hunter2"}})
    with serving(lambda _: (200, {}, replies.pop(0))) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-hunter2")
        assert bench.revise("probe", EXAMPLES, author=model_author("small")).tries == 2
        with refused("author_failed", "bad key [secret]"):
            bench.revise("probe", EXAMPLES, author=model_author("small"))
    assert {json.loads(request.body)["model"] for request in server.seen} == {"small"}
    assert not any(b"SECRET" in request.body for request in server.seen)


def test_a_withheld_example_given_again_stays_withheld_and_the_folder_catches_up(bench, base):
    bench.pull("probe")
    Path("probe/task.yaml").write_text("# Mine.\n" + Path("probe/task.yaml").read_text())
    bench.revise("probe", EXAMPLES, author=scripted(RIGHT))
    applied = bench.apply("probe", base)
    assert "workbench pull probe" in bench.drift("probe")
    bench.pull("probe")
    assert bench.push("probe").version == applied.version
    assert Path("probe/task.yaml").read_text().startswith("# Mine.")
    author = scripted(RIGHT)
    bench.revise(
        "probe", [*EXAMPLES, {"input": "1", "output": "one"}, {"input": "2", "output": "two"}], author=author, tries=1
    )
    assert "SECRET" not in author.prompts[0]


def test_an_agent_cannot_activate_a_revision_that_was_replaced_before_anyone_applied_it(bench, base):
    agent = bench.for_remote("agent")
    first, second = (bench.revise("probe", contract={"description": words}) for words in ("First.", "Second."))
    rewritten = agent.submit(first.task, source=RIGHT).version
    agent.evaluate(rewritten)
    for version, advice in (first.version, "activate"), (rewritten, "activate"), (second.version, "apply"):
        with refused("needs_person", f"workbench {advice}"):
            agent.activate(version, base)
    bench.activate(first.version, base)
    agent.activate(base, first.version)
    assert agent.activate(rewritten, base).version == rewritten


def test_at_a_terminal_a_revision_of_an_undone_version_is_refused_without_a_question(bench, base, monkeypatch):
    bench.revise("probe", contract={"description": "New."})
    bench.undo("probe", base)
    for stream in sys.stdin, sys.stderr:
        monkeypatch.setattr(stream, "isatty", lambda: True)
    monkeypatch.setattr(sys, "argv", ["workbench", "apply", "probe"])
    with pytest.raises(SystemExit) as ended:
        main()
    assert ended.value.code == 2
