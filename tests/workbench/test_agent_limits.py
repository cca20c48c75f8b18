"""An agent's version reaches only what a person accepted, and an agent learns little of a withheld case."""

import shlex
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from tests.builders import activated, call, case, live, refused, submitted, task
from tests.http_server import serving
from workbench import Refusal, Workbench
from workbench.fixtures.matching import CallSketch
from workbench.routines.allowances import ALLOWED, Probes

# It makes the call that its input describes, so no case needs to show what it can do.
RELAY = "export default async ([name, input], host) => { await host.call(name, input); return null }"
GET = ["http.request", {"service": "tracker", "path": "a"}]
POST = ["http.request", {"service": "tracker", "path": "a", "method": "post"}]
READ = ["files.read", {"root": "data", "path": "a"}]
WRITE = ["files.write", {"root": "out", "path": "a", "text": ""}]


def showing(*calls, **contract):
    return task(*(case(one, calls=[call(*one)]) for one in calls), **contract)


def changed(request, **changes):
    return [request[0], request[1] | changes]


@pytest.fixture
def agent(bench):
    return bench.for_remote("agent")


@pytest.fixture
def methods(bench):
    """Grants two services and two folders, all for writing. Gives the methods that the services receive."""
    for root in "data", "out":
        Path(root).mkdir()
        Path(root, "a").write_text("A")
        bench.grant_files(root, root, write=True)
    received = []
    with serving(lambda request: received.append(request.command) or (200, {}, {})) as server:
        for service in "tracker", "bank":
            bench.grant_http(service, server.url, write=True)
        yield received


def take_over(agent, mark="agent", **changes):
    """Activate the same behaviour as an agent's version."""
    version = agent.submit(agent.extend("probe", **changes).task, source=f"{RELAY} // {mark}").version
    assert agent.evaluate(version).passed
    return agent.activate(version, agent.show("probe").version).version


def ending(bench, request):
    outcome = bench.run("probe", request).outcome
    return getattr(outcome, "code", outcome.status)


def test_an_agents_version_reaches_only_what_the_persons_cases_show(bench, agent, methods):
    activated(bench, RELAY, showing(GET, READ, WRITE))
    others = [POST, changed(GET, service="bank"), changed(READ, root="out"), changed(WRITE, root="data")]
    take_over(agent, cases=[case(one, calls=[call(*one)]) for one in others])  # its own cases prove nothing
    assert [ending(bench, one) for one in others] == ["denied"] * 4
    assert (methods, Path("data/a").read_text()) == ([], "A")
    assert [ending(bench, one) for one in (changed(GET, path="b", method="HEAD"), READ, WRITE)] == ["completed"] * 3
    assert bench.show("probe").limited_to == ["files:data:read", "files:out:write", "http:tracker:read"]


def test_the_command_in_the_denial_accepts_that_access_and_no_other(bench, agent, methods, command):
    activated(bench, RELAY, showing(GET))
    take_over(agent)
    words = shlex.split(agent.run("probe", POST).outcome.message.partition("to run: ")[2])
    with refused("needs_person"):
        agent.accept("probe", allow=[words[-1]])
    assert "may now use http:tracker:POST" in command(*words).stdout
    assert (ending(agent, POST), ending(agent, changed(POST, method="DELETE"))) == ("completed", "denied")
    assert methods == ["POST"]
    assert "allowed http:tracker:POST" in command("workbench", "history", "probe").stdout
    assert "http:tracker:POST, http:tracker:read" in command("workbench", "show", "probe").stdout
    take_over(agent, "later")
    assert ending(agent, POST) == "completed"
    assert command(*words).returncode == 2  # the version that it names is gone
    with refused("invalid_input", "names no grant"):
        bench.accept("probe", allow=["http:traker:POST"])


def test_a_persons_next_choice_withdraws_what_was_allowed(each_store, bench, agent, methods):
    activated(bench, RELAY, showing(GET))
    first = take_over(agent)
    bench.accept("probe", allow=["http:tracker:POST"])
    second = take_over(agent, "later")
    assert ending(bench, POST) == "completed"
    assert bench.undo("probe", second).version == first
    assert (ending(bench, GET), ending(bench, POST)) == ("completed", "denied")


