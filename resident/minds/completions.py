"""Finding the decision in what a model wrote."""

import json
import re
from contextlib import suppress
from itertools import islice

from resident.decisions import MAX_DECISION_KB, NoDecision, Reply, reply_from

MAX_OBJECTS = 100
_TAGS = "think|thinking|thought|reasoning"
_REASONING_ENDS = re.compile(rf"</(?:{_TAGS})>", re.IGNORECASE)
_REASONING_BEGINS = re.compile(rf"\s*<(?:{_TAGS})>", re.IGNORECASE)
_OBJECT_BEGINS = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)  # models put line breaks in strings


def reply_in(content: str) -> Reply:
    """The one decision outside the reasoning, bare, fenced or amid prose. Raises NoDecision."""
    with suppress(ValueError, RecursionError):
        return reply_from(_DECODER.decode(content), "ignore")
    # Some chat templates open the tag themselves, so the end alone counts.
    answer = _REASONING_ENDS.split(content)[-1][: MAX_DECISION_KB * 1024]
    if not answer.strip() or _REASONING_BEGINS.match(answer):
        raise NoDecision("no_content")
    replies: list[Reply] = []
    end, failure = 0, NoDecision("invalid_json")
    for found in islice(_OBJECT_BEGINS.finditer(answer), MAX_OBJECTS):
        if found.start() >= end:
            try:
                value, end = _DECODER.raw_decode(answer, found.start())
                replies.append(reply_from(value, "ignore"))
            except NoDecision as error:
                failure = error
            except (ValueError, RecursionError):
                pass
    if not replies:
        raise failure
    if any(reply != replies[0] for reply in replies):
        raise NoDecision("several_decisions")
    return replies[0]
