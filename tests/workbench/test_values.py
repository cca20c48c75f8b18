import json

import pytest
import rfc8785
import yaml
from hypothesis import given, settings

from tests.strategies import json_values
from workbench.base.documents import parse_json
from workbench.base.json_values import NotJson, canonical
from workbench.base.yaml_reader import parse_yaml


@settings(max_examples=500)
@given(json_values)
def test_canonical_bytes_are_rfc_8785(value):
    assert canonical(value) == rfc8785.dumps(value)


@pytest.mark.parametrize("number", [2**53, -(2**53), 10**20, 10**21, 1152921504606847000])
def test_an_integer_that_javascript_hands_back_is_accepted(number):
    assert canonical(number) == rfc8785.dumps(float(number))


@pytest.mark.parametrize("value", [2**53 + 1, 2**60, 10**400, float("nan"), {1: 2}, {1}, b"x", "\ud800", {"\ud800": 1}])
def test_anything_else_is_refused_with_its_path(value):
    with pytest.raises(NotJson) as caught:
        canonical({"a": [value]})
    assert caught.value.describe("input").startswith("input.a[0] ")


@settings(max_examples=200)
@given(json_values)
def test_yaml_and_json_spell_the_same_values(value):
    # Every scalar is quoted or tagged, because PyYAML writes YAML 1.1.
    assert canonical(parse_yaml(yaml.safe_dump(value, default_style='"'), 10**6)) == canonical(value)
    assert canonical(parse_json(json.dumps(value), "", "")) == canonical(value)


def test_yaml_is_version_1_2():
    text = "base: &b {on: NO, at: 12:30}\nmore: {<<: *b, at: 2026-03-01, 200: 1e3,"
    text += " n: [~, 0o17, 0x1f, 1_000, .5, !!str 1, True]}\n---\n"
    more = {"on": "NO", "at": "2026-03-01", "200": 1000, "n": [None, 15, 31, "1_000", 0.5, "1", True]}
    assert parse_yaml(text, 1000) == {"base": {"on": "NO", "at": "12:30"}, "more": more}