def test_an_agents_undo_frees_only_the_version_that_a_person_last_chose(bench, agent, methods):
    activated(bench, f"{RELAY} // earlier", showing(GET))
    chosen = activated(bench, RELAY, showing(GET))
    agent.undo("probe", take_over(agent))
    assert (ending(bench, POST), bench.show("probe").limited_to) == ("completed", None)
    agent.undo("probe", chosen)
    assert ending(bench, POST) == "denied"


def test_a_persons_undo_takes_back_what_the_undone_cases_showed(bench, agent, methods):
    activated(bench, RELAY, showing(GET))
    take_over(agent)
    bench.undo("probe", activated(bench, RELAY, showing(GET, POST)))
    assert (ending(bench, GET), ending(bench, POST)) == ("completed", "denied")


def test_a_models_improvement_is_limited_too(bench, methods):
    wasteful = RELAY.replace("await", "for (let i = 0; i < 3; i++) await")
    document = task(case(READ, calls=[call(*READ)]), evaluation="read_only_behavior")
    activated(bench, wasteful.replace("return", "for (let i = 0; i < 3e5; i++) Math.random(); return"), document)
    bench.grant_files("logs", "out")
    assert ending(bench, changed(READ, root="logs")) == "completed"
    kept = bench.improve("probe", lambda _: RELAY)  # or a run that works today would be denied
    assert (kept.version, kept.reason.endswith("--allow files:logs:read")) == (None, True)
    bench.accept("probe", allow=["files:logs:read"])
    assert bench.improve("probe", lambda _: RELAY).version
    endings = [ending(bench, changed(READ, root=root)) for root in ("data", "logs", "out")]
    assert endings == ["completed", "completed", "denied"]
    assert ending(bench, changed(READ, root="out")) == "completed"  # the denial brought the baseline back


def test_no_improvement_is_made_that_would_be_denied_a_withheld_cases_call(bench, methods):
    activated(bench, RELAY, task(case(GET, calls=[call(*GET)]), case(POST, calls=[call(*POST)], withheld=True)))
    kept = bench.improve("probe", lambda _: RELAY)
    assert (kept.version, kept.reason.endswith("--allow http:tracker:POST")) == (None, True)


def test_doctor_names_a_call_of_the_cases_that_no_person_has_accepted(bench, agent, methods):
    activated(bench, RELAY, showing(GET))
    assert bench.doctor().passed
    take_over(agent, cases=[case(POST, name="posts", calls=[call(*POST)])])
    [advice] = bench.doctor().missing_grants["probe"]
    assert advice.endswith("--allow http:tracker:POST")
    bench.accept("probe", allow=["http:tracker:POST"])
    assert bench.doctor().passed


def test_a_bound_capability_is_accepted_by_the_persons_contract(bench, agent):
    bench.bind("stock.order", lambda _: None)
    live(bench, "return 1", capabilities=["stock.order"])
    source = "export default (input, host) => input && host.call('stock.order', input)"
    version = agent.submit(bench.show("probe").task, source=source).version
    agent.evaluate(version)
    agent.activate(version, bench.show("probe").version)
    assert (ending(bench, 1), bench.show("probe").limited_to) == ("completed", ["stock.order"])


def test_each_project_accepts_for_itself_what_a_shared_routines_agent_adds(bench, agent, methods, tmp_path, pool):
    activated(bench, RELAY, showing(GET))
    bench.share("probe")
    with Workbench.open(project=tmp_path, pool=pool) as receiver:
        receiver.init()
        receiver.grant_http("tracker", bench.grants().grants[-1].url, write=True)
        receiver.accept("probe")
        take_over(agent)
        bench.accept("probe", allow=["http:tracker:POST"])
        assert (ending(receiver, GET), ending(receiver, POST)) == ("completed", "denied")
        receiver.accept("probe", allow=["http:tracker:POST"])
        assert ending(receiver, POST) == "completed"


def test_an_agents_own_routine_reads_only_what_the_agent_could_record(bench, agent, methods):
    bench.grant_files("out", "out", routines=["probe"])
    activated(agent, RELAY, showing(READ))
    assert (ending(agent, READ), ending(agent, changed(READ, root="out"))) == ("completed", "denied")


