import json
import random
from itertools import combinations
from pathlib import Path

import pytest
from msgspec.structs import replace

from engine.protocol.events import Operational, Story
from engine.protocol.plan import LaidOut, Plan
from engine.protocol.presence import Entered, Left, Moved
from engine.protocol.speech import Spoke
from engine.protocol.travel import Landed
from gym import play
from gym.episodes.events import CATALOG, Planned
from gym.kernel.events import Catalog
from gym.kernel.ledger import Ledger, LedgerWriter, Manifest, story_tags
from gym.kernel.run import START_MS
from gym.reports.pages import write_report
from tests.browser import browser, opened
from tests.gym.episodes import COURT, staged

MAP = """() => Object.fromEntries([...document.querySelectorAll(".place:not(.absent)")].map((place) => [
    place.firstChild.textContent,
    [...place.querySelectorAll("[data-key]")].map((chip) =>
        chip.matches(".person") ? chip.firstChild.textContent
        : (chip.closest(".person")?.firstChild.textContent.concat(": ") ?? "") + chip.textContent).sort(),
]))"""


@pytest.fixture(scope="module")
def chromium():
    with browser() as launched:
        yield launched


@pytest.fixture
def report(bench):
    """Plays a story. Playwright holds this thread's event loop, which `play` leaves alone."""
    return lambda story: play(bench, staged(bench, story)).report


@pytest.fixture
def report_of(bench):
    """The page of a ledger that holds `events`, a second apart."""

    def write(events, *kinds):
        catalog, folder = CATALOG | Catalog(*kinds), Path("written")
        writer = LedgerWriter(folder, Manifest("test.page/v1", 0, "", {}, story_tags(catalog)), catalog)
        for second, event in enumerate(events):
            writer.append(START_MS + second * 1000, event)
        writer.seal()
        writer.close()
        result = replace(play(bench, staged(bench, COURT + 'gym.check("Fine", true);')), report="written.html")
        write_report(result, Ledger(folder, CATALOG))
        return result.report

    return write


def told(page):
    return page.locator("#moments .told").all_text_contents()


def routes(page):
    return set(page.eval_on_selector_all("#map path", "all => all.map((path) => path.dataset.route)"))


def map_after(page, words):
    page.locator("#moments li", has_text=words).click()
    return page.evaluate(MAP)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_map_follows_people_objects_and_places(chromium, report):
    story = """await gym.town({
      capabilities: ["objects", "making", "stoops", "sub-places"], routes: [["Court", "Bridge"]], places: ["Isle"],
      pools: [{ place: "Court", material: "clay", capacity: 9 }], recipes: { cup: { clay: 1 } },
      stoops: [{ name: "ledge", place: "Bridge", capacity: 1 }] });
    const [mara, ivo] = [await gym.actor("Mara", { at: "Court" }), await gym.actor("Ivo", { at: "Court" })];
    await mara.do("make", { recipe: "cup" });
    await mara.do("make", { recipe: "cup", name: "jug" });
    await mara.do("give", { object: 1, to: "Ivo" });
    await ivo.move("Bridge");
    await ivo.do("leave-on-stoop", { stoop: "ledge", object: 1 });
    await mara.do("open-place", { name: "bench", lifetime_s: 60 });
    await mara.move("bench");
    await mara.do("put-down", { object: 2 });
    await gym.advance("1h");
    await ivo.speak("Gone?");
    gym.check("Done", true);"""
    with opened(chromium, report(story)) as page:
        assert map_after(page, "gives") == {"Court": ["Ivo", "Ivo: cup", "Mara", "Mara: jug"], "Bridge": [], "Isle": []}
        inside = map_after(page, "puts down")
        assert inside == {"Court": [], "Bridge": ["Ivo", "cup"], "Isle": [], "bench": ["Mara", "jug"]}
        assert routes(page) == {"Court to Bridge", "Court to bench"}
        page.locator("#time").press("End")
        assert page.evaluate(MAP) == {"Court": ["Mara", "jug"], "Bridge": ["Ivo", "cup"], "Isle": []}
        assert (routes(page), page.inner_text("#clock")) == ({"Court to Bridge"}, "Day 1 10:00:00")
        page.keyboard.press("Home")
        page.keyboard.press("ArrowRight")
        assert page.evaluate(MAP) == {"Court": ["Mara"], "Bridge": [], "Isle": []}


