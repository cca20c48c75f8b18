import re

from gym import play
from gym.reports.text import print_summary, print_timeline
from tests.gym.episodes import COURT, staged


def test_instants_are_days_of_the_run_except_in_speech_and_a_branch_keeps_its_own_clock(bench, capsys):
    story = """const script = [{ choice: "act", action: "move", input: { to: "Court" } },
      { choice: "continue", activity: "resting", return_in_s: 86400 }];
    const ivo = await gym.resident("Ivo", { at: "Market", script });
    await gym.wake([ivo]);
    await gym.wake([ivo]);
    await mara.do("open-place", { name: "bench", lifetime_s: 60 });
    await gym.branch("later", async () => { await gym.advance("1h"); await mara.speak("2026-01-05T09:00:00.000Z"); });
    gym.check("Seen", false, [await gym.advance("1500ms"), "2026-13-05T09:00:00.000Z"]);"""
    result = play(bench, staged(bench, COURT + story, uses=["move"]))
    print_timeline(result)
    print_summary(result)
    text = capsys.readouterr().out
    for line in [
        "Ivo decides to move.",
        "Ivo tries to move, and fails with no_route.",
        "Ivo makes a private appointment, for Day 2 09:00:00.",
        "Mara opens bench at Court, until Day 1 09:01:00.",
        "Day 1 10:00:00  In the branch later: Mara says “2026-01-05T09:00:00.000Z”",
        'saw ["Day 1 09:00:01.500", "2026-13-05T09:00:00.000Z"]',
    ]:
        assert line in text
    assert len(re.findall("2026-", text)) == 2


def test_an_uncast_part_is_put_down_to_the_routine_that_played_it(bench, capsys):
    story = """await gym.resident("Ivo", { at: "Court", mind: "routine:always-wait", recast: true });
    await gym.resident("Tam", { at: "Court", script: [], recast: true });
    gym.check("Cast", true);"""
    print_summary(play(bench, staged(bench, COURT + story, uses=["always-wait"])))
    text = capsys.readouterr().out
    assert "scripted routine `always-wait` played Ivo." in text
    assert "scripted policy played Tam." in text
