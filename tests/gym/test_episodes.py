import errno
import json
from pathlib import Path

import pytest
from jinja2.environment import TemplateStream

from gym import Say, fork, play, resume, stop
from gym.episodes.summary import Fidelity
from gym.episodes.verdict import Moment
from tests.builders import live
from tests.gym.episodes import COURT, failing, staged

IVO = 'const ivo = await gym.resident("Ivo", { at: "Court", mind: "routine:probe" });'
SAY = "return {choice: 'act', action: 'speak', input: {text: String(%s)}}"


@pytest.mark.parametrize(
    ("story", "code"),
    [
        ("", "no_checks"),
        ('gym.check("twice", true); gym.check("twice", true);', "duplicate_check"),
        ('gym.check("", true);', "invalid_output"),
        ('gym.check("not awaited", Promise.resolve(false));', "exception"),
        ('gym.check("early", true); throw new Error("late");', "exception"),
    ],
)
def test_an_episode_without_sound_checks_is_an_error(bench, story, code):
    result = play(bench, staged(bench, story))
    assert (result.verdict, result.problem.code, result.checks) == ("error", code, [])
    assert code in Path(result.report).read_text()


def test_a_mind_outside_uses_is_denied_even_if_it_is_active_and_the_error_is_caught(bench):
    live(bench, "return {choice: 'wait'}")
    result = play(bench, staged(bench, f'{COURT} try {{ {IVO} }} catch {{}} gym.check("on", true);'))
    assert (result.verdict, result.problem.code) == ("error", "denied")
    assert "'probe'" in result.problem.message


def test_an_effector_outside_uses_is_denied(bench):
    bench.pin("speak")
    live(bench, SAY % 1)
    story = f'{COURT} {IVO} await mara.speak("Hi"); await gym.advance("1m"); gym.check("on", true);'
    result = play(bench, staged(bench, story, uses=["probe"]))
    assert (result.verdict, result.problem.code, result.fidelity.effectors) == ("error", "denied", {})


@pytest.mark.parametrize("drawn_by", ["episode", "mind"])
def test_the_digest_follows_the_versions_and_the_seed(bench, drawn_by):
    said, answered = ("Math.random()", 1) if drawn_by == "episode" else (1, "Math.random()")
    live(bench, SAY % answered)
    story = f'{COURT} {IVO} await mara.speak(String({said})); await gym.advance("1m"); gym.check("on", true);'
    staged(bench, story, uses=["probe", "speak"])
    first, again, other = (play(bench, "story", seed).digest for seed in (7, 7, 8))
    assert first == again != other


def test_a_resident_wakes_once_for_all_it_heard_and_reads_the_controlled_clock(bench):
    live(bench, SAY % "new Date().toISOString() + ' ' + input.heard.length")
    story = f"""{COURT} {IVO} await gym.advance("3650d");
    for (let n = 0; n < 101; n++) await mara.speak("Hi");
    await gym.advance("4s");
    gym.check("not yet", (await mara.hear()).length === 0);
    await gym.advance("1m");
    gym.check("said", false, (await mara.hear()).map((speech) => speech.text));"""
    not_yet, said = play(bench, staged(bench, story, uses=["probe", "speak"])).checks
    assert not_yet.passed
    assert said.saw == ["2036-01-03T09:00:05.000Z 100", "2036-01-03T09:00:10.000Z 1"]


def test_residents_who_never_stop_talking_end_the_episode(bench, monkeypatch):
    monkeypatch.setattr("gym.participants.scheduler.MAX_ACTIVATIONS", 10)
    live(bench, SAY % 1)
    tam = 'await gym.resident("Tam", { at: "Court", mind: "routine:probe" });'
    story = f'{COURT} {IVO} {tam} await mara.speak("Hi"); await gym.advance("7d");'
    result = play(bench, staged(bench, story, uses=["probe", "speak"]))
    assert result.verdict == "error"
    assert "woke more than 10 times" in result.problem.message


def test_catching_restless_loses_no_return(bench, monkeypatch):
    monkeypatch.setattr("gym.participants.scheduler.MAX_ACTIVATIONS", 3)
    live(bench, "return {choice: 'continue', activity: 'pacing', return_in_s: 60}")
    story = f"""{COURT} {IVO} await gym.wake([ivo]);
    const code = await gym.advance("1h").catch((error) => error.code);
    await gym.advance("1m");
    gym.check("woken", false, [code, (await ivo.activations()).map(({{ at }}) => at.slice(14, 16)).join()]);"""
    assert play(bench, staged(bench, story, uses=["probe"])).checks[0].saw == ["restless", "00,01,02,03,04,05"]


def test_a_failed_check_is_a_failure_whatever_it_saw(bench):
    seen = {
        "new Set([1])": [1],
        "new Map([['a', 1n]])": [["a", "1"]],
        "[NaN, undefined, Symbol('s')]": ["NaN", None, "Symbol(s)"],
        "{ gone: undefined, at: new Date(0) }": {"at": "1970-01-01T00:00:00.000Z"},
        "new TypeError('no')": "TypeError: no",
        "Promise.resolve(1)": "[object Promise]",
        "{ ['😀'[0]]: '😀'[0] }": {"\ufffd": "\ufffd"},
        "((list) => (list.push(list), list))([])": ["[a cycle]"],
        "{ get broken() { throw 1; } }": "[a value that cannot be shown]",
        "'w'.repeat(5e6)": "[too large]",
    }
    result = play(bench, staged(bench, "".join(f'gym.check("{n}", false, {saw});' for n, saw in enumerate(seen))))
    assert (result.verdict, [check.saw for check in result.checks]) == ("failed", list(seen.values()))


