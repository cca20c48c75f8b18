"""A fake model server."""

import json
from contextlib import contextmanager

from tests.http_server import serving

USAGE = {"prompt_tokens": 100, "completion_tokens": 10}
WAIT = {"choice": "wait"}


def act(action, **given):
    return {"choice": "act", "action": action, "input": given}


def completion(content, finish_reason="stop", usage=USAGE):
    text = json.dumps(content) if isinstance(content, dict) else content
    choice = {"message": {"role": "assistant", "content": text}, "finish_reason": finish_reason}
    return 200, {}, {"model": "served", "choices": [choice]} | ({"usage": usage} if usage else {})


def shown(request):
    return json.loads(json.loads(request.body)["messages"][-1]["content"])


@contextmanager
def answering(*replies, then=WAIT, **settings):
    """A reply is content, a whole response, or a function from the observation to either. `mind` is the spec."""
    waiting = iter(replies)

    def respond(request):
        reply = next(waiting, then)
        reply = reply(shown(request)) if callable(reply) else reply
        return reply if isinstance(reply, tuple) else completion(reply)

    with serving(respond) as server:
        server.mind = {"kind": "model", "model": "fake", "base_url": server.url, "retries": 0} | settings
        yield server
