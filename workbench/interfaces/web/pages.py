"""The pages, and what their forms do. A form names the version that its page showed, so a stale one changes nothing."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from starlette.responses import Response

from workbench.acceptance.authors import Author
from workbench.api import Workbench
from workbench.errors import Refusal
from workbench.interfaces.http import status_of
from workbench.interfaces.web.forms import fields, input_from, optional_json
from workbench.interfaces.web.responses import page, see_other
from workbench.operations.cases import task_with_run
from workbench.operations.revisions import Revised, stage
from workbench.operations.versions import active_routine
from workbench.routines import allowances, run_history

ROWS = 50
EXAMPLES = 4


class Visit(NamedTuple):
    """One request of a signed-in person."""

    bench: Workbench
    author: Author | None
    form: Mapping[str, str]  # the query of a GET, or the body of a POST

    def rows(self) -> slice:
        """The part of a long list that this page shows."""
        asked = self.form.get("from", "")
        start = int(asked) if asked.isdecimal() and len(asked) < 10 else 0
        return slice(start, start + ROWS)


Handler = Callable[..., Response]
ROUTES: list[tuple[str, str, Handler]] = []


def route(method: str, path: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        ROUTES.append((method, path, handler))
        return handler

    return register


@route("GET", "/")
def index(visit: Visit) -> Response:
    query = visit.form.get("q", "").strip()
    listing = visit.bench.list()
    routines = visit.bench.search(query, ROWS).routines if any(map(str.isalnum, query)) else listing.routines
    return page("index", project=listing.project, query=query, routines=routines, rows=visit.rows())


@route("GET", "/routines/{name}")
def routine(visit: Visit, name: str, refusal: Refusal | None = None) -> Response:
    shown = visit.bench.show(name)
    own = visit.bench.inspect(shown.version) if shown.version and not shown.received else None
    controls = fields(shown.hint.contract.input_schema) if shown.hint else []
    values = {
        "shown": shown,
        "own": own,
        "history": visit.bench.history(name, latest=50),
        "fields": controls,
        "rows": visit.rows(),
    }
    return page("routine", status_of(refusal) if refusal else 200, **values, form=visit.form, refusal=refusal)


@route("POST", "/routines/{name}/run")
def try_it(visit: Visit, name: str) -> Response:
    expect = visit.form.get("expect", "")
    schema = visit.bench.admit(name, expect).contract.input_schema
    try:
        result = visit.bench.run(name, input_from(schema, visit.form), expect)
    except Refusal as refusal:
        if refusal.code != "invalid_input":
            raise
        return routine(visit, name, refusal)
    return page("ran", name=name, result=result)


@route("POST", "/routines/{name}/{action}")
def change(visit: Visit, name: str, action: str) -> Response:
    bench = visit.bench
    expect = visit.form.get("expect") or None
    version = visit.form.get("version", "")
    actions: dict[str, Callable[[], object]] = {
        "pause": lambda: bench.pause(name),
        "resume": lambda: bench.resume(name),
        "undo": lambda: bench.undo(name, expect),
        "allow-probes": lambda: bench.accept(name, expect, probes=allowances.ALLOWED),
        "apply": lambda: bench.apply(name, expect, version=version),
        "activate": lambda: bench.activate(version, expect, accept_changed_cases="accept" in visit.form),
    }
    if action not in actions:
        raise Refusal("not_found", "There is no such action. Go back to the routine's page.")
    if action == "resume":  # the others check `expect` themselves, except pausing, which is always safe
        _check_unchanged(bench.show(name).version, expect, "active version")
    actions[action]()
    return see_other(f"/routines/{bench.show(name).name}")


def _check_unchanged(now: str | None, shown: str | None, what: str) -> None:
    if now != (shown or None):
        raise Refusal(
            "version_conflict", f"The {what} has changed since that page was shown. Look at it, then try again."
        )


@route("GET", "/revise/{name}")
def revision_form(visit: Visit, name: str, refusal: Refusal | None = None, failed: Revised | None = None) -> Response:
    values = {
        "own": visit.bench.inspect(name),
        "shown": visit.bench.show(name),
        "examples": EXAMPLES,
        "has_author": bool(visit.author),
        "form": visit.form,
    }
    return page("revise", status_of(refusal) if refusal else 200, **values, refusal=refusal, failed=failed)


@route("POST", "/revise/{name}")
def revise(visit: Visit, name: str) -> Response:
    form = visit.form
    try:
        _check_unchanged(visit.bench.show(name).staged, form.get("staged"), "staged revision")
        examples = _examples(form)
        contract = optional_json(form.get("input_schema"), "input_schema", "The input schema")
        contract |= optional_json(form.get("output_schema"), "output_schema", "The output schema")
        revised = visit.bench.revise(
            name, examples, contract=contract, author=visit.author, expect=form.get("expect", "")
        )
    except Refusal as refusal:
        return revision_form(visit, name, refusal)
    if revised.version is None:
        return revision_form(visit, name, failed=revised)
    return see_other(f"/versions/{revised.version}")


def _examples(form: Mapping[str, str]) -> list[dict[str, Any]]:
    """The examples that are filled in."""
    examples = []
    for number in range(1, EXAMPLES + 1):
        example: dict[str, Any] = {}
        for part in "input", "output", "calls":
            example |= optional_json(form.get(f"{part}-{number}"), part, f"The {part} of example {number}")
        if example:
            examples.append(example)
    return examples


@route("GET", "/versions/{version}")
def version_page(visit: Visit, version: str) -> Response:
    bench = visit.bench
    own = bench.inspect(version)
    shown = bench.show(own.name)
    evaluation = bench.evaluate(own.version)
    diff = None
    if shown.version not in (None, own.version) and not shown.received:
        diff = bench.diff(own.version)
    can_audit = evaluation.passed and len(own.cases) > own.withheld
    wants_audit = shown.staged == own.version or "audit" in visit.form
    audit = bench.audit(own.version) if can_audit and wants_audit else None
    return page("version", own=own, shown=shown, evaluation=evaluation, diff=diff, audit=audit, rows=visit.rows())


@route("GET", "/runs/{run}")
def run_page(visit: Visit, run: str, refusal: Refusal | None = None) -> Response:
    kept = visit.bench.trace(run)
    values = {"kept": kept, "shown": visit.bench.show(kept.name), "rows": visit.rows(), "form": visit.form}
    return page("run", status_of(refusal) if refusal else 200, **values, refusal=refusal)


@route("POST", "/runs/{run}")
def freeze(visit: Visit, run: str) -> Response:
    bench = visit.bench
    form = visit.form
    base = active_routine(bench, bench.trace(run).name, form.get("expect", ""))
    try:
        _check_unchanged(bench.show(base.name).staged, form.get("staged"), "staged revision")
        expected = optional_json(form.get("expected"), "expected", "The expected outcome").get("expected")
        if not isinstance(expected, dict | None):
            raise Refusal("invalid_input", 'The expected outcome is an object, such as {"output": 2}. Correct it.')
        revised = stage(bench, base, task_with_run(bench, run, form.get("name") or None, expected), visit.author)
    except Refusal as refusal:
        return run_page(visit, run, refusal)
    if revised.version is None:
        message = "\n".join(["The author found no source that passes.", *revised.problems])
        return run_page(visit, run, Refusal("not_passing", message))
    return see_other(f"/versions/{revised.version}")


@route("GET", "/grants")
def grants(visit: Visit) -> Response:
    with visit.bench.store.read() as connection:
        usage = run_history.usage(connection, visit.bench.project.id)
    return page("grants", grants=visit.bench.grants().grants, usage=usage, rows=visit.rows())
