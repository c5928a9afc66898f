import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fixtures import FORMAT_1, HOSTILE, edited
from tests.support.promises import assert_promises, fates
from tests.support.results import by_person
from tests.support.scripted import Scripted
from twopass import InputError, deduplicate, load_result
from twopass.review import apply_plan, plan_of

RESULT = load_result(FORMAT_1)
IDS = [decision.id for decision in RESULT.decisions]
PLAN = plan_of(RESULT)


def changes(result):
    """The fates that differ from the judge's. Each is a person's, or that of a member whose survivor went."""
    assert_promises(result, IDS, RESULT.accepted)
    changed = dict(fates(result).items() - fates(RESULT).items())
    followers = {item for item, into in RESULT.redirects().items() if into in changed and item in result.redirects()}
    assert set(changed) - followers <= by_person(result) <= set(changed)
    return changed


def rank(result, item):
    decision = result.decisions[IDS.index(item)]
    return decision.priority, decision.priority_source


def test_the_least_certain_merge_comes_first():
    assert re.findall(r"^RETRACT +(\w+)", PLAN, re.MULTILINE) == [
        "late",
        "weekend",
        "amnesty",
        "pardon",
        "rhymes",
        "lunch",
    ]


def test_an_untouched_plan_changes_nothing_even_after_windows_saved_it():
    assert apply_plan(RESULT, "\ufeff" + PLAN.replace("\n", " \r\n")) == RESULT


def test_a_swap_hands_over_the_members_and_the_priority():
    result = edited(RESULT, {"KEEP fines": "RETRACT fines", "RETRACT pardon": "KEEP pardon"})
    assert changes(result) == {"fines": "pardon", "amnesty": "pardon", "pardon": "keep"}
    assert rank(result, "pardon") == ("primary", "rule")


def test_a_rescue_leaves_the_rest_of_the_group_alone():
    result = edited(
        RESULT, {"RETRACT amnesty": "keep amnesty", "RETRACT lunch": "KEEP lunch", "RETRACT rhymes": "KEEP rhymes"}
    )
    assert changes(result) == {"amnesty": "keep", "lunch": "keep", "rhymes": "keep"}
    assert (result.accepted, result.calibration.verdict, rank(result, "lunch")) == ({}, "above", ("secondary", "rule"))


def test_a_group_is_split_by_a_new_heading():
    result = edited(RESULT, {"RETRACT amnesty": "[group]\nKEEP amnesty secondary"})
    assert changes(result) == {"amnesty": "keep", "pardon": "amnesty"}
    assert rank(result, "amnesty") == ("secondary", "person")


def test_lines_move_between_groups():
    moves = {"KEEP van": "#", "KEEP tools": "#", "ACCEPTED stories": "RETRACT van\nACCEPTED stories"}
    result = edited(RESULT, moves | {"RETRACT lunch": "RETRACT tools\nRETRACT lunch"})
    assert changes(result) == {"van": "stories", "tools": "remove"}
    assert result.decisions[IDS.index("van")].into_accepted


def test_a_priority_changes_alone():
    result = edited(RESULT, {"KEEP van secondary": "KEEP van Primary"})
    assert (changes(result), rank(result, "van"), result.status) == ({}, ("primary", "person"), "degraded")


def test_settling_the_last_unresolved_item_makes_the_result_ok():
    result = edited(RESULT, {"KEEP tools primary unresolved": "KEEP tools"})
    assert (changes(result), result.status, result.problem) == ({"tools": "keep"}, "ok", None)
    assert rank(result, "tools") == ("primary", "judge")


@pytest.mark.parametrize(
    ("start", "instead", "cause"),
    [
        ("KEEP     van", "RETRACT van", "'van' has no survivor to go into"),
        ("KEEP     van", "KEPE van", "expected KEEP ID"),
        ("KEEP     van", "KEEP vann", "no item has the ID 'vann'; did you mean 'van'?"),
        ("KEEP     van", 'KEEP "v\\an"', "must be a JSON string"),
        ("KEEP     van", "KEEP fines", "'fines' is already on line"),
        ("KEEP     van", "KEEP van urgent", "'urgent' is not a priority"),
        ("KEEP     van", "KEEP van primary secondary", "two priorities"),
        ("KEEP     van", "KEEP van unresolved", "cannot be unresolved"),
        ("KEEP     van", "ACCEPTED van", "not in the accepted set"),
        ("ACCEPTED", "RETRACT stories", "which a plan cannot change"),
        ("RESULT", "KEEP van", "must come first"),
    ],
)
def test_a_mistake_is_named_with_its_line(start, instead, cause):
    lines = PLAN.split("\n")
    at = next(at for at, line in enumerate(lines) if line.startswith(start))
    lines[at] = instead
    with pytest.raises(InputError, match=f"^plan, line {at + 1}: .*{re.escape(cause)}"):
        apply_plan(RESULT, "\n".join(lines))


def test_nothing_is_dropped_by_deleting_its_line():
    with pytest.raises(InputError, match="no line for 'van'"):
        edited(RESULT, {"KEEP van": "#"})


def test_something_must_survive():
    with pytest.raises(InputError, match="line 12: every item is removed"):
        apply_plan(RESULT, "[removed]\n" + "\n".join(f"RETRACT {item}" for item in IDS))


def test_hostile_text_stays_on_its_line():
    result = deduplicate([{"id": text, "text": text} for text in HOSTILE], model=Scripted(), similarity_checks=False)
    plan = plan_of(result)
    assert apply_plan(result, plan) == result
    assert [line.split()[0] for line in plan.splitlines() if "KEEP" in line[:4] or "RETRACT" in line[:7]] == [
        "KEEP"
    ] * 7


@settings(max_examples=100)
@given(st.data())
def test_any_edit_is_refused_or_keeps_the_promises(data):
    lines = [line for line in PLAN.splitlines() if line and not line.lstrip().startswith("#")]
    places = st.integers(2, lines.index("[removed]") + 1)
    for source, target, marker in data.draw(st.lists(st.tuples(places, places, st.sampled_from(["KEEP", "RETRACT"])))):
        lines.insert(target, re.sub("^(KEEP|RETRACT)", marker, lines.pop(source)))
    try:
        result = apply_plan(RESULT, "\n".join(lines))
    except InputError as error:
        assert re.match(r"plan, line \d+: ", str(error))
    else:
        changes(result)
        assert apply_plan(result, plan_of(result)) == result
