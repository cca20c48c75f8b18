"""A mind that is a model behind an OpenAI-compatible endpoint. Its prompts and replies are kept only on request."""

import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import httpx2
import msgspec
from msgspec import Struct
from pydantic import Field

from engine.protocol.events import Event
from resident.decisions import MAX_DECISION_KB, Blame, Mind, NoDecision, Observation, Reply, reply_from
from resident.events import InferenceEnded, InferenceStarted
from resident.minds.base import MindContext, MindSpec, Text, Timeout
from resident.minds.replies import Kept, RecalledMind, Replies, user_message
from workbench.base.garbage_collector import uncollected
from workbench.base.redaction import credentials_in, redacted
from workbench.errors import Refusal, missing_extra

INSTRUCTIONS = Path(__file__).with_name("instructions.md").read_text("utf-8")
_KEPT_HEADERS = "authorization", "content-length", "x-stainless-raw-response"  # the client reads the last one back
_tls = cache(httpx2.create_ssl_context)
MAX_OBJECTS = 100
_TAGS = "think|thinking|thought|reasoning"
_REASONING_ENDS = re.compile(rf"</(?:{_TAGS})>", re.IGNORECASE)
_REASONING_BEGINS = re.compile(rf"\s*<(?:{_TAGS})>", re.IGNORECASE)
_OBJECT_BEGINS = re.compile(r'\{\s*"')
_DECODER = json.JSONDecoder(strict=False)  # models put line breaks in strings


class ModelSpec(MindSpec):
    """A model mind. If it has its own `base_url`, it sends only the key in the variable that `key_env` names."""

    usage = "model:ID"

    kind: Literal["model"] = "model"
    model: Text
    base_url: Annotated[str, Field(pattern="^https?://")] | None = None
    key_env: Text | None = None
    sampling: dict[str, Any] = Field(default_factory=dict)  # added to each request as it is
    send_seed: bool = False
    prompt: str = ""  # follows the instructions on how to answer
    timeout_s: Timeout = 120
    retries: Annotated[int, Field(ge=0, le=10)] = 3

    @classmethod
    def from_text(cls, text: str) -> Self:
        return cls(model=text)

    def base_label(self) -> str:
        return f"model:{self.model}"

    def build(self, context: MindContext) -> Mind:
        replies = context.replies
        emit = context.pinned_routines.emit
        if replies and replies.recall:
            return RecalledMind(replies, self.model, emit)
        return ModelMind(self, emit, replies)

    def powers(self) -> list[str]:
        key = f" with the key in {self.key_env}" if self.key_env else ""
        return [f"calls {self.model} at {self.masked().base_url or 'OPENAI_BASE_URL'}{key}"]

    def masked(self) -> Self:
        if not self.base_url:
            return self
        # The path often names a model or an account, which would be taken for a key.
        without_path = re.sub(r"^(\w+://[^/?#]*)[^?#]*", r"\1", self.base_url)
        return self.model_copy(update={"base_url": redacted(self.base_url, credentials_in([without_path]))})

    def models(self) -> list[str]:
        return [self.model]

    def variables(self) -> list[str]:
        if self.base_url:
            return [self.key_env] if self.key_env else []
        return ["OPENAI_BASE_URL", self.key_env or "OPENAI_API_KEY"]

    def endpoint(self) -> str:
        return self.base_url or os.environ.get("OPENAI_BASE_URL") or "https://api.openai.com/v1"


class _Part(Struct):
    type: str = "text"
    text: str = ""


class _Message(Struct):
    content: str | list[_Part] | None = None


class _Choice(Struct):
    message: _Message | None = None
    finish_reason: str | None = None
    error: Any = None


class _Completion(Struct):
    choices: list[_Choice] | None = None
    model: str | None = None
    usage: dict[str, Any] | None = None
    error: Any = None

    def tokens(self, name: str) -> int | None:
        count = (self.usage or {}).get(name)
        return count if type(count) is int and 0 <= count < 2**40 else None

    def content(self) -> str:
        choice = self.choices[0] if self.choices else None
        if self.error or choice is None or choice.error or choice.finish_reason == "error":
            raise NoDecision("error_in_reply", "provider")
        if choice.finish_reason == "length":  # a decision in the text may be only a draft in the model's reasoning
            raise NoDecision("truncated")
        if choice.message is None or choice.message.content is None:
            return ""
        content = choice.message.content
        return content if isinstance(content, str) else "".join(part.text for part in content if part.type == "text")


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _reset_headers(request: httpx2.Request, user_agent: str) -> None:
    """Remove what the client took from OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS.

    The last of these can replace a standard header too, so those are written again.
    """
    kept = {name: request.headers[name] for name in _KEPT_HEADERS if name in request.headers}
    standard = {
        "Host": request.url.netloc.decode("ascii"),
        "Accept": "application/json",
        "Accept-Encoding": "gzip, deflate",
        "Content-Type": "application/json",
        "User-Agent": user_agent,
    }
    request.headers = httpx2.Headers(standard | kept)


