"""Two minds for experiment.yaml. Both pick an action by chance, and only one checks that it is on offer."""

from random import Random
from typing import Any

WISHES = [("speak", {"text": "Good morning."}), ("move", {"to": "Footbridge"}), ("go-home", {}), ("fly", {})]


def hasty(seen: dict[str, Any]) -> dict[str, Any]:
    action, given = Random(seen["seed"]).choice(WISHES)
    return {"choice": "act", "action": action, "input": given}


def careful(seen: dict[str, Any]) -> dict[str, Any]:
    decision = hasty(seen)
    return decision if decision["action"] in seen["actions"] else {"choice": "wait"}
