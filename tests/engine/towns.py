"""A small town behind its real routes."""

from itertools import count

from fastapi.testclient import TestClient

from engine import tables
from engine.app import create_app
from engine.clock import ControlledClock
from engine.protocol.plan import Plan
from engine.rules import actors, layout
from workbench.database import Database

ROUTES = [["Court", "Bridge"], ["Bridge", "Market"]]
PLAN = {
    "capabilities": ["letters", "sub-places", "objects", "making", "exchanges", "stoops", "access"],
    "routes": [*ROUTES, ["Market", "Studio"]],
    "access": {"Studio": {"mode": "requestable", "controller": "Ivo"}},
    "pools": [
        {"place": "Court", "material": "clay", "capacity": 10, "refill": 2, "every_s": 60},
        {"place": "Court", "material": "wood", "capacity": 1},
    ],
    "recipes": {"cup": {"clay": 2}, "lamp": {"clay": 1, "wood": 1}},
    "stoops": [{"name": "Step", "place": "Court", "capacity": 1}],
}


class SmallTown:
    def __init__(self, file, **options):
        self.clock = ControlledClock(1_000_000)
        self.database = Database(file)
        self.app = create_app(self.database, self.clock, durable=False, **options)
        self.world = self.app.state.world
        self.http = TestClient(self.app)
        self.tokens = {}
        self._keys = count()

    def __enter__(self):
        self.http.__enter__()
        return self

    def __exit__(self, *error):
        self.http.__exit__(*error)
        self.database.close()

    def settle(self, plan=PLAN, **residents):
        """Lay the town out, and register each name at its place, or without a session."""
        with self.world.change() as change:
            layout.lay_out(change, Plan.model_validate(plan))
            self.tokens = {name: actors.register(change, name) for name in residents}
        for name, place in residents.items():
            if place:
                self.post(name, "/session", place=place).raise_for_status()
        return self

    def headers(self, name, key=None):
        return {"Authorization": f"Bearer {self.tokens[name]}", "Idempotency-Key": key or f"key-{next(self._keys)}"}

    def post(self, name, path, key=None, /, **body):
        return self.http.post(path, json=body, headers=self.headers(name, key))

    def do(self, name, path, /, **body):
        response = self.post(name, path, **body)
        assert response.is_success, response.text
        return response.json()["result"]

    def get(self, name, path, /, **query):
        return self.http.get(path, params=query, headers=self.headers(name)).raise_for_status().json()

    def items(self, name, path, field="id", /, **query):
        return [item[field] for item in self.get(name, path, **query)["items"]]

    def refuses(self, name, path, /, **body):
        """The code of a refusal, which must have changed nothing."""
        before, response = self.dump(), self.post(name, path, **body)
        assert response.is_client_error, response.text
        assert self.dump() == before
        return refusal(response)[1]

    def wait(self, seconds):
        self.clock.advance_to(self.clock() + round(seconds * 1000))

    def sql(self, query):
        with self.database.read() as connection:
            return [tuple(row) for row in connection.exec_driver_sql(query)]

    def unheard(self, name):
        return [speech["text"] for speech in self.get(name, "/speech")["speech"]]

    def dump(self):
        """All that the town holds, but for the nonces that it has seen."""
        return {name: self.sql(f"SELECT * FROM {name}") for name in tables.metadata.tables if name != "nonces"}


def refusal(response):
    return response.status_code, response.json()["error"]["code"]
