"""Other ways to run JavaScript with clean state from Python. They get no limits and store nothing."""

import json
from pathlib import Path
from typing import Any

import quickjs
from py_mini_racer import MiniRacer

SOURCES = Path(__file__).with_name("sources")
HARNESS = (SOURCES / "harness.js").read_text()


def _script(javascript: str, case: dict[str, Any]) -> str:
    return f"{HARNESS};start((() => {{{javascript}}})(), {json.dumps([case['input'], case.get('calls', [])])})"


def _judge(report: Any, case: dict[str, Any]) -> None:
    output, answered = json.loads(report)
    assert (output, answered) == (case["expected"]["output"], len(case.get("calls", [])))


def new_quickjs(javascript: str, cases: list[dict[str, Any]]) -> None:
    for case in cases:
        context = quickjs.Context()
        context.eval(_script(javascript, case))
        while context.execute_pending_job():
            pass
        _judge(context.get("report"), case)


def new_miniracer(javascript: str, cases: list[dict[str, Any]]) -> None:
    for case in cases:
        with MiniRacer() as racer:
            racer.eval(_script(javascript, case))
            _judge(racer.eval("report"), case)
