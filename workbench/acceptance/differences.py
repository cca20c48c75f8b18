"""Where two JSON values differ, by path."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from os.path import commonprefix
from typing import Any

import msgspec
from msgspec import UNSET

from sandboxes.outcomes import Outcome
from workbench.routines.evaluation import Difference
from workbench.routines.task import Expected
from workbench.values import json_path, preview, same

MAX_DIFFERENCES = 20
CONTEXT = 40


def outcome_differences(expected: Expected, outcome: Outcome) -> list[Difference]:
    if expected.status != outcome.status:
        return differences("status", expected.status, outcome.status)
    return [
        difference
        for name, actual in msgspec.structs.asdict(outcome).items()
        if getattr(expected, name) is not UNSET
        for difference in differences(name, getattr(expected, name), actual)
    ]


def differences(root: str, expected: Any, actual: Any) -> list[Difference]:
    return list(islice(_walk(root, expected, actual), MAX_DIFFERENCES))


def _walk(path: str, expected: Any, actual: Any) -> Iterator[Difference]:
    if expected is not UNSET and actual is not UNSET and same(expected, actual):
        return
    if isinstance(expected, dict) and isinstance(actual, dict):
        for key in expected | actual:
            yield from _walk(json_path(path, [key]), expected.get(key, UNSET), actual.get(key, UNSET))
    elif isinstance(expected, list) and isinstance(actual, list):
        for index, pair in enumerate(zip_longest(expected, actual, fillvalue=UNSET)):
            yield from _walk(f"{path}[{index}]", *pair)
    else:
        if isinstance(expected, str) and isinstance(actual, str):
            # Long texts are shown from just before the place where they part.
            skip = len(commonprefix([expected, actual])) - CONTEXT  # noqa: RUF071
            if skip > 0:
                expected, actual = f"…{expected[skip:]}", f"…{actual[skip:]}"
        yield Difference(path, *(None if side is UNSET else preview(side) for side in (expected, actual)))
