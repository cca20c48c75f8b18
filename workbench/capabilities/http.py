"""http.request: checking a request against its grant, and shaping the reply."""

import re
import shlex
from base64 import b64encode
from typing import Annotated, Any, Literal
from urllib.parse import unquote, urljoin

import httpx2
import msgspec
from msgspec import UNSET, Meta, Struct

from workbench.base.json_values import NotJson, canonical, decode, encode
from workbench.base.redaction import credentials_in, redacted
from workbench.capabilities.http_client import SAFE_METHODS, Exchange, Network, Service
from workbench.capabilities.provider import HttpGrant, Plan, as_text, granted, shaped
from workbench.capabilities.secrets import Secrets
from workbench.errors import CapabilityError, Denied
from workbench.workspace import Workspace

Scalar = str | int | float | bool
# These would change where a request goes, what it does, or how it is framed.
RESERVED_HEADER = re.compile(
    r"host|connection|content-length|transfer-encoding|upgrade|te|accept-encoding|forwarded"
    r"|(proxy|x-forwarded|x-original|x-rewrite)-.*|x-(http-)?method(-override)?"
)
HEADER_NAME, HEADER_VALUE = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII), re.compile(r"[\t -~]*")


class HttpInput(Struct, forbid_unknown_fields=True):
    service: str
    path: str
    method: str = "GET"
    query: dict[str, Scalar | list[Scalar]] = {}
    headers: dict[str, str] = {}
    body: Any = UNSET
    response: Literal["json", "text"] | None = None
    encoding: str | None = None
    allow_status: list[int] | bool = False
    timeout_ms: Annotated[int, Meta(ge=1, le=120_000)] = 30_000

    def allows(self, status: int) -> bool:
        return self.allow_status if isinstance(self.allow_status, bool) else status in self.allow_status


def plan(space: Workspace, routine: str, name: str, call_input: Any) -> Plan:
    request = shaped(call_input, HttpInput)
    method = request.method.upper()
    if method not in (*SAFE_METHODS, "POST", "PUT", "PATCH", "DELETE", "OPTIONS"):
        raise CapabilityError("invalid_input", f"{request.method[:20]!r} is not a `method` that can be sent.")
    writes = method not in SAFE_METHODS
    service, secrets = granted_service(space, routine, request.service, writes)
    url = service.locate(request.path, request.query)
    if not writes and (request.body is not UNSET or "_method" in url.params):
        raise CapabilityError("invalid_input", f"A {method} request cannot have a `body` or another `_method`.")
    headers, content = _headers(request), None
    if isinstance(request.body, str):
        content = request.body.encode()
    elif request.body is not UNSET:
        content, headers = encode(request.body), {"content-type": "application/json"} | headers
    exchange = Exchange(service, method, url, headers, content, request.allows, request.timeout_ms / 1000)

    in_url = credentials_in([str(service.base), unquote(str(service.base))])

    def carry_out() -> dict[str, Any]:
        try:
            return _result(request, *exchange.complete(space.resource(Network)), secrets)
        except CapabilityError as error:
            error.message = redacted(secrets.scrub(error.message), in_url)
            raise error from None

    return Plan(f"{method} {request.service} {redacted(url.path, in_url)}", writes, carry_out)


def access(name: str, call_input: Any) -> str:
    request = shaped(call_input, HttpInput)
    method = request.method.upper()
    return f"http:{request.service}:{'read' if method in SAFE_METHODS else method}"


def granted_service(space: Workspace, routine: str, name: str, writes: bool) -> tuple[Service, Secrets]:
    """Raises Denied."""
    command = f"workbench grant http {shlex.quote(name[:100])} URL{' --write' if writes else ''}"
    grant = granted(space, routine, HttpGrant, name, command)
    if writes and not grant.write:
        raise Denied(f"The http grant {name!r} allows only GET and HEAD. To allow more: {command}")
    secrets = Secrets(grant.variables(), name)
    headers = {header.lower(): secrets.values[variable] for header, variable in grant.header_env.items()}
    if grant.bearer_env:
        headers["authorization"] = f"Bearer {secrets.values[grant.bearer_env]}"
    if grant.basic_env:
        headers["authorization"] = f"Basic {b64encode(secrets.values[grant.basic_env].encode()).decode()}"
    if not all(map(HEADER_VALUE.fullmatch, headers.values())):
        raise Denied(f"A secret of the grant {name!r} cannot go in a header. Check {', '.join(secrets.values)}.")
    query = {parameter: secrets.values[variable] for parameter, variable in grant.query_env.items()}
    return Service(name, httpx2.URL(grant.url), headers, query), secrets


def _headers(request: HttpInput) -> dict[str, str]:
    headers = {name.lower(): value.strip() for name, value in request.headers.items()}
    for name, value in headers.items():
        if RESERVED_HEADER.fullmatch(name.replace("_", "-")) or not (
            HEADER_NAME.fullmatch(name) and HEADER_VALUE.fullmatch(value)
        ):
            raise CapabilityError("invalid_input", f"The header {name[:100]!r} is reserved, or is not plain ASCII.")
    return headers


def _result(request: HttpInput, response: httpx2.Response, data: bytes, secrets: Secrets) -> dict[str, Any]:
    # Before decoding too, or the routine's choice of encoding could disguise a secret.
    data, status = secrets.scrub_bytes(data), response.status_code
    if not (response.is_success or request.allows(status)):
        excerpt = " ".join(data[:300].decode(errors="replace").split())
        message = f"{request.service} answered {status} for {request.path[:200]}: {excerpt}"
        raise CapabilityError(f"http_{status}", message)
    try:
        body = secrets.scrub(as_text(data, request.encoding or response.charset_encoding or "utf-8", "The response"))
    except CapabilityError as error:
        if error.code == "invalid_input" and not request.encoding:
            raise CapabilityError("not_text", f"The response's charset {error.message} Give the real one.") from None
        raise
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.response == "json" or (request.response is None and kind.endswith(("/json", "+json"))):
        try:
            body = secrets.scrub(decode(body)) if body else None
            canonical(body)
        except NotJson as error:
            cause = error.describe("body").partition(": write it")[0]
            raise CapabilityError("invalid_result", f'{cause}. Ask for response: "text".') from None
        except (msgspec.DecodeError, RecursionError) as error:
            if response.is_success or request.response:  # an error page is often HTML, whatever its label
                raise CapabilityError(
                    "invalid_json", f'The response is not JSON: {error}. Ask for response: "text".'
                ) from None
    headers = {name: value for name, value in response.headers.items() if name != "set-cookie"}
    if "link" in headers:  # made absolute, so that each can be given back as a `path`
        headers["link"] = re.sub(r"(?<=<)[^<>]*(?=>)", lambda link: _absolute(response, link[0]), headers["link"])
    return {"status": status, "headers": secrets.scrub(headers), "body": body}


def _absolute(response: httpx2.Response, link: str) -> str:
    try:
        return urljoin(str(response.url), link)
    except ValueError:
        return link
