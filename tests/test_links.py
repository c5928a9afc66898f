"""The helpers that follow links and work out a status."""

import pytest

from twopass.models.findings import Finding, status_of
from twopass.models.links import end_of, ends_of


def test_a_chain_ends_at_the_item_with_no_link():
    links = {"b": "c", "a": "b", "c": "d", "x": "y"}
    assert ends_of(links) == {item: end_of(item, links) for item in links} == {"a": "d", "b": "d", "c": "d", "x": "y"}
    assert end_of("alone", links) == "alone"


def test_a_cycle_ends_at_one_of_its_own_items():
    links = {"a": "b", "b": "c", "c": "b", "self": "self"}
    assert (end_of("a", links), end_of("c", links)) == ("b", "c")
    assert ends_of(links) == {"a": "b", "b": "b", "c": "b", "self": "self"}


@pytest.mark.parametrize(("state", "status"), [("open", "degraded"), ("resolved", "ok"), ("note", "ok")])
def test_only_an_open_finding_degrades_a_run(state, status):
    findings = [Finding(kind="missing", ids=["a"], message="", state=state)]
    assert (status_of(findings), status_of(findings, has_failed=True)) == (status, "failed")
