"""A small town behind its real routes."""

from itertools import count

from fastapi.testclient import TestClient

from engine import identity
from engine.app import create_app
from engine.clock import ControlledClock
from engine.protocol.places import Plan
from engine.rules import places
from workbench.database import Database

ROUTES = [["Court", "Bridge"], ["Bridge", "Market"]]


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

    def settle(self, **residents):
        """Lay the town out, and register each name at its place, or without a session."""
        with self.world.change() as change:
            places.lay_out(change, Plan(routes=ROUTES))
            self.tokens = {name: identity.register(change, name) for name in residents}
        for name, place in residents.items():
            if place:
                self.post(name, "/session", place=place).raise_for_status()
        return self

    def headers(self, name, key=None):
        return {"Authorization": f"Bearer {self.tokens[name]}", "Idempotency-Key": key or f"key-{next(self._keys)}"}

    def post(self, name, path, key=None, **body):
        return self.http.post(path, json=body, headers=self.headers(name, key))

    def get(self, name, path):
        return self.http.get(path, headers=self.headers(name)).raise_for_status().json()

    def unheard(self, name):
        return [speech["text"] for speech in self.get(name, "/speech")["speech"]]

    def dump(self):
        with self.database.read() as connection:
            return list(connection.connection.driver_connection.iterdump())


def refusal(response):
    return response.status_code, response.json()["error"]["code"]
