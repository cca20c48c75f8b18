"""Hypothesis walks over the town's states. A small model says which requests succeed, and what then holds."""

from collections import Counter
from contextlib import ExitStack
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

from hypothesis import seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from engine import tables
from tests.engine.invariants import check_invariants
from tests.engine.towns import PLAN, SmallTown

NAMES = ["Mara", "Ivo", "Tam"]
# Hypothesis favours small and repeated values. Even draws reach more of the states in which a rule must refuse.
RANDOM = st.randoms(use_true_random=True)
ACTOR = RANDOM.map(lambda random: random.choice(NAMES))
CHOICE = RANDOM.map(lambda random: random.randrange(60))  # picks from a list that depends on the state


def chosen(choice, likely, others):
    """Usually one of `likely`, so that most requests succeed and the walk gets far."""
    options = likely if likely and choice < 42 else others
    return options[choice % len(options)]


class TownMachine(RuleBasedStateMachine):
    def __init__(self, succeeded):
        super().__init__()
        self.succeeded = succeeded
        self.resources = ExitStack()
        self.file = Path(self.resources.enter_context(TemporaryDirectory()), "town.db")
        self.town = self.resources.enter_context(SmallTown(self.file))
        self.town.settle(PLAN, **dict.fromkeys(NAMES, "Court"))
        self.keys, self.accepted, self.last_actor = count(), [], NAMES[0]
        self.where = dict.fromkeys(NAMES, "Court")
        self.objects = {}  # by ID: the custodian, place or stoop
        self.offers, self.entries = {}, {}  # the open ones, by ID
        self.closed_offers = {}
        self.clay, self.bench_until = 10, None
        self.instants = {self.town.clock()}

    def teardown(self):
        with self.resources, self.town.world.view() as view:
            assert set(tables.stamps(view.connection)) <= self.instants

    def post(self, name, path, allowed, /, **body):
        """The result, or None for a refusal. The town must accept the request exactly when it is `allowed`."""
        self.last_actor = name
        request = name, path, f"step-{next(self.keys)}"
        response = self.town.post(*request, **body)
        assert response.status_code // 100 == (2 if allowed else 4), response.text
        if not allowed:
            return None
        self.succeeded[path] += 1
        self.accepted.append((request, body, response.content))
        return response.json()["result"]

    def object_at(self, holder, choice):
        return chosen(choice, [number for number, at in self.objects.items() if at == holder], [*self.objects, 999])

    def together(self, name, other):
        return name != other and self.where[name] and self.where[name] == self.where[other]

    def neighbour(self, name, choice):
        return chosen(choice, [other for other in NAMES if self.together(name, other)], NAMES)

    def can_swap(self, name, to, offered, wanted):
        return self.together(name, to) and (self.objects.get(offered), self.objects.get(wanted)) == (name, to)

    @initialize()
    def begin_with_cups_and_offers(self):
        for name in [*NAMES, "Mara", "Ivo"]:
            self.make(name)
        for name in NAMES:
            self.offer(name, (0, 0, 0))
        self.leave_on_stoop("Mara", 1)
        self.put_down("Ivo", 1)

    @rule(seconds=st.sampled_from([1, 25, 60]))
    def wait(self, seconds):
        before, start = self.town.clock(), min(self.instants)
        self.town.wait(seconds)
        now = self.town.clock()
        self.instants.add(now)
        self.clay = min(10, self.clay + 2 * ((now - start) // 60_000 - (before - start) // 60_000))
        if self.bench_until and now >= self.bench_until:
            self.bench_until = None
            for things in self.where, self.objects:
                things.update({key: "Court" for key, place in things.items() if place == "Bench"})

    @rule(choice=CHOICE)
    def repeat_a_request(self, choice):
        request, body, receipt = self.accepted[-1 - choice % len(self.accepted)]
        assert self.town.post(*request, **body).content == receipt

    @precondition(lambda self: None in self.where.values())
    @rule(choice=CHOICE)
    def enter(self, choice):
        name = chosen(choice, [name for name in NAMES if not self.where[name]], NAMES)
        if self.post(name, "/session", not self.where[name], place="Court"):
            self.where[name] = "Court"

    @precondition(lambda self: list(self.where.values()).count(None) < 2)  # an empty town refuses everything
    @rule(name=ACTOR)
    def leave(self, name):
        session = self.town.get(name, "/me")["session"] or 0
        if self.post(name, "/session/leave", self.where[name], session=session):
            self.where[name] = None

    @rule(choice=CHOICE, away=st.sampled_from(["Bench", "Bridge"]))
    def move(self, choice, away):
        name = chosen(choice, [name for name in NAMES if self.where[name]], NAMES)
        to = away if self.where[name] == "Court" else "Court"
        if self.post(name, "/session/move", self.where[name] and (to != "Bench" or self.bench_until), to=to):
            self.where[name] = to

    @rule(name=ACTOR)
    def open_bench(self, name):
        at_court = self.where[name] == "Court"
        if self.post(
            name, "/places", at_court and not self.bench_until, name="Bench", lifetime_s=90 if at_court else 0
        ):
            self.bench_until = self.town.clock() + 90_000

    @rule(name=ACTOR)
    def make(self, name):
        if made := self.post(name, "/making", self.where[name] == "Court" and self.clay >= 2, recipe="cup"):
            self.clay -= 2
            self.objects[made["id"]] = name

    @rule(name=ACTOR, who=CHOICE, which=CHOICE)
    def give(self, name, who, which):
        to, one = self.neighbour(name, who), self.object_at(name, which)
        if self.post(
            name, "/objects/give", self.together(name, to) and self.objects.get(one) == name, object=one, to=to
        ):
            self.objects[one] = to

    @rule(name=ACTOR, choice=CHOICE)
    def put_down(self, name, choice):
        one, here = self.object_at(name, choice), self.where[name]
        if self.post(name, "/objects/put-down", here and self.objects.get(one) == name, object=one):
            self.objects[one] = here

    @rule(name=ACTOR, choice=CHOICE)
    def pick_up(self, name, choice):
        here = self.where[name]
        one = self.object_at(here, choice)
        if self.post(name, "/objects/pick-up", here and self.objects.get(one) == here, object=one):
            self.objects[one] = name

    @rule(name=ACTOR, choices=st.tuples(CHOICE, CHOICE, CHOICE))
    def offer(self, name, choices):
        to = self.neighbour(name, choices[0])
        offered, wanted = self.object_at(name, choices[1]), self.object_at(to, choices[2])
        allowed = self.can_swap(name, to, offered, wanted)
        if opened := self.post(name, "/exchanges", allowed, to=to, offered=offered, wanted=wanted):
            self.offers[opened["id"]] = name, to, offered, wanted

    @precondition(lambda self: self.offers)
    @rule(which=CHOICE, who=CHOICE)
    def accept(self, which, who):
        self.answer_offer("accept", which, who)

    @precondition(lambda self: self.offers)
    @rule(which=CHOICE, who=CHOICE)
    def decline(self, which, who):
        self.answer_offer("decline", which, who)

    @precondition(lambda self: self.offers)
    @rule(which=CHOICE, who=CHOICE)
    def cancel(self, which, who):
        self.answer_offer("cancel", which, who)

    def answer_offer(self, verb, which, who):
        number = chosen(which, list(self.offers), list(self.closed_offers) or [999])
        proposer, to, offered, wanted = (self.offers | self.closed_offers).get(number, [None] * 4)
        entitled = proposer if verb == "cancel" else to
        name = chosen(who, [name for name in NAMES if name == entitled], NAMES)
        can_end = verb != "accept" or self.can_swap(proposer, to, offered, wanted)
        allowed = number in self.offers and name == entitled and can_end
        if self.post(name, f"/exchanges/{verb}", allowed, exchange=number):
            self.closed_offers[number] = self.offers.pop(number)
            if verb == "accept":
                self.objects.update({offered: to, wanted: proposer})

    @rule(name=ACTOR, choice=CHOICE)
    def leave_on_stoop(self, name, choice):
        one = self.object_at(name, choice)
        allowed = self.where[name] == "Court" and self.objects.get(one) == name and not self.entries
        if entry := self.post(name, "/stoops/leave", allowed, stoop="Step", object=one):
            self.entries[entry["id"]] = name, one
            self.objects[one] = "Step"

    @rule(which=CHOICE, who=CHOICE)
    def take(self, which, who):
        self.clear_stoop("take", which, who)

    @rule(which=CHOICE, who=CHOICE)
    def withdraw(self, which, who):
        self.clear_stoop("withdraw", which, who)

    def clear_stoop(self, verb, which, who):
        number = chosen(which, list(self.entries), [1, 2])
        owner, one = self.entries.get(number, (None, None))
        name = chosen(who, [name for name in NAMES if (owner == name) == (verb == "withdraw")], NAMES)
        allowed = owner and self.where[name] == "Court" and (owner == name) == (verb == "withdraw")
        if self.post(name, f"/stoops/{verb}", allowed, entry=number):
            del self.entries[number]
            self.objects[one] = name

    @invariant()
    def the_town_is_as_the_model_says(self):
        # This request also makes the town clear an expired bench.
        assert self.town.get(self.last_actor, "/me")["place"] == self.where[self.last_actor]
        assert dict(self.town.sql("SELECT id, coalesce(custodian, place, stoop) FROM objects")) == self.objects
        assert self.town.sql("SELECT count(*) FROM receipts") == [(len(NAMES) + len(self.accepted),)]

    @precondition(lambda self: len(self.accepted) % 5 == 0)  # these queries cost more than a step
    @invariant()
    def the_database_holds_together(self):
        check_invariants(self.file)


def test_the_town_follows_its_model_and_keeps_its_invariants():
    succeeded = Counter()
    # One round nearly always gets through all 15 kinds of request. If it does not, another is played.
    for number in range(4):
        machine = seed(number)(lambda: TownMachine(succeeded))
        run_state_machine_as_test(machine, settings=settings(max_examples=14, stateful_step_count=100))
        if len(succeeded) == 15:
            break
    assert len(succeeded) == 15, succeeded
