"""A seeded walk over the town's states. A small model says which requests succeed, and what then holds."""

from collections import Counter
from random import Random

from engine import tables
from tests.engine.invariants import check_invariants
from tests.engine.towns import PLAN, SmallTown

NAMES = ["Mara", "Ivo", "Tam"]


class Machine:
    """Each step returns a request, whether it must succeed, and what to do to the model with its result."""

    def __init__(self, town, random):
        self.town, self.pick = town, random.choice
        self.where = dict.fromkeys(NAMES, "Court")
        self.objects = {}  # ID: the custodian, place or stoop
        self.offers, self.entries = {}, {}  # the open ones, by ID
        self.clay, self.bench_until = 10, None
        self.instants = {town.clock()}

    def wait(self):
        before = self.town.clock()
        self.town.wait(self.pick([1, 25, 60]))
        now, start = self.town.clock(), min(self.instants)
        self.instants.add(now)
        self.clay = min(10, self.clay + 2 * ((now - start) // 60_000 - (before - start) // 60_000))
        if self.bench_until and now >= self.bench_until:
            self.bench_until = None
            for things in self.where, self.objects:
                things.update({key: "Court" for key, place in things.items() if place == "Bench"})

    def object(self, likely):
        return self.pick([key for key, at in self.objects.items() if at == likely] * 10 + [*self.objects, 999])

    def together(self, name, other):
        return name != other and self.where[name] and self.where[name] == self.where[other]

    def enter(self, name):
        return "/session", {"place": "Court"}, not self.where[name], lambda _: self.where.update({name: "Court"})

    def leave(self, name):
        body = {"session": self.town.get(name, "/me")["session"] or 0}
        return "/session/leave", body, self.where[name], lambda _: self.where.update({name: None})

    def move(self, name):
        to = self.pick(["Bridge", "Bench"]) if self.where[name] == "Court" else "Court"
        allowed = self.where[name] and (to != "Bench" or self.bench_until)
        return "/session/move", {"to": to}, allowed, lambda _: self.where.update({name: to})

    def open_bench(self, name):
        def opened(_):
            self.bench_until = self.town.clock() + 90_000

        body = {"name": "Bench", "lifetime_s": 90 if self.where[name] == "Court" else 0}
        return "/places", body, self.where[name] == "Court" and not self.bench_until, opened

    def make(self, name):
        def made(result):
            self.clay -= 2
            self.objects[result["id"]] = name

        return "/making", {"recipe": "cup"}, self.where[name] == "Court" and self.clay >= 2, made

    def give(self, name):
        one, to = self.object(name), self.pick(NAMES)
        allowed = self.together(name, to) and self.objects.get(one) == name
        return "/objects/give", {"object": one, "to": to}, allowed, lambda _: self.objects.update({one: to})

    def put_down(self, name):
        one, here = self.object(name), self.where[name]
        allowed = here and self.objects.get(one) == name
        return "/objects/put-down", {"object": one}, allowed, lambda _: self.objects.update({one: here})

    def pick_up(self, name):
        one, here = self.object(self.where[name]), self.where[name]
        allowed = here and self.objects.get(one) == here
        return "/objects/pick-up", {"object": one}, allowed, lambda _: self.objects.update({one: name})

    def can_swap(self, name, to, offered, wanted):
        return self.together(name, to) and (self.objects.get(offered), self.objects.get(wanted)) == (name, to)

    def offer(self, name):
        to = self.pick(NAMES)
        body = {"to": to, "offered": self.object(name), "wanted": self.object(to)}
        terms = (name, *body.values())
        return "/exchanges", body, self.can_swap(*terms), lambda result: self.offers.update({result["id"]: terms})

    def answer(self, name):
        number, verb = self.pick([*self.offers, 1][-4:]), self.pick(["accept", "accept", "decline", "cancel"])
        proposer, to, offered, wanted = terms = self.offers.get(number, [None] * 4)

        def closed(_):
            del self.offers[number]
            self.objects.update({offered: to, wanted: proposer} if verb == "accept" else {})

        allowed = name == (proposer if verb == "cancel" else to) and (verb != "accept" or self.can_swap(*terms))
        return f"/exchanges/{verb}", {"exchange": number}, allowed, closed

    def stock(self, name):
        def left(result):
            self.entries[result["id"]], self.objects[one] = (name, one), "Step"

        one = self.object(name)
        allowed = self.where[name] == "Court" and self.objects.get(one) == name and not self.entries
        return "/stoops/leave", {"stoop": "Step", "object": one}, allowed, left

    def clear(self, name):
        number, verb = self.pick([*self.entries] * 3 + [1]), self.pick(["take", "withdraw"])
        owner, one = self.entries.get(number, (None, None))

        def removed(_):
            del self.entries[number]
            self.objects[one] = name

        allowed = owner and self.where[name] == "Court" and (owner == name) == (verb == "withdraw")
        return f"/stoops/{verb}", {"entry": number}, allowed, removed


STEPS = ["leave", "move", "open_bench", "make", "give", "put_down", "pick_up", "stock", "clear"]
STEPS += ["enter", "offer", "answer", "answer"] * 3


def test_the_town_follows_its_model_and_keeps_its_invariants():
    random, done, succeeded = Random(0), [], Counter()
    with SmallTown("town.db") as town:
        machine = Machine(town.settle(PLAN, **dict.fromkeys(NAMES, "Court")), random)
        for number in range(1500):
            if random.random() < 0.05:
                machine.wait()
            if done and random.random() < 0.1:
                request, body, receipt = random.choice(done)
                assert town.post(*request, **body).content == receipt
            name = random.choice(NAMES)
            path, body, allowed, apply = getattr(machine, random.choice(STEPS))(name)
            request = name, path, f"step-{number}"
            response = town.post(*request, **body)
            assert response.status_code // 100 == (2 if allowed else 4), (number, request, body, response.text)
            if allowed:
                apply(response.json()["result"])
                done.append((request, body, response.content))
                succeeded[path] += 1
            assert town.get(name, "/me")["place"] == machine.where[name]
            assert dict(town.sql("SELECT id, coalesce(custodian, place, stoop) FROM objects")) == machine.objects
            if number % 10 == 9:
                check_invariants("town.db")
        assert town.sql("SELECT count(*) FROM receipts") == [(len(NAMES) + len(done),)]
        with town.world.view() as view:
            assert set(tables.stamps(view.connection)) <= machine.instants
    assert len(succeeded) == 15, succeeded  # the walk got through every request that it knows
