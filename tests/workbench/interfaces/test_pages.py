"""The pages, in a real browser."""

import os
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser import browser
from tests.builders import activated, case, live, submitted, task

EXAMPLES = Path(__file__).parents[3] / "examples"
HOSTILE = "</pre></textarea><img src=x><b id=injected>"
TIDY = "export default (text: string) => text.trim().replace(/ +/g, ' ')"


@pytest.fixture(scope="module")
def chromium():
    with browser() as started:
        yield started


@pytest.fixture
def page(chromium, bench, serve):
    with serve(bench, author=lambda _: TIDY) as http, chromium.new_context(base_url=str(http.base_url)) as context:
        opened, asked = context.new_page(), []
        opened.set_default_timeout(15_000)
        opened.on("request", lambda request: asked.append(request.url))
        opened.goto("/")
        opened.get_by_label("Token").fill(http.token)
        press(opened, "Sign in")
        opened.wait_for_url("/")
        yield opened
        assert all(url.startswith(str(http.base_url)) for url in asked)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, text):
    expect(page.locator("main")).to_contain_text(text)
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenshot(path=f"{folder}/{page.title().split(' ·')[0]}.png", full_page=True)


def test_find_try_inspect_and_freeze(bench, page):
    for name in "log-summary", "csv-cleanup", "config-check":
        bench.push(EXAMPLES / name)
    bench.grant_files("data", EXAMPLES / "data")
    page.reload()
    shows(page, "csv-cleanup")
    page.get_by_label("Search").fill("errors in logs")
    press(page, "Search")
    page.get_by_role("link", name="log-summary").click()
    page.get_by_label("folder").fill("logs")
    page.get_by_label("top").fill("0")
    press(page, "Run")
    shows(page, "input.top")
    page.get_by_label("top").fill("")
    press(page, "Run")
    shows(page, "database timeout after N ms")
    page.get_by_role("link", name="Inspect this run").click()
    shows(page, "logs/api.log")
    page.get_by_label("Name").fill("a real morning")
    press(page, "Freeze")
    shows(page, "The source is the same")
    press(page, "Apply")
    shows(page, "a real morning authenticated trace")
    page.get_by_role("link", name="Grants and usage").click()
    shows(page, "every routine")
    expect(page.get_by_role("row", name="log-summary 1 0")).to_be_visible()
    page.set_viewport_size({"width": 360, "height": 700})
    for path in "/", "/routines/log-summary", "/revise/log-summary":
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_revise_compare_apply_pause_and_undo(bench, page):
    first = activated(bench, "export default (text: string) => text.trim()", task(case(" a", "a")))
    bench.run("probe", "p  q")
    page.goto("/routines/probe")
    page.get_by_role("link", name="Revise").click()
    page.get_by_label("Input 1").fill('"a  b"')
    page.get_by_label("Output 1").fill('"a b"')
    press(page, "Ask for a revision")
    shows(page, "Give another example")
    page.get_by_label("Input 2").fill('"c   d"')
    page.get_by_label("Output 2").fill('"c d"')
    page.get_by_label("Input schema").fill('{"type": "string"}')
    press(page, "Ask for a revision")
    for words in "staged", f"+{TIDY}", 'was "p  q", now "p q"', "mutants", "contract.input_schema.type":
        shows(page, words)
    assert bench.show("probe").version == first
    press(page, "Apply")
    press(page, "Pause")
    shows(page, "pause by person")
    assert (bench.show("probe").paused, bench.show("probe").version == first) == (True, False)
    press(page, "Undo")
    shows(page, "undo by person")
    assert bench.show("probe").version == first


@pytest.mark.parametrize("button", ["Undo", "Run"])
def test_a_stale_page_gets_the_conflict_and_changes_nothing(bench, page, button):
    live(bench, "return 1")
    page.goto("/routines/probe")
    newer = live(bench, "return 2")
    page.get_by_label("Input", exact=True).fill("1")
    press(page, button)
    shows(page, "out of date")
    assert (bench.show("probe").version, bench.history("probe").runs) == (newer, [])


def test_a_failure_is_explained_and_users_text_stays_text(bench, page):
    schema = {
        "type": "object",
        "properties": {HOSTILE: {"type": "string", "description": HOSTILE}, "b": {"enum": [HOSTILE]}},
    }
    document = task(case({}, HOSTILE, name=HOSTILE), description=HOSTILE, input_schema=schema)
    activated(bench, f"export default () => {{ console.log('{HOSTILE}'); return '{HOSTILE}' }}", document)
    wrong = submitted(bench, f"export default () => {{ console.log('{HOSTILE}'); return 1 }}", document)
    for path in "/", "/routines/probe", "/revise/probe", f"/runs/{bench.run('probe', {}).run}", f"/versions/{wrong}":
        page.goto(path)
        assert page.locator("#injected, img").count() == 0
        assert "id=injected" in page.content()
    expect(page.locator("#failures")).to_contain_text(f'output: expected "{HOSTILE}", got 1')


def test_a_revision_that_the_page_did_not_show_is_not_replaced(bench, page):
    activated(bench, TIDY, task(case(" a", "a")))
    page.goto(f"/runs/{bench.run('probe', 'b ').run}")
    staged = bench.revise("probe", contract={"description": "New."}).version
    press(page, "Freeze")
    shows(page, "This replaces the staged revision")
    assert bench.show("probe").staged == staged


def test_a_stale_page_does_not_resume_a_version_that_it_did_not_show(bench, page):
    live(bench, "return 1")
    bench.pause("probe")
    page.goto("/routines/probe")
    live(bench, "return 2")
    press(page, "Resume")
    shows(page, "out of date")
    assert bench.show("probe").paused


def test_a_number_is_taken_as_people_type_it(bench, page):
    live(bench, "return input.share * 50", input_schema={"properties": {"share": {"type": "number"}}})
    page.goto("/routines/probe")
    page.get_by_label("share").fill(".5")
    press(page, "Run")
    expect(page.locator("pre")).to_have_text("25")
