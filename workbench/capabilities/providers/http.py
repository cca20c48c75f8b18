"""http.request, kept under a granted URL."""

import re
from base64 import b64encode
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self
from urllib.parse import unquote, urljoin

import msgspec
from msgspec import UNSET, Meta, Struct
from msgspec.structs import replace

from workbench.base.json_values import NotJson, canonical, decode, encode
from workbench.base.redaction import credentials_in, redacted
from workbench.capabilities.provider import (
    BearerVariable,
    Capability,
    Grant,
    GrantName,
    Help,
    LiveCall,
    Need,
    Plan,
    Provider,
    Routines,
    Writable,
    as_text,
    check_base_url,
)
from workbench.capabilities.secrets import Secrets
from workbench.errors import CapabilityError, Refusal

if TYPE_CHECKING:
    import httpx2

    from workbench.workspace import Workspace

READING_METHODS = ("GET", "HEAD")
WRITING_METHODS = ("POST", "PUT", "PATCH", "DELETE", "OPTIONS")
Scalar = str | int | float | bool
# These would change where a request goes, what it does, or how it is framed.
RESERVED_HEADER = re.compile(
    r"host|connection|content-length|transfer-encoding|upgrade|te|accept-encoding|forwarded"
    r"|(proxy|x-forwarded|x-original|x-rewrite)-.*|x-(http-)?method(-override)?"
)
HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
HEADER_VALUE = re.compile(r"[\t -~]*")


class HttpGrant(Grant, tag="http", kw_only=True):
    url: str
    write: bool
    bearer_env: str | None
    basic_env: str | None
    header_env: dict[str, str]
    query_env: dict[str, str]

    @classmethod
    def example_arguments(cls, right: str) -> str:
        return "URL" if right == "read" else "URL --write"

    def right(self) -> str:
        return f"send any request to {self.url}" if self.write else f"read {self.url}"

    def refusal(self, space: "Workspace", right: str, secrets: Secrets) -> str | None:
        if right != "read" and not self.write:
            return "allows only GET and HEAD"
        if not all(map(HEADER_VALUE.fullmatch, self.secret_headers(secrets).values())):
            return f"has a secret that cannot go in a header. Check {', '.join(secrets.values)}"
        return None

    def variables(self) -> list[str]:
        logins = [variable for variable in (self.bearer_env, self.basic_env) if variable]
        return [*logins, *self.header_env.values(), *self.query_env.values()]

    def credentials(self) -> set[str]:
        return credentials_in([self.url, unquote(self.url)])

    def shown(self, to_agent: bool) -> Self:
        return replace(self, url=redacted(self.url, self.credentials()))

    def secret_headers(self, secrets: Secrets) -> dict[str, str]:
        headers = {header.lower(): secrets.values[variable] for header, variable in self.header_env.items()}
        if self.bearer_env:
            headers["authorization"] = f"Bearer {secrets.values[self.bearer_env]}"
        if self.basic_env:
            headers["authorization"] = f"Basic {b64encode(secrets.values[self.basic_env].encode()).decode()}"
        return headers


def grant_http(
    space: "Workspace",
    service: GrantName,
    url: str,
    *,
    write: Writable = False,
    bearer_env: BearerVariable = None,
    basic_env: Annotated[str | None, Help("Log in with its value, USER:PASSWORD.", "VARIABLE")] = None,
    header_env: Annotated[Mapping[str, str] | None, Help("Send a secret in a header.", "HEADER=VARIABLE")] = None,
    query_env: Annotated[Mapping[str, str] | None, Help("Send a secret in the query.", "NAME=VARIABLE")] = None,
    routines: Routines = (),
) -> HttpGrant:
    """Let routines send GET and HEAD requests under a URL.

    Each `_env` names the environment variable that holds a secret.
    """
    if bearer_env and basic_env:
        raise Refusal("invalid_input", "A request has one Authorization header. Give a bearer token or a basic login.")
    check_base_url(url)
    return HttpGrant(
        name=service,
        routines=list(routines),
        url=url,
        write=write,
        bearer_env=bearer_env,
        basic_env=basic_env,
        header_env=dict(header_env or {}),
        query_env=dict(query_env or {}),
    )


class HttpInput(Struct, forbid_unknown_fields=True):
    service: str
    path: Annotated[str, Meta(description="Under the granted URL; or a whole URL under it, as in a Link header.")]
    method: str = "GET"
    query: dict[str, Scalar | list[Scalar]] = {}
    headers: dict[str, str] = {}
    body: Annotated[Any, Meta(description="Text is sent as it is, and anything else as JSON.")] = UNSET
    response: Annotated[
        Literal["json", "text"] | None, Meta(description="By default, a body that the server calls JSON is parsed.")
    ] = None
    encoding: str | None = None
    allow_status: Annotated[
        list[int] | bool, Meta(description="The statuses outside 2xx that do not reject, or true for all.")
    ] = False
    timeout_ms: Annotated[int, Meta(ge=1, le=120_000)] = 30_000

    def allows(self, status: int) -> bool:
        return self.allow_status if isinstance(self.allow_status, bool) else status in self.allow_status