class ModelMind:
    def __init__(self, spec: ModelSpec, emit: Callable[[Event], object], replies: Replies | None = None) -> None:
        """Raises Refusal where there is no endpoint or key."""
        if not find_spec("openai"):
            raise missing_extra("A model mind", "openai")
        variable = spec.key_env or (None if spec.base_url else "OPENAI_API_KEY")
        self._key = os.environ.get(variable, "").strip() if variable else ""
        self._base_url = spec.base_url or os.environ.get("OPENAI_BASE_URL") or None
        if not self._key and spec.key_env:
            raise Refusal("invalid_input", f"{spec.label} takes its key from {variable}, which is not set. Set it.")
        if not self._key and not self._base_url:
            raise Refusal("invalid_input", "A model needs an endpoint. Set OPENAI_API_KEY, OPENAI_BASE_URL or both.")
        self._spec = spec
        self._emit = emit
        self._replies = replies

    async def decide(self, observation: Observation, seed: int) -> Reply:
        who = observation.name
        model = self._spec.model
        system = f"{INSTRUCTIONS}\n{self._spec.prompt}".strip()
        user = user_message(observation)
        self._emit(InferenceStarted(resident=who, model=model))
        body = b""
        completion = _Completion()
        failure = "interrupted"
        reply: Reply | None = None
        fault: Blame = "provider"
        try:
            body = await self._ask(system, user, seed)
            try:
                completion = msgspec.json.decode(body, type=_Completion)
            except (ValueError, RecursionError):
                raise NoDecision("malformed_reply", "provider") from None
            reply = reply_in(completion.content())
            failure = ""
            return reply
        except NoDecision as error:
            failure, fault = error.reason, error.fault
            raise
        finally:
            prompt, written = completion.tokens("prompt_tokens"), completion.tokens("completion_tokens")
            if not prompt:  # no prompt is empty, so zero means that the server does not count tokens
                prompt = written = None
            # Without a count, each byte is charged as a token. A token is at least a byte, so the budget still holds.
            charged = (prompt or len(f"{system}{user}".encode())) + (len(body) if written is None else written)
            ended = InferenceEnded(
                resident=who,
                model=model,
                served_by=completion.model and completion.model[:100],
                failure=failure or None,
                prompt_tokens=prompt,
                completion_tokens=written,
                charged=charged if body or failure == "timeout" else 0,
            )
            self._emit(ended)
            if self._replies:
                kept = Kept(
                    format=1,
                    branch=self._replies.branch,
                    model=model,
                    turn=observation.turn,
                    system=system,
                    user=user,
                    reply=body.decode(errors="replace"),
                    decision=reply.model_dump() if reply else None,
                    failure=None if reply else (failure, fault),
                    charged=ended.charged,
                )
                self._replies.keep(kept)

    async def _ask(self, system: str, user: str, seed: int) -> bytes:
        """Return the response's body. Rate limits, server errors and lost connections are retried after Retry-After."""
        with uncollected():
            import openai  # slow to import, and a host that restarts only to finish an action does not need it

        spec = self._spec
        key = self._key or "none"

        async def withhold_headers(request: httpx2.Request) -> None:
            """The environment's headers go neither to a mind's own endpoint nor, by a redirect, to another."""
            if spec.base_url or _origin(request.url) != _origin(client.base_url):
                _reset_headers(request, client.user_agent)

        try:
            async with openai.AsyncOpenAI(
                api_key=key,
                base_url=self._base_url,
                timeout=spec.timeout_s,
                max_retries=spec.retries,
                # Otherwise an Authorization in OPENAI_CUSTOM_HEADERS would replace the key.
                default_headers={"Authorization": f"Bearer {key}"} if spec.base_url else None,
                http_client=openai.DefaultAsyncHttpxClient(verify=_tls(), event_hooks={"request": [withhold_headers]}),
            ) as client:
                response = await client.chat.completions.with_raw_response.create(
                    model=spec.model,
                    messages=[{"role": "system", "content": system}, {"role": "user", "content": user}],
                    extra_body=({"seed": seed % 2**31} if spec.send_seed else {}) | spec.sampling,
                )
                return response.content
        except openai.APIStatusError as error:
            raise NoDecision(f"http_{error.status_code}", "provider") from None
        except openai.APITimeoutError:
            raise NoDecision("timeout", "provider") from None
        except (openai.OpenAIError, httpx2.InvalidURL):
            raise NoDecision("unreachable", "provider") from None


def reply_in(content: str) -> Reply:
    """Find the one decision after the model's reasoning: alone, in a code fence or in prose. Raises NoDecision."""
    with suppress(ValueError, RecursionError):
        return reply_from(_DECODER.decode(content), "ignore")
    # Some chat templates open the tag themselves, so only the closing tag is looked for.
    answer = _REASONING_ENDS.split(content)[-1][: MAX_DECISION_KB * 1024]
    if not answer.strip() or _REASONING_BEGINS.match(answer):
        raise NoDecision("no_content")
    replies: list[Reply] = []
    end = 0
    failure = NoDecision("invalid_json")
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
