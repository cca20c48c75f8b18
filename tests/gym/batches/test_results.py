from gym import play
from gym.batches.experiment import Member
from gym.batches.results import USABLE, finished
from gym.episodes.events import CATALOG
from gym.kernel.ledger import Ledger
from gym.residents import household
from tests.gym.staging import COURT, staged
from workbench.values import encode

STORY = """
const ivo = await gym.resident("Ivo", { at: "Court", script: [], recast: true });
await gym.wake([ivo]);
await gym.advance("1h");
throw new Error("a private message");"""


def test_an_episodes_error_is_the_harnesss_unless_the_mind_would_not_rest(bench, monkeypatch):
    def result_of(decision):
        result = play(bench, "story", minds={"Ivo": lambda seen: decision})
        return finished(Member("id", "story", "arm", 0), result, Ledger(result.ledger, CATALOG))

    monkeypatch.setattr(household, "MAX_ACTIVATIONS", 3)
    staged(bench, COURT + STORY)
    thrown = result_of({"choice": "wait"})
    assert (thrown.verdict, thrown.fault, thrown.cause, thrown.scored) == ("error", "harness", "exception", False)
    assert b"private" not in encode(thrown)
    restless = result_of({"choice": "continue", "activity": "pacing", "return_in_s": 1})
    assert (restless.verdict, restless.fault, restless.cause, restless.scored) == (
        "error",
        "resident",
        "restless",
        True,
    )


def test_malformed_actions_are_unusable_output_and_only_the_gyms_own_check_is_renamed(bench):
    lookalike = "The mind cast as Tam gives a usable decision"
    staged(
        bench,
        COURT + STORY.replace('throw new Error("a private message")', f'gym.check("{lookalike}", true)'),
        ["move"],
    )
    result = play(bench, "story", minds={"Ivo": lambda seen: {"choice": "act", "action": "move", "input": {"to": 7}}})
    found = finished(Member("id", "story", "arm", 0), result, Ledger(result.ledger, CATALOG))
    assert (found.fault, found.cause) == ("resident", "unusable_output")
    assert found.checks == {lookalike: True, USABLE: False}