def test_it_is_a_failure_too_where_the_episode_returns_what_it_saw_as_it_is(bench):
    live(bench, "return {checks: [{name: 'on', passed: true}, {name: 'off', passed: false, saw: new Set()}]}")
    result = play(bench, "probe")
    assert (result.verdict, failing(result)) == ("failed", ["Check 2 of the episode"])


def test_a_report_that_does_not_fit_leaves_the_verdict_and_no_part_of_a_page(bench, monkeypatch):
    def fill_the_disk(page, file, encoding):
        Path(file).write_text("<html>")
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(TemplateStream, "dump", fill_the_disk)
    result = play(bench, "willow-fork")
    assert (result.verdict, result.report, result.fork_report) == ("passed", None, None)
    assert ["No space left" in note for note in result.notes] == [True, True]
    assert not [file for file in Path(result.ledger).glob("*") if file.is_file() and b"<html>" in file.read_bytes()]


def test_a_bad_call_rejects_with_a_code_that_the_episode_can_catch(bench):
    calls = {
        'mara.move("Market")': "no_route",
        'mara.speak("")': "invalid_input",
        'gym.town({ places: ["Other"] })': "laid_out",
        'gym.town({ routes: [["A", "A"]] })': "invalid_input",
        'gym.actor("Mara", { at: "Court" })': "name_taken",
        'gym.actor("Tam", { at: "Atlantis" })': "unknown_place",
        'gym.actor("Tam", { at: "Court" })': "ok",
        'gym.resident("Una", { at: "Court", mind: "listener" })': "invalid_input",
        'gym.resident("Una", { at: "Court", mind: "process:sh" })': "invalid_input",
        'gym.resident("Una", { at: "Court", script: [{ choice: "fly" }] })': "invalid_input",
        'gym.advance("-1m")': "invalid_input",
        'gym.advance("999999999d")': "invalid_input",
    }
    attempts = "".join(f"await attempt({call});" for call in calls)
    story = f"""const codes = [];
    const attempt = (call) => call.then(() => codes.push("ok"), (error) => codes.push(error.code));
    await attempt(gym.actor("Early", {{ at: "Court" }}));
    {COURT} {attempts} gym.check("codes", false, codes);"""
    result = play(bench, staged(bench, story))
    assert result.checks[0].saw == ["no_town", *calls.values()]
    assert result.fidelity.refused_requests == 1
    assert "Mara tries to move, and the town refuses with no_route." in Path(result.report).read_text()


def test_an_episode_that_runs_nothing_claims_no_fidelity(bench):
    result = play(bench, staged(bench, 'gym.check("easy", true);', uses=["listener"]))
    assert (result.verdict, result.fidelity) == ("passed", Fidelity())


def test_a_check_knows_where_it_was_made_through_refusals_branches_resumes_and_forks(bench):
    story = """gym.check("first", true);
    await gym.town({ routes: [["Court", "Bridge"]] });
    const mara = await gym.actor("Mara", { at: "Court" });
    await mara.move("Nowhere").catch(() => {});
    try { await mara.do("speak", { text: NaN }); } catch {}
    gym.check("refused", true);
    await gym.branch("aside", async () => { await gym.advance("1h"); gym.check("aside", true); });
    await mara.speak("Hi");
    console.log("mine");
    gym.check("last", true);"""
    whole, start = play(bench, staged(bench, story)), "2026-01-05T09:00:00.000Z"
    aside = Moment(5, 4, "2026-01-05T10:00:00.000Z", "aside")
    expected = [Moment(0, 0, start), Moment(3, 3, start), aside, Moment(7, 6, start)]
    assert ([check.made for check in whole.checks], list(whole.log)) == (expected, ["mine"])
    assert json.loads(whole.trace)["outcome"]["output"]["checks"][0] == {"name": "first", "passed": True}
    assert resume(bench, stop(bench, "story", 5).checkpoint).checks == whole.checks
    forked = fork(bench, whole.ledger, Say("Mara", "Hm."), at=3)
    assert forked.control.checks == whole.checks
    assert [check.made.position for check in forked.changed.checks] == [0, 3, 5, 7]


def test_checks_stand_without_their_moments_when_the_log_is_full(bench):
    result = play(bench, staged(bench, 'console.log("w".repeat(70000)); gym.check("on", true);'))
    assert (result.verdict, result.checks[0].made) == ("passed", None)


@pytest.mark.parametrize("forged", ["of_casting: true", "made: null"])
def test_an_episode_cannot_fill_in_what_the_gym_says_of_a_check(bench, forged):
    live(bench, f"return {{checks: [{{name: 'on', passed: true, {forged}}}]}}")
    assert play(bench, "probe").problem.code == "invalid_output"


def test_a_branch_closes_when_its_story_throws_at_once(bench):
    story = """await gym.branch("one", () => { throw new Error("no"); }).catch(() => {});
    gym.check("again", (await gym.branch("two", async () => 2)).value === 2);"""
    assert play(bench, staged(bench, COURT + story)).verdict == "passed"


def test_a_refused_call_that_nothing_awaits_is_an_error(bench):
    story = 'mara.move("Nowhere"); await gym.advance("1m"); gym.check("on", true);'
    assert "nothing awaited it" in play(bench, staged(bench, COURT + story)).problem.message
