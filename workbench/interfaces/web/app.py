"""One app for the API and the pages. The API takes a bearer token, and the pages keep a session in a cookie."""

from collections.abc import Iterable
from functools import partial
from importlib.metadata import version
from urllib.parse import parse_qsl

from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from workbench.acceptance.authors import Author
from workbench.api import Workbench
from workbench.errors import Refusal, WorkbenchError
from workbench.interfaces.http import MAX_CONCURRENT, Endpoint, Gate, add_api, body_of, error_response, status_of
from workbench.interfaces.web.pages import ROUTES, Handler, Visit, try_it
from workbench.interfaces.web.responses import HEADERS, TEMPLATES, page, see_other


def create_app(
    bench: Workbench, author: Author | None = None, hosts: Iterable[str] = (), at_once: int = MAX_CONCURRENT
) -> FastAPI:
    """Make the app. `app.state.token` is an admin's token that lasts as long as the app."""
    gate = Gate(bench, hosts, at_once)
    cookie = f"workbench-{bench.project.id[:8]}"
    app = FastAPI(
        title="Routine Workbench",
        version=version("routine-workbench"),
        openapi_url=None,
        exception_handlers={HTTPException: _no_such_route},
    )
    app.state.token = gate.own_token
    style = (TEMPLATES / "style.css").read_bytes()

    async def sign_in(request: Request) -> Response:
        gate.check_address(request, needs_origin=request.method == "POST")
        token = (await _form(request, limit_mb=1)).get("token", "").strip()
        session = gate.sign_in(token, request.cookies.get(cookie, ""))
        # Not a redirect: after a link from another site, the browser would not send a strict cookie with it.
        response = page("signed_in")
        response.set_cookie(cookie, session, httponly=True, samesite="strict", secure=request.url.scheme == "https")
        return response

    async def sign_out(request: Request) -> Response:
        gate.check_address(request, needs_origin=True)
        gate.sign_out(request.cookies.get(cookie, ""))
        response = see_other("/")
        response.delete_cookie(cookie)
        return response

    async def visit(handler: Handler, request: Request) -> Response:
        gate.check_address(request, needs_origin=request.method == "POST")
        person = gate.admit_visitor(request.cookies.get(cookie, ""))
        work = partial(handler, Visit(person, author, await _form(request)), **request.path_params)
        return await gate.perform(work, is_run=handler is try_it)

    async def stylesheet(_: Request) -> Response:
        return Response(style, headers=HEADERS | {"cache-control": "max-age=300"}, media_type="text/css")

    add_api(app, gate)
    app.add_route("/style.css", stylesheet)
    app.add_route("/sign-in", _as_page(sign_in), methods=["GET", "POST"])
    app.add_route("/sign-out", _as_page(sign_out), methods=["POST"])
    for method, path, handler in ROUTES:
        app.add_route(path, _as_page(partial(visit, handler)), methods=[method], name=handler.__name__)
    return app


def _as_page(endpoint: Endpoint) -> Endpoint:
    """Wrap an endpoint, so that its errors are shown as pages."""

    async def shown(request: Request) -> Response:
        try:
            return await endpoint(request)
        except WorkbenchError as error:
            template = "sign_in" if error.code in ("unauthorized", "forbidden") else "refused"
            return page(
                template,
                status_of(error),
                refusal=error,
                name=request.path_params.get("name"),
                tried=request.url.path == "/sign-in",
            )

    return shown


async def _form(request: Request, limit_mb: int = 32) -> dict[str, str]:
    if request.method == "POST":
        return dict(parse_qsl(await body_of(request, limit_mb), keep_blank_values=True))
    return dict(request.query_params)


async def _no_such_route(request: Request, error: HTTPException) -> Response:
    if "text/html" in request.headers.get("accept", "") and not request.url.path.startswith("/api/"):
        missing = Refusal("not_found", "There is no such page. Check the address.")
        response = page("refused", error.status_code, refusal=missing, name=None)
    else:
        missing = Refusal("not_found", "There is no such route. /openapi.json lists the API's routes.")
        response = error_response(missing, error.status_code)
    response.headers.update(error.headers or {})
    return response
