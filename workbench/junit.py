"""JUnit XML, which CI systems show."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple
from xml.etree import ElementTree

NOT_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class Check(NamedTuple):
    name: str
    result: Literal["passed", "failure", "error", "skipped"]
    explanation: str = ""


def junit(suites: Mapping[str, Sequence[Check]]) -> bytes:
    def safe(text: str) -> str:
        return NOT_XML.sub(lambda found: found[0].encode("unicode_escape").decode(), text)

    root = ElementTree.Element("testsuites")
    for name, checks in suites.items():
        kinds = {"failures": "failure", "errors": "error", "skipped": "skipped"}
        counts = {key: str(sum(check.result == kind for check in checks)) for key, kind in kinds.items()}
        suite = ElementTree.SubElement(root, "testsuite", counts, name=safe(name), tests=str(len(checks)))
        for check in checks:
            case = ElementTree.SubElement(suite, "testcase", name=safe(check.name), classname=safe(name))
            if check.result != "passed":
                text = safe(check.explanation)
                ElementTree.SubElement(case, check.result, message=text.partition("\n")[0]).text = text
    ElementTree.indent(root)
    return bytes(ElementTree.tostring(root, "utf-8", xml_declaration=True))