def test_an_agent_records_under_a_routines_grant_only_what_a_person_accepted(bench, agent, methods):
    for root in "data", "out":
        bench.grant_files(root, root, routines=["probe"])
    activated(bench, RELAY, showing(READ))
    shown, other = CallSketch(*READ), CallSketch(*changed(READ, root="out"))
    for caller, request in (agent, shown), (bench, other):
        assert caller.record_calls([request], "probe").calls[0].result == {"text": "A"}
    with refused("denied", "--allow files:out:read"):
        agent.record_calls([other], "probe")


@pytest.fixture
def guarded(bench):
    """The active version of a routine with a withheld case."""
    return activated(bench, "export default (n) => n > 0", task(case(1, True), case(48213, True, withheld=True)))


def guess(agent, bound):
    return agent.submit(agent.show("probe").task, source=f"export default (n) => n < {bound}").version


def test_probes_run_out_and_the_owner_sees_them_and_can_allow_more(each_store, bench, agent, guarded, command):
    versions = [guess(agent, 2 + number) for number in range(ALLOWED + 1)]
    for version in versions[:-1] * 2:  # the same question again is free
        assert [one.passed for one in agent.evaluate(version).cases] == [True, False]
    with refused("needs_person") as caught:
        agent.evaluate(versions[-1])
    with refused("not_passing", "has not been evaluated"):
        agent.activate(versions[-1], guarded)
    assert [one.version for one in bench.history("probe").events if one.action == "probe"] == versions[:-1]
    assert f"agents have used {ALLOWED} of {ALLOWED}" in command("workbench", "show", "probe").stdout
    assert f"{ALLOWED} more times" in command(*shlex.split(caught.value.message.partition("to run: ")[2])).stdout
    assert not agent.evaluate(versions[-1]).passed
    assert bench.show("probe").probes == Probes(ALLOWED + 1, 2 * ALLOWED)


def test_probes_at_the_same_time_do_not_exceed_the_limit(bench, agent, guarded):
    bench.accept("probe", probes=2)

    def answered(version):
        try:
            return bool(agent.evaluate(version))
        except Refusal:
            return False

    with ThreadPoolExecutor(5) as threads:
        assert sum(threads.map(answered, [guess(agent, bound) for bound in range(2, 7)])) == 2


def test_a_contract_that_could_reject_a_withheld_case_costs_a_probe(bench, agent, guarded):
    def narrowed(bound):
        return agent.extend("probe", contract={"input_schema": {"maximum": bound}})

    bench.accept("probe", probes=2)
    with refused("invalid_task", "withheld"):
        narrowed(10)
    assert narrowed(99999).cases == 2
    for bound in 10, 99999:
        with refused("needs_person"):
            narrowed(bound)
    assert agent.extend("probe", contract={"description": "New.", "capabilities": ["files.read"]}).cases == 2


def test_repairs_and_a_persons_evaluations_cost_no_probe(bench, agent, guarded):
    assert [one.passed for one in agent.evaluate(guess(agent, 0)).cases] == [False]
    assert len(bench.evaluate(guess(agent, 5)).cases) == 2
    assert bench.show("probe").probes is None


def test_audit_diff_and_new_cases_do_not_depend_on_the_withheld_case(bench, agent, guarded):
    def answers(bound):
        version = guess(agent, bound)
        audit, diff = agent.audit(version), agent.diff(version)
        return audit.passed, audit.score, diff.changes.cases_dropped, agent.extend("probe", [case(bound, False)]).cases

    assert answers(48213) == answers(48214)
    assert bench.show("probe").probes is None


@pytest.mark.parametrize("guessed", [48213, 5])
def test_activating_a_guess_at_the_withheld_case_is_refused_whether_or_not_it_is_right(agent, guarded, guessed):
    version = submitted(agent, "export default (n) => true", task(case(1, True), case(guessed, True, withheld=True)))
    assert agent.evaluate(version).passed
    with refused("cases_changed", ": a withheld case was dropped."):
        agent.activate(version, guarded)
