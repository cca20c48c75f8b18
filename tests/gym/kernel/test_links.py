"""The link laws, against a small model of them."""

from contextlib import ExitStack
from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.protocol.letters import ReadLetters, SendLetter
from gym import DELIVER, HOLD, TownRefusal, drop
from gym.kernel.run import START_MS
from tests.gym.kernel.programs import executed, tags


class Model:
    """One directed link. A policy is "disable", "hold", "hold odd", "drop odd", or a delay."""

    def __init__(self):
        self.policies, self.held, self.arrivals, self.transitions = [], [], [], []

    def send(self, number, now):
        if "disable" in self.policies or ("drop odd" in self.policies and number % 2):
            return
        if self.held or "hold" in self.policies or ("hold odd" in self.policies and number % 2):
            self.held.append(number)
        else:
            delay = sum(policy for policy in self.policies if isinstance(policy, int))
            self.arrivals.append((max([now + delay, *(at for at, _ in self.arrivals)]), number))

    def impose(self, policy):
        self.transitions += ["down"] * (policy == "disable" and policy not in self.policies)
        self.policies.append(policy)

    def lift(self, index, now):
        policy = self.policies.pop(index)
        self.transitions += ["up"] * (policy == "disable" and policy not in self.policies)
        released, self.held = self.held, []
        for number in released:
            self.send(number, now)


def scope(links, policy):
    if policy in ("hold odd", "drop odd"):
        verdict = HOLD if policy == "hold odd" else drop()
        odd = lambda crossing: int(crossing.content if crossing.kind != "message" else crossing.content[0].text) % 2  # noqa: E731
        return links.shape("A", "B", lambda crossing: verdict if odd(crossing) else DELIVER, policy)
    return links.delay("A", "B", f"{policy}s") if isinstance(policy, int) else getattr(links, policy)("A", "B")


STEPS = st.lists(
    st.tuples(st.just("send"), st.sampled_from(["speech", "letter", "message"]))
    | st.tuples(st.just("impose"), st.sampled_from(["disable", "hold", "hold odd", "drop odd", 1, 3]))
    | st.tuples(st.just("lift"), st.integers(0, 5))
    | st.tuples(st.just("advance"), st.integers(0, 3)),
    min_size=8,
    max_size=30,
)


@settings(max_examples=80)
@given(STEPS)
def test_speech_letters_and_messages_keep_the_laws(steps):
    model, arrivals = Model(), []

    async def program(society):
        a, b = await society.endpoint("A"), await society.endpoint("B")
        socket, scopes, seen = await a.open(b), [], set()
        senders = {
            "speech": a.speak,
            "letter": lambda text: a.do(SendLetter(to="B", text=text)),
            "message": socket.send,
        }

        def now():
            return (society.now_ms - START_MS) // 1000

        def note(delivery):
            arrivals.append(
                (now(), int(delivery.content if isinstance(delivery.content, str) else delivery.content[0].text))
            )

        society.town.arrival_watchers.append(note)
        for number, (step, value) in enumerate([*steps, *[("lift", 0)] * len(steps), ("advance", 100)]):
            if step == "send":
                await senders[value](str(number))
                model.send(number, now())
            elif step == "impose":
                scopes.append(ExitStack())
                scopes[-1].enter_context(scope(society.links, value))
                model.impose(value)
            elif step == "lift" and scopes:
                model.lift(value % len(scopes), now())
                scopes.pop(value % len(scopes)).close()
            elif step == "advance":
                await society.advance(timedelta(seconds=value))
        for inbox in await b.hear(), (await b.ask(ReadLetters())).items, await b.arrived():
            seen |= {int(item.text) for item in inbox}
        return seen

    outcome = executed(program)
    assert outcome.result() == {number for _, number in model.arrivals}
    assert arrivals == model.arrivals
    happened = tags(outcome.receipt.ledger, "link.")
    assert [tag for tag in happened if tag in ("down", "up")] == model.transitions
    assert happened.count("message-dropped") == sum(step == "send" for step, _ in steps) - len(arrivals)


def test_loss_and_jitter_follow_their_settings():
    async def program(society):
        a, b = await society.endpoint("A"), await society.endpoint("B")
        socket, delays = await a.open(b), []
        with society.links.lose(a, b, 0.25), society.links.jitter(a, b, "10s"):
            society.town.arrival_watchers.append(lambda _: delays.append((society.now_ms - START_MS) % 60_000))
            for _ in range(200):
                await socket.send("x")
                await society.advance("1m")
        return delays

    delays = executed(program).result()
    assert 130 < len(delays) < 170
    assert min(delays) < 1000 < 9000 < max(delays) <= 10_000


def test_a_partition_cuts_only_between_its_groups_and_a_stranger_is_refused():
    async def program(society):
        everyone = a, b, c = [await society.endpoint(name) for name in "ABC"]
        with society.links.partition([a, b], [c]):
            for one in everyone:
                await one.speak("x")
        with pytest.raises(TownRefusal, match="Nobody"), society.links.disable(a, "Nobody"):
            pass
        return [[speech.speaker for speech in await one.hear()] for one in everyone]

    assert executed(program).result() == [["B"], ["A"], []]
