"""Two minds for experiment.yaml. Both pick an action at random, and only one checks that it is available."""

from random import Random
from typing import Any

ACTIONS = [("speak", {"text": "Good morning."}), ("move", {"to": "Footbridge"}), ("go-home", {}), ("fly", {})]


def hasty(seen: dict[str, Any]) -> dict[str, Any]:
    action, given = Random(seen["seed"]).choice(ACTIONS)
    return {"choice": "act", "action": action, "input": given}


def careful(seen: dict[str, Any]) -> dict[str, Any]:
    decision = hasty(seen)
    return decision if decision["action"] in seen["actions"] else {"choice": "wait"}