def test_a_keyboard_reaches_the_evidence_and_the_filters_on_a_narrow_screen(chromium, report):
    story = """const ivo = await gym.actor("Ivo", { at: "Court" });
    await gym.advance("1m");
    await mara.speak("Hello");
    gym.check("Ivo stays", true);
    await gym.advance("1m");
    await mara.speak("Hello");
    await ivo.move("Bridge");
    gym.check("Nobody speaks", false, (await ivo.hear()).slice(1));"""
    hello, walk = "Mara says “Hello” at Court. Ivo hears it.", "Ivo walks from Court to Bridge."
    with opened(chromium, report(COURT + story), width=340) as page:
        assert page.inner_text("body").startswith("story failed: 1 of 2 checks hold")
        assert fits(page)
        whole = told(page)
        assert whole[-3:] == [hello, hello, walk]
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        page.wait_for_selector("#focus")
        assert told(page) == [hello, "✗ Nobody speaks"]
        assert page.inner_text("#clock") == "Day 1 09:02:00"
        page.get_by_role("link", name="Ivo stays").press("Enter")
        page.wait_for_selector("#focus.passed")
        assert told(page)[-3:] == ["Ivo arrives at Court.", hello, "✓ Ivo stays"]
        assert page.evaluate(MAP)["Court"] == ["Ivo", "Mara"]
        page.keyboard.press("ArrowUp")
        assert page.inner_text("#now") == hello
        page.get_by_role("button", name="Show all").press("Enter")
        assert told(page) == whole
        page.get_by_label("Actor").select_option(label="Mara")
        assert told(page) == ["Mara arrives at Court.", hello, hello]
        page.get_by_label("Kind").select_option("town.spoke")
        assert told(page) == [hello, hello]
        page.get_by_label("Search").fill("nothing like it")
        assert page.inner_text("#count") == "No record matches."
        page.reload()
        page.locator("#plumbing").press("Space")
        assert any(line.startswith("town.request-served") for line in told(page))


def test_users_text_stays_text(chromium, report):
    name = "<img src=x onerror=alert(1)>"
    words = "<!--<script></script><script>alert(1)</script> {{ 7 * 7 }} &amp; \u202e" + "w" * 300
    story = f"""const name = {json.dumps(name)}, words = {json.dumps(words)};
    await gym.town({{ routes: [[name, "__proto__"]] }});
    await (await gym.actor(name, {{ at: name }})).speak(words);
    gym.check(words, false, words);"""
    with opened(chromium, report(story), "#check-1", width=340) as page:
        shown = words.replace("\u202e", "\\u202e")
        assert told(page)[0] == f"{name} says “{shown}” at {name}. Nobody hears it."
        assert page.evaluate(f"JSON.stringify(({MAP})())") == json.dumps(
            {name: [name], "__proto__": []}, separators=(",", ":")
        )
        assert page.text_content(".checks a") == words
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 3)
        assert fits(page)


def test_a_run_that_never_had_a_town_has_a_page(chromium, report):
    with opened(chromium, report('throw new Error("no");')) as page:
        assert page.inner_text("h1") == "story ended in an error"
        assert page.is_visible("#no-town")


def test_unknown_events_are_spelled_out_and_filtered_by_their_fields(chromium, report_of):
    class Waved(Story):
        tag = "lab.waved/v1"
        at_whom: str

    class Swept(Operational):
        tag = "lab.swept/v1"

    class SweepFailed(Operational):
        tag = "lab.sweep-failed/v1"

    events = [LaidOut(places=["A"], routes=[]), Entered(actor="Mara", place="A"), Waved(at_whom="Mara")]
    with opened(chromium, report_of([*events, Swept(), SweepFailed()], Waved, Swept, SweepFailed)) as page:
        assert told(page)[2:] == ["lab.waved: at_whom Mara", "lab.sweep-failed"]
        page.get_by_label("Actor").select_option(label="Mara")
        assert told(page) == ["Mara arrives at A.", "lab.waved: at_whom Mara"]


def test_each_town_of_a_federation_has_its_own_map_and_a_traveller_is_in_one_at_most(chromium, report_of):
    def founded(town):
        return Planned.of(Plan(name=town, places=["Gate"]), "Gate"), LaidOut(places=["Gate"], routes=[])

    def people():
        return [town.locator(".person").all_text_contents() for town in page.locator(".town").all()]

    events = [*founded("East"), *(Entered(actor=name, place="Gate") for name in ["Mara", "Ivo"])]
    events += [Left(actor="Mara", place="Gate"), *founded("West"), Landed(actor="Mara", town="West", source="East")]
    with opened(chromium, report_of([*events, Entered(actor="Mara", place="Gate")])) as page:
        assert (people(), page.locator(".not-started").all_text_contents()) == ([["Ivo"], []], ["West"])
        assert "Mara" in page.inner_text("#away")
        page.locator("#time").press("End")
        assert people() == [["Ivo"], ["Mara"]]
        assert page.inner_text("#away") == ""


