"""JUnit XML, which CI systems show."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from io import BytesIO
from typing import IO, Literal, NamedTuple
from xml.etree import ElementTree

NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class Check(NamedTuple):
    name: str
    result: Literal["passed", "failure", "error", "skipped"]
    explanation: str = ""
    properties: Mapping[str, str] = {}


class Suite(NamedTuple):
    """A group of checks. The caller gives the counts, which come first in the file, so the checks can be streamed."""

    name: str
    tests: int
    failures: int
    errors: int
    skipped: int
    checks: Iterable[Check]


def junit(suites: Mapping[str, Sequence[Check]]) -> bytes:
    def counted(name: str, checks: Sequence[Check]) -> Suite:
        results = Counter(check.result for check in checks)
        return Suite(name, len(checks), results["failure"], results["error"], results["skipped"], checks)

    file = BytesIO()
    write_junit((counted(name, checks) for name, checks in suites.items()), file)
    return file.getvalue()


def write_junit(suites: Iterable[Suite], file: IO[bytes]) -> None:
    file.write(b"<?xml version='1.0' encoding='utf-8'?>\n<testsuites>\n")
    for suite in suites:
        head = {key: _safe(str(value)) for key, value in suite._asdict().items() if key != "checks"}
        empty = ElementTree.tostring(ElementTree.Element("testsuite", head), "utf-8")
        file.write(b"  %b>\n" % empty.removesuffix(b" />"))
        file.writelines(b"    %b\n" % ElementTree.tostring(_case(suite, check), "utf-8") for check in suite.checks)
        file.write(b"  </testsuite>\n")
    file.write(b"</testsuites>\n")


def _case(suite: Suite, check: Check) -> ElementTree.Element:
    case = ElementTree.Element("testcase", name=_safe(check.name), classname=_safe(suite.name))
    if check.properties:
        properties = ElementTree.SubElement(case, "properties")
        for name, value in check.properties.items():
            ElementTree.SubElement(properties, "property", name=_safe(name), value=_safe(value))
    if check.result != "passed":
        text = _safe(check.explanation)
        ElementTree.SubElement(case, check.result, message=text.partition("\n")[0]).text = text
    return case


def _safe(text: str) -> str:
    """Escape the characters that XML cannot hold."""
    return NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
