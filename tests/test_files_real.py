"""Exports and pasted chat answers, each against what it is known to hold."""

import json

import pytest

from tests.support.data import SHARED, needs_shared
from twopass import InputError, deduplicate
from twopass.files import Layout, read_items
from twopass.intake.items import contents_of
from twopass.models.content import text_of

pytestmark = needs_shared
EXPECTED = json.loads((SHARED / "files" / "expected.json").read_text()) if SHARED.is_dir() else {}
AMBIGUOUS = {
    "json-by-category.json": ("--list-key", Layout(list_key="*")),
    "one-column-no-header.csv": ("--header-row", Layout(header_row=0)),
}


@pytest.mark.parametrize("name", EXPECTED)
def test_it_is_read_whole(name, effort):
    expected, layout = EXPECTED[name], Layout()
    if name in AMBIGUOUS:
        flag, layout = AMBIGUOUS[name]
        assert expected["may_refuse"]
        with pytest.raises(InputError, match=flag):
            read_items(SHARED / "files" / name)
    result = deduplicate(read_items(SHARED / "files" / name, layout))
    ids = [decision.id for decision in result.decisions]
    first = text_of(contents_of(result)[ids[0]])
    groups = sorted(sorted(map(ids.index, (head, *members))) for head, members in result.groups().items())
    assert (len(ids), groups) == (expected["count"], expected["groups"])
    assert all(line in first for line in expected["first_text"].splitlines())


@pytest.mark.parametrize("name", ["pandas-numbered-questions.csv", "polish-windows.csv"])
def test_a_header_and_an_encoding_are_found(name):
    expected = json.loads((SHARED / "more-files" / "expected.json").read_text(encoding="utf-8"))[name]
    items = read_items(SHARED / "more-files" / name)
    assert (len(items), list(items[0].values())[-1]) == (expected["count"], expected["first_text"])