def need(name: str, request: HttpInput) -> Need:
    method = request.method.upper()
    if method in READING_METHODS:
        return Need(request.service, "read")
    if method in WRITING_METHODS:
        return Need(request.service, method)
    raise CapabilityError("invalid_input", f"{request.method[:20]!r} is not a `method` that can be sent.")


def plan(call: LiveCall) -> Plan:
    import httpx2

    from workbench.capabilities.http_client import Exchange, Network, Service

    request: HttpInput = call.input
    grant: HttpGrant = call.grant
    method = request.method.upper()
    writes = method in WRITING_METHODS
    secret_query = {parameter: call.secrets.values[variable] for parameter, variable in grant.query_env.items()}
    service = Service(grant.name, httpx2.URL(grant.url), grant.secret_headers(call.secrets), secret_query)
    url = service.locate(request.path, request.query)
    if not writes and (request.body is not UNSET or "_method" in url.params):
        raise CapabilityError("invalid_input", f"A {method} request cannot have a `body` or another `_method`.")
    headers = _headers(request)
    content = None
    if isinstance(request.body, str):
        content = request.body.encode()
    elif request.body is not UNSET:
        content = encode(request.body)
        headers = {"content-type": "application/json"} | headers
    exchange = Exchange(service, method, url, headers, content, request.allows, request.timeout_ms / 1000)

    def carry_out() -> dict[str, Any]:
        response, data = exchange.complete(call.space.resource(Network))
        return _result(request, response, data, call.secrets)

    return Plan(f"{method} {request.service} {redacted(url.path, grant.credentials())}", writes, carry_out)


def _headers(request: HttpInput) -> dict[str, str]:
    headers = {name.lower(): value.strip() for name, value in request.headers.items()}
    for name, value in headers.items():
        is_plain = HEADER_NAME.fullmatch(name) and HEADER_VALUE.fullmatch(value)
        if not is_plain or RESERVED_HEADER.fullmatch(name.replace("_", "-")):
            raise CapabilityError("invalid_input", f"The header {name[:100]!r} is reserved, or is not plain ASCII.")
    return headers


def _result(request: HttpInput, response: "httpx2.Response", data: bytes, secrets: Secrets) -> dict[str, Any]:
    # Secrets are removed before decoding too, or the routine's choice of encoding could disguise a secret.
    data = secrets.scrub_bytes(data)
    status = response.status_code
    if not (response.is_success or request.allows(status)):
        excerpt = " ".join(data[:300].decode(errors="replace").split())
        message = f"{request.service} answered {status} for {request.path[:200]}: {excerpt}"
        raise CapabilityError(f"http_{status}", message)
    body = _body(request, response, data, secrets)
    headers = {name: value for name, value in response.headers.items() if name != "set-cookie"}
    if "link" in headers:  # made absolute, so that each can be given back as a `path`
        headers["link"] = re.sub(r"(?<=<)[^<>]*(?=>)", lambda link: _absolute(response, link[0]), headers["link"])
    return {"status": status, "headers": headers, "body": body}


def _body(request: HttpInput, response: "httpx2.Response", data: bytes, secrets: Secrets) -> Any:
    """The response's body, as text or as parsed JSON."""
    try:
        body: Any = as_text(data, request.encoding or response.charset_encoding or "utf-8", "The response")
    except CapabilityError as error:
        if error.code == "invalid_input" and not request.encoding:
            raise CapabilityError("not_text", f"The response's charset {error.message} Give the real one.") from None
        raise
    kind = response.headers.get("content-type", "").partition(";")[0].strip().lower()
    if request.response == "json" or (request.response is None and kind.endswith(("/json", "+json"))):
        try:
            body = decode(secrets.scrub(body)) if body else None
            canonical(body)
        except NotJson as error:
            cause = error.describe("body").partition(": write it")[0]
            raise CapabilityError("invalid_result", f'{cause}. Ask for response: "text".') from None
        except (msgspec.DecodeError, RecursionError) as error:
            if response.is_success or request.response:  # an error page is often HTML, whatever its content type
                raise CapabilityError(
                    "invalid_json", f'The response is not JSON: {error}. Ask for response: "text".'
                ) from None
    return body


def _absolute(response: "httpx2.Response", link: str) -> str:
    try:
        return urljoin(str(response.url), link)
    except ValueError:
        return link


RESULT = "{ status: number; headers: Record<string, string>; body: Value }"
CAPABILITIES = {"http.request": Capability(HttpInput, RESULT, parallel=True)}
PROVIDER = Provider(CAPABILITIES, need, plan, HttpGrant, grant_http, usual_error="http_503")
