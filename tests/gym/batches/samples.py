"""A finished batch whose members' results are given, for tests of what is made of them."""

import json
from pathlib import Path

from gym.batches.dispatch import opener, plan, run_batch
from gym.batches.scores import unplayed
from workbench.base.json_values import encode


def invented(bench, outcome, arms, seeds, out="invented", **settings):
    """`outcome(arm, seed)` gives the checks, or whose fault it is that there are none."""
    settings |= {"arms": [{"name": arm} if isinstance(arm, str) else arm for arm in arms], "seeds": seeds}
    same_story = settings.pop("same_story", False)
    planned = plan(opener(bench), None, settings, out=Path(out))
    with planned.folder.locked(planned.bundle, planned.origin, False):
        for member in planned.bundle.experiment.members():
            result, checks = unplayed(member, "timeout"), outcome(member.arm, member.seed)
            if isinstance(checks, str):
                result.fault = checks
            else:
                passed = all(checks.values())
                result.checks, result.digest = checks, member.arm if same_story else member.id
                result.verdict, result.report = "passed" if passed else "failed", f"members/{member.id}/report.html"
                result.fault, result.cause = (None, None) if passed else ("resident", "failed_check")
            planned.folder.of(member).mkdir(parents=True)
            (planned.folder.of(member) / "member.json").write_bytes(encode(result))
    return run_batch(bench, resume=out)


def members(batch):
    return json.loads(Path(batch.folder, "aggregate.json").read_text())["members"]