def test_doors_pools_and_stoops_are_as_the_town_has_them_at_each_check(chromium, report):
    story = """await gym.town({
      capabilities: ["objects", "making", "stoops", "access"], routes: [["Court", "Studio"]],
      access: { Studio: { mode: "requestable", controller: "Mara" } }, recipes: { cup: { clay: 2 } },
      pools: [{ place: "Court", material: "clay", capacity: 7, refill: 1, every_s: 600 }],
      stoops: [{ name: "ledge", place: "Court", capacity: 2 }] });
    const mara = await gym.actor("Mara", { at: "Court" });
    for (let round = 0; round < 8; round++) {
      await gym.advance(`${1 + Math.floor(Math.random() * 25)}m`);
      if (round % 3 < 2) await mara.do("make", { recipe: "cup" }).catch(() => {});
      gym.check(`${round}: clay ${(await mara.do("workshop")).pools[0].amount}/7`, true);
    }
    await mara.do("leave-on-stoop", { stoop: "ledge", object: 1 });
    await mara.do("set-access", { place: "Studio", mode: "closed" });"""
    with opened(chromium, report(story)) as page:
        assert page.inner_text("h1") == "story passed: 8 of 8 checks hold"
        for link in page.locator(".checks a").all():
            link.click()
            page.locator("#now", has_text=link.inner_text()).wait_for()
            assert page.text_content(".pool") == link.inner_text().partition(": ")[2]
        assert page.locator(".stoop, .door").all_text_contents() == ["ledge 0/2", "on request · Mara"]
        page.locator("#time").press("End")
        assert page.locator(".stoop, .door").all_text_contents() == ["ledge 1/2cup", "closed · Mara"]


def test_a_branch_has_its_own_map_clock_and_evidence(chromium, bench):
    story = """const script = [{ choice: "act", action: "move", input: { to: "Bridge" } }];
    const ivo = await gym.resident("Ivo", { at: "Court", script });
    const tam = await gym.resident("Tam", { at: "Court", script: [] });
    await gym.branch("first", async () => { await gym.advance("2h"); await gym.wake([ivo, tam]); });
    await gym.branch("second", async () => {
      await gym.advance("2h");
      await gym.wake([ivo, tam]);
      gym.check("Ivo rests", false, await ivo.activations());
    });
    gym.check("Back", true);"""
    result = play(bench, staged(bench, COURT + story, uses=["move"]))
    with opened(chromium, result.report, "#check-1") as page:
        assert told(page) == ["branch secondIvo decides to move.", "branch second✗ Ivo rests"]
        assert map_after(page, "Ivo rests")["Bridge"] == ["Ivo"]
        assert page.text_content("#clock") == "branch secondDay 1 11:00:00"
        page.get_by_role("link", name="Back").click()
        page.wait_for_selector("#focus.passed")
        assert (page.evaluate(MAP)["Bridge"], page.text_content("#clock")) == ([], "Day 1 09:00:00")
    assert 'href="report.html#check-2"' in Path(result.fork_report).read_text()


@pytest.mark.parametrize("size", [12, 250])
def test_every_route_is_drawn_and_no_place_covers_another(chromium, report_of, size):
    places = [f"P{number}" for number in range(size)]
    pairs = random.Random(size).sample(list(combinations(places, 2)), size)
    with opened(chromium, report_of([LaidOut(places=places, routes=[list(pair) for pair in pairs])])) as page:
        assert routes(page) == {" to ".join(pair) for pair in pairs}
        corners = page.eval_on_selector_all(".place", "all => all.map((one) => `${one.offsetLeft} ${one.offsetTop}`)")
        assert len(set(corners)) == size
        assert fits(page)


def test_a_hundred_thousand_records_are_all_within_reach_of_a_small_page(chromium, report_of):
    def events():
        yield LaidOut(places=["A", "B"], routes=[["A", "B"]])
        for number in range(99_998):
            yield Moved(actor=f"N{number % 500}", origin="A", place="B")
        yield Spoke(actor="N499", place="B", text="The last word", heard_by=[])

    with opened(chromium, report_of(events()), "#record-70000") as page:
        assert page.inner_text("#count") == "69,801 to 70,000 of 100,000 records"
        page.get_by_role("button", name="Later").click()
        assert page.inner_text("#count") == "70,001 to 70,200 of 100,000 records"
        page.locator("#moments").press("End")
        assert (page.inner_text(".acting"), page.inner_text(".more")) == ("N499", "and 488 more")
        assert page.evaluate("document.querySelectorAll('*').length") < 2000
        page.get_by_label("Search").fill("last word")
        assert len(told(page)) == 1


def test_a_check_links_to_the_very_letter_message_and_delayed_speech_that_it_saw(chromium, report):
    story = """await gym.town({ capabilities: ["letters", "conversations"], places: ["Court"] });
    const [mara, ivo] = [await gym.actor("Mara", { at: "Court" }), await gym.actor("Ivo", { at: "Court" })];
    const socket = await mara.open(ivo);
    await gym.link(mara, ivo, { delay: "30s" });
    for (const _ of [1, 2]) {
      await Promise.all([mara.speak("Again"), mara.write(ivo, "Again"), socket.send("Again")]);
      await gym.advance("1m");
    }
    const got = [await ivo.hear(), await ivo.letters(), await ivo.socket(socket).arrived()];
    gym.check("Quiet", false, got.map(([first]) => first));"""
    with opened(chromium, report(story), "#check-1") as page:
        assert told(page)[1:] == [
            "Mara sends letter 1 to Ivo.",
            "Mara sends message 1 in conversation 1: “Again”",
            "✗ Quiet",
        ]
        assert (page.inner_text("#clock"), page.inner_text(".bubble")) == ("Day 1 09:00:00", "“Again”")
