"""The story of each bundled episode on seed 0. A commit that changes a digest says why."""

import json
from pathlib import Path

from gym import list_episodes, play


def test_each_bundled_episode_tells_its_recorded_story(bench):
    recorded = json.loads(Path(__file__).with_name("digests.json").read_text())
    assert {episode.name: play(bench, episode.name).digest for episode in list_episodes(bench)} == recorded
