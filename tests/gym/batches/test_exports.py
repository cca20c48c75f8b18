import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.browser import browser
from tests.gym.batches.samples import invented

ARM = '=cmd|"</script><img src=x onerror="document.title=1">'
CHECK = "</script><b>she\x01 waits</b> & more"


def outcome(arm, seed):
    return "provider" if seed == 7 else {CHECK: arm == "plain" or seed % 2 == 0, "steady": True}


@pytest.mark.parametrize(("bar", "lost", "passes"), [(1, 0, False), (0.5, 0, False), (0.5, 0.1, True)])
def test_text_stays_text_and_junit_fails_exactly_when_the_batch_does(lab, bar, lost, passes):
    batch = invented(lab, outcome, ["plain", ARM], 10, min_pass_rate=bar, max_excluded=lost)
    folder = Path(batch.folder)
    rows = list(csv.DictReader((folder / "aggregate.csv").read_text().splitlines()))
    assert (len(rows), rows[3]["arm"], rows[3][f"check: {CHECK}"]) == (20, f"'{ARM}", "failed")
    assert (rows[14]["scored"], rows[14]["check: steady"]) == ("False", "not_reached")
    root = ElementTree.parse(folder / "junit.xml").getroot()
    assert root[1].get("name") == f"resident-model: {ARM}"
    for suite in root:
        for count, tag in ("tests", "."), ("failures", "failure"), ("errors", "error"), ("skipped", "skipped"):
            assert int(suite.get(count)) == len(suite.findall(f"testcase/{tag}"))
    assert batch.passed == passes == (not root.findall(".//failure") + root.findall(".//error"))
    written = (folder / "aggregate.json").read_text()
    assert len(json.loads(written)["members"]) == 20
    assert str(folder) not in written


def test_the_page_plots_rates_and_leads_by_keyboard_to_the_failing_members(lab):
    batch = invented(lab, outcome, ["plain", ARM], 200)
    with browser() as chromium:
        page, problems, fetched = chromium.new_page(), [], []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: fetched.append(request.url))
        page.goto(Path(batch.report).as_uri())
        assert "299 of 398 scored members passed, 2 excluded" in page.locator("header").inner_text()
        track, span = (page.locator(f".rates .{part}").last.bounding_box() for part in ("track", "span"))
        drawn = [(x - track["x"]) / track["width"] for x in (span["x"], span["x"] + span["width"])]
        assert drawn == pytest.approx(batch.arms[1].passes.interval, abs=0.01)

        page.get_by_role("link", name="99 failed").press("Enter")
        assert page.get_by_role("status").inner_text() == "1 to 25 of 99"
        page.get_by_role("button", name="Next").press("Enter")
        row = page.locator("#members tbody tr").first
        assert row.locator("td").all_text_contents() == ["seed 53", ARM, "failed", f"✗ {CHECK}"]
        assert row.get_by_role("link").get_attribute("href").endswith(".53/report.html")

        page.set_viewport_size({"width": 360, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert (problems, len(fetched), page.locator("img").count()) == ([], 1, 0)
