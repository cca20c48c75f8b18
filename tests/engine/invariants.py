"""What must hold in any town, read from its database."""

import json
import sqlite3
from collections import Counter
from contextlib import closing


def check_invariants(file):
    with closing(sqlite3.connect(file)) as database:

        def rows(query):
            return database.execute(query).fetchall()

        assert all(attachment.count(None) == 2 for attachment in rows("SELECT custodian, place, stoop FROM objects"))
        on_stoops = rows("SELECT id, stoop FROM objects WHERE stoop IS NOT NULL ORDER BY id")
        assert on_stoops == rows("SELECT object, stoop FROM stoop_entries WHERE status = 'left' ORDER BY object")
        held = Counter(stoop for _, stoop in on_stoops)
        assert all(held[name] <= capacity for name, capacity in rows("SELECT name, capacity FROM stoops"))

        used = rows("SELECT material, sum(amount) FROM objects JOIN recipes ON recipes.name = recipe GROUP BY material")
        drawn = rows("SELECT material, sum(supplied - amount) FROM pools GROUP BY material")
        assert Counter(dict(used)) == Counter(dict(drawn))

        receipts = rows("SELECT actor, key, body FROM receipts")
        assert len({(actor, json.loads(body)["key"]) for actor, _, body in receipts}) == len(receipts)
        assert rows("SELECT actor FROM sessions GROUP BY actor HAVING count(*) > 1") == []
        assert rows("PRAGMA foreign_key_check") == []
